// What the C tests share.
#ifndef CHECK_H
#define CHECK_H

#include <exempla.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

extern exempla_error error;

#define CHECK(condition)                                                                        \
    do {                                                                                        \
        if (!(condition)) {                                                                     \
            fprintf(stderr, "%s:%d: not %s (%s)\n", __FILE__, __LINE__, #condition, error.message); \
            exit(1);                                                                            \
        }                                                                                       \
    } while (0)
#define OK(call) CHECK((call) == EXEMPLA_OK)
// The call fails with this status, and with a message that holds these words.
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(error.message, words))

// Whether the tests now run on hosted contexts rather than on ones in lent memory.
extern bool hosted;

// A context of that kind, with the shipped model. Only one in lent memory may exist at a time.
exempla_context *open_context(exempla_options options);

// Adds ten examples of a function of an array.
void teach(exempla_context *context, int32_t (*function)(const int32_t *, size_t));
int32_t sum(const int32_t *xs, size_t length);
// No program explains it.
int32_t noise(const int32_t *xs, size_t length);

exempla_program load(const char *text);
// The text lasts until the next call.
const char *saved(const exempla_program *program);
exempla_report report_of(exempla_context *context);

void test_synthesis(void);
void test_programs(void);
void test_misuse(void);
void test_trust(void);
void test_checksum(void);
void test_fit(void);
void test_tour(void);
void test_em(void);
void test_version(void);

#endif
