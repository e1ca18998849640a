/* As TinyGo's runtime: little patience for the crystal, 180 MHz without over-drive, and time from
 * TIM2's count and overflows. It sleeps in WFE, and ends a sleep with a compare channel. */
#include "chip.h"

#define COUNTS_PER_MS 90000
#define PERIOD (10 * COUNTS_PER_MS)

static volatile uint32_t overflows;
static uint32_t wakings;

FUNCTION void on_tim2(void) {
    if (TIM2->SR & 1) {
        TIM2->SR &= ~1u;
        overflows++;
    }
    if (TIM2->SR & 2) TIM2->DIER &= ~2u;
    TIM2->SR &= ~0x1Eu;
}

static void start_clock(void) {
    RCC_CFGR = 0;
    RCC_PLLCFGR = 0x24003010;
    RCC_CR = HSEON;
    for (int patience = 0x500; !(RCC_CR & HSERDY);)
        if (--patience == 0) hang();
    RCC_APB1ENR |= 1 << 28;
    PWR_CR |= 0x4000;
    RCC_CFGR |= 0x9400;
    RCC_PLLCFGR = PLL_180_MHZ;
    RCC_CR |= PLLON;
    while (!(RCC_CR & PLLRDY)) continue;
    FLASH_ACR = 0x605;
    RCC_CFGR |= 2;
    while ((RCC_CFGR & 12) != 8) continue;
}

FUNCTION uint32_t now(void) {
    for (;;) {
        __asm__ volatile("cpsid i" : : : "memory");
        uint32_t count = TIM2->CNT + overflows * PERIOD, has_overflowed = TIM2->SR & 1;
        __asm__ volatile("cpsie i" : : : "memory");
        if (!has_overflowed) return count;
    }
}

FUNCTION void sleep_ms(uint32_t milliseconds) {
    uint32_t end = now() + milliseconds * COUNTS_PER_MS;
    for (int32_t left; (left = end - now()) > 0; wakings++) {
        if (left < 900) continue;
        if (TIM2->CNT + left < PERIOD) {
            TIM2->CCMR1 = 0x60;
            TIM2->CCR1 = TIM2->CNT + left;
            TIM2->CCER |= 1;
            TIM2->EGR = 2;
            TIM2->SR &= ~2u;
            TIM2->DIER |= 2;
        }
        __asm__ volatile("wfe");
        TIM2->DIER &= ~2u;
    }
}

int main(void) {
    start_clock();
    open_console();
    RCC_APB1ENR |= 1;
    TIM2->ARR = PERIOD - 1;
    TIM2->EGR |= 1;
    TIM2->CR1 |= 0x81;
    TIM2->SR &= ~1u;
    enable_interrupt(28, 0xC1);
    TIM2->DIER |= 1;

    uint32_t start = DWT_CYCCNT;
    sleep_ms(503);
    print("slept_tenths_of_ms", (DWT_CYCCNT - start) / (CYCLES_PER_MS / 10));
    print("wakings", wakings);
    return 0;
}

VECTORS = {STACK_TOP, reset, hang, hang, [16 + 28] = on_tim2};
