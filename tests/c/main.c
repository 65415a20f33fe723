// Runs every test on a context in lent memory, and then on a hosted one if the build has them.
#include "check.h"

exempla_error error;
bool hosted;

static unsigned char memory[1 << 20];
static size_t allocations;

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));

static void on_malloc(const volatile void *block, size_t size) {
    (void)block, (void)size;
    __atomic_fetch_add(&allocations, 1, __ATOMIC_RELAXED);
}

static void on_free(const volatile void *block) { (void)block; }

exempla_context *open_context(exempla_options options) {
    exempla_context *context;
    if (!hosted && !options.memory) {
        memset(memory, 0xA5, sizeof memory);
        options.memory = memory;
        options.memory_size = options.memory_size ? options.memory_size : sizeof memory;
    }
    OK(exempla_context_new(&options, &context, &error));
    if (options.memory) {
        size_t size;
        const void *model = exempla_small_model(&size);
        OK(exempla_synth_load_model(context, model, size, &error));
    }
    return context;
}

void teach(exempla_context *context, int32_t (*function)(const int32_t *, size_t)) {
    uint32_t random = 1;
    for (size_t example = 0; example < 10; example++) {
        int32_t xs[7];
        for (size_t at = 0; at < COUNT(xs); at++) {
            random = random * 1664525 + 1013904223;
            xs[at] = (int32_t)(random >> 24) - 100;
        }
        exempla_value input = exempla_array(xs, 3 + example % 5);
        OK(exempla_synth_add(context, &input, 1, exempla_number(function(xs, input.length)), &error));
    }
}

int32_t sum(const int32_t *xs, size_t length) {
    int32_t total = 0;
    for (size_t at = 0; at < length; at++) total += xs[at];
    return total;
}

int32_t noise(const int32_t *xs, size_t length) {
    uint64_t hash = 7;
    for (size_t at = 0; at < length; at++) hash = (hash ^ hash >> 29 ^ (uint64_t)xs[at]) * 0x9E3779B97F4A7C15;
    return (int32_t)(hash >> 33);
}

exempla_program load(const char *text) {
    exempla_program program;
    OK(exempla_program_load(text, strlen(text), &program, &error));
    return program;
}

const char *saved(const exempla_program *program) {
    static char text[4096];
    size_t length;
    OK(exempla_program_save(program, text, sizeof text, &length, &error));
    CHECK(length == strlen(text));
    return text;
}

exempla_report report_of(exempla_context *context) {
    exempla_report report;
    OK(exempla_context_report(context, &report, &error));
    return report;
}

static void test_all(void) {
    test_synthesis();
    test_misuse();
    test_trust();
    test_fit();
    test_checksum();
    test_tour();
    test_em();
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    bool is_small = !strcmp(arguments[1], "small");
    CHECK(__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free));
    test_version();
    test_all();
    CHECK(allocations == 0);
    hosted = !is_small;
    test_programs();
    if (is_small) {
        exempla_context *context;
        FAILS(exempla_context_new(NULL, &context, &error), EXEMPLA_UNSUPPORTED, "`memory`");
        CHECK(allocations == 0);
    } else {
        test_all();
        CHECK(allocations > 0);
    }
    printf("the %s build passes\n", arguments[1]);
    return 0;
}
