/* As Zephyr: the core's state is cleared, threads run on the process stack behind a small MPU
 * guard, and SysTick is set afresh for each sleep, which is a WFI with interrupts masked. */
#include "chip.h"

#define MPU(offset) WORD(0xE000ED90 + (offset))

static uint32_t stack[512] __attribute__((aligned(64)));
static volatile uint32_t has_expired;

FUNCTION void on_systick(void) { has_expired = SYST_CSR >> 16 & 1; }

static void start_clock(void) {
    RCC_APB1ENR |= 1 << 28;
    FLASH_ACR |= 0x705;
    RCC_CFGR = 0x9400;
    RCC_CR |= HSEON;
    while (!(RCC_CR & HSERDY)) continue;
    RCC_PLLCFGR = PLL_180_MHZ;
    RCC_CR |= PLLON;
    for (int bit = 16; bit < 18; bit++) { /* over-drive, while the PLL locks */
        PWR_CR |= 1 << bit;
        while (!(PWR_CSR & 1 << bit)) continue;
    }
    while (!(RCC_CR & PLLRDY)) continue;
    RCC_CFGR |= 2;
    while ((RCC_CFGR & 12) != 8) continue;
}

static void protect(uint32_t region, uint32_t start, uint32_t attributes) {
    MPU(0x8) = region;
    MPU(0xC) = start | 0x10 | region;
    MPU(0x10) = attributes;
}

FUNCTION void sleep_ms(uint32_t milliseconds) {
    has_expired = 0;
    SYST_RVR = milliseconds * CYCLES_PER_MS - 1;
    SYST_CVR = 0;
    ICSR = 1 << 25;
    protect(2, (uint32_t)stack, 0x15020009); /* as at each switch of threads */
    while (!has_expired)
        __asm__ volatile("cpsid i; msr basepri, %0; isb; dsb; wfi; cpsie i; isb" : : "r"(0));
}

FUNCTION void busy_wait_us(uint32_t microseconds) {
    uint32_t start = SYST_CVR;
    while (start - SYST_CVR < microseconds * 180) (void)SYST_CSR;
}

FUNCTION void thread(void) {
    uint32_t start = DWT_CYCCNT;
    for (int turn = 0; turn < 20; turn++) sleep_ms(50);
    print("slept_ms", (DWT_CYCCNT - start) / CYCLES_PER_MS);
    start = DWT_CYCCNT;
    busy_wait_us(1000);
    print("waited_ms", (DWT_CYCCNT - start) / CYCLES_PER_MS);
    done();
}

int main(void) {
    __asm__ volatile("msr basepri, %0" : : "r"(0x10));
    MPU(0x4) = 0;
    for (uint32_t region = 0; region < (MPU(0) >> 8 & 0xFF); region++) protect(region, 0, 0);
    for (int offset = 0; offset < 32; offset += 4)
        WORD(0xE000E180 + offset) = WORD(0xE000E280 + offset) = ~0u;
    for (int number = 0; number < 93; number++) BYTE(0xE000E400 + number) = 0x10;
    VTOR = 0x08000000;
    WORD(0xE000ED14) |= 1 << 4;  /* trap division by zero */
    WORD(0xE000ED24) |= 7 << 16; /* and give each fault its own handler */
    WORD(0xE000ED28) = WORD(0xE000ED2C) = ~0u;
    WORD(0xE000EF34) &= ~(3u << 30);
    protect(0, 0x08000000, 0x06020029);
    protect(1, 0x20000000, 0x110B0025);
    MPU(0x4) = 5;
    start_clock();
    open_console();
    BYTE(0xE000ED23) = 0x10;
    SYST_RVR = 0xFFFFFF;
    SYST_CSR = 7;
    __asm__ volatile("msr psp, %0; msr control, %1; isb; b thread" : : "r"(stack + 512), "r"(2));
}

VECTORS = {STACK_TOP, reset, [2 ... 6] = hang, [15] = on_systick};
