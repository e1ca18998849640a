/* A pre-emptive scheduler as an RTOS has it: SVC starts it, SysTick pends PendSV, and PendSV
 * switches between unprivileged tasks on the process stack, two of which use the FPU. */
#include "bare.h"

#define TASKS 3
#define STEPS 40000

static uint32_t stacks[TASKS][256] __attribute__((aligned(8)));
static uint32_t *saved_sp[TASKS];
static unsigned current;
volatile uint32_t results[TASKS], switches, finished[TASKS];

static void task_is_done(unsigned task, uint32_t result) {
    results[task] = result;
    finished[task] = 1;
    for (;;) __asm__ volatile("wfi");
}

static void float_task(unsigned task) {
    register float sum __asm__("s20") = 0; /* saved by PendSV, where `step` is saved by the core */
    float step = (float)(task + 1);
    for (unsigned i = 0; i < STEPS; i++) {
        sum += step;
        __asm__ volatile("" : "+t"(sum), "+t"(step));
    }
    task_is_done(task, (uint32_t)sum);
}

static void integer_task(unsigned task) {
    uint32_t x = 1;
    for (unsigned i = 0; i < STEPS; i++) x = x & 1 ? x * 1664525 + 1013904223 : x >> 1 ^ i;
    task_is_done(task, x);
}

uint32_t *choose_task(uint32_t *sp) {
    saved_sp[current] = sp;
    current = (current + 1) % TASKS;
    switches++;
    return saved_sp[current];
}

NAKED void on_pendsv(void) {
    __asm__("mrs r0, psp; tst lr, #16; it eq; vstmdbeq r0!, {s16-s31}; stmdb r0!, {r4-r11, lr};"
            "bl choose_task;"
            "resume: ldmia r0!, {r4-r11, lr}; tst lr, #16; it eq; vldmiaeq r0!, {s16-s31};"
            "msr psp, r0; bx lr");
}

uint32_t *start_tasks(void) {
    SYST_RVR = 4999;
    SYST_CVR = 0;
    SYST_CSR = 7;
    SET_SPECIAL(control, 1);
    return saved_sp[0];
}

NAKED void on_svc(void) { __asm__("bl start_tasks; b resume"); }

void on_tick(void) {
    if (finished[0] && finished[1] && finished[2]) {
        for (unsigned task = 0; task < TASKS; task++) print_word(results[task]);
        finish();
    }
    ICSR = PENDSVSET;
}

void main(void) {
    CPACR = FULL_FPU_ACCESS;
    SHPR3 = 0xF0F00000;
    for (unsigned task = 0; task < TASKS; task++) {
        uint32_t *frame = stacks[task] + 256 - 8;
        frame[0] = task;
        frame[6] = (uint32_t)(task == 1 ? integer_task : float_task) & ~1u;
        frame[7] = 0x01000000;
        frame[-1] = 0xFFFFFFFD;
        saved_sp[task] = frame - 9;
    }
    __asm__ volatile("svc 0" ::: "memory");
}
