/* The least start-up code for an STM32F4 on its internal clock. Yours takes its place. */
#include <stdint.h>
#include <string.h>

#define CPACR (*(volatile uint32_t *)0xE000ED88u)

extern char data_load[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
int main(void);

/* `fwkit profile --until finished` stops here. */
__attribute__((noinline, noreturn)) void finished(void)
{
    for (;;) {
        __asm__ volatile("wfi");
    }
}

void Reset_Handler(void)
{
    CPACR |= 0xFu << 20; /* the FPU */
    __asm__ volatile("dsb\n isb" ::: "memory");
    memcpy(data_start, data_load, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    main();
    finished();
}

static void Fault_Handler(void)
{
    for (;;) {
    }
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {Reset_Handler, Fault_Handler, Fault_Handler}};
