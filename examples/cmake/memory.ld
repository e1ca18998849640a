ENTRY(Reset_Handler)

MEMORY
{
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 2048K
    RAM (rw)   : ORIGIN = 0x20000000, LENGTH = 320K
}

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
    .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; } > FLASH
    .data : ALIGN(4) { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
    .bss : ALIGN(8) { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM AT > RAM
    data_load = LOADADDR(.data);
    end = bss_end;
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
