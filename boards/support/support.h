/* What the files of board support share with each other, and not with apps. */
#ifndef FWKIT_SUPPORT_H
#define FWKIT_SUPPORT_H

#include <fwkit/board.h>

#include "core.h"
#include "registers.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ADDRESS(pointer) ((uint32_t)(uintptr_t)(pointer))

/* Far longer than anything takes that works: the slowest, a crystal, starts in about 2 ms. */
#define HARDWARE_TIMEOUT_MS 100u

/* A peripheral is not ready straight after its clock is enabled (ES0321): read it back. */
static inline void enable_clock(volatile uint32_t *enable_register, uint32_t bits)
{
    *enable_register |= bits;
    (void)*enable_register;
}

static inline void wait_until_set(const volatile uint32_t *reg, uint32_t bits, const char *what)
{
    fwkit_wait_for(reg, bits, bits, HARDWARE_TIMEOUT_MS, what);
}

static inline void wait_until_clear(const volatile uint32_t *reg, uint32_t bits, const char *what)
{
    fwkit_wait_for(reg, bits, 0, HARDWARE_TIMEOUT_MS, what);
}

/* fwkit_wait_for, for a caller that has an answer to silence. */
bool fwkit_poll(const volatile uint32_t *reg, uint32_t mask, uint32_t value, uint32_t timeout_ms);

void fwkit_stop(uint32_t state, const char *message) __attribute__((noreturn));
void fwkit_record_fault(const uint32_t *frame, uint32_t exc_return) __attribute__((noreturn));

void fwkit_clock_init(void);
void fwkit_sdram_init(void);
void fwkit_mpu_init(void);
void fwkit_console_init(void);
bool fwkit_console_is_on(void);
void fwkit_console_drain(void);
void fwkit_default_systick(void);

/* A pin is 16 * port + number. */
#define PIN_PORT(pin) ((uint32_t)(pin) >> 4)
#define PIN_MASK(pin) BIT((pin) & 15u)

void fwkit_pins_alternate(uint32_t port, uint32_t mask, uint32_t function);
void fwkit_pin_output(uint32_t pin, bool high);

#endif
