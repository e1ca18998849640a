/* Test firmware that owes nothing to board support, and runs on QEMU as well. */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define SYST_CVR REGISTER(0xE000E018)
#define NVIC_ISER REGISTER(0xE000E100)
#define NVIC_ICER REGISTER(0xE000E180)
#define NVIC_ISPR REGISTER(0xE000E200)
#define NVIC_IABR REGISTER(0xE000E300)
#define NVIC_IPR(number) (*(volatile uint8_t *)(0xE000E400 + (number)))
#define ICSR REGISTER(0xE000ED04)
#define AIRCR REGISTER(0xE000ED0C)
#define CCR REGISTER(0xE000ED14)
#define SHPR3 REGISTER(0xE000ED20)
#define SHCSR REGISTER(0xE000ED24)
#define CFSR REGISTER(0xE000ED28)
#define HFSR REGISTER(0xE000ED2C)
#define MMFAR REGISTER(0xE000ED34)
#define BFAR REGISTER(0xE000ED38)
#define CPACR REGISTER(0xE000ED88)
#define MPU_CTRL REGISTER(0xE000ED94)
#define MPU_RBAR REGISTER(0xE000ED9C)
#define MPU_RASR REGISTER(0xE000EDA0)
#define FPCCR REGISTER(0xE000EF34)
#define FPCAR REGISTER(0xE000EF38)
#define DEMCR REGISTER(0xE000EDFC)
#define DWT_CTRL REGISTER(0xE0001000)
#define DWT_CYCCNT REGISTER(0xE0001004)
#define ITM_MARK REGISTER(0xE000007C)

#define PENDSVSET (1u << 28)
#define FULL_FPU_ACCESS 0x00F00000u
#define NAKED __attribute__((naked))
#define SYNCHRONISE() __asm__ volatile("dsb\n\tisb" ::: "memory")
#define SPECIAL(name) ({ uint32_t value; __asm__ volatile("mrs %0, " #name : "=r"(value)); value; })
#define SET_SPECIAL(name, value) __asm__ volatile("msr " #name ", %0; isb" ::"r"(value) : "memory")

void print(const char *text);
void print_word(uint32_t word);
void finish(void);
