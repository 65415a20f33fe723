/* The board has more. There is no heap. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 1M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 96K
}

ENTRY(reset)

systick = 0xE000E010;
coprocessor_access = 0xE000ED88;

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH

    /* The stack comes first, so that it cannot grow into the variables. */
    .stack (NOLOAD) : { stack_bottom = .; . += 26K; stack_top = .; } > RAM
    .data : { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { bss_start = .; *(.bss*) bss_end = .; } > RAM
    data_image = LOADADDR(.data);

    /DISCARD/ : { *(.ARM.exidx*) }
}
