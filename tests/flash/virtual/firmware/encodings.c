/* Tries each encoding in `encodings`, and logs "U" if it is undefined and "." if not.
 * It runs unprivileged, with only its own stack to write to, so every attempt ends in a fault. */
#include "bare.h"

extern const uint32_t encodings[], encoding_count;

static volatile uint16_t code[512] __attribute__((aligned(1024)));
static uint32_t process_stack[256] __attribute__((aligned(1024)));
static uint32_t tried;

uint32_t *next_attempt(void) {
    uint32_t *frame = process_stack + 128;
    uint32_t undefined_or_no_coprocessor = CFSR & 0x90000;
    int did_not_run = SPECIAL(psp) == (uint32_t)frame && frame[6] == (uint32_t)code;
    if (tried) print(undefined_or_no_coprocessor && did_not_run ? "U" : ".");
    if (tried == encoding_count) finish();
    CFSR = CFSR;

    uint32_t encoding = encodings[tried++];
    code[0] = encoding >> 16;
    code[1] = encoding;
    for (int word = 0; word < 6; word++) frame[word] = 0;
    frame[6] = (uint32_t)code;
    frame[7] = 0x01000000;
    return frame;
}

NAKED void on_fault(void) {
    __asm__("bl next_attempt; msr psp, r0; ldm r0, {r4-r7}; ldm r0, {r8-r11};"
            "movs r0, #1; msr control, r0; isb; mvn lr, #2; bx lr");
}
void on_svc(void) __attribute__((alias("on_fault")));

void main(void) {
    for (int index = 0; index < 512; index++) code[index] = 0xDEDE; /* UDF */
    CPACR = FULL_FPU_ACCESS;
    FPCCR = 0; /* so that every frame has the same size */
    MPU_RBAR = (uint32_t)code | 0x10;
    MPU_RASR = 0x02020013;
    MPU_RBAR = (uint32_t)process_stack | 0x11;
    MPU_RASR = 0x13020013;
    MPU_CTRL = 5;
    __asm__ volatile("dsb; isb; svc 0");
}
