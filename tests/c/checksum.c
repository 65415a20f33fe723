#include "check.h"

static const char MODBUS[] = "01 03 00 00 00 0A C5 CD\n01 06 00 01 00 03 98 0B\n11 03 00 6B 00 03 76 87\n";

static void from_text(exempla_context *context) {
    exempla_checksum *checksum;
    uint8_t frame[] = {0x01, 0x04, 0x02, 0xFF, 0xFF, 0, 0};
    char text[4096];
    size_t length;
    bool is_right;
    OK(exempla_checksum_find(context, &(exempla_capture){.text = MODBUS}, &checksum, &error));
    OK(exempla_checksum_test(checksum, frame, sizeof frame, &is_right, &error));
    CHECK(!is_right);
    OK(exempla_checksum_seal(checksum, frame, sizeof frame, &error));
    OK(exempla_checksum_test(checksum, frame, sizeof frame, &is_right, &error));
    CHECK(is_right && frame[5] == 0xB8 && frame[6] == 0x80);
    FAILS(exempla_checksum_seal(checksum, frame, 1, &error), EXEMPLA_BAD_INPUT, "at least 2 bytes");
    OK(exempla_checksum_source(checksum, &(exempla_style){.name = "rtu"}, text, sizeof text, &length, &error));
    CHECK(strstr(text, "void rtu_seal(uint8_t *frame, size_t frame_len)"));
    OK(exempla_checksum_source(checksum, &(exempla_style){.language = EXEMPLA_TEXT}, text, sizeof text, &length, &error));
    CHECK(strstr(text, "CRC-16/MODBUS"));
    exempla_checksum_free(checksum);

    exempla_capture wrong = {.text = MODBUS, .field = "last"};
    FAILS(exempla_checksum_find(context, &wrong, &checksum, &error), EXEMPLA_BAD_INPUT, "`field`");
    FAILS(exempla_checksum_find(context, NULL, &checksum, &error), EXEMPLA_BAD_INPUT, "two different frames");
}

static void from_bytes(exempla_context *context) {
    uint8_t frames[24][5] = {{0}};
    size_t lengths[24];
    uint32_t random = 1;
    for (size_t at = 0; at < COUNT(frames); at++) {
        lengths[at] = 5;
        for (size_t byte = 0; byte < 4; byte++) {
            random = random * 1664525u + 1013904223u;
            frames[at][byte] = (uint8_t)(random >> 24);
            frames[at][4] = (uint8_t)(frames[at][4] + frames[at][byte]);
        }
    }
    frames[9][1] ^= 0x10;
    exempla_checksum *checksum;
    exempla_checksum_trust trust;
    exempla_capture capture = {.bytes = (const uint8_t *)frames, .lengths = lengths, .count = COUNT(frames)};
    OK(exempla_checksum_find(context, &capture, &checksum, &error));
    OK(exempla_checksum_assess(checksum, &trust, &error));
    CHECK(trust.is_sure && trust.corrupt_count == 1 && trust.corrupt[0] == 9);
    exempla_checksum_free(checksum);
}

void test_checksum(void) {
    exempla_context *context = open_context((exempla_options){0});
    exempla_checksum *checksum;
    if (hosted) {
        from_text(context);
        from_bytes(context);
    } else {
        FAILS(exempla_checksum_find(context, &(exempla_capture){.text = MODBUS}, &checksum, &error), EXEMPLA_UNSUPPORTED, "hosted");
    }
    exempla_checksum_free(NULL);
    OK(exempla_context_free(context));
}
