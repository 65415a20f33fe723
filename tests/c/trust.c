#include "check.h"

static int32_t run(const exempla_program *program, const exempla_value *input) {
    int32_t result[64];
    OK(exempla_program_run(program, input, 1, 0, result, COUNT(result), NULL, &error));
    return *result;
}

// The program for twelve numbers, each times `factor` and then off by up to `scatter`.
static exempla_program learn_factor(exempla_context *context, int32_t factor, int32_t scatter) {
    exempla_program program;
    for (int32_t at = 0; at < 12; at++) {
        exempla_value input = exempla_number(at * at * 13 - 400);
        exempla_value output = exempla_number(input.number * factor + scatter * (at % 3 - 1));
        OK(exempla_synth_add(context, &input, 1, output, &error));
    }
    OK(exempla_synth_solve(context, &program, &error));
    return program;
}

static void keeps_to_hints(void) {
    exempla_context *context = open_context((exempla_options){.budget = 50000000});
    exempla_hints hints = {.forbid = "*", .constants = (int32_t[]){3}, .constant_count = 1};
    OK(exempla_synth_hint(context, &hints, &error));
    FAILS(exempla_synth_hint(context, &(exempla_hints){.allow = "+ pow"}, &error), EXEMPLA_BAD_INPUT, "`pow`");
    FAILS(exempla_synth_hint(context, &(exempla_hints){.constant_count = 9}, &error), EXEMPLA_BAD_INPUT, "8");
    exempla_program program = learn_factor(context, 9, 0);
    exempla_value input = exempla_number(1001);
    CHECK(run(&program, &input) == 9009 && !strchr(saved(&program), '*'));
    OK(exempla_context_free(context));
}

static void tolerates_scatter(void) {
    exempla_context *context = open_context((exempla_options){.budget = 50000000, .tolerance = 1});
    exempla_program program = learn_factor(context, 2, 1);
    exempla_value input = exempla_number(-400);
    CHECK(run(&program, &input) == -800);
    OK(exempla_synth_add(context, &input, 1, exempla_number(-799), &error));
    FAILS(exempla_synth_add(context, &input, 1, exempla_number(-790), &error), EXEMPLA_BAD_INPUT, "contradicts");
    OK(exempla_context_free(context));
}

static void writes_the_examples_as_a_test(void) {
    exempla_context *context = open_context((exempla_options){0});
    exempla_program program = learn_factor(context, 2, 0);
    exempla_program other = load("exempla program 1\nfn f(xs: [int]) -> int\nreturn 0");
    exempla_style narrow = {.types = "i8,i8"};
    char text[8192];
    size_t length;
    OK(exempla_synth_tests(context, &program, NULL, text, sizeof text, &length, &error));
    CHECK(strstr(text, "-800") && strstr(text, "main("));
    FAILS(exempla_synth_tests(context, &program, &narrow, text, sizeof text, &length, &error), EXEMPLA_BAD_INPUT, "example 1");
    FAILS(exempla_synth_tests(context, &other, NULL, text, sizeof text, &length, &error), EXEMPLA_BAD_INPUT, "types");
    OK(exempla_context_free(context));
}

static void add_lines(exempla_context *context, const char *lines, bool hex) {
    OK(exempla_synth_add_lines(context, lines, strlen(lines), hex, &error));
}

static void asks_until_it_is_sure(void) {
    exempla_context *context = open_context((exempla_options){.budget = 20000000});
    exempla_program program;
    exempla_assessment found;
    int questions = 0;
    add_lines(context, "[7] -> 7\n[12, 0] -> 12", false);
    FAILS(exempla_synth_assess(context, &found, &error), EXEMPLA_WRONG_ORDER, "no search");
    for (;; questions++) {
        OK(exempla_synth_solve(context, &program, &error));
        OK(exempla_synth_assess(context, &found, &error));
        CHECK(found.probability > 0 && found.probability <= 1 && !found.is_coincidence);
        for (size_t at = 0; at < found.scope_count; at++) {
            CHECK(found.scope[at].low <= found.scope[at].high && strstr(found.scope[at].message, "input 1 "));
        }
        if (found.is_sure) break;
        CHECK(questions < 20 && found.question_count == 1 && run(&program, found.question) == found.output.number);
        for (size_t at = 0; at < found.rival_count; at++) {
            const exempla_rival *rival = &found.rivals[at];
            CHECK(run(&rival->program, found.question) == rival->output.number);
            CHECK(rival->output.number != found.output.number);
        }
        for (size_t at = 0; at < found.gap_count; at++) {
            CHECK(*found.gaps[at].name && !strncmp(found.gaps[at].message, "input 1 ", 8));
        }
        exempla_value output = exempla_number(sum(found.question->elements, found.question->length));
        OK(exempla_synth_add(context, found.question, 1, output, &error));
    }
    exempla_value input = exempla_array((int32_t[]){5, 30, 200, 1000}, 4);
    CHECK(questions > 0 && run(&program, &input) == 1235);
    OK(exempla_context_free(context));
}

static void names_a_typo(void) {
    exempla_context *context = open_context((exempla_options){.budget = 300000000});
    exempla_program program;
    exempla_nearest nearest;
    teach(context, sum);
    add_lines(context, "[20, 30, 41, 7] -> 89", false);
    teach(context, sum);
    exempla_synth_solve(context, &program, &error);
    OK(exempla_synth_nearest(context, &nearest, &error));
    CHECK(nearest.miss_count == 1 && nearest.listed_count == 1 && nearest.misses->example == 10);
    CHECK(nearest.misses->has_output && nearest.misses->output.number == 98);

    OK(exempla_synth_hint(context, &(exempla_hints){.allowed_misses = 1}, &error));
    OK(exempla_synth_solve(context, &program, &error));
    exempla_value input = exempla_array((int32_t[]){20, 30, 41, 7}, 4);
    CHECK(run(&program, &input) == 98);
    OK(exempla_context_free(context));
}

static void fills_holes_for_hex_frames(void) {
    exempla_context *context = open_context((exempla_options){0});
    exempla_hints hints = {.sketch = "fn f(xs: [int]) -> int\nreturn xs[0] * ?? + xs[1]"};
    exempla_program program;
    FAILS(exempla_synth_hint(context, &(exempla_hints){.sketch = "fn"}, &error), EXEMPLA_BAD_INPUT, "`sketch`: line 1");
    OK(exempla_synth_hint(context, &hints, &error));
    add_lines(context, "A1 93 -> A193\n01 02 -> 102\n7F 00 -> 7F00", true);
    FAILS(exempla_synth_add_lines(context, "\n1 ->", 5, true, &error), EXEMPLA_BAD_INPUT, "line 2");
    OK(exempla_synth_solve(context, &program, &error));
    CHECK(strstr(saved(&program), "256"));

    FAILS(exempla_synth_hint(context, &(exempla_hints){.library = "fn g() -> int\nreturn x"}, &error),
          EXEMPLA_BAD_INPUT, "`library`: line 2");
    hints.library = "fn word(high: int, low: int) -> int\nreturn high << 8 | low";
    hints.sketch = "fn f(xs: [int]) -> int\nreturn word(xs[0], xs[??])";
    OK(exempla_synth_hint(context, &hints, &error));
    OK(exempla_synth_solve(context, &program, &error));
    CHECK(strstr(saved(&program), "fn word(high: int, low: int)"));

    hints = (exempla_hints){.allow = "abs", .sketch = "fn f(xs: [int]) -> int\nreturn xs[0] ?op ??"};
    OK(exempla_synth_hint(context, &hints, &error));
    FAILS(exempla_synth_solve(context, &program, &error), EXEMPLA_NOT_FOUND, "no answer");
    OK(exempla_context_free(context));
}

static void says_why_it_finished(void) {
    exempla_context *context = open_context((exempla_options){.explains = true});
    static char text[1 << 16];
    size_t length;
    CHECK(report_of(context).ending == EXEMPLA_ENDING_NONE);
    learn_factor(context, 2, 0);
    exempla_ending ending = report_of(context).ending;
    CHECK(ending == EXEMPLA_ENDING_EXHAUSTED || ending == EXEMPLA_ENDING_PATIENCE);
    exempla_status status = exempla_synth_explain(context, text, sizeof text, &length, &error);
    CHECK(hosted ? status == EXEMPLA_OK && strstr(text, "candidates") : status == EXEMPLA_UNSUPPORTED);
    OK(exempla_context_free(context));
    if (hosted) {
        context = open_context((exempla_options){0});
        learn_factor(context, 2, 0);
        FAILS(exempla_synth_explain(context, text, sizeof text, &length, &error), EXEMPLA_WRONG_ORDER, "`explains`");
        OK(exempla_context_free(context));
    }
}

static void lent_memory_only_says_if_it_is_sure(void) {
    exempla_context *context = open_context((exempla_options){.budget = 20000000});
    exempla_assessment assessment;
    exempla_nearest nearest;
    FAILS(exempla_synth_assess(context, &assessment, &error), EXEMPLA_WRONG_ORDER, "no search");
    learn_factor(context, 9, 0);
    OK(exempla_synth_assess(context, &assessment, &error));
    CHECK(assessment.is_sure && assessment.question_count == 0);
    exempla_value input = exempla_number(4);
    exempla_program program;
    OK(exempla_synth_clear(context, &error));
    OK(exempla_synth_add(context, &input, 1, exempla_number(8), &error));
    OK(exempla_synth_solve(context, &program, &error));
    OK(exempla_synth_assess(context, &assessment, &error));
    CHECK(!assessment.is_sure);
    FAILS(exempla_synth_nearest(context, &nearest, &error), EXEMPLA_UNSUPPORTED, "hosted");
    FAILS(exempla_synth_add_lines(context, "1 -> 2", 6, false, &error), EXEMPLA_UNSUPPORTED, "hosted");
    FAILS(exempla_synth_hint(context, &(exempla_hints){.allowed_misses = 1}, &error), EXEMPLA_UNSUPPORTED, "hosted");
    FAILS(exempla_synth_load_model_file(context, "guide.onnx", &error), EXEMPLA_UNSUPPORTED, "hosted");
    OK(exempla_context_free(context));
}

void test_trust(void) {
    keeps_to_hints();
    tolerates_scatter();
    writes_the_examples_as_a_test();
    says_why_it_finished();
    if (hosted) {
        asks_until_it_is_sure();
        names_a_typo();
        fills_holes_for_hex_frames();
    } else {
        lent_memory_only_says_if_it_is_sure();
    }
}
