// The machine reaches a number by adding one, doubling and tripling, and must then halt.
#include "check.h"

enum { INCREMENT, DOUBLE, TRIPLE, HALT, INSTRUCTIONS };

typedef struct {
    int32_t value;
    bool has_halted;
} counter;

static exempla_context *context;

static void reset(void *goal, void *state) {
    (void)goal;
    ((counter *)state)->value = 1;
    CHECK(exempla_synth_clear(context, NULL) == EXEMPLA_BUSY);
}

static void execute(void *goal, void *state, uint32_t instruction) {
    counter *now = state;
    (void)goal;
    CHECK(!now->has_halted);
    now->has_halted = instruction == HALT;
    if (instruction != HALT) now->value = instruction == INCREMENT ? now->value + 1 : now->value * (int32_t)(instruction + 1);
}

static void score(void *goal, const void *state, double *log_likelihoods) {
    *log_likelihoods = -abs(((const counter *)state)->value - *(int32_t *)goal);
}

static bool has_halted(void *goal, const void *state) {
    (void)goal;
    return ((const counter *)state)->has_halted;
}

static bool is_valid(void *goal, const void *state, uint32_t instruction) {
    (void)instruction;
    return !has_halted(goal, state);
}

void test_em(void) {
    int32_t goal = 223;
    exempla_machine machine = {&goal, sizeof(counter), INSTRUCTIONS, 1, reset, execute, score, is_valid, has_halted};
    exempla_em_options options = {.has_goal = true};
    exempla_em_result result;
    uint32_t program[10];
    counter state = {1, false};
    context = open_context((exempla_options){.budget = 20000000});
    OK(exempla_em_solve(context, &machine, &options, program, COUNT(program), &result, &error));
    for (size_t at = 0; at < result.length; at++) execute(&goal, &state, program[at]);
    CHECK(state.value == goal && state.has_halted && result.log_likelihood > -0.5);
    CHECK(report_of(context).stop == EXEMPLA_STOP_FINISHED);

    OK(exempla_em_solve(context, &machine, NULL, program, 3, &result, &error));
    CHECK((int)result.log_likelihood == 9 - goal && report_of(context).stop == EXEMPLA_STOP_BUDGET);

    options.order = 6;
    FAILS(exempla_em_solve(context, &machine, &options, program, 3, &result, &error), EXEMPLA_BAD_INPUT, "order");
    options = (exempla_em_options){.width = 1 << 24};
    FAILS(exempla_em_solve(context, &machine, &options, program, 9, &result, &error), EXEMPLA_OUT_OF_MEMORY, "memory");
    FAILS(exempla_em_solve(context, &machine, NULL, program, 0, &result, &error), EXEMPLA_BAD_INPUT, "`longest`");
    machine.score = NULL;
    FAILS(exempla_em_solve(context, &machine, NULL, program, 3, &result, &error), EXEMPLA_BAD_POINTER, "`score`");
    OK(exempla_context_free(context));
}
