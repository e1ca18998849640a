#include "bare.h"

extern uint32_t bss_start[], bss_end[];
char log_text[4096];
static unsigned log_length;

void main(void);

void print(const char *text) {
    while (*text) log_text[log_length++] = *text++;
}

void print_word(uint32_t word) {
    log_text[log_length++] = ' ';
    for (int shift = 28; shift >= 0; shift -= 4)
        log_text[log_length++] = "0123456789abcdef"[word >> shift & 15];
}

static void semihost(uint32_t operation, const void *argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

/* QEMU prints the log and exits. The virtual board halts at the first BKPT. */
void finish(void) {
    semihost(0x04, log_text);
    semihost(0x18, (void *)0x20026);
}

void reset(void) {
    for (volatile uint32_t *word = bss_start; word < bss_end; word++) *word = 0;
    main();
    finish();
}

void spin(void) {
    for (;;) {}
}

#define DEFAULT(name) void name(void) __attribute__((weak, alias("spin")));
DEFAULT(main) DEFAULT(on_fault) DEFAULT(on_svc) DEFAULT(on_pendsv) DEFAULT(on_tick)
DEFAULT(on_interrupt)

__attribute__((section(".vectors"), used)) void *const vectors[16 + 96] = {
    (void *)0x20010000, reset, [2 ... 6] = on_fault, [11] = on_svc, [14] = on_pendsv,
    [15] = on_tick, [16 ... 111] = on_interrupt,
};

/* For tests that drive the peripherals from Python, through the core. */
uint32_t load32(uint32_t address) { return REGISTER(address); }
void store32(uint32_t address, uint32_t value) { REGISTER(address) = value; }
void store16(volatile uint16_t *address, uint16_t value) { *address = value; }
void store8(volatile uint8_t *address, uint8_t value) { *address = value; }
