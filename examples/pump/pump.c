#include "pump.h"

void pump_set_speed(uint8_t sequence, uint16_t rpm) {
    uint8_t frame[] = {0x7E, 4, sequence, 0x10, (uint8_t)(rpm >> 8), (uint8_t)rpm, 0, 0};
    pump_frame_seal(frame, sizeof frame);
    uart_write(frame, sizeof frame);
}
