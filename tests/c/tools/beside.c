// Calls libexempla and another Rust static library in one program.
#include <exempla.h>

int32_t neighbour(void);

int main(void) {
    exempla_program program;
    return neighbour() != 1 || exempla_program_load("", 0, &program, NULL) != EXEMPLA_BAD_PROGRAM;
}
