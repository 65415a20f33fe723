#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <time.h>

#include "check.h"

static int32_t largest_step(const int32_t *xs, size_t length) {
    int32_t largest = 0;
    for (size_t at = 1; at < length; at++) {
        if (abs(xs[at] - xs[at - 1]) > largest) largest = abs(xs[at] - xs[at - 1]);
    }
    return largest;
}

static void solves_and_runs(void) {
    exempla_context *context = open_context((exempla_options){0});
    exempla_program program;
    teach(context, sum);
    OK(exempla_synth_solve(context, &program, &error));
    CHECK(report_of(context).stop == EXEMPLA_STOP_FINISHED && report_of(context).work > 0);
    OK(exempla_context_free(context));

    int32_t xs[] = {1000, -1, 5, 5, 5, 5, 5, 5, 5, 5}, result;
    exempla_value input = exempla_array(xs, COUNT(xs));
    OK(exempla_program_run(&program, &input, 1, 0, &result, 1, NULL, &error));
    CHECK(result == 1039);
}

static void answers_yes_or_no_after_clearing(void) {
    exempla_context *context = open_context((exempla_options){.budget = 20000000});
    exempla_program program;
    exempla_signature types;
    teach(context, sum);
    OK(exempla_synth_clear(context, &error));
    for (int32_t at = 0; at < 49; at++) {
        exempla_value inputs[] = {exempla_number(at % 7 * 3 - 9), exempla_number(at / 7 * 3 - 9)};
        OK(exempla_synth_add(context, inputs, 2, exempla_yes_no(at % 7 < at / 7), &error));
    }
    OK(exempla_synth_solve(context, &program, &error));
    OK(exempla_program_signature(&program, &types, &error));
    CHECK(types.count == 2 && types.inputs[1] == EXEMPLA_NUMBER && types.result == EXEMPLA_YES_NO);
    OK(exempla_context_free(context));
}

static void slices_do_not_change_the_answer(void) {
    exempla_context *context = open_context((exempla_options){.budget = 60000000, .threads = 3});
    exempla_program program;
    char whole[4096];
    teach(context, largest_step);
    OK(exempla_synth_solve(context, &program, &error));
    strcpy(whole, saved(&program));
    exempla_report report = report_of(context);

    OK(exempla_synth_hint(context, NULL, &error));
    CHECK(exempla_synth_step(context, 0, &error) == EXEMPLA_RUNNING);
    FAILS(exempla_synth_program(context, &program, &error), EXEMPLA_NOT_FOUND, "no answer");
    size_t steps = 0;
    while (exempla_synth_step(context, 7001, &error) == EXEMPLA_RUNNING) steps++;
    OK(exempla_synth_step(context, 7001, &error));
    OK(exempla_synth_program(context, &program, &error));
    CHECK(steps > 10 && !strcmp(whole, saved(&program)) && report_of(context).stop == report.stop);
    OK(exempla_context_free(context));
}

static void alignment_does_not_change_the_answer(void) {
    static unsigned char memory[(64 << 10) + 64];
    uint64_t work[64];
    for (size_t offset = 0; offset < 64; offset += 9) {
        exempla_context *context = open_context((exempla_options){.memory = memory + offset, .memory_size = 64 << 10});
        exempla_program program;
        teach(context, sum);
        OK(exempla_synth_solve(context, &program, &error));
        work[offset] = report_of(context).work;
        CHECK(work[offset] == work[0]);
        OK(exempla_context_free(context));
    }
}

static void stops_at_a_limit(exempla_options options, exempla_stop stop) {
    exempla_context *context = open_context(options);
    exempla_program program;
    teach(context, noise);
    FAILS(exempla_synth_solve(context, &program, &error), EXEMPLA_NOT_FOUND, "no answer");
    CHECK(report_of(context).stop == stop);
    OK(exempla_context_free(context));
}

static void a_cancel_stops_one_search(void) {
    exempla_context *context = open_context((exempla_options){.budget = 3000000});
    exempla_program program;
    teach(context, noise);
    OK(exempla_context_cancel(context));
    FAILS(exempla_synth_step(context, 1000, &error), EXEMPLA_CANCELLED, "cancelled");
    FAILS(exempla_synth_step(context, 1000, &error), EXEMPLA_CANCELLED, "cancelled");
    CHECK(exempla_synth_solve(context, &program, &error) == EXEMPLA_NOT_FOUND);
    OK(exempla_context_cancel(context));
    CHECK(exempla_synth_solve(context, &program, &error) == EXEMPLA_NOT_FOUND);
    OK(exempla_context_free(context));
}

static void *solve_until_cancelled(void *context) {
    exempla_program program;
    exempla_status status;
    do status = exempla_synth_solve(context, &program, NULL);
    while (status == EXEMPLA_BUSY);
    CHECK(status == EXEMPLA_CANCELLED);
    return NULL;
}

static void another_thread_can_only_cancel(void) {
    exempla_context *context = open_context((exempla_options){.budget = UINT64_MAX});
    exempla_report report;
    pthread_t thread;
    teach(context, noise);
    CHECK(!pthread_create(&thread, NULL, solve_until_cancelled, context));
    while (exempla_context_report(context, &report, &error) != EXEMPLA_BUSY) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    CHECK(exempla_context_free(context) == EXEMPLA_BUSY);
    OK(exempla_context_cancel(context));
    CHECK(!pthread_join(thread, NULL) && report_of(context).stop == EXEMPLA_STOP_CANCELLED);
    OK(exempla_context_free(context));
}

static void takes_another_model(void) {
    exempla_context *context = open_context((exempla_options){0});
    exempla_program program;
    FAILS(exempla_synth_load_model_file(context, "no such.onnx", &error), EXEMPLA_UNREADABLE, "no such.onnx");
    FAILS(exempla_synth_load_model_file(context, "infer/models/prior.bin", &error), EXEMPLA_BAD_MODEL, "");
    OK(exempla_synth_load_model_file(context, "infer/models/guide.onnx", &error));
    teach(context, largest_step);
    OK(exempla_synth_solve(context, &program, &error));
    OK(exempla_context_free(context));
}

void test_synthesis(void) {
    solves_and_runs();
    answers_yes_or_no_after_clearing();
    slices_do_not_change_the_answer();
    stops_at_a_limit((exempla_options){.budget = 2000000}, EXEMPLA_STOP_BUDGET);
    a_cancel_stops_one_search();
    if (hosted) {
        stops_at_a_limit((exempla_options){.timeout_ms = 20}, EXEMPLA_STOP_TIMEOUT);
        another_thread_can_only_cancel();
        takes_another_model();
    } else {
        alignment_does_not_change_the_answer();
    }
}
