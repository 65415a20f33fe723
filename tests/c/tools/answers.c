// Prints answers that must be the same on every processor, from lent memory and from a hosted context.
#include "../check.h"

exempla_error error;

static uint32_t random_state;

static int32_t draw(void) {
    random_state = random_state * 1664525 + 1013904223;
    return (int32_t)(random_state >> 24);
}

static int32_t step(int task, int32_t state, int32_t x) {
    switch (task) {
    case 0: return state + x;
    case 1: return state + (x % 3 == 0);
    case 2: return state + x / 7;
    case 3: return (state * 31 + x) & 0xFFFF;
    case 4: return (state << 1 ^ state >> 7 ^ x) & 0xFF;
    default: return x * x > state ? x * x : state;
    }
}

// A hosted search may be joined by tract, whose rounding can change its work.
static void print_work(exempla_context *context, bool is_repeatable) {
    exempla_report report;
    OK(exempla_context_report(context, &report, &error));
    if (is_repeatable) printf("work %llu\n", (unsigned long long)report.work);
}

static void print_answers(exempla_options options) {
    exempla_context *context;
    exempla_program program;
    exempla_formula formula;
    char text[4096];
    size_t length;
    OK(exempla_context_new(&options, &context, &error));
    const void *model = exempla_small_model(&length);
    if (options.memory) OK(exempla_synth_load_model(context, model, length, &error));
    for (int task = 0; task < 6; task++) {
        OK(exempla_synth_clear(context, &error));
        for (size_t example = 0; example < 20; example++) {
            int32_t xs[8], state = 0;
            exempla_value input = exempla_array(xs, 1 + example % 8);
            for (size_t at = 0; at < input.length; at++) state = step(task, state, xs[at] = draw());
            OK(exempla_synth_add(context, &input, 1, exempla_number(state), &error));
        }
        bool failed = exempla_synth_solve(context, &program, &error) ||
                      exempla_program_save(&program, text, sizeof text, &length, &error);
        // The work of a search in vain must be the same too.
        CHECK(!failed || task > 1);
        puts(failed ? error.message : text);
        print_work(context, options.memory);
    }

    double cells[60], trip;
    uint32_t order[30];
    for (size_t at = 0; at < COUNT(cells); at += 2) {
        cells[at] = draw() + 1;
        cells[at + 1] = 5000 / (cells[at] + 40) + draw() / 4096.0;
    }
    OK(exempla_fit_solve(context, &(exempla_table){cells, 30, 1}, 0, &formula, &error));
    OK(exempla_formula_source(&formula, NULL, text, sizeof text, &length, &error));
    fputs(text, stdout);
    print_work(context, true);
    for (size_t at = 0; at < COUNT(cells); at++) cells[at] = draw();
    OK(exempla_tour_solve(context, &(exempla_cities){EXEMPLA_PLANE, 30, cells, NULL}, order, &trip, &error));
    printf("trip %a\n", trip);
    print_work(context, true);
    OK(exempla_context_free(context));
}

int main(void) {
    static unsigned char memory[4 << 20];
    print_answers((exempla_options){.memory = memory, .memory_size = sizeof memory, .budget = 30000000});
    print_answers((exempla_options){.budget = 30000000, .threads = 2});
    return 0;
}
