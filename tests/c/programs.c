#include "check.h"

static const char DOUBLED[] = "exempla program 1\nfn f(xs: [int]) -> [int]\n"
                              "for i in 0..len(xs)\npush(out, xs[i] * 2)\nend\n";
static const char MEDIAN[] = "exempla program 1\nfn f(xs: [int]) -> int\n"
                             "for i in 0..len(xs)\npush(s0, xs[i])\nend\nsort(s0)\nreturn s0[len(xs) / 2]\n";
static const int32_t XS[] = {9, 1, 7, 3, 5};

// Follows the advice of EXEMPLA_SHORT_BUFFER, and gives the number of tries.
static int run_growing(const exempla_program *program, int32_t *result, size_t *length) {
    exempla_value input = exempla_array(XS, COUNT(XS));
    int tries = 1;
    *length = 0;
    while (exempla_program_run(program, &input, 1, 0, result, *length, length, &error) == EXEMPLA_SHORT_BUFFER) tries++;
    return tries;
}

static void short_results_say_what_to_try(void) {
    exempla_program doubled = load(DOUBLED), median = load(MEDIAN);
    int32_t result[16];
    size_t length;
    CHECK(run_growing(&doubled, result, &length) == (hosted ? 2 : 4));
    CHECK(length == 5 && result[0] == 18 && result[4] == 10);
    CHECK(run_growing(&median, result, &length) == (hosted ? 2 : 4));
    CHECK(length == 1 && result[0] == 5);
}

static void refuses_unsuitable_inputs(void) {
    exempla_program program = load(DOUBLED);
    int32_t result[8] = {0};
    exempla_value array = exempla_array(XS, 5), number = exempla_number(1), inside = exempla_array(result + 7, 1);
    FAILS(exempla_program_run(&program, NULL, 0, 0, result, 8, NULL, &error), EXEMPLA_BAD_INPUT, "takes 1");
    FAILS(exempla_program_run(&program, &number, 1, 0, result, 8, NULL, &error), EXEMPLA_BAD_INPUT, "an array");
    FAILS(exempla_program_run(&program, &inside, 1, 0, result, 8, NULL, &error), EXEMPLA_BAD_INPUT, "overlaps");
    FAILS(exempla_program_run(&program, &array, 1, 0, NULL, 8, NULL, &error), EXEMPLA_BAD_POINTER, "`result`");
    FAILS(exempla_program_run(&program, &array, 1, 4, result, 8, NULL, &error), EXEMPLA_OUT_OF_STEPS, "steps");
    memset(&program, 0, sizeof program);
    FAILS(exempla_program_run(&program, &array, 1, 0, result, 8, NULL, &error), EXEMPLA_WRONG_ORDER, "`program`");
}

static void saves_and_loads(void) {
    exempla_program program = load(MEDIAN);
    char text[512];
    size_t length, needed;
    FAILS(exempla_program_save(&program, NULL, 0, &needed, &error), EXEMPLA_SHORT_BUFFER, "needs");
    CHECK(exempla_program_save(&program, text, needed, &length, &error) == EXEMPLA_SHORT_BUFFER && !*text);
    OK(exempla_program_save(&program, text, needed + 1, &length, &error));
    exempla_program copy = load(text);
    CHECK(length == needed && !strcmp(text, saved(&copy)));

    FAILS(exempla_program_load(text, length / 2, &copy, &error), EXEMPLA_BAD_PROGRAM, "line ");
    FAILS(exempla_program_load("exempla program 9\n", 18, &copy, &error), EXEMPLA_BAD_PROGRAM, "version 9");
    FAILS(exempla_program_load("\xFF", 1, &copy, &error), EXEMPLA_BAD_PROGRAM, "UTF-8");
    CHECK(!strcmp(text, saved(&copy)));
}

static void saves_and_loads_records(void) {
    exempla_program program = load("exempla program 1\nnumbers hex\nfn mask(bits: int) -> int\nreturn bits & 240"), copy;
    unsigned char page[256];
    char text[512];
    size_t length, needed;
    strcpy(text, saved(&program));
    memset(page, 0xFF, sizeof page);
    FAILS(exempla_program_save_binary(&program, NULL, 0, &needed, &error), EXEMPLA_SHORT_BUFFER, "needs");
    OK(exempla_program_save_binary(&program, page, needed, &length, &error));
    OK(exempla_program_load_binary(page, sizeof page, &copy, &error));
    CHECK(length == needed && length < 50 && strstr(text, "0xF0") && !strcmp(text, saved(&copy)));

    FAILS(exempla_program_load_binary(page, length - 1, &copy, &error), EXEMPLA_BAD_PROGRAM, "cut short");
    FAILS(exempla_program_load((char *)page, length, &copy, &error), EXEMPLA_BAD_PROGRAM, "load_binary");
    page[length / 2] ^= 1;
    FAILS(exempla_program_load_binary(page, length, &copy, &error), EXEMPLA_BAD_PROGRAM, "checksum");
    CHECK(!strcmp(text, saved(&copy)));
    OK(exempla_program_load(DOUBLED, sizeof DOUBLED, &copy, &error));
}

static void a_saved_program_keeps_its_types_and_names(void) {
    exempla_program program = load("exempla program 1\nfn add(left: int, right: int) -> int\nreturn left + right");
    exempla_style typed = {.language = EXEMPLA_TEXT, .types = "u8,u8,u8"};
    exempla_value inputs[] = {exempla_number(200), exempla_number(100), exempla_number(256)};
    char text[1024];
    size_t length;
    int32_t sum;
    OK(exempla_program_source(&program, &typed, text, sizeof text, &length, &error));
    program = load(text);
    CHECK(!strcmp(text, saved(&program)));
    OK(exempla_program_run(&program, inputs, 2, 0, &sum, 1, NULL, &error));
    CHECK(sum == 44);
    FAILS(exempla_program_run(&program, inputs + 1, 2, 0, &sum, 1, NULL, &error), EXEMPLA_BAD_INPUT,
          "input 2: 256 does not fit u8");
    OK(exempla_program_source(&program, NULL, text, sizeof text, &length, &error));
    CHECK(strstr(text, "uint8_t add(uint8_t left, uint8_t right)"));
}

static bool source_has(exempla_style style, const char *words) {
    exempla_program program = load(DOUBLED);
    char text[4096];
    size_t length;
    return exempla_program_source(&program, &style, text, sizeof text, &length, &error) == EXEMPLA_OK
               ? strstr(text, words) != NULL
               : strstr(error.message, words) != NULL;
}

static void writes_source(void) {
    CHECK(source_has((exempla_style){.name = "twice", .params = {"raw"}}, "size_t twice(const int32_t *raw,"));
    CHECK(source_has((exempla_style){.types = "u8[],u16[]"}, "uint16_t *out"));
    CHECK(source_has((exempla_style){.language = EXEMPLA_PYTHON}, "def f(xs: list[int]"));
    CHECK(source_has((exempla_style){.language = EXEMPLA_RUST}, "pub fn f(xs: &[i32]"));
    CHECK(source_has((exempla_style){.language = EXEMPLA_TEXT, .name = "twice"}, "fn twice("));
    exempla_style java = {.language = EXEMPLA_JAVA, .package = "com.example", .class_name = "Frames"};
    CHECK(source_has(java, "package com.example;") && source_has(java, "class Frames"));
    CHECK(source_has((exempla_style){.language = 9}, "no language 9"));
    CHECK(source_has((exempla_style){.types = "u8"}, "`types`: "));
    CHECK(source_has((exempla_style){.name = "\xFF"}, "`name` is not UTF-8"));
}

void test_programs(void) {
    short_results_say_what_to_try();
    refuses_unsuitable_inputs();
    saves_and_loads();
    saves_and_loads_records();
    a_saved_program_keeps_its_types_and_names();
    writes_source();
}
