// Adds examples until the system refuses memory, which must be a status. Run it under `ulimit -v`.
#include <exempla.h>

int main(void) {
    static int32_t elements[1 << 18];
    exempla_options options = {.memory_size = 1 << 20};
    exempla_context *context;
    exempla_status status = EXEMPLA_OK;
    if (exempla_context_new(&options, &context, NULL)) return 2;
    for (; status == EXEMPLA_OK; elements[0]++) {
        exempla_value input = exempla_array(elements, sizeof elements / sizeof *elements);
        status = exempla_synth_add(context, &input, 1, exempla_number(0), NULL);
    }
    return status != EXEMPLA_OUT_OF_MEMORY || exempla_context_free(context);
}
