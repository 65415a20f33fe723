// Firmware that learns a function from examples, and a calibration curve from readings, between the turns
// of its main loop. docs/firmware.md lists the commands.

#include "board.h"
#include "console.h"
#include "exempla.h"

// The linker leaves out each part that is 0: learning programs, printing them as text, and calibration.
#ifndef LEARNS
#define LEARNS 1
#endif
#ifndef SHOWS
#define SHOWS 1
#endif
#ifndef FITS
#define FITS 1
#endif

#ifndef MEMORY_KIB
#define MEMORY_KIB (FITS ? 41 : 30)
#endif

// The work of one turn of the main loop.
enum { SLICE = 500 };
enum { MAX_INPUTS = 4, MAX_NUMBERS = 512, MAX_POINTS = 32, MAX_RECORD = 512, MAX_STEPS = 20000000 };

// The buffers of a command share the stack with the searches, so they must not become part of main's frame.
#define COMMAND __attribute__((noinline)) static exempla_status

static uint8_t memory[MEMORY_KIB * 1024];
static exempla_context *context;

// What has been learned. Until then they are zeros, which the library refuses to run.
static exempla_program program;
static exempla_formula curve;

static double points[MAX_POINTS][2];
static size_t point_count;

// The search in progress. Its limits count from its start, so a command with higher ones continues it.
static struct search {
    exempla_status (*step)(exempla_context *, uint64_t, exempla_error *);
    bool is_running;
    int64_t work, work_limit;
    int64_t instructions, instruction_limit, longest_slice;
} search;

static bool read_inputs(exempla_value *inputs, size_t *count, int32_t **room, const int32_t *end) {
    for (*count = 0; !at_line_end() && !read_word("->"); ++*count) {
        if (*count == MAX_INPUTS || !read_value(&inputs[*count], room, end)) {
            return false;
        }
    }
    return true;
}

COMMAND add_example(void) {
    int32_t numbers[MAX_NUMBERS];
    int32_t *room = numbers;
    exempla_value inputs[MAX_INPUTS];
    exempla_value output;
    size_t count = 0;
    if (!read_inputs(inputs, &count, &room, numbers + MAX_NUMBERS) ||
        !read_value(&output, &room, numbers + MAX_NUMBERS) || !at_line_end()) {
        return EXEMPLA_BAD_INPUT;
    }
    search = (struct search){0};
    return exempla_synth_add(context, inputs, count, output, NULL);
}

COMMAND run_program(void) {
    int32_t numbers[MAX_NUMBERS];
    int32_t *result = numbers;
    exempla_value inputs[MAX_INPUTS];
    exempla_signature signature;
    size_t count = 0;
    size_t length = 0;
    if (!read_inputs(inputs, &count, &result, numbers + MAX_NUMBERS) || !at_line_end()) {
        return EXEMPLA_BAD_INPUT;
    }
    if (exempla_program_signature(&program, &signature, NULL) != EXEMPLA_OK) {
        return EXEMPLA_NOT_FOUND;
    }
    size_t capacity = (size_t)(numbers + MAX_NUMBERS - result);
    exempla_status status =
        exempla_program_run(&program, inputs, count, MAX_STEPS, result, capacity, &length, NULL);
    if (status == EXEMPLA_OK) {
        board_write(signature.result == EXEMPLA_ARRAY ? "[" : "");
        for (size_t at = 0; at < length; at++) {
            write_number(at == 0 ? "" : ", ", result[at]);
        }
        board_write(signature.result == EXEMPLA_ARRAY ? "]\n" : "\n");
    }
    return status;
}

COMMAND show_program(void) {
    char text[2048];
    size_t length = 0;
    exempla_status status = exempla_program_save(&program, text, sizeof text, &length, NULL);
    if (status == EXEMPLA_OK) {
        board_write(text);
    }
    return status == EXEMPLA_OK || status == EXEMPLA_SHORT_BUFFER ? status : EXEMPLA_NOT_FOUND;
}

// A product would write the record to its flash. This prints the command that loads it.
COMMAND save(void) {
    uint8_t record[MAX_RECORD];
    size_t length = 0;
    exempla_status status = FITS && (read_word("curve") || !LEARNS)
                                ? exempla_formula_save(&curve, record, sizeof record, &length, NULL)
                                : exempla_program_save_binary(&program, record, sizeof record, &length, NULL);
    if (status == EXEMPLA_OK) {
        for (size_t at = 0; at < length; at++) {
            write_number(at == 0 ? "load " : " ", record[at]);
        }
        board_write("\n");
    }
    return status == EXEMPLA_WRONG_ORDER ? EXEMPLA_NOT_FOUND : status;
}

COMMAND load(void) {
    uint8_t record[MAX_RECORD] = {0};
    size_t length = 0;
    for (int64_t byte = 0; !at_line_end(); record[length++] = (uint8_t)byte) {
        if (length == sizeof record || !read_number(&byte) || byte < 0 || byte > UINT8_MAX) {
            return EXEMPLA_BAD_INPUT;
        }
    }
    if (FITS && exempla_formula_load(record, length, &curve, NULL) == EXEMPLA_OK) {
        return EXEMPLA_OK;
    }
    return LEARNS ? exempla_program_load_binary(record, length, &program, NULL) : EXEMPLA_BAD_PROGRAM;
}

COMMAND add_point(void) {
    int64_t reading = 0;
    int64_t value = 0;
    if (!read_number(&reading) || !read_word("->") || !read_number(&value) || !at_line_end()) {
        return EXEMPLA_BAD_INPUT;
    }
    if (point_count == MAX_POINTS) {
        return EXEMPLA_OUT_OF_MEMORY;
    }
    points[point_count][0] = (double)reading;
    points[point_count++][1] = (double)value;
    search = (struct search){0};
    return EXEMPLA_OK;
}

COMMAND convert_reading(void) {
    int64_t reading = 0;
    if (!read_number(&reading) || !at_line_end()) {
        return EXEMPLA_BAD_INPUT;
    }
    double input = (double)reading;
    double value = 0;
    if (exempla_formula_run(&curve, &input, 1, &value, NULL) != EXEMPLA_OK) {
        return EXEMPLA_NOT_FOUND;
    }
    if (!(value > INT32_MIN && value < INT32_MAX)) {
        return EXEMPLA_BAD_INPUT;
    }
    write_number("", (int64_t)(value + (value < 0 ? -0.5 : 0.5)));
    board_write("\n");
    return EXEMPLA_OK;
}

COMMAND start_search(bool fits) {
    int64_t work_limit = 0;
    int64_t instruction_limit = INT64_MAX;
    if (!read_number(&work_limit) || !(at_line_end() || read_number(&instruction_limit)) || !at_line_end()) {
        return EXEMPLA_BAD_INPUT;
    }
    exempla_status status = EXEMPLA_OK;
    if (FITS && fits && search.step != exempla_fit_step) {
        exempla_table table = {.cells = points[0], .rows = point_count, .inputs = 1};
        status = exempla_fit_start(context, &table, 0, NULL);
        search = (struct search){.step = status == EXEMPLA_OK ? exempla_fit_step : NULL};
    } else if (LEARNS && !fits && search.step != exempla_synth_step) {
        search = (struct search){.step = exempla_synth_step};
    }
    search.work_limit = work_limit;
    search.instruction_limit = instruction_limit;
    search.is_running = status == EXEMPLA_OK;
    return status;
}

// Takes the search's best answer into use, and reports on the search.
COMMAND end_search(exempla_status status) {
    exempla_report report = {0};
    exempla_context_report(context, &report, NULL);
    search.is_running = false;
    board_write(status == EXEMPLA_RUNNING ? "paused" : "finished");
    write_number(" work ", search.work);
    write_number(" spent ", (int64_t)report.work);
    exempla_assessment assessment;
    if (LEARNS && exempla_synth_assess(context, &assessment, NULL) == EXEMPLA_OK) {
        board_write(assessment.is_sure ? " sure" : " unsure");
    }
    write_number(" # instructions ", search.instructions);
    write_number(" longest-slice ", search.longest_slice);
    write_number(" stack ", (int64_t)board_stack_peak());
    board_write("\n");
    if (status != EXEMPLA_OK && status != EXEMPLA_RUNNING) {
        return status;
    }
    if (FITS && (!LEARNS || search.step == exempla_fit_step)) {
        return exempla_fit_formula(context, &curve, NULL);
    }
    return report.ending == EXEMPLA_ENDING_MEMORY ? EXEMPLA_OUT_OF_MEMORY
                                                  : exempla_synth_program(context, &program, NULL);
}

static exempla_status search_a_slice(void) {
    if (search.work >= search.work_limit || search.instructions >= search.instruction_limit) {
        return end_search(EXEMPLA_RUNNING);
    }
    board_lap();
    exempla_status status = search.step(context, SLICE, NULL);
    int64_t instructions = board_lap();
    search.work += SLICE;
    search.instructions += instructions;
    search.longest_slice = instructions > search.longest_slice ? instructions : search.longest_slice;
    return status == EXEMPLA_RUNNING ? EXEMPLA_OK : end_search(status);
}

COMMAND forget(void) {
    search = (struct search){0};
    if (LEARNS) {
        program = (exempla_program){0};
    }
    if (FITS) {
        curve = (exempla_formula){0};
        point_count = 0;
    }
    return exempla_synth_clear(context, NULL);
}

static exempla_status obey_line(void) {
    if (LEARNS && read_word("example")) return add_example();
    if (LEARNS && read_word("learn")) return start_search(false);
    if (SHOWS && read_word("show")) return show_program();
    if (LEARNS && read_word("run")) return run_program();
    if (read_word("save")) return save();
    if (read_word("load")) return load();
    if (read_word("forget")) return forget();
    if (FITS && read_word("point")) return add_point();
    if (FITS && read_word("fit")) return start_search(true);
    if (FITS && read_word("convert")) return convert_reading();
    return at_line_end() ? EXEMPLA_OK : EXEMPLA_BAD_INPUT;
}

int main(void) {
    exempla_options options = {.memory = memory, .memory_size = sizeof memory};
    size_t model_size = 0;
    const void *model = LEARNS ? exempla_small_model(&model_size) : NULL;
    if (exempla_context_new(&options, &context, NULL) != EXEMPLA_OK ||
        (LEARNS && exempla_synth_load_model(context, model, model_size, NULL) != EXEMPLA_OK)) {
        return 1;
    }
    while (search.is_running || next_line()) {
        // A product would do its own work here, once a turn.
        exempla_status status = search.is_running ? search_a_slice() : obey_line();
        if (status != EXEMPLA_OK) {
            board_write("error: ");
            board_write(exempla_status_message(status));
            board_write("\n");
        }
    }
    return 0;
}
