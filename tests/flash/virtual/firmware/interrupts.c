/* Logs the order in which interrupts nest, and what their entry leaves behind. */
#include "bare.h"

static volatile uint32_t pend_from[4];
static volatile int handler_uses_fpu, show_frame;

static void pend(uint32_t interrupts) {
    NVIC_ISPR = interrupts;
    SYNCHRONISE();
}

void handle(uint32_t *frame, uint32_t exc_return) {
    uint32_t number = SPECIAL(ipsr) - 16;
    print(" (");
    print_word(number);
    print_word(exc_return);
    print_word(NVIC_IABR);
    print_word(ICSR);
    if (show_frame) {
        print_word((uint32_t)frame & 7);
        print_word(frame[7] & 0x200);
        print_word(SPECIAL(control));
        print_word(FPCCR & 1);
    }
    if (handler_uses_fpu) {
        __asm__ volatile("isb; vmov.f32 s0, #9.0; isb" ::: "memory");
        print_word(FPCCR & 1);
        print_word(frame[8]); /* the interrupted S0 */
    }
    uint32_t nested = pend_from[number];
    pend_from[number] = 0;
    pend(nested);
    print(" )");
}

NAKED void on_interrupt(void) { __asm__("mov r0, sp; mov r1, lr; b handle"); }
void on_pendsv(void) { print(" pendsv"); }

static uint32_t s0_across_an_interrupt(void) {
    uint32_t value;
    __asm__ volatile("vmov.f32 s0, #2.0; str %1, [%2]; dsb; isb; vmov %0, s0"
                     : "=r"(value) : "r"(1), "r"(&NVIC_ISPR) : "memory");
    return value;
}

void main(void) {
    NVIC_IPR(0) = 0x80;
    NVIC_IPR(1) = 0x40;
    NVIC_IPR(2) = 0x90;
    NVIC_IPR(3) = 0x80;
    SHPR3 = 0xF0 << 16;

    print("disabled");
    pend(1);
    print(" enabled");
    NVIC_ISER = 15;
    SYNCHRONISE();

    print("\nby_priority_then_number");
    pend(15);

    print("\nnested");
    pend_from[0] = 14;
    pend(1);

    print("\nsubpriority_does_not_preempt");
    AIRCR = 0x05FA0500;
    pend_from[2] = 3;
    pend(4);
    AIRCR = 0x05FA0000;

    print("\nbasepri");
    SET_SPECIAL(basepri, 0x80);
    pend(3);
    print(" lowered");
    SET_SPECIAL(basepri, 0);

    print("\nprimask");
    __asm__ volatile("cpsid i" ::: "memory");
    ICSR = PENDSVSET;
    pend(4);
    __asm__ volatile("wfi");
    print(" woken");
    __asm__ volatile("cpsie i; isb" ::: "memory");

    show_frame = 1;
    print("\nrealigned_stack");
    __asm__ volatile("sub sp, #4; str %0, [%1]; dsb; isb; add sp, #4"
                     :: "r"(1), "r"(&NVIC_ISPR) : "memory");

    CPACR = FULL_FPU_ACCESS;
    SYNCHRONISE();
    print("\nlazy_and_unused");
    print_word(s0_across_an_interrupt());
    handler_uses_fpu = 1;
    print("\nlazy_and_used");
    print_word(s0_across_an_interrupt());
    FPCCR &= ~(1u << 30);
    print("\nnot_lazy");
    print_word(s0_across_an_interrupt());
    print("\n");
}
