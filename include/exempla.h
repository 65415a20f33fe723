// Exempla turns input/output examples into functions, fits formulas and finds round trips.
//
// - A call that can fail returns an exempla_status. Its last parameter, `error`, may be NULL; if it is
//   not, a failure writes a message there. A failure leaves the other outputs as they were, unless the
//   call says otherwise.
// - A pointer must be NULL or valid for its length. NULL is an error, unless the length is 0 or the call
//   says otherwise. Inputs are not kept after a call, except lent memory and its model.
// - A struct of options that is all zero, or a NULL pointer to one, asks for the defaults. Start from
//   `= {0}` or a designated initializer: later versions put new fields in `reserved`, which must be zero.
// - Text is UTF-8. A call that writes text ends it with a 0, and sets `*length` to its length without
//   that 0. If `capacity` is not greater, it returns EXEMPLA_SHORT_BUFFER and still sets `*length`.
// - There is no global state. A context serves one call at a time, on any thread. Any number of threads
//   may read a program or a formula.
// - Work is counted in units that are the same on every platform, and take about a nanosecond on a
//   desktop core.

#ifndef EXEMPLA_H
#define EXEMPLA_H

// cbindgen writes this file from frontend-c/src. Run `tests/hosts/c header` to update it.
#define EXEMPLA_MAJOR 0
#define EXEMPLA_MINOR 2
#define EXEMPLA_PATCH 0


#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A Cortex-M has shorter programs. Other firmware may define this too, to save memory.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && !defined(__NuttX__)
#define EXEMPLA_BARE_METAL 1
#endif

// This header's version as one number, to compare with exempla_version().
#define EXEMPLA_VERSION (EXEMPLA_MAJOR * 10000 + EXEMPLA_MINOR * 100 + EXEMPLA_PATCH)

// Firmware defines this function. With no operating system, a bug in the library cannot return
// EXEMPLA_BUG, and calls it instead. It should reset or halt the device.
#ifdef __cplusplus
extern "C"
#endif
void exempla_on_fault(void);

#if defined(EXEMPLA_BARE_METAL)
// The size of a program. A microcontroller has only the small build, whose programs are shorter.
#define EXEMPLA_PROGRAM_WORDS 352
#endif

#if !defined(EXEMPLA_BARE_METAL)
// The size of a program.
#define EXEMPLA_PROGRAM_WORDS 944
#endif

// How a call ended. Every status after EXEMPLA_RUNNING is a failure.
enum exempla_status
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // It did what was asked.
    EXEMPLA_OK,
    // A step is done, and the search has more to try.
    EXEMPLA_RUNNING,
    // The search has no answer.
    EXEMPLA_NOT_FOUND,
    // The search was cancelled.
    EXEMPLA_CANCELLED,
    // A pointer is NULL or misaligned.
    EXEMPLA_BAD_POINTER,
    // An argument is out of range, or data disagrees with itself.
    EXEMPLA_BAD_INPUT,
    // A model is damaged, or of another version.
    EXEMPLA_BAD_MODEL,
    // A saved program or formula is damaged, or of another version.
    EXEMPLA_BAD_PROGRAM,
    // The result does not fit the buffer.
    EXEMPLA_SHORT_BUFFER,
    // Another call must come first.
    EXEMPLA_WRONG_ORDER,
    // The context is serving another call.
    EXEMPLA_BUSY,
    // There is not enough memory.
    EXEMPLA_OUT_OF_MEMORY,
    // A program took more steps than allowed.
    EXEMPLA_OUT_OF_STEPS,
    // It needs a hosted context.
    EXEMPLA_UNSUPPORTED,
    // A file cannot be read.
    EXEMPLA_UNREADABLE,
    // The library has a bug. The context can only be freed.
    EXEMPLA_BUG,
};
#ifndef __cplusplus
typedef uint32_t exempla_status;
#endif // __cplusplus

// Why a search stopped.
enum exempla_stop
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // It has not stopped, or has not started.
    EXEMPLA_STOP_NONE,
    // It had no reason to go on.
    EXEMPLA_STOP_FINISHED,
    // Its budget was spent.
    EXEMPLA_STOP_BUDGET,
    // Its timeout passed.
    EXEMPLA_STOP_TIMEOUT,
    // It was cancelled.
    EXEMPLA_STOP_CANCELLED,
};
#ifndef __cplusplus
typedef uint32_t exempla_stop;
#endif // __cplusplus

// Why a search for a program had no reason to go on.
enum exempla_ending
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // It has not finished, or is another kind of search.
    EXEMPLA_ENDING_NONE,
    // No cheaper program was left to try.
    EXEMPLA_ENDING_EXHAUSTED,
    // A cheaper program became too unlikely to wait for.
    EXEMPLA_ENDING_PATIENCE,
    // There is no answer, and more memory would let the search go further.
    EXEMPLA_ENDING_MEMORY,
};
#ifndef __cplusplus
typedef uint32_t exempla_ending;
#endif // __cplusplus

// The checks of a protocol's frames. Any number of threads may read it, and it outlives its context.
typedef struct exempla_checksum exempla_checksum;

// Holds examples, a model and one search. Starting a search ends the one before.
typedef struct exempla_context exempla_context;

// Raw frames, and what is known of their check. Give either `text` or `bytes`.
typedef struct exempla_capture {
    // A capture in any format that `exempla checksum` reads, ended by a 0.
    const char *text;
    // The name of its format, or NULL to go by its look.
    const char *format;
    // Frames, one after another.
    const uint8_t *bytes;
    // The length of each.
    const size_t *lengths;
    // The number of frames in `bytes`.
    size_t count;
    // The bytes that hold the check, such as `-2..` for the last two, or NULL.
    const char *field;
    // The bytes that it covers, such as `2..-2`, or NULL.
    const char *range;
    // The bits of the check, or 0.
    uint32_t width;
    // Zero: room for later fields.
    size_t reserved[8];
} exempla_capture;

// The place and cause of a failure. With no operating system it is the status's message, which saves
// the code that formats the details.
typedef struct exempla_error {
    // One line, ended by a 0.
    char message[256];
} exempla_error;

// How far a checksum can be trusted.
typedef struct exempla_checksum_trust {
    // Whether it is likely to hold for further frames like the capture's.
    bool is_sure;
    // The indices of the frames that fail it. They last as long as the checksum.
    const size_t *corrupt;
    // Their number.
    size_t corrupt_count;
} exempla_checksum_trust;

// A language of source code.
typedef uint32_t exempla_language;

// How to write source code. Any name becomes a safe, distinct identifier.
typedef struct exempla_style {
    // C by default.
    exempla_language language;
    // The function's name, or NULL for `f`.
    const char *name;
    // The parameters' names. One that is NULL gets a default.
    const char *params[16];
    // A program's parameter types and then its result's, such as `u8[],u16`, or NULL for its own.
    const char *types;
    // Operators that a program's code must not gain, written as in exempla_hints, or NULL.
    const char *forbid;
    // Java's package, or NULL.
    const char *package;
    // Java's class, or NULL to name it after the function.
    const char *class_name;
    // Whether a program's constants are written in hexadecimal.
    bool hex;
    // Whether a program's numbers run from 0 to 2^32 - 1.
    bool is_unsigned;
    // Zero: room for later fields.
    size_t reserved[8];
} exempla_style;

// How to make a context.
typedef struct exempla_options {
    // Memory to lend until the context is freed, with any contents and alignment. The context then lives
    // there with its examples and searches, and never allocates, starts a thread or reads a clock. The
    // same calls with the same size then give the same answers on every platform.
    //
    // NULL asks for a hosted context, which the small build cannot make.
    void *memory;
    // The bytes lent. For a hosted context, the most that a search may use; 256 MiB by default.
    size_t memory_size;
    // The seed of every random choice.
    uint64_t seed;
    // The most work of one search. Unlike a timeout, it gives the same answer everywhere. By default there
    // is no limit, or 10^10 units in lent memory.
    uint64_t budget;
    // The longest that a hosted context works on one search; the time between steps does not count. By
    // default 10,000, or no limit with a budget.
    uint32_t timeout_ms;
    // The most threads of a hosted context; by default one for each core. They do not change answers.
    uint32_t threads;
    // How far each number that a program gives may be from an example's, as for sensor readings.
    uint32_t tolerance;
    // Whether searches keep the notes that exempla_synth_explain gives, which slows quick ones.
    bool explains;
    // Zero: room for later fields.
    size_t reserved[8];
} exempla_options;

// How a context's latest search went.
typedef struct exempla_report {
    // The work it has done.
    uint64_t work;
    // Why it stopped.
    exempla_stop stop;
    // With EXEMPLA_STOP_FINISHED, why a search for a program had no reason to go on.
    exempla_ending ending;
} exempla_report;

// A state, instructions that change it, and a likelihood for the result. The search keeps many copies of the
// state, so it must be plain bytes. One state holds the variables of every observation.
//
// The callbacks run on the caller's thread, and must return rather than throw or jump.
typedef struct exempla_machine {
    // Passed to each callback.
    void *user;
    // The bytes of a state, which is aligned to 8. This and the next two are 1 to 2^20.
    size_t state_size;
    // The size of the instruction set.
    uint32_t instructions;
    // The number of data points that are scored separately.
    size_t observations;
    // Sets a state, which is all zero, to its value before the first instruction. It may be NULL.
    void (*reset)(void *user, void *state);
    // Runs an instruction.
    void (*execute)(void *user, void *state, uint32_t instruction);
    // Writes the log-likelihood of each observation. NaN or negative infinity rules the program out.
    void (*score)(void *user, const void *state, double *log_likelihoods);
    // Whether an instruction may run now. NULL allows all.
    bool (*is_valid)(void *user, const void *state, uint32_t instruction);
    // Whether a program may end here. NULL allows it anywhere.
    bool (*is_complete)(void *user, const void *state);
} exempla_machine;

// The settings of an induction.
typedef struct exempla_em_options {
    // The fewest instructions in a program; 1 by default.
    size_t shortest;
    // The n-gram order, 1 to 5; 2 by default.
    size_t order;
    // The most programs that grow at each step; 256 by default.
    size_t width;
    // The number of iterations. By default they go on to the context's limits.
    uint32_t iterations;
    // Whether `goal` counts.
    bool has_goal;
    // The total log-likelihood that ends the search.
    double goal;
    // Zero: room for later fields.
    size_t reserved[8];
} exempla_em_options;

// An induced program.
typedef struct exempla_em_result {
    // The number of its instructions.
    size_t length;
    // The sum over all observations.
    double log_likelihood;
} exempla_em_result;

// Measurements.
typedef struct exempla_table {
    // Row after row, each with its inputs and then its target.
    const double *cells;
    // The number of rows, at least 2.
    size_t rows;
    // The number of inputs, 1 to 16.
    size_t inputs;
} exempla_table;

// The operators that a formula may use, joined with `|`, or 0 for all. Constant factors are always allowed.
typedef uint32_t exempla_operators;

// A fitted formula. Like a program, it may be copied and needs no freeing.
typedef struct exempla_formula {
    uint64_t opaque[104];
} exempla_formula;

// How to fit. Zero, or a null pointer to it, gives the defaults.
typedef struct exempla_fit_options {
    // What a formula may use. A form is not bound by it.
    exempla_operators operators;
    // The standard deviation of each row's target, or NULL. Only their ratios matter.
    const double *sigmas;
    // What a form calls each input, or NULL. It may always say `x`, or `x1`, `x2` and so on for several.
    const char *const *names;
    // Whether every row counts, however far it lies from the rest.
    bool keep_outliers;
    // Zero: room for later fields.
    size_t reserved[8];
} exempla_fit_options;

// A fitted constant of a form.
typedef struct exempla_constant {
    // Its name, within the text of the form. It does not end with a 0.
    const char *name;
    // The bytes of the name.
    size_t name_length;
    // Its value.
    double value;
    // Its standard error, which is infinite if the table does not determine every constant.
    double uncertainty;
} exempla_constant;

// How far a formula is from a table's targets.
typedef struct exempla_residuals {
    // The root mean square. It is not finite if the formula is not, on some row.
    double rms;
    // The largest magnitude.
    double largest;
} exempla_residuals;

// How far to trust a formula.
typedef struct exempla_formula_facts {
    // The root mean square error to expect on new rows, which is infinite if no row was spare to tell.
    double unseen_rms;
    // The least value of each input that it is valid for.
    double lowest[16];
    // The greatest.
    double highest[16];
    // Whether it leaves nothing but floating-point rounding on every row, beyond chance.
    bool is_exact;
    // Whether the targets vary, and their mean would predict them as well.
    bool explains_nothing;
    // Whether it is proved finite for all inputs within their ranges.
    bool is_finite;
    // Zero: room for later fields.
    size_t reserved[8];
} exempla_formula_facts;

// What is known of a function beyond its examples.
typedef struct exempla_hints {
    // Operators that the answer must do without, such as `/ %` or `div,mod`, or NULL. They are
    // `+ - * / % & | ^ ~ << >> min max abs cast`; comparisons are always allowed.
    const char *forbid;
    // The only operators that it may use, or NULL for all.
    const char *allow;
    // Constants that it is likely to use.
    const int32_t *constants;
    // How many there are, at most 8.
    size_t constant_count;
    // How many examples it may miss, if that makes it much simpler. It needs a hosted context.
    size_t allowed_misses;
    // The text of a program with holes to fill, or NULL. It needs a hosted context.
    const char *sketch;
    // The text of your own functions, for the answer and the sketch to call, or NULL. It needs a hosted context.
    const char *library;
    // Zero: room for later fields.
    size_t reserved[7];
} exempla_hints;

// A function from examples. It points to nothing, so it may be copied, outlives its context and needs
// no freeing. Its bytes suit only this build: store it with exempla_program_save.
typedef struct exempla_program {
    uint64_t opaque[EXEMPLA_PROGRAM_WORDS];
} exempla_program;

// The type of a value.
typedef uint32_t exempla_type;

// A program's types.
typedef struct exempla_signature {
    // The number of inputs.
    size_t count;
    // The types of that many inputs.
    exempla_type inputs[16];
    // The type of the result.
    exempla_type result;
    // Zero: room for later fields.
    size_t reserved[8];
} exempla_signature;

// An input or an output. Make one with exempla_number, exempla_yes_no or exempla_array.
typedef struct exempla_value {
    // Which of the other fields count.
    exempla_type kind;
    // A number, or a yes or no.
    int32_t number;
    // An array's elements.
    const int32_t *elements;
    // How many there are.
    size_t length;
} exempla_value;

// How cities are given.
typedef uint32_t exempla_map;

// The places to visit.
typedef struct exempla_cities {
    // Which of the two arrays counts, and what it means.
    exempla_map map;
    // The number of cities, 1 to 200,000; at most 10,000 if distances are real or differ by direction.
    size_t count;
    // City after city: its coordinates, or for EXEMPLA_REAL_MATRIX its distances to every city.
    const double *coordinates;
    // For EXEMPLA_MATRIX, `count` rows of `count` distances. Row `a` holds those from city `a`.
    const int32_t *distances;
} exempla_cities;

// Where a tour starts and ends. By default it is a round trip from city 0.
typedef struct exempla_route {
    // Whether it is a path, which does not return. The search chooses the ends that are not given.
    bool is_open;
    // Whether `start` counts.
    bool has_start;
    // Whether `end` counts. An end makes it a path, unless it is the start.
    bool has_end;
    // The index of the first city.
    uint32_t start;
    // The index of the last city.
    uint32_t end;
    // Zero: room for later fields.
    size_t reserved[8];
} exempla_route;

// Another program that fits every example.
typedef struct exempla_rival {
    // The program.
    struct exempla_program program;
    // What it gives for the question.
    struct exempla_value output;
} exempla_rival;

// A case that no example covers, and on which the answer's behaviour is a guess.
typedef struct exempla_gap {
    // The index of the input.
    size_t input;
    // One word for the case, such as `negative`, `empty`, `length` or `bits`.
    const char *name;
    // A sentence, such as `input 1 is never empty`.
    const char *message;
} exempla_gap;

// The values that the examples have in one place.
typedef struct exempla_extent {
    // The index of the input.
    size_t input;
    // The least value.
    int64_t low;
    // The greatest value.
    int64_t high;
    // Words that also name any element, such as `element 2 of input 1 from 3 to 40`.
    const char *message;
} exempla_extent;

// How far an answer can be trusted. What it points to lasts until the context's next assessment.
typedef struct exempla_assessment {
    // Whether the examples pin the answer down.
    bool is_sure;
    // When unsure, the inputs whose output would tell most. Add them as an example and search again.
    const struct exempla_value *question;
    // The number of those inputs, or 0 if there is no question.
    size_t question_count;
    // What the answer gives for the question.
    struct exempla_value output;
    // Programs that each give something else, likeliest first. With none, the examples are just too few.
    const struct exempla_rival *rivals;
    // How many there are.
    size_t rival_count;
    // What the examples leave open.
    const struct exempla_gap *gaps;
    // How many there are.
    size_t gap_count;
    // The chance, from 0 to 1, that the answer is the function that was meant.
    float probability;
    // Where the examples span only a narrow part of an input's type. The verdict holds within these.
    const struct exempla_extent *scope;
    // How many there are.
    size_t scope_count;
    // Whether the answer very probably fits by chance. The command withholds such an answer.
    bool is_coincidence;
    // Zero: room for later fields.
    size_t reserved[4];
} exempla_assessment;

// An example that a program does not reproduce.
typedef struct exempla_miss {
    // The example's index, from 0.
    size_t example;
    // False if the program runs too long on it.
    bool has_output;
    // What the program gives instead.
    struct exempla_value output;
} exempla_miss;

// A program that fits most examples. What it points to lasts until the context next gives one.
typedef struct exempla_nearest {
    // The program.
    struct exempla_program program;
    // How many examples it misses. If only one, that example is likely a typo.
    size_t miss_count;
    // The first hundred of them.
    const struct exempla_miss *misses;
    // How many are listed.
    size_t listed_count;
    // Zero: room for later fields.
    size_t reserved[8];
} exempla_nearest;

// `+` and `-`.
#define EXEMPLA_FIT_SUM 3

// `*`.
#define EXEMPLA_FIT_MULTIPLY (1 << 2)

// `/`.
#define EXEMPLA_FIT_DIVIDE (1 << 3)

// `pow`.
#define EXEMPLA_FIT_POWER (1 << 4)

// `sqrt`.
#define EXEMPLA_FIT_SQRT (1 << 5)

// `exp`.
#define EXEMPLA_FIT_EXP (1 << 6)

// `log`.
#define EXEMPLA_FIT_LOG (1 << 7)

// `sin`.
#define EXEMPLA_FIT_SIN (1 << 8)

// `cos`.
#define EXEMPLA_FIT_COS (1 << 9)

// `tanh`.
#define EXEMPLA_FIT_TANH (1 << 10)

// `fabs`.
#define EXEMPLA_FIT_ABS (1 << 11)

// `tan`.
#define EXEMPLA_FIT_TAN (1 << 12)

// `asin`.
#define EXEMPLA_FIT_ASIN (1 << 13)

// `acos`.
#define EXEMPLA_FIT_ACOS (1 << 14)

// `atan`.
#define EXEMPLA_FIT_ATAN (1 << 15)

// `fmin`.
#define EXEMPLA_FIT_MIN (1 << 16)

// `fmax`.
#define EXEMPLA_FIT_MAX (1 << 17)

// One C99 file.
#define EXEMPLA_C 0

// One Java class.
#define EXEMPLA_JAVA 1

// One Rust function and what it needs.
#define EXEMPLA_RUST 2

// Plain text: a program as it is saved, or a formula as an equation.
#define EXEMPLA_TEXT 3

// One Python module.
#define EXEMPLA_PYTHON 4

// As x and y.
#define EXEMPLA_PLANE 0

// As x, y and z.
#define EXEMPLA_SPACE 1

// As latitude and longitude in degrees. Lengths are in kilometres.
#define EXEMPLA_EARTH 2

// As distances.
#define EXEMPLA_MATRIX 3

// As distances from 0 to 10^12 in `coordinates`, where INFINITY means that there is no such leg.
#define EXEMPLA_REAL_MATRIX 4

// A 32-bit integer.
#define EXEMPLA_NUMBER 0

// 1 or 0.
#define EXEMPLA_YES_NO 1

// An array of 32-bit integers.
#define EXEMPLA_ARRAY 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Finds the checks of raw frames, within a hosted context's limits: each one's field, the bytes that it covers
// and its rule. If there is none, it returns EXEMPLA_NOT_FOUND.
exempla_status exempla_checksum_find(struct exempla_context *context,
                                     const struct exempla_capture *capture,
                                     struct exempla_checksum **checksum,
                                     struct exempla_error *error);

// Frees a checksum. NULL is allowed.
void exempla_checksum_free(struct exempla_checksum *checksum);

// Says whether every check of a frame is right.
exempla_status exempla_checksum_test(const struct exempla_checksum *checksum,
                                     const uint8_t *frame,
                                     size_t frame_len,
                                     bool *is_right,
                                     struct exempla_error *error);

// Writes the checks into a frame.
exempla_status exempla_checksum_seal(const struct exempla_checksum *checksum,
                                     uint8_t *frame,
                                     size_t frame_len,
                                     struct exempla_error *error);

// Says how far a checksum can be trusted, and which frames fail it.
exempla_status exempla_checksum_assess(const struct exempla_checksum *checksum,
                                       struct exempla_checksum_trust *trust,
                                       struct exempla_error *error);

// Writes a whole file of source code, with a function that tests a frame and one that seals it. Of `style`, the
// language and the names of the function, the package and the class count. With EXEMPLA_TEXT, it writes lines for
// a person: what the checks are, what the capture leaves open, and which frame to capture next.
exempla_status exempla_checksum_source(const struct exempla_checksum *checksum,
                                       const struct exempla_style *style,
                                       char *text,
                                       size_t capacity,
                                       size_t *length,
                                       struct exempla_error *error);

// Makes a context.
exempla_status exempla_context_new(const struct exempla_options *options,
                                   struct exempla_context **context,
                                   struct exempla_error *error);

// Frees a context, or gives its lent memory back. NULL is allowed. If the context is serving a call, this
// returns EXEMPLA_BUSY and does nothing.
exempla_status exempla_context_free(struct exempla_context *context);

// Stops the context's running search within a few milliseconds, or one that is about to start. After a search
// has stopped, and until the next starts or the examples change, it does nothing. Any thread, signal handler or
// interrupt may call this while the context exists. The search keeps its best answer so far, and cannot go on.
exempla_status exempla_context_cancel(struct exempla_context *context);

// Says how the context's latest search went.
exempla_status exempla_context_report(struct exempla_context *context,
                                      struct exempla_report *report,
                                      struct exempla_error *error);

// Searches, within the context's limits, for the program of at most `longest` instructions that scores best,
// and writes it to `program`. With no answer, it returns EXEMPLA_NOT_FOUND or EXEMPLA_CANCELLED.
exempla_status exempla_em_solve(struct exempla_context *context,
                                const struct exempla_machine *machine,
                                const struct exempla_em_options *options,
                                uint32_t *program,
                                size_t longest,
                                struct exempla_em_result *result,
                                struct exempla_error *error);

// Finds the formula behind a table, within the context's limits. There is always a best one, so ask
// exempla_formula_describe whether it explains anything, and exempla_formula_outliers which rows it leaves out.
exempla_status exempla_fit_solve(struct exempla_context *context,
                                 const struct exempla_table *table,
                                 exempla_operators operators,
                                 struct exempla_formula *formula,
                                 struct exempla_error *error);

// As exempla_fit_solve, with options and alternatives. The best formula comes first, and then the others from the
// smallest to the most exact, as far as `capacity` allows. `count` gets the number written.
exempla_status exempla_fit_list(struct exempla_context *context,
                                const struct exempla_table *table,
                                const struct exempla_fit_options *options,
                                struct exempla_formula *formulas,
                                size_t capacity,
                                size_t *count,
                                struct exempla_error *error);

// Fits the constants of a form such as `a * exp(b * x) + c`, with no starting values. `constants` gets them in
// the order of their first use, and `count` their number, which is at most 16. It returns EXEMPLA_NOT_FOUND if
// no values keep the form finite on the rows and between them.
exempla_status exempla_fit_form(struct exempla_context *context,
                                const struct exempla_table *table,
                                const struct exempla_fit_options *options,
                                const char *form,
                                struct exempla_formula *formula,
                                struct exempla_constant *constants,
                                size_t capacity,
                                size_t *count,
                                struct exempla_error *error);

// Starts a fit in steps. It runs on the caller's thread, on a copy of up to 256 rows.
exempla_status exempla_fit_start(struct exempla_context *context,
                                 const struct exempla_table *table,
                                 exempla_operators operators,
                                 struct exempla_error *error);

// As exempla_fit_start, with options.
exempla_status exempla_fit_start_with(struct exempla_context *context,
                                      const struct exempla_table *table,
                                      const struct exempla_fit_options *options,
                                      struct exempla_error *error);

// Does about `budget` more work on the fit. Returns EXEMPLA_RUNNING, or EXEMPLA_OK once it has stopped.
exempla_status exempla_fit_step(struct exempla_context *context,
                                uint64_t budget,
                                struct exempla_error *error);

// Gives the best formula so far of a fit in steps. It first ends the trial that a step has paused in, and rounds and
// proves the formula, all in one go.
exempla_status exempla_fit_formula(struct exempla_context *context,
                                   struct exempla_formula *formula,
                                   struct exempla_error *error);

// Gives a formula's value at `count` inputs. Where it is undefined, that is not finite.
exempla_status exempla_formula_run(const struct exempla_formula *formula,
                                   const double *inputs,
                                   size_t count,
                                   double *value,
                                   struct exempla_error *error);

// Checks a formula on every row of a table, outliers included.
exempla_status exempla_formula_check(const struct exempla_formula *formula,
                                     const struct exempla_table *table,
                                     struct exempla_residuals *residuals,
                                     struct exempla_error *error);

// Gives the indices, from 0, of the rows that the best formula of a fit leaves out. `options` are the fit's.
// `count` gets their number, and the call returns EXEMPLA_SHORT_BUFFER if that is above `capacity`.
exempla_status exempla_formula_outliers(const struct exempla_formula *formula,
                                        const struct exempla_table *table,
                                        const struct exempla_fit_options *options,
                                        size_t *rows,
                                        size_t capacity,
                                        size_t *count,
                                        struct exempla_error *error);

// Says how far to trust a formula.
exempla_status exempla_formula_describe(const struct exempla_formula *formula,
                                        struct exempla_formula_facts *facts,
                                        struct exempla_error *error);

// Makes a formula's source code compute in single precision, and gives that code's residuals on a table. It
// fails if a number, an input or a step is out of range for `float`.
exempla_status exempla_formula_use_float(struct exempla_formula *formula,
                                         const struct exempla_table *table,
                                         struct exempla_residuals *residuals,
                                         struct exempla_error *error);

// Writes a formula as a whole file of source code, or as an equation.
exempla_status exempla_formula_source(const struct exempla_formula *formula,
                                      const struct exempla_style *style,
                                      char *text,
                                      size_t capacity,
                                      size_t *length,
                                      struct exempla_error *error);

// Writes a formula, with its ranges and precision, as a record that has a version and a checksum. `*length` gets
// its size, and the call returns EXEMPLA_SHORT_BUFFER if that is above `capacity`.
exempla_status exempla_formula_save(const struct exempla_formula *formula,
                                    void *bytes,
                                    size_t capacity,
                                    size_t *length,
                                    struct exempla_error *error);

// Reads the record at the start of `size` bytes. A cut or damaged one gives EXEMPLA_BAD_PROGRAM.
exempla_status exempla_formula_load(const void *bytes,
                                    size_t size,
                                    struct exempla_formula *formula,
                                    struct exempla_error *error);

// Replaces the context's hints, and ends the search in progress.
exempla_status exempla_synth_hint(struct exempla_context *context,
                                  const struct exempla_hints *hints,
                                  struct exempla_error *error);

// Gives a program's types.
exempla_status exempla_program_signature(const struct exempla_program *program,
                                         struct exempla_signature *signature,
                                         struct exempla_error *error);

// Runs a program on `count` inputs for at most `max_steps` steps, or 0 for no limit.
//
// The result goes to `result`, which must not overlap an input, and its length to `*length`, which may be
// NULL. A number or a yes or no has length 1. The rest of `result` is working space.
//
// If the program has declared types, the inputs must fit them, and the result is converted as in its code.
//
// With EXEMPLA_SHORT_BUFFER, `*length` is the capacity to try next. The hosted build knows the one
// needed. The small build doubles it, and needs room in `result` for the program's own arrays too.
exempla_status exempla_program_run(const struct exempla_program *program,
                                   const struct exempla_value *inputs,
                                   size_t count,
                                   uint64_t max_steps,
                                   int32_t *result,
                                   size_t capacity,
                                   size_t *length,
                                   struct exempla_error *error);

// Writes a program as a whole file of source code. What `style` leaves open is as in the text that the program
// was loaded from. With EXEMPLA_TEXT, this saves it with the names and types of `style`.
exempla_status exempla_program_source(const struct exempla_program *program,
                                      const struct exempla_style *style,
                                      char *text,
                                      size_t capacity,
                                      size_t *length,
                                      struct exempla_error *error);

// Writes a program as versioned text that every build, and the `exempla` command, can load.
exempla_status exempla_program_save(const struct exempla_program *program,
                                    char *text,
                                    size_t capacity,
                                    size_t *length,
                                    struct exempla_error *error);

// Reads a saved program from `length` bytes of text, which may count the 0 at its end.
exempla_status exempla_program_load(const char *text,
                                    size_t length,
                                    struct exempla_program *program,
                                    struct exempla_error *error);

// Writes a program, with its types and names, as a record of a few dozen bytes that has a version and a checksum.
// `*length` gets its size, and the call returns EXEMPLA_SHORT_BUFFER if that is above `capacity`.
exempla_status exempla_program_save_binary(const struct exempla_program *program,
                                           void *bytes,
                                           size_t capacity,
                                           size_t *length,
                                           struct exempla_error *error);

// Reads the record at the start of `size` bytes, and links no parser. A cut or damaged record leaves `*program` as
// it was. A whole one that this build has no room for leaves it empty, as if zeroed.
exempla_status exempla_program_load_binary(const void *bytes,
                                           size_t size,
                                           struct exempla_program *program,
                                           struct exempla_error *error);

// A short, constant description of an exempla_status. It is never NULL.
const char *exempla_status_message(uint32_t status);

// The model that ships for lent memory, and its size in `*size`. It is left out of a program that does
// not call this.
const void *exempla_small_model(size_t *size);

// Checks a model, and lets it guide the context's searches for programs. This ends the search in progress.
//
// A context in lent memory starts with none. It takes a small model, which it uses in place: the bytes
// must outlive the context. A hosted context starts with the shipped one, and takes a copy of an ONNX file.
exempla_status exempla_synth_load_model(struct exempla_context *context,
                                        const void *model,
                                        size_t size,
                                        struct exempla_error *error);

// Loads a model from a file, as exempla_synth_load_model does from memory. It needs a hosted context.
exempla_status exempla_synth_load_model_file(struct exempla_context *context,
                                             const char *path,
                                             struct exempla_error *error);

// Copies an example of 1 to 8 inputs. The first example sets the types. One that has other types, or
// contradicts an earlier one, is refused. This ends the search in progress.
exempla_status exempla_synth_add(struct exempla_context *context,
                                 const struct exempla_value *inputs,
                                 size_t count,
                                 struct exempla_value output,
                                 struct exempla_error *error);

// Adds examples from `length` bytes of text with one on each line, as the `exempla` command reads them:
// `[1, 2, 3], 2 -> 6`, or with `hex` also `A1 93 66 -> 72`. The examples above a refused line are kept.
// This ends the search in progress. It needs a hosted context.
exempla_status exempla_synth_add_lines(struct exempla_context *context,
                                       const char *lines,
                                       size_t length,
                                       bool hex,
                                       struct exempla_error *error);

// Forgets the examples, and ends the search in progress.
exempla_status exempla_synth_clear(struct exempla_context *context, struct exempla_error *error);

// Searches, within the context's limits, for the likeliest program that fits every example. With no
// answer, it returns EXEMPLA_NOT_FOUND or EXEMPLA_CANCELLED.
exempla_status exempla_synth_solve(struct exempla_context *context,
                                   struct exempla_program *program,
                                   struct exempla_error *error);

// Does about `budget` more work on the search for a program, and starts it if need be; a budget of 0 only
// starts it. Returns EXEMPLA_RUNNING, or EXEMPLA_OK once it has stopped, with or without an answer. The
// answer depends on the sum of the budgets, not on how it was sliced.
exempla_status exempla_synth_step(struct exempla_context *context,
                                  uint64_t budget,
                                  struct exempla_error *error);

// Gives the search's best program so far, or returns EXEMPLA_NOT_FOUND or EXEMPLA_CANCELLED.
exempla_status exempla_synth_program(struct exempla_context *context,
                                     struct exempla_program *program,
                                     struct exempla_error *error);

// Writes the context's examples as a file that tests the code which exempla_program_source writes for the
// same program and style. It also checks that the style's types hold the examples.
exempla_status exempla_synth_tests(struct exempla_context *context,
                                   const struct exempla_program *program,
                                   const struct exempla_style *style,
                                   char *text,
                                   size_t capacity,
                                   size_t *length,
                                   struct exempla_error *error);

// Finds a short round trip, within the context's limits. `order` needs room for every city, and gets their
// indices from city 0 on. `*length` gets the trip's length. A search that is cut short gives its best.
// If that needs a leg which has no distance, the call returns EXEMPLA_NOT_FOUND.
exempla_status exempla_tour_solve(struct exempla_context *context,
                                  const struct exempla_cities *cities,
                                  uint32_t *order,
                                  double *length,
                                  struct exempla_error *error);

// Does what exempla_tour_solve does, with a chosen start or end, or for a path.
exempla_status exempla_tour_solve_route(struct exempla_context *context,
                                        const struct exempla_cities *cities,
                                        const struct exempla_route *route,
                                        uint32_t *order,
                                        double *length,
                                        struct exempla_error *error);

// Assesses the best program so far, or returns EXEMPLA_NOT_FOUND. In lent memory only `is_sure` is set, from how
// much shorter the program is than its examples' outputs. That test sees no gaps and no rivals.
exempla_status exempla_synth_assess(struct exempla_context *context,
                                    struct exempla_assessment *assessment,
                                    struct exempla_error *error);

// Gives the best program that misses some examples, or returns EXEMPLA_NOT_FOUND. Beside an answer that fits
// them all, there is one only if it misses one example and is much simpler. It needs a hosted context.
exempla_status exempla_synth_nearest(struct exempla_context *context,
                                     struct exempla_nearest *nearest,
                                     struct exempla_error *error);

// Writes lines for a reader on what the search has tried and why its answer won, as `exempla synth --explain`
// does. Their wording may change. It needs a hosted context that was made with `explains`.
exempla_status exempla_synth_explain(struct exempla_context *context,
                                     char *text,
                                     size_t capacity,
                                     size_t *length,
                                     struct exempla_error *error);

// A number as a value.
struct exempla_value exempla_number(int32_t number);

// A yes or no as a value.
struct exempla_value exempla_yes_no(bool yes);

// An array as a value, which points to `elements`.
struct exempla_value exempla_array(const int32_t *elements, size_t length);

// The version of the library that is linked, in the form of EXEMPLA_VERSION.
uint32_t exempla_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* EXEMPLA_H */
