"""Firmware that fwkit did not build, for the tests to flash."""

import random
import struct
import subprocess

FLASH = 0x0800_0000
STACK_TOP = 0x2005_0000

SCRIPT = """
MEMORY {{
    FLASH : ORIGIN = {origin:#x}, LENGTH = 1M
    RAM : ORIGIN = 0x20000000, LENGTH = 320K
    QSPI : ORIGIN = 0x90000000, LENGTH = 16M
}}
ENTRY(reset)
SECTIONS {{
    .text : {{ KEEP(*(.vectors)) *(.text*) *(.rodata*) }} > FLASH
    .data : {{ *(.data*) }} > RAM {data_load}
    .bss (NOLOAD) : {{ bss_start = .; *(.bss*) bss_end = .; }} > RAM
    .qspi : {{ *(.qspi) }} > QSPI
}}
"""

START_UP = """
int main(void);
extern volatile char bss_start[], bss_end[];
void __attribute__((noipa)) done(void) { for (;;) __asm__ volatile("wfi"); }
void hang(void) { for (;;) continue; }
void reset(void) {
    for (volatile char *byte = bss_start; byte < bss_end; byte++) *byte = 0;
    main();
    done();
}
__attribute__((section(".vectors"))) void (*const vectors[16])(void) = {
    (void (*)(void))0x20050000, reset, hang, hang, hang, hang, hang};
"""


def gcc_firmware(folder, source, *flags, origin=FLASH, data_load="AT> FLASH"):
    """An ELF from GNU's tools, with start-up code and a linker script of its own."""
    (folder / "app.c").write_text(source)
    (folder / "start.c").write_text(START_UP)
    (folder / "app.ld").write_text(SCRIPT.format(origin=origin, data_load=data_load))
    command = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-O2", "-g", "-nostdlib", "-Tapp.ld"]
    subprocess.run([*command, "app.c", "start.c", *flags, "-o", "app.elf"], cwd=folder, check=True)
    return folder / "app.elf"


def objcopy(elf, kind, suffix):
    output = elf.with_suffix(suffix)
    subprocess.run(["arm-none-eabi-objcopy", "-O", kind, elf, output], check=True)
    return output


def binary(size_bytes, seed=0, origin=FLASH, stack=STACK_TOP, reset=None):
    """A vector table, a loop that sleeps, and then noise."""
    head = struct.pack("<II32xHH", stack, origin + 41 if reset is None else reset, 0xBF30, 0xE7FD)
    return head + random.Random(seed).randbytes(size_bytes - len(head))


def saved(path, contents):
    path.write_bytes(contents)
    return path
