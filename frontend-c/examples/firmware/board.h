// What the firmware needs of its hardware. mps2.c is a Cortex-M4 board, and desktop.c stands in for one.

#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

// Waits for input, and gives how many bytes came: 0 at its end.
size_t board_read(char *bytes, size_t capacity);

void board_write(const char *text);

// The instructions since the last call, on a board that counts them.
uint32_t board_lap(void);

// The most bytes that the stack has held, on a board that measures it.
size_t board_stack_peak(void);

#endif
