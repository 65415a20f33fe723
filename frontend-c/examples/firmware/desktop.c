// Runs the firmware as a desktop program, to compare its answers with the device's.

#include <stdio.h>

#include "board.h"

size_t board_read(char *bytes, size_t capacity) { return fread(bytes, 1, capacity, stdin); }

void board_write(const char *text) { (void)fputs(text, stdout); }

uint32_t board_lap(void) { return 0; }

size_t board_stack_peak(void) { return 0; }
