/* Functions that wait in various ways, and a small tree of calls to profile. */
#include "bare.h"

#define KEEP __attribute__((noipa))
volatile uint32_t ticks, sink;
void on_tick(void) { ticks++; }

static void start_counter(void) { DEMCR |= 1u << 24; DWT_CTRL |= 1; }
static void start_tick(uint32_t cycles) { SYST_RVR = cycles - 1; SYST_CVR = 0; SYST_CSR = 7; }

uint32_t delay(uint32_t cycles) {
    start_counter();
    uint32_t start = DWT_CYCCNT, now;
    do now = DWT_CYCCNT; while (now - start < cycles);
    return now - start;
}
uint32_t count_turns(uint32_t cycles) {
    start_counter();
    uint32_t start = DWT_CYCCNT, turns = 0;
    while (DWT_CYCCNT - start < cycles) turns++;
    return turns;
}
uint32_t two_reads(void) {
    start_counter();
    uint32_t first = DWT_CYCCNT;
    __asm__ volatile("nop; nop");
    return DWT_CYCCNT - first;
}
NAKED void countdown(uint32_t turns) { __asm__(".align 2; 1: subs r0, #1; bne 1b; bx lr"); }
void spin_for_ticks(uint32_t count, uint32_t cycles) {
    start_tick(cycles);
    while (ticks < count) {}
}
void sleep_for_ticks(uint32_t count, uint32_t cycles) {
    start_tick(cycles);
    while (ticks < count) __asm__ volatile("wfi");
}
uint32_t await_events(uint32_t count, uint32_t cycles) {
    __asm__ volatile("sev; wfe");
    start_tick(cycles);
    uint32_t wakings = 0;
    for (; ticks < count; wakings++) __asm__ volatile("wfe");
    return wakings;
}
void await_event_while_masked(uint32_t scr) {
    REGISTER(0xE000ED10) = scr;
    __asm__ volatile("cpsid i");
    start_tick(5000);
    __asm__ volatile("wfe");
}
void poll_count_flag(uint32_t count, uint32_t cycles) {
    SYST_RVR = cycles - 1; SYST_CVR = 0; SYST_CSR = 1; /* at an eighth of the core's clock */
    while (count--) while (!(SYST_CSR & 1u << 16)) {}
}
void sleep_while_masked(void) {
    __asm__ volatile("cpsid i");
    start_tick(100);
    for (;;) __asm__ volatile("wfi");
}

/* Each store is the first to its page, and is inside an IT block. */
NAKED uint32_t conditional_stores(uint32_t *memory, uint32_t pages) {
    __asm__("movs r2, #0; 1: tst r1, #1; ite ne; strne r1, [r0]; ldreq r3, [r0]; b 2f;"
            "2: adds r2, #1; add r0, #1024; subs r1, #1; bne 1b; mov r0, r2; bx lr");
}
uint32_t rewrite_code(volatile uint16_t *code, uint32_t value) {
    code[0] = 0x2000 | value; /* movs r0, #value */
    code[1] = 0x4770;         /* bx lr */
    SYNCHRONISE();
    return ((uint32_t(*)(void))((uint32_t)code | 1))();
}

KEEP void leaf(uint32_t turns) { while (turns--) sink++; }
KEEP void tail(void) { leaf(300); }
KEEP void middle(void) { leaf(100); sink++; }
KEEP void recursive(uint32_t depth) { if (depth) recursive(depth - 1); sink++; }
void top(void) {
    leaf(50);
    start_tick(1000);
    ITM_MARK = 1;
    middle();
    middle();
    tail();
    recursive(2);
    ITM_MARK = 0;
    SYST_CSR = 0;
}
