// Defines a pocket calculator with one memory key, and induces the keystrokes for 2x^3 + x + 1.
#include <exempla.h>
#include <stdio.h>

enum { EXAMPLES = 5, LONGEST = 10 };
enum { PLUS_ONE, DOUBLE, SQUARE, PLUS_X, TIMES_X, STORE, PLUS_STORED, KEYS };

static const char *const NAMES[KEYS] = {"+1", "double", "square", "+x", "*x", "store", "+stored"};

// One state runs every example at once.
typedef struct {
    double display[EXAMPLES], stored[EXAMPLES];
} calculator;

static void press(void *user, void *state, uint32_t key) {
    const double *xs = user;
    calculator *now = state;
    for (int at = 0; at < EXAMPLES; at++) {
        double *display = &now->display[at];
        switch (key) {
        case PLUS_ONE: *display += 1; break;
        case DOUBLE: *display *= 2; break;
        case SQUARE: *display *= *display; break;
        case PLUS_X: *display += xs[at]; break;
        case TIMES_X: *display *= xs[at]; break;
        case STORE: now->stored[at] = *display; break;
        default: *display += now->stored[at];
        }
    }
}

static void score(void *user, const void *state, double *log_likelihoods) {
    const double *xs = user;
    const calculator *now = state;
    for (int at = 0; at < EXAMPLES; at++) {
        double miss = now->display[at] - (2 * xs[at] * xs[at] * xs[at] + xs[at] + 1);
        log_likelihoods[at] = -miss * miss / 2;
    }
}

int main(void) {
    double xs[EXAMPLES] = {-2, -1, 1, 3, 4};
    exempla_machine machine = {.user = xs, .state_size = sizeof(calculator), .instructions = KEYS,
                               .observations = EXAMPLES, .execute = press, .score = score};
    exempla_em_options options = {.has_goal = true, .goal = 0};
    exempla_context *context = NULL;
    exempla_em_result result;
    exempla_error error;
    uint32_t keys[LONGEST];
    bool failed = exempla_context_new(NULL, &context, &error) ||
                  exempla_em_solve(context, &machine, &options, keys, LONGEST, &result, &error);
    exempla_context_free(context);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (size_t at = 0; at < result.length; at++) printf("%s ", NAMES[keys[at]]);
    printf("(log-likelihood %g)\n", result.log_likelihood);
    return result.log_likelihood < 0;
}
