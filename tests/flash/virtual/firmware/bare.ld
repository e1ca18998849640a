/* At 0, where both an STM32F4's flash and the code memory of QEMU's mps2-an386 appear. */
ENTRY(reset)
SECTIONS
{
    .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    .bss 0x20000000 : { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; }
    /DISCARD/ : { *(.ARM.exidx*) }
}
