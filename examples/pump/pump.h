#ifndef PUMP_H
#define PUMP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From pump_frame.c, which exempla writes. */
bool pump_frame(const uint8_t *frame, size_t frame_len);
void pump_frame_seal(uint8_t *frame, size_t frame_len);

/* From the board, or from the test. */
void uart_write(const uint8_t *bytes, size_t len);

void pump_set_speed(uint8_t sequence, uint16_t rpm);

#endif
