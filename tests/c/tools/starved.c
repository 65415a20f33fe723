// Makes each hosted call on large data with less and less address space. Running out must be a status, so any
// child that a signal ends is a failure.
#define _DEFAULT_SOURCE
#include <exempla.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONG = 1 << 20, MANY = 300000, FRAME = 8, MIB = 1 << 20 };
static int32_t elements[LONG];
static double cells[2 * LONG];
static char text[4 * LONG];
static uint8_t bytes[MANY * FRAME];
static size_t lengths[MANY];
static uint32_t order[MANY];
static exempla_program program;

static exempla_status solve_and_assess(exempla_context *context, exempla_status status) {
    exempla_assessment assessment;
    status = status ? status : exempla_synth_solve(context, &program, NULL);
    return status ? status : exempla_synth_assess(context, &assessment, NULL);
}

static exempla_status long_examples(exempla_context *context) {
    exempla_status status = EXEMPLA_OK;
    for (size_t at = 0; at < 12 && !status; at++) {
        exempla_value input = exempla_array(elements + at, at % 3 ? 3 + at : LONG / 4);
        status = exempla_synth_add(context, &input, 1, exempla_number(elements[at]), NULL);
    }
    return solve_and_assess(context, status);
}

static exempla_status many_examples(exempla_context *context) {
    exempla_status status = EXEMPLA_OK;
    for (int32_t at = 0; at < MANY && !status; at++) {
        exempla_value input = exempla_number(at);
        status = exempla_synth_add(context, &input, 1, exempla_number(at + 1), NULL);
    }
    return solve_and_assess(context, status);
}

static exempla_status a_long_line(exempla_context *context) {
    char *end = stpcpy(text, "[");
    for (size_t at = 1; at < LONG; at++) end = stpcpy(end, "7,");
    end = stpcpy(end, "7] -> 1");
    return exempla_synth_add_lines(context, text, (size_t)(end - text), false, NULL);
}

static exempla_status many_lines(exempla_context *context) {
    char *end = text;
    for (int at = 0; at < MANY; at++) end += sprintf(end, "%d -> 1\n", at);
    return exempla_synth_add_lines(context, text, (size_t)(end - text), false, NULL);
}

static exempla_status a_long_result(exempla_context *context) {
    const char *source = "exempla program 2\nfn f(n: int) -> [int]\nresize(out, n)\nend program";
    exempla_value input = exempla_number(12 * MIB);
    (void)context;
    exempla_status status = exempla_program_load(source, strlen(source), &program, NULL);
    status = status ? status : exempla_program_run(&program, &input, 1, 0, elements, 1, NULL, NULL);
    return status == EXEMPLA_SHORT_BUFFER ? EXEMPLA_OK : status;
}

static exempla_status a_fit(exempla_context *context) {
    exempla_formula formula;
    return exempla_fit_solve(context, &(exempla_table){.cells = cells, .rows = LONG, .inputs = 1}, 0, &formula, NULL);
}

static exempla_status a_tour(exempla_context *context) {
    double length;
    exempla_cities cities = {.map = EXEMPLA_PLANE, .count = 20000, .coordinates = cells};
    return exempla_tour_solve(context, &cities, order, &length, NULL);
}

static exempla_status a_checksum(exempla_context *context) {
    exempla_checksum *checksum;
    exempla_capture capture = {.bytes = bytes, .lengths = lengths, .count = MANY};
    return exempla_checksum_find(context, &capture, &checksum, NULL);
}

// Gives the status of `call` in a child that may map `spare` bytes more, or -1 if the child was killed.
static int starve(exempla_status (*call)(exempla_context *), size_t spare) {
    int ending = 0;
    if (fork() == 0) {
        exempla_options options = {.memory_size = 48 * MIB, .budget = 20000000, .threads = 2};
        exempla_context *context;
        unsigned long pages;
        FILE *sizes = exempla_context_new(&options, &context, NULL) ? NULL : fopen("/proc/self/statm", "r");
        if (!sizes || fscanf(sizes, "%lu", &pages) != 1) _exit(EXEMPLA_BUG);
        rlim_t limit = pages * (unsigned long)getpagesize() + spare;
        _exit(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) ? EXEMPLA_BUG : (int)call(context));
    }
    return wait(&ending) > 0 && WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
}

int main(void) {
    exempla_status (*const calls[])(exempla_context *) = {long_examples, many_examples, a_long_line, many_lines,
                                                          a_long_result, a_fit,         a_tour,      a_checksum};
    for (size_t at = 0; at < LONG; at++) {
        elements[at] = rand() % 1000;
        cells[2 * at] = rand() % 100000;
        cells[2 * at + 1] = 3 * cells[2 * at] + (at % 9 ? 0 : rand() % 100000);
    }
    for (size_t at = 0; at < MANY * FRAME; at++) {
        lengths[at / FRAME] = FRAME;
        bytes[at] = (uint8_t)(at % FRAME == FRAME - 1 ? bytes[at - 1] ^ bytes[at - 2] ^ bytes[at - 3] : rand());
    }
    int failures = 0;
    for (size_t at = 0; at < sizeof calls / sizeof *calls; at++) {
        // The first limit at which a call starts is the one at which it could abort.
        size_t spare = MIB;
        int status = EXEMPLA_OUT_OF_MEMORY;
        for (; status == EXEMPLA_OUT_OF_MEMORY && spare < 1024u * MIB; spare += MIB + spare / 8) {
            status = starve(calls[at], spare);
        }
        if (status != EXEMPLA_OK && status != EXEMPLA_NOT_FOUND) {
            printf("call %zu: status %d below %zu MiB\n", at, status, spare / MIB);
            failures++;
        }
    }
    return failures;
}
