// Creates, solves and frees 100,000 times, and fails if the process grows.
#include "../check.h"

enum { ROUNDS = 100000, WARM_ROUNDS = 1000, MOST_GROWTH_KIB = 256 };

exempla_error error;

// A size from /proc/self/status.
static long kibibytes(const char *field) {
    char line[256];
    long size = -1;
    FILE *file = fopen("/proc/self/status", "r");
    CHECK(file);
    while (fgets(line, sizeof line, file)) {
        if (!strncmp(line, field, strlen(field))) size = atol(line + strlen(field));
    }
    fclose(file);
    CHECK(size > 0);
    return size;
}

static void run_round(int32_t round) {
    exempla_context *context;
    exempla_program program;
    OK(exempla_context_new(NULL, &context, &error));
    for (int32_t at = 0; at < 12; at++) {
        exempla_value input = exempla_number(round + at * at * 1009);
        OK(exempla_synth_add(context, &input, 1, input, &error));
    }
    OK(exempla_synth_solve(context, &program, &error));
    OK(exempla_context_free(context));
}

int main(void) {
    for (int32_t round = 0; round < WARM_ROUNDS; round++) run_round(round);
    long resident = kibibytes("VmRSS:"), mapped = kibibytes("VmSize:");
    for (int32_t round = 0; round < ROUNDS; round++) run_round(round);
    long now = kibibytes("VmRSS:");
    printf("%d create, solve, free rounds: %ld KiB resident before, %ld after\n", ROUNDS, resident, now);
    CHECK(now - resident <= MOST_GROWTH_KIB && kibibytes("VmSize:") - mapped <= MOST_GROWTH_KIB);
    return 0;
}
