#include "console.h"

#include <string.h>

#include "board.h"

enum { END = -1 };

// The line's next token, which is empty at its end. One that is too long becomes "?".
static char token[24];

static char buffer[64];
static size_t filled, taken;

static int peek(void) {
    if (taken == filled) {
        taken = 0;
        filled = board_read(buffer, sizeof buffer);
    }
    return filled == 0 ? END : (unsigned char)buffer[taken];
}

static bool next_is(const char *characters) { return peek() > 0 && strchr(characters, peek()) != NULL; }

static void advance(void) {
    while (next_is(" \t\r,")) {
        taken++;
    }
    size_t length = 0;
    if (next_is("[]")) {
        token[length++] = buffer[taken++];
    } else {
        for (; peek() != END && !next_is(" \t\r,[]#\n"); taken++, length++) {
            token[length % sizeof token] = buffer[taken];
        }
    }
    if (length >= sizeof token) {
        token[0] = '?';
        length = 1;
    }
    token[length] = '\0';
}

bool next_line(void) {
    static bool is_started;
    while (is_started && peek() != END && buffer[taken++] != '\n') {
    }
    is_started = true;
    advance();
    return !at_line_end() || peek() != END;
}

bool at_line_end(void) { return token[0] == '\0'; }

bool read_word(const char *word) {
    bool matches = strncmp(token, word, sizeof token) == 0;
    if (matches) {
        advance();
    }
    return matches;
}

bool read_number(int64_t *number) {
    static const char numerals[] = "0123456789abcdefABCDEF";
    bool is_negative = token[0] == '-';
    const char *next = token + is_negative;
    int base = strncmp(next, "0x", 2) == 0 ? 16 : 10;
    next += base == 16 ? 2 : 0;
    size_t digits = strspn(next, base == 16 ? numerals : "0123456789");
    if (digits == 0 || digits > 15 || next[digits] != '\0') {
        return false;
    }
    int64_t size = 0;
    for (; *next != '\0'; next++) {
        int64_t place = strchr(numerals, *next) - numerals;
        size = size * base + (place < 16 ? place : place - 6);
    }
    *number = is_negative ? -size : size;
    advance();
    return true;
}

// Numbers from 2^31 up stand for their bit patterns.
static bool read_int32(int32_t *number) {
    int64_t wide = 0;
    bool fits = read_number(&wide) && wide >= INT32_MIN && wide <= UINT32_MAX;
    *number = (int32_t)(uint32_t)wide;
    return fits;
}

bool read_value(exempla_value *value, int32_t **room, const int32_t *end) {
    bool yes = read_word("true");
    if (yes || read_word("false")) {
        *value = exempla_yes_no(yes);
        return true;
    }
    if (!read_word("[")) {
        *value = exempla_number(0);
        return read_int32(&value->number);
    }
    *value = exempla_array(*room, 0);
    for (; !read_word("]"); value->length++) {
        if (*room == end || !read_int32((*room)++)) {
            return false;
        }
    }
    return true;
}

void write_number(const char *before, int64_t number) {
    char text[21] = {0};
    char *start = text + sizeof text - 1;
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--start = (char)('0' + size % 10);
        size /= 10;
    } while (size != 0);
    if (number < 0) {
        *--start = '-';
    }
    board_write(before);
    board_write(start);
}
