#include <stdio.h>
#include <string.h>

#include "pump.h"

/* Frames that the panel sent, and that exempla has not seen. */
static const uint8_t speed[] = {0x7E, 0x04, 0x4A, 0x10, 0x05, 0xDC, 0x63, 0x27};
static const uint8_t timer[] = {0x7E, 0x05, 0x4D, 0x40, 0x01, 0x02, 0x03, 0xD5, 0x50};

static bool sent_speed;

void uart_write(const uint8_t *bytes, size_t len) {
    sent_speed = len == sizeof speed && memcmp(bytes, speed, len) == 0;
}

static int failures(const char *what, bool holds) {
    printf("%s: %s\n", holds ? "ok" : "FAILED", what);
    return !holds;
}

int main(void) {
    uint8_t damaged[sizeof speed];
    memcpy(damaged, speed, sizeof speed);
    damaged[4] ^= 0x01;
    pump_set_speed(0x4A, 1500);

    int failed = failures("sends what the panel sends", sent_speed);
    failed += failures("rejects a damaged frame", !pump_frame(damaged, sizeof damaged));
    failed += failures("accepts a longer frame", pump_frame(timer, sizeof timer));
    return failed;
}
