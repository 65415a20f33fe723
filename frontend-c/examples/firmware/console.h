// Words, numbers and arrays on the console. The C library's own scanning and printing need a heap.

#ifndef CONSOLE_H
#define CONSOLE_H

#include "exempla.h"

// Goes to the start of the next line, leaving what is unread of this one. False at the end of the input.
bool next_line(void);

// Whether the line has nothing left but separators and a comment.
bool at_line_end(void);

// Each of these reads the line's next token, if it is of that kind.
bool read_word(const char *word);
bool read_number(int64_t *number);

// Reads `7`, `true` or `[1, 0x2F]`. An array's elements go to `*room`, which then moves toward `end`.
bool read_value(exempla_value *value, int32_t **room, const int32_t *end);

void write_number(const char *before, int64_t number);

#endif
