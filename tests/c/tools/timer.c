// Times a job for frontend-c/examples/timings.rs: timer JOB FILE COLUMNS BUDGET ROUNDS.
#include <time.h>

#include "../check.h"

exempla_error error;

static double cells[1 << 22], times[1000];
static int32_t integers[COUNT(cells)];
static uint32_t order[COUNT(cells)];
static size_t bytes, rows, columns;

static void solve(exempla_context *context) {
    exempla_program program;
    exempla_assessment assessment;
    OK(exempla_synth_solve(context, &program, &error));
    // The Rust API always assesses its answer.
    OK(exempla_synth_assess(context, &assessment, &error));
}

static void synth(exempla_context *context) {
    OK(exempla_synth_clear(context, &error));
    for (const int32_t *row = integers; row < integers + rows * columns; row += columns) {
        exempla_value input = exempla_array(row, columns - 1);
        OK(exempla_synth_add(context, &input, 1, exempla_number(row[columns - 1]), &error));
    }
    solve(context);
}

static void text(exempla_context *context) {
    OK(exempla_synth_clear(context, &error));
    OK(exempla_synth_add_lines(context, (const char *)cells, bytes, false, &error));
    solve(context);
}

static void checksum(exempla_context *context) {
    exempla_checksum *found;
    OK(exempla_checksum_find(context, &(exempla_capture){.text = (const char *)cells}, &found, &error));
    exempla_checksum_free(found);
}

static void fit(exempla_context *context) {
    exempla_formula formula;
    OK(exempla_fit_solve(context, &(exempla_table){cells, rows, columns - 1}, 0, &formula, &error));
}

static void tour(exempla_context *context) {
    double length;
    OK(exempla_tour_solve(context, &(exempla_cities){EXEMPLA_PLANE, rows, cells, NULL}, order, &length, &error));
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **arguments) {
    CHECK(count == 6);
    void (*job)(exempla_context *) = !strcmp(arguments[1], "synth")      ? synth
                                     : !strcmp(arguments[1], "text")     ? text
                                     : !strcmp(arguments[1], "checksum") ? checksum
                                     : !strcmp(arguments[1], "fit")      ? fit
                                                                         : tour;
    exempla_options options = {.budget = strtoull(arguments[4], NULL, 10), .threads = 1};
    size_t rounds = strtoul(arguments[5], NULL, 10);
    FILE *file = fopen(arguments[2], "rb");
    columns = strtoul(arguments[3], NULL, 10);
    CHECK(file && columns > 0 && rounds <= COUNT(times));
    bytes = fread(cells, 1, sizeof cells, file);
    fclose(file);
    rows = job == text || job == checksum ? 0 : bytes / (columns * sizeof *cells);
    for (size_t at = 0; at < rows * columns; at++) integers[at] = (int32_t)cells[at];

    exempla_context *context;
    exempla_report report;
    OK(exempla_context_new(&options, &context, &error));
    job(context);
    for (size_t round = 0; round < rounds; round++) {
        clock_t before = clock();
        job(context);
        times[round] = (double)(clock() - before) * 1e6 / CLOCKS_PER_SEC;
    }
    qsort(times, rounds, sizeof *times, ascending);
    OK(exempla_context_report(context, &report, &error));
    printf("%f %llu\n", times[rounds / 2], (unsigned long long)report.work);
    return (int)exempla_context_free(context);
}
