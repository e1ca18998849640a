/* One function for each test of board support. main runs the one that the host names. */
#include <assert.h>
#include <fwkit/board.h>
#include <stdio.h>
#include <stdlib.h>

#define TEST __attribute__((noinline, section(".text.tests")))
#define NVIC_ISER ((volatile uint32_t *)0xE000E100)
#define NVIC_ISPR ((volatile uint32_t *)0xE000E200)

TEST int starts_up(void);

int (*volatile chosen)(void) = starts_up;
volatile uint32_t results[4];
volatile int initialised = 41, zeroed;
volatile float factor = 1.5f;
FWKIT_LARGE uint8_t large[4096];
FWKIT_CCM volatile uint32_t in_ccm;

int main(void)
{
    return chosen();
}

__attribute__((constructor)) static void construct(void)
{
    initialised++;
}

TEST int starts_up(void)
{
    typedef volatile uint32_t unaligned __attribute__((aligned(1)));
    *(unaligned *)(large + 1) = 1000;
    in_ccm = *(unaligned *)(large + 1) + 1;
    printf("%d %d %d %d\n", initialised, zeroed, (int)(factor * 4), (int)in_ccm);
    return 7;
}

TEST int first_of(volatile uint8_t *bytes)
{
    return bytes[0] = 0;
}

TEST int uses_stack(void)
{
    volatile uint8_t bytes[3000];
    return first_of(bytes);
}

TEST int overflows_stack(void)
{
    volatile int depth = zeroed++;
    return depth < 0 ? 0 : overflows_stack() + depth;
}

TEST int jumps_past_the_stack(void)
{
    volatile uint8_t bytes[20000];
    return first_of(bytes);
}

TEST int runs_unprivileged(void)
{
    __asm__ volatile("msr control, %0\n\tisb" : : "r"(1));
    large[0] = 1;
    fwkit_console_print("still here");
    __asm__ volatile("bkpt");
    return 0;
}

TEST int reads_nowhere(void)
{
    return *(volatile int *)0x30000000;
}

TEST int fails_an_assertion(void)
{
    assert(initialised == 0);
    return 0;
}

TEST int waits_in_vain(void)
{
    fwkit_wait_for(&results[0], 1, 1, 3, "the sensor");
    return 0;
}

static void raise_interrupt(uint32_t number)
{
    NVIC_ISER[number / 32] = NVIC_ISPR[number / 32] = 1u << number % 32;
    __asm__ volatile("dsb\n\tisb");
}

void USART3_IRQHandler(void)
{
    results[0]++;
}

TEST int takes_interrupts(void)
{
    raise_interrupt(39);
    raise_interrupt(FWKIT_IRQ_TIM2);
    return 0;
}

TEST int measures(void)
{
    fwkit_measure_begin();
    fwkit_measure_begin();
    fwkit_delay_us(500);
    fwkit_measure_end();
    fwkit_delay_us(500);
    fwkit_measure_end();
    fwkit_delay_us(500);
    return 0;
}

TEST int keeps_time(void)
{
    uint32_t start = fwkit_cycles();
    fwkit_delay_ms(20);
    results[0] = fwkit_cycles() - start;
    results[1] = fwkit_millis();

    __asm__ volatile("cpsid i"); /* no tick can wake it now */
    start = fwkit_cycles();
    fwkit_delay_ms(2);
    results[2] = fwkit_cycles() - start;
    return 0;
}

TEST int delays_after_the_debugger_left(void)
{
    *(volatile uint32_t *)0xE000EDFC = 0;
    fwkit_delay_us(1000);
    return 0;
}

TEST int follows_the_button(void)
{
    fwkit_led_set(FWKIT_LED_GREEN, fwkit_button_pressed(FWKIT_BUTTON_USER));
    fwkit_led_set(FWKIT_LED_COUNT, true);
    return fwkit_button_pressed(FWKIT_BUTTON_COUNT);
}
