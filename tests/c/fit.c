#include <math.h>

#include "check.h"

static double cells[24][3];
static const exempla_table TABLE = {*cells, COUNT(cells), 2};

static void fill(double factor) {
    for (size_t row = 0; row < COUNT(cells); row++) {
        double volts = 1 + (double)(row * 7 % 11), ohms = 2 + (double)(row * 5 % 13);
        memcpy(cells[row], (double[]){volts, ohms, factor * volts * volts / ohms}, sizeof *cells);
    }
}

static const char *source(const exempla_formula *formula, exempla_language language) {
    static char text[1024];
    exempla_style style = {.language = language, .name = "watts", .params = {"volts", "ohms"}};
    size_t length;
    OK(exempla_formula_source(formula, &style, text, sizeof text, &length, &error));
    return text;
}

static void finds_the_law(exempla_context *context) {
    exempla_formula formula;
    exempla_residuals residuals;
    double value;
    fill(1);
    OK(exempla_fit_solve(context, &TABLE, 0, &formula, &error));
    CHECK(report_of(context).stop == EXEMPLA_STOP_FINISHED);
    OK(exempla_formula_run(&formula, (double[]){230, 50}, 2, &value, &error));
    OK(exempla_formula_check(&formula, &TABLE, &residuals, &error));
    CHECK(fabs(value - 1058) < 1e-9 && residuals.largest < 1e-12);
    CHECK(strstr(source(&formula, EXEMPLA_C), "double watts(double volts, double ohms)"));
    FAILS(exempla_formula_run(&formula, &value, 1, &value, &error), EXEMPLA_BAD_INPUT, "takes 2");

    OK(exempla_formula_use_float(&formula, &TABLE, &residuals, &error));
    CHECK(residuals.largest > 1e-9 && residuals.largest < 1e-4);
    unsigned char record[256];
    size_t length;
    OK(exempla_formula_save(&formula, record, sizeof record, &length, &error));
    memset(&formula, 0, sizeof formula);
    FAILS(exempla_formula_load(record, length - 1, &formula, &error), EXEMPLA_BAD_PROGRAM, "cut short");
    OK(exempla_formula_load(record, length, &formula, &error));
    CHECK(strstr(source(&formula, EXEMPLA_C), "float watts(float volts, float ohms)"));
    cells[3][2] += 6;
    OK(exempla_formula_check(&formula, &TABLE, &residuals, &error));
    CHECK(fabs(residuals.largest - 6) < 1e-9 && fabs(residuals.rms - sqrt(1.5)) < 1e-9);

    fill(1e60);
    OK(exempla_fit_solve(context, &TABLE, 0, &formula, &error));
    FAILS(exempla_formula_use_float(&formula, &TABLE, &residuals, &error), EXEMPLA_BAD_INPUT, "single");
}

static void steps_on_its_own_copy(exempla_context *context) {
    exempla_formula formula;
    fill(1);
    OK(exempla_fit_start(context, &TABLE, 0, &error));
    memset(cells, 0, sizeof cells);
    OK(exempla_fit_formula(context, &formula, &error));
    while (exempla_fit_step(context, 10000, &error) == EXEMPLA_RUNNING) {}
    OK(exempla_fit_formula(context, &formula, &error));
    CHECK(!strcmp(source(&formula, EXEMPLA_TEXT), "watts = volts^2 / ohms\n"));
}

// Short steps pause inside trials, and asking for the formula ends the paused one. Neither may change the result.
static void slicing_changes_nothing(void) {
    uint8_t records[3][512] = {{0}};
    const uint64_t slices[] = {3000000, 100, 7001};
    fill(1);
    for (size_t row = 0; row < TABLE.rows; row++) cells[row][2] *= 1 + 0.01 * (double)(row % 5);
    for (size_t at = 0; at < COUNT(slices); at++) {
        exempla_context *context = open_context((exempla_options){.budget = slices[0]});
        exempla_formula formula;
        size_t length;
        OK(exempla_fit_start(context, &TABLE, 0, &error));
        for (int step = 0; exempla_fit_step(context, slices[at], &error) == EXEMPLA_RUNNING; step++) {
            if (at == 2 && step % 50 == 0) OK(exempla_fit_formula(context, &formula, &error));
        }
        CHECK(report_of(context).stop == EXEMPLA_STOP_BUDGET);
        OK(exempla_fit_formula(context, &formula, &error));
        OK(exempla_formula_save(&formula, records[at], sizeof records[at], &length, &error));
        CHECK(!memcmp(records[at], records[0], sizeof records[0]));
        OK(exempla_context_free(context));
    }
}

static void keeps_to_its_operators_and_budget(exempla_context *context) {
    exempla_formula formula;
    fill(1);
    OK(exempla_fit_solve(context, &TABLE, EXEMPLA_FIT_SUM, &formula, &error));
    CHECK(!strpbrk(source(&formula, EXEMPLA_TEXT), "^(") && !strstr(source(&formula, EXEMPLA_TEXT), "/ ohms"));
    CHECK(report_of(context).stop == EXEMPLA_STOP_BUDGET);
    FAILS(exempla_fit_start(context, &TABLE, 1u << 20, &error), EXEMPLA_BAD_INPUT, "`operators`");
}

static void refuses_bad_tables(exempla_context *context) {
    FAILS(exempla_fit_start(context, &(exempla_table){*cells, 1, 2}, 0, &error), EXEMPLA_BAD_INPUT, "2 rows");
    FAILS(exempla_fit_start(context, &(exempla_table){*cells, 2, SIZE_MAX}, 0, &error), EXEMPLA_BAD_INPUT, "1 to 16");
    FAILS(exempla_fit_start(context, &(exempla_table){*cells, SIZE_MAX, 2}, 0, &error), EXEMPLA_BAD_INPUT, "length");
    cells[4][1] = NAN;
    FAILS(exempla_fit_start(context, &TABLE, 0, &error), EXEMPLA_BAD_INPUT, "row 5, column 2");
}

static void names_outliers_and_lists_formulas(exempla_context *context) {
    double readings[12][2], sigmas[12], value;
    for (size_t row = 0; row < COUNT(readings); row++) {
        readings[row][0] = 500 + 50 * (double)row;
        readings[row][1] = 0.0813 * readings[row][0] - 12.9 + 0.07 * sin(40 * (double)(row * row));
        sigmas[row] = row == 7 ? 500 : 0.05;
    }
    readings[7][1] = -127;
    const exempla_table table = {*readings, COUNT(readings), 1};
    exempla_formula formulas[8];
    exempla_formula_facts facts;
    size_t count, rows[4];
    OK(exempla_fit_list(context, &table, NULL, formulas, COUNT(formulas), &count, &error));
    CHECK(count > 1);
    OK(exempla_formula_outliers(formulas, &table, NULL, rows, COUNT(rows), &count, &error));
    CHECK(count == 1 && rows[0] == 7);
    FAILS(exempla_formula_outliers(formulas, &table, NULL, NULL, 0, &count, &error), EXEMPLA_SHORT_BUFFER, "1 outliers");
    OK(exempla_formula_describe(formulas, &facts, &error));
    CHECK(facts.is_finite && !facts.is_exact && !facts.explains_nothing && facts.unseen_rms < 0.1);
    CHECK(facts.lowest[0] == 500 && facts.highest[0] == 1050);
    CHECK(strstr(source(formulas, EXEMPLA_C), "// Valid for 500 <= volts <= 1050"));
    OK(exempla_formula_describe(formulas + 1, &facts, &error));
    CHECK(facts.unseen_rms > 0.1);

    const exempla_fit_options weighted = {.sigmas = sigmas, .keep_outliers = true};
    OK(exempla_fit_start_with(context, &table, &weighted, &error));
    while (exempla_fit_step(context, 100000, &error) == EXEMPLA_RUNNING) {}
    OK(exempla_fit_formula(context, formulas, &error));
    OK(exempla_formula_outliers(formulas, &table, &weighted, NULL, 0, &count, &error));
    OK(exempla_formula_run(formulas, (double[]){850}, 1, &value, &error));
    CHECK(fabs(value - 56.2) < 0.1);
    sigmas[2] = 0;
    FAILS(exempla_fit_start_with(context, &table, &weighted, &error), EXEMPLA_BAD_INPUT, "row 3");
}

static void fits_a_form(exempla_context *context) {
    const exempla_fit_options options = {.names = (const char *[]){"volts", "ohms"}};
    exempla_formula formula;
    exempla_constant constants[2];
    size_t count;
    fill(0.37);
    const char *form = "gain * volts^n / ohms";
    OK(exempla_fit_form(context, &TABLE, &options, form, &formula, constants, 2, &count, &error));
    CHECK(count == 2 && constants[0].name == form && constants[0].name_length == 4);
    CHECK(fabs(constants[0].value - 0.37) < 1e-9 && fabs(constants[1].value - 2) < 1e-9);
    FAILS(exempla_fit_form(context, &TABLE, &options, form, &formula, constants, 1, &count, &error),
          EXEMPLA_SHORT_BUFFER, "2 constants");
    FAILS(exempla_fit_form(context, &TABLE, NULL, "a * (x1", &formula, constants, 2, &count, &error),
          EXEMPLA_BAD_INPUT, "`)`");
    FAILS(exempla_fit_form(context, &TABLE, NULL, "a * log(-x1)", &formula, constants, 2, &count, &error),
          EXEMPLA_NOT_FOUND, "finite");
}

void test_fit(void) {
    slicing_changes_nothing();
    exempla_context *context = open_context((exempla_options){.budget = 20000000});
    finds_the_law(context);
    steps_on_its_own_copy(context);
    keeps_to_its_operators_and_budget(context);
    names_outliers_and_lists_formulas(context);
    fits_a_form(context);
    refuses_bad_tables(context);
    OK(exempla_context_free(context));
}
