#include "check.h"

void test_version(void) {
    CHECK(exempla_version() == EXEMPLA_VERSION && EXEMPLA_VERSION >= 200);

    // A field of a later version is refused, not ignored.
    exempla_context *context = open_context((exempla_options){0}), *other;
    exempla_program program = load("exempla program 1\nfn f(n: int) -> int\nreturn n\n");
    char text[64];
    size_t length;
    exempla_options options = {.reserved = {1}};
    exempla_hints hints = {.reserved = {0, 1}};
    exempla_style style = {.reserved = {1}};
    FAILS(exempla_context_new(&options, &other, &error), EXEMPLA_BAD_INPUT, "`options` was not zeroed");
    FAILS(exempla_synth_hint(context, &hints, &error), EXEMPLA_BAD_INPUT, "`hints` was not zeroed");
    FAILS(exempla_program_source(&program, &style, text, sizeof text, &length, &error), EXEMPLA_BAD_INPUT, "`style`");

    exempla_signature signature;
    memset(&signature, 0xA5, sizeof signature);
    OK(exempla_program_signature(&program, &signature, &error));
    for (size_t at = 0; at < COUNT(signature.reserved); at++) CHECK(signature.reserved[at] == 0);
    CHECK(COUNT(signature.inputs) == 16 && COUNT(style.params) == 16);
    OK(exempla_context_free(context));
}
