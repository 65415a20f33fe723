#include "check.h"

static void null_pointers(void) {
    exempla_context *context = open_context((exempla_options){0});
    exempla_value one = exempla_number(1), nowhere = exempla_array(NULL, 2);
    exempla_program program;
    FAILS(exempla_context_new(NULL, NULL, &error), EXEMPLA_BAD_POINTER, "`context` is null");
    FAILS(exempla_synth_solve(NULL, &program, &error), EXEMPLA_BAD_POINTER, "`context` is null");
    FAILS(exempla_synth_solve(context, NULL, &error), EXEMPLA_BAD_POINTER, "`program` is null");
    FAILS(exempla_synth_add(context, NULL, 1, one, &error), EXEMPLA_BAD_POINTER, "`inputs` is null");
    FAILS(exempla_synth_add(context, &one, 1, nowhere, &error), EXEMPLA_BAD_POINTER, "`elements` is null");
    FAILS(exempla_synth_load_model(context, NULL, 9, &error), EXEMPLA_BAD_POINTER, "`model` is null");
    FAILS(exempla_synth_load_model_file(context, NULL, &error), EXEMPLA_BAD_POINTER, "`path` is null");
    FAILS(exempla_fit_start(context, NULL, 0, &error), EXEMPLA_BAD_POINTER, "`table` is null");
    FAILS(exempla_tour_solve(context, NULL, NULL, NULL, &error), EXEMPLA_BAD_POINTER, "`cities` is null");
    FAILS(exempla_em_solve(context, NULL, NULL, NULL, 1, NULL, &error), EXEMPLA_BAD_POINTER, "`machine` is null");
    CHECK(exempla_context_report(context, NULL, NULL) == EXEMPLA_BAD_POINTER);
    CHECK(exempla_context_cancel(NULL) == EXEMPLA_BAD_POINTER);
    OK(exempla_context_free(NULL));
    OK(exempla_context_free(context));
}

static void wrong_order(void) {
    exempla_context *context = open_context((exempla_options){0});
    exempla_table table = {(double[]){1, 2, 2, 4, 3, 6}, 3, 1};
    exempla_program program;
    exempla_formula formula;
    FAILS(exempla_synth_solve(context, &program, &error), EXEMPLA_WRONG_ORDER, "no examples");
    FAILS(exempla_synth_step(context, 1, &error), EXEMPLA_WRONG_ORDER, "no examples");
    FAILS(exempla_fit_step(context, 1, &error), EXEMPLA_WRONG_ORDER, "no fit");
    teach(context, sum);
    FAILS(exempla_synth_program(context, &program, &error), EXEMPLA_WRONG_ORDER, "no search");

    // Each search ends the one before, and the examples outlast them all.
    OK(exempla_synth_solve(context, &program, &error));
    OK(exempla_fit_start(context, &table, 0, &error));
    FAILS(exempla_synth_program(context, &program, &error), EXEMPLA_WRONG_ORDER, "no search");
    CHECK(exempla_synth_step(context, 1, &error) == EXEMPLA_RUNNING);
    FAILS(exempla_fit_formula(context, &formula, &error), EXEMPLA_WRONG_ORDER, "no fit");
    OK(exempla_fit_start(context, &table, 0, &error));
    teach(context, sum);
    FAILS(exempla_fit_step(context, 1, &error), EXEMPLA_WRONG_ORDER, "no fit");
    OK(exempla_synth_solve(context, &program, &error));
    OK(exempla_context_free(context));
    if (!hosted) FAILS(exempla_synth_clear(context, &error), EXEMPLA_WRONG_ORDER, "freed");
}

static void bad_examples(void) {
    exempla_context *context = open_context((exempla_options){0});
    exempla_value one = exempla_number(1), nine[] = {one, one, one, one, one, one, one, one, one}, odd = {.kind = 7};
    exempla_value endless = exempla_array(&one.number, SIZE_MAX);
    FAILS(exempla_synth_add(context, NULL, 0, one, &error), EXEMPLA_BAD_INPUT, "input");
    FAILS(exempla_synth_add(context, nine, 9, one, &error), EXEMPLA_BAD_INPUT, "at most 8");
    FAILS(exempla_synth_add(context, &odd, 1, one, &error), EXEMPLA_BAD_INPUT, "no type 7");
    FAILS(exempla_synth_add(context, &endless, 1, one, &error), EXEMPLA_BAD_INPUT, "length");
    OK(exempla_synth_add(context, &one, 1, one, &error));
    FAILS(exempla_synth_add(context, nine, 2, one, &error), EXEMPLA_BAD_INPUT, "example 2: ");
    FAILS(exempla_synth_add(context, &one, 1, exempla_number(2), &error), EXEMPLA_BAD_INPUT, "contradicts example 1");
    OK(exempla_context_free(context));
}

static void damaged_models(void) {
    exempla_context *context = open_context((exempla_options){0});
    size_t size;
    const void *model = exempla_small_model(&size);
    for (size_t cut = 0; cut < size; cut += 1 + cut / 3) {
        CHECK(exempla_synth_load_model(context, model, cut, &error) == EXEMPLA_BAD_MODEL);
    }
    OK(exempla_context_free(context));
}

// Each size gives an answer or EXEMPLA_OUT_OF_MEMORY, and nothing beyond it is touched.
static void little_memory(void) {
    static unsigned char memory[48 << 10];
    exempla_status status = EXEMPLA_OK;
    for (size_t size = 0; size < sizeof memory; size += 1 + size / 4) {
        exempla_options options = {.memory = memory, .memory_size = size, .budget = 5000000};
        exempla_context *context = NULL;
        exempla_program program;
        memset(memory, 0x5A, sizeof memory);
        status = exempla_context_new(&options, &context, &error);
        for (int32_t x = 0; x < 12 && !status; x++) {
            exempla_value input = exempla_number(x * x - 9);
            status = exempla_synth_add(context, &input, 1, exempla_number(3 * input.number), &error);
        }
        status = status ? status : exempla_synth_solve(context, &program, &error);
        CHECK(status == EXEMPLA_OK || status == EXEMPLA_OUT_OF_MEMORY || status == EXEMPLA_NOT_FOUND);
        OK(exempla_context_free(context));
        for (size_t at = size; at < sizeof memory; at++) CHECK(memory[at] == 0x5A);
    }
    OK(status);
}

void test_misuse(void) {
    null_pointers();
    wrong_order();
    bad_examples();
    damaged_models();
    CHECK(strstr(exempla_status_message(EXEMPLA_BUG), "bug") && strstr(exempla_status_message(99), "no such"));
    if (hosted) {
        exempla_context *context;
        exempla_options vast = {.memory_size = SIZE_MAX / 2};
        FAILS(exempla_context_new(&vast, &context, &error), EXEMPLA_OUT_OF_MEMORY, "cannot reserve");
    } else {
        little_memory();
    }
}
