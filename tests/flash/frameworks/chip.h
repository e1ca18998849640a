/* What these programs share. Each treats the chip as a well-known framework's start-up and tick
 * do, and prints what it sees on stm32f469disco's console. */
#include <stdint.h>

#define WORD(address) (*(volatile uint32_t *)(address))
#define BYTE(address) (*(volatile uint8_t *)(address))
#define BIT_BAND(word, bit) WORD(0x42000000 + ((uint32_t)&(word) - 0x40000000) * 32 + 4 * (bit))

#define RCC_CR WORD(0x40023800)
#define RCC_PLLCFGR WORD(0x40023804)
#define RCC_CFGR WORD(0x40023808)
#define RCC_AHB1ENR WORD(0x40023830)
#define RCC_APB1ENR WORD(0x40023840)
#define RCC_APB2ENR WORD(0x40023844)
#define FLASH_ACR WORD(0x40023C00)
#define PWR_CR WORD(0x40007000)
#define PWR_CSR WORD(0x40007004)
#define USART3_SR WORD(0x40004800)
#define USART3_DR WORD(0x40004804)
#define SYST_CSR WORD(0xE000E010)
#define SYST_RVR WORD(0xE000E014)
#define SYST_CVR WORD(0xE000E018)
#define ICSR WORD(0xE000ED04)
#define VTOR WORD(0xE000ED08)
#define CPACR WORD(0xE000ED88)
#define DWT_CYCCNT WORD(0xE0001004)

#define HSEON (1u << 16)
#define HSERDY (1u << 17)
#define PLLON (1u << 24)
#define PLLRDY (1u << 25)
#define PLL_180_MHZ (8 | 360 << 6 | 1 << 22 | 7 << 24 | 6u << 28)
#define CYCLES_PER_MS 180000

typedef volatile struct {
    uint32_t CR1, CR2, SMCR, DIER, SR, EGR, CCMR1, CCMR2, CCER, CNT, PSC, ARR, RCR, CCR1;
} Timer;
#define TIM2 ((Timer *)0x40000000)
#define TIM6 ((Timer *)0x40001000)

#define FUNCTION __attribute__((noipa))
#define NAKED __attribute__((naked))
#define VECTORS __attribute__((section(".vectors"), used)) static void *const table[16 + 93]
#define STACK_TOP (void *)0x20050000
void reset(void), hang(void), done(void);

static inline void enable_interrupt(unsigned number, uint8_t priority) {
    BYTE(0xE000E400 + number) = priority;
    WORD(0xE000E100 + number / 32 * 4) = 1u << number % 32;
}

static inline void open_console(void) {
    RCC_AHB1ENR |= 1 << 1;
    RCC_APB1ENR |= 1 << 18;
    WORD(0x40020424) |= 0x7700;     /* PB10 and PB11 to alternate function 7 */
    WORD(0x40020400) |= 0xA << 20;
    WORD(0x40004808) = 45000000 / 115200;
    WORD(0x4000480C) = 0x202C;      /* both directions, and an interrupt for what arrives */
    enable_interrupt(39, 0xC0);
}

static inline void put(char character) {
    while (!(USART3_SR & 1 << 7)) continue;
    USART3_DR = character;
}

static inline void print(const char *label, uint32_t number) {
    while (*label) put(*label++);
    put(' ');
    for (uint32_t power = 1000000000; power; power /= 10)
        if (number >= power || power == 1) put('0' + number / power % 10);
    put('\n');
}
