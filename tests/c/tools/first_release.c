// Source as written for version 0.1, which every later header must compile, and every later library run.
#include <exempla.h>
#include <stdio.h>
#include <string.h>

// Its calls. Declaring one again with another type is an error.
exempla_status exempla_context_new(const exempla_options *, exempla_context **, exempla_error *);
exempla_status exempla_context_free(exempla_context *);
exempla_status exempla_context_cancel(exempla_context *);
exempla_status exempla_context_report(exempla_context *, exempla_report *, exempla_error *);
exempla_status exempla_em_solve(exempla_context *, const exempla_machine *, const exempla_em_options *, uint32_t *,
    size_t, exempla_em_result *, exempla_error *);
exempla_status exempla_fit_solve(exempla_context *, const exempla_table *, exempla_operators, exempla_formula *,
    exempla_error *);
exempla_status exempla_fit_start(exempla_context *, const exempla_table *, exempla_operators, exempla_error *);
exempla_status exempla_fit_step(exempla_context *, uint64_t, exempla_error *);
exempla_status exempla_fit_formula(exempla_context *, exempla_formula *, exempla_error *);
exempla_status exempla_formula_run(const exempla_formula *, const double *, size_t, double *, exempla_error *);
exempla_status exempla_formula_check(const exempla_formula *, const exempla_table *, exempla_residuals *,
    exempla_error *);
exempla_status exempla_formula_use_float(exempla_formula *, const exempla_table *, exempla_residuals *,
    exempla_error *);
exempla_status exempla_formula_source(const exempla_formula *, const exempla_style *, char *, size_t, size_t *,
    exempla_error *);
exempla_status exempla_synth_hint(exempla_context *, const exempla_hints *, exempla_error *);
exempla_status exempla_program_signature(const exempla_program *, exempla_signature *, exempla_error *);
exempla_status exempla_program_run(const exempla_program *, const exempla_value *, size_t, uint64_t, int32_t *,
    size_t, size_t *, exempla_error *);
exempla_status exempla_program_source(const exempla_program *, const exempla_style *, char *, size_t, size_t *,
    exempla_error *);
exempla_status exempla_program_save(const exempla_program *, char *, size_t, size_t *, exempla_error *);
exempla_status exempla_program_load(const char *, size_t, exempla_program *, exempla_error *);
const char *exempla_status_message(uint32_t);
const void *exempla_small_model(size_t *);
exempla_status exempla_synth_load_model(exempla_context *, const void *, size_t, exempla_error *);
exempla_status exempla_synth_load_model_file(exempla_context *, const char *, exempla_error *);
exempla_status exempla_synth_add(exempla_context *, const exempla_value *, size_t, exempla_value, exempla_error *);
exempla_status exempla_synth_add_lines(exempla_context *, const char *, size_t, bool, exempla_error *);
exempla_status exempla_synth_clear(exempla_context *, exempla_error *);
exempla_status exempla_synth_solve(exempla_context *, exempla_program *, exempla_error *);
exempla_status exempla_synth_step(exempla_context *, uint64_t, exempla_error *);
exempla_status exempla_synth_program(exempla_context *, exempla_program *, exempla_error *);
exempla_status exempla_synth_tests(exempla_context *, const exempla_program *, const exempla_style *, char *, size_t,
    size_t *, exempla_error *);
exempla_status exempla_tour_solve(exempla_context *, const exempla_cities *, uint32_t *, double *, exempla_error *);
exempla_status exempla_synth_assess(exempla_context *, exempla_assessment *, exempla_error *);
exempla_status exempla_synth_nearest(exempla_context *, exempla_nearest *, exempla_error *);
exempla_value exempla_number(int32_t);
exempla_value exempla_yes_no(bool);
exempla_value exempla_array(const int32_t *, size_t);

// Its constants. An array of negative size is an error.
typedef char constants_keep_their_values[
    EXEMPLA_OK == 0 && EXEMPLA_RUNNING == 1 && EXEMPLA_NOT_FOUND == 2 && EXEMPLA_CANCELLED == 3 &&
    EXEMPLA_BAD_POINTER == 4 && EXEMPLA_BAD_INPUT == 5 && EXEMPLA_BAD_MODEL == 6 && EXEMPLA_BAD_PROGRAM == 7 &&
    EXEMPLA_SHORT_BUFFER == 8 && EXEMPLA_WRONG_ORDER == 9 && EXEMPLA_BUSY == 10 && EXEMPLA_OUT_OF_MEMORY == 11 &&
    EXEMPLA_OUT_OF_STEPS == 12 && EXEMPLA_UNSUPPORTED == 13 && EXEMPLA_UNREADABLE == 14 && EXEMPLA_BUG == 15 &&
    EXEMPLA_STOP_NONE == 0 && EXEMPLA_STOP_FINISHED == 1 && EXEMPLA_STOP_BUDGET == 2 && EXEMPLA_STOP_TIMEOUT == 3 &&
    EXEMPLA_STOP_CANCELLED == 4 && EXEMPLA_FIT_SUM == 3 && EXEMPLA_FIT_MULTIPLY == 4 && EXEMPLA_FIT_DIVIDE == 8 &&
    EXEMPLA_FIT_POWER == 16 && EXEMPLA_FIT_SQRT == 32 && EXEMPLA_FIT_EXP == 64 && EXEMPLA_FIT_LOG == 128 &&
    EXEMPLA_FIT_SIN == 256 && EXEMPLA_FIT_COS == 512 && EXEMPLA_FIT_TANH == 1024 && EXEMPLA_FIT_ABS == 2048 &&
    EXEMPLA_C == 0 && EXEMPLA_JAVA == 1 && EXEMPLA_RUST == 2 && EXEMPLA_TEXT == 3 && EXEMPLA_PLANE == 0 &&
    EXEMPLA_SPACE == 1 && EXEMPLA_EARTH == 2 && EXEMPLA_MATRIX == 3 && EXEMPLA_NUMBER == 0 && EXEMPLA_YES_NO == 1 &&
    EXEMPLA_ARRAY == 2 ? 1 : -1];

#define NEED(condition) \
    if (!(condition)) return printf("%s:%d: %s\n", __FILE__, __LINE__, error.message), 1

static void add(void *user, void *state, uint32_t instruction) {
    (void)user;
    *(uint32_t *)state += instruction;
}

static void score(void *user, const void *state, double *log_likelihoods) {
    (void)user;
    log_likelihoods[0] = *(const uint32_t *)state == 5 ? 0 : -1;
}

// Uses each of its fields: options by name, and data by position.
int main(void) {
    exempla_error error = {""};
    exempla_options options = {
        .memory = NULL, .memory_size = 0, .seed = 1, .budget = 100000000, .timeout_ms = 0, .threads = 1, .tolerance = 0};
    exempla_context *context;
    NEED(!exempla_context_new(&options, &context, &error));

    const char *lines = "1, 2 -> 3\n10, 5 -> 15\n-7, 30 -> 23\n100, -41 -> 59\n8, 8 -> 16\n-3, -90 -> -93";
    exempla_hints hints = {
        .forbid = "/", .allow = NULL, .constants = NULL, .constant_count = 0, .allowed_misses = 0, .sketch = NULL};
    exempla_program program;
    exempla_signature signature;
    exempla_report report;
    NEED(!exempla_synth_add_lines(context, lines, strlen(lines), false, &error));
    NEED(!exempla_synth_hint(context, &hints, &error) && !exempla_synth_solve(context, &program, &error));
    NEED(!exempla_context_report(context, &report, &error) && report.work > 0 && report.stop != EXEMPLA_STOP_NONE);
    NEED(!exempla_program_signature(&program, &signature, &error));
    NEED(signature.count == 2 && signature.inputs[1] == EXEMPLA_NUMBER && signature.result == EXEMPLA_NUMBER);

    exempla_value inputs[] = {{EXEMPLA_NUMBER, 20, NULL, 0}, {.kind = EXEMPLA_NUMBER, .number = 22, .elements = NULL, .length = 0}};
    int32_t sum;
    NEED(!exempla_program_run(&program, inputs, 2, 0, &sum, 1, NULL, &error) && sum == 42);

    exempla_style style = {.language = EXEMPLA_C, .name = "add", .params = {"left", "right", 0, 0, 0, 0, 0, 0},
                           .types = NULL, .forbid = NULL, .package = NULL, .class_name = NULL, .hex = false,
                           .is_unsigned = false};
    char text[4096];
    size_t length;
    NEED(!exempla_program_source(&program, &style, text, sizeof text, &length, &error));
    NEED(strstr(text, "add(int32_t left, int32_t right)"));

    exempla_assessment trust;
    NEED(!exempla_synth_assess(context, &trust, &error));
    NEED(trust.is_sure || !trust.question_count || trust.question[0].kind == trust.output.kind);
    for (size_t at = 0; at < trust.rival_count; at++) {
        const exempla_rival *rival = &trust.rivals[at];
        NEED(!exempla_program_run(&rival->program, trust.question, 2, 0, &sum, 1, NULL, &error));
        NEED(sum == rival->output.number);
    }
    for (size_t at = 0; at < trust.gap_count; at++) {
        const exempla_gap *gap = &trust.gaps[at];
        NEED(gap->input < 2 && *gap->name && *gap->message);
    }
    exempla_nearest nearest;
    if (!exempla_synth_nearest(context, &nearest, &error)) {
        const exempla_miss *miss = nearest.misses;
        NEED(!exempla_program_signature(&nearest.program, &signature, &error));
        NEED(nearest.listed_count <= nearest.miss_count && miss->example < 6);
        NEED(!miss->has_output || miss->output.kind == EXEMPLA_NUMBER);
    }

    exempla_table table = {(double[]){1, 3, 2, 5, 3, 7, 4, 9, 5, 11, 6, 13}, 6, 1};
    exempla_operators operators = EXEMPLA_FIT_SUM | EXEMPLA_FIT_MULTIPLY;
    exempla_formula formula;
    exempla_residuals residuals;
    NEED(table.cells && table.rows == 6 && table.inputs == 1);
    NEED(!exempla_fit_solve(context, &table, operators, &formula, &error));
    NEED(!exempla_formula_check(&formula, &table, &residuals, &error) && residuals.rms + residuals.largest < 1e-9);

    exempla_cities cities = {EXEMPLA_MATRIX, 3, NULL, (int32_t[]){0, 3, 4, 3, 0, 5, 4, 5, 0}};
    uint32_t order[3];
    double trip;
    NEED(cities.map == EXEMPLA_MATRIX && cities.count == 3 && !cities.coordinates && cities.distances);
    NEED(!exempla_tour_solve(context, &cities, order, &trip, &error) && (int)trip == 12);

    exempla_machine machine = {.user = NULL, .state_size = 4, .instructions = 4, .observations = 1, .reset = NULL,
                               .execute = add, .score = score, .is_valid = NULL, .is_complete = NULL};
    exempla_em_options em = {.shortest = 1, .order = 2, .width = 16, .iterations = 5, .has_goal = true, .goal = 0};
    exempla_em_result result;
    NEED(!exempla_em_solve(context, &machine, &em, order, 3, &result, &error));
    NEED(result.length >= 2 && result.log_likelihood > -0.5);
    return (int)exempla_context_free(context);
}
