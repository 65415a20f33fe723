// Arm's MPS2 AN386 board as QEMU has it: a Cortex-M4 whose console is semihosted.

#include <string.h>

#include "board.h"
#include "console.h"

// From mps2.ld.
extern uint32_t stack_bottom[], stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];
extern volatile uint32_t coprocessor_access;
extern volatile struct {
    uint32_t control, reload, value;
} systick;

int main(void);
void reset(void);

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_EXIT = 0x18 };
enum { OPEN_TO_READ = 0, OPEN_TO_WRITE = 4 };
enum { STOPPED_BY_ERROR = 0x20023, STOPPED_AT_EXIT = 0x20026 };

enum { FULL_FPU_ACCESS = 0xF << 20, SYSTICK_ON_CPU_CLOCK = 5, SYSTICK_MASK = 0xFFFFFF };
// With `-icount shift=0` an instruction takes a nanosecond, and the clock runs at 25 MHz.
enum { INSTRUCTIONS_PER_TICK = 40 };
enum { UNTOUCHED = 0x57AC57AC };

static uintptr_t console_in, console_out;

static uintptr_t semihost(uintptr_t operation, uintptr_t argument) {
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static uintptr_t semihost_with(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third) {
    const uintptr_t arguments[] = {first, second, third};
    return semihost(operation, (uintptr_t)arguments);
}

size_t board_read(char *bytes, size_t capacity) {
    size_t unfilled = semihost_with(SYS_READ, console_in, (uintptr_t)bytes, capacity);
    return unfilled < capacity ? capacity - unfilled : 0;
}

void board_write(const char *text) { semihost_with(SYS_WRITE, console_out, (uintptr_t)text, strlen(text)); }

uint32_t board_lap(void) {
    static uint32_t last;
    uint32_t now = systick.value;
    uint32_t ticks = (last - now) & SYSTICK_MASK;
    last = now;
    return ticks * INSTRUCTIONS_PER_TICK;
}

size_t board_stack_peak(void) {
    const uint32_t *word = stack_bottom;
    while (*word == UNTOUCHED) {
        word++;
    }
    return (uintptr_t)stack_top - (uintptr_t)word;
}

void exempla_on_fault(void) {
    board_write("fault\n");
    semihost(SYS_EXIT, STOPPED_BY_ERROR);
}

void reset(void) {
#ifdef __ARM_FP
    coprocessor_access |= FULL_FPU_ACCESS;
    __asm__ volatile("dsb; isb");
#endif
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);

    uintptr_t in_use;
    __asm__ volatile("mov %0, sp" : "=r"(in_use));
    for (volatile uint32_t *word = stack_bottom; (uintptr_t)word < in_use; word++) {
        *word = UNTOUCHED;
    }

    systick.reload = SYSTICK_MASK;
    systick.control = SYSTICK_ON_CPU_CLOCK;
    console_in = semihost_with(SYS_OPEN, (uintptr_t)":tt", OPEN_TO_READ, 3);
    console_out = semihost_with(SYS_OPEN, (uintptr_t)":tt", OPEN_TO_WRITE, 3);
    int status = main();
    write_number("# stack ", (int64_t)board_stack_peak());
    board_write("\n");
    semihost(SYS_EXIT, status == 0 ? STOPPED_AT_EXIT : STOPPED_BY_ERROR);
}

// The other faults are left disabled, so they arrive as a hard fault.
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, exempla_on_fault, exempla_on_fault};
