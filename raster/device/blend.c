/* Spans, rectangles and masks of one colour. */
#include "blend.h"

uint32_t fwkit_pixel_word(uint32_t colour, uint32_t format)
{
    return format == FWKIT_FORMAT_ARGB8888 ? colour
           : format == FWKIT_FORMAT_RGB565 ? fwkit_narrow(colour, FWKIT_NO_DITHER) * 0x00010001u
                                           : (colour >> 24) * 0x01010101u;
}

void fwkit_ink_from_colour(fwkit_ink *ink, uint32_t colour, uint32_t format)
{
    uint32_t word = fwkit_pixel_word(colour | 0xFF000000u, format);
    uint32_t pixel = word >> (32 - (32 >> format));
    ink->low = fwkit_low_lanes(pixel, format);
    ink->high = fwkit_high_lanes(pixel, format);
    ink->word = word;
    ink->alpha = fwkit_byte_weight(colour >> 24);
}

#if FWKIT_USE_DSP
/* Compilers do not make multi-word stores of one value, and those are most of a frame's pixels. */
__attribute__((naked)) void fwkit_fill_words(__attribute__((unused)) uint8_t *pixel,
                                             __attribute__((unused)) uint32_t count,
                                             __attribute__((unused)) uint32_t word)
{
    __asm__("    mov r3, r2\n"
            "    cmp r1, #8\n"
            "    bhs 2f\n"
            "1:  lsls r1, r1, #30\n" /* the last 0 to 7 words, by the bits of the count */
            "    itt cs\n"
            "    stmcs r0!, {r2, r3}\n"
            "    stmcs r0!, {r2, r3}\n"
            "    it mi\n"
            "    stmmi r0!, {r2, r3}\n"
            "    lsls r1, r1, #1\n"
            "    it ne\n"
            "    strne r2, [r0]\n"
            "    bx lr\n"
            "2:  push {r4-r7, lr}\n"
            "    mov r4, r2\n"
            "    mov r5, r2\n"
            "    mov r6, r2\n"
            "    mov r7, r2\n"
            "    mov r12, r2\n"
            "    mov lr, r2\n"
            "    subs r1, #32\n"
            "    blo 4f\n"
            "3:  stm r0!, {r2-r7, r12, lr}\n"
            "    stm r0!, {r2-r7, r12, lr}\n"
            "    stm r0!, {r2-r7, r12, lr}\n"
            "    stm r0!, {r2-r7, r12, lr}\n"
            "    subs r1, #32\n"
            "    bhs 3b\n"
            "4:  lsls r1, r1, #28\n"
            "    itt cs\n"
            "    stmcs r0!, {r2-r7, r12, lr}\n"
            "    stmcs r0!, {r2-r7, r12, lr}\n"
            "    it mi\n"
            "    stmmi r0!, {r2-r7, r12, lr}\n"
            "    lsls r1, r1, #2\n"
            "    it cs\n"
            "    stmcs r0!, {r2-r5}\n"
            "    it mi\n"
            "    stmmi r0!, {r2, r3}\n"
            "    lsls r1, r1, #1\n"
            "    it ne\n"
            "    strne r2, [r0]\n"
            "    pop {r4-r7, pc}\n");
}
#else
void fwkit_fill_words(uint8_t *pixel, uint32_t count, uint32_t word)
{
    for (uint32_t i = 0; i < count; i++) {
        ((fwkit_word *)pixel)[i] = word;
    }
}
#endif

/* No store is unaligned, since that faults in external RAM that has no MPU region. */
void fwkit_fill_halves(uint8_t *pixel, uint32_t count, uint32_t word)
{
    if (((uintptr_t)pixel & 2) && count) {
        *(fwkit_half *)pixel = (uint16_t)word;
        pixel += 2;
        count--;
    }
    if (count & 1) {
        ((fwkit_half *)pixel)[count - 1] = (uint16_t)word;
    }
    fwkit_fill_words(pixel, count >> 1, word);
}

void fwkit_fill_bytes(uint8_t *pixel, uint32_t count, uint32_t word)
{
    if (((uintptr_t)pixel & 1) && count) {
        *pixel++ = (uint8_t)word;
        count--;
    }
    if (count & 1) {
        pixel[count - 1] = (uint8_t)word;
    }
    fwkit_fill_halves(pixel, count >> 1, word);
}

/* What lies under a translucent span is mostly flat, so a result is used while that lasts. */
FWKIT_TEMPLATE void mix_span(uint8_t *pixel, uint32_t count, const fwkit_ink *ink, uint32_t weight,
                             uint32_t step_bytes, uint32_t format)
{
    uint32_t low = ink->low, high = ink->high, below = fwkit_load(pixel, format);
    for (;;) {
        uint32_t previous = below, mixed = fwkit_mix(below, low, high, weight, format);
        FWKIT_ROLLED
        do {
            fwkit_store(pixel, mixed, format);
            if (--count == 0) {
                return;
            }
            pixel += step_bytes;
            below = fwkit_load(pixel, format);
        } while (below == previous);
    }
}

#define MIX_SPAN(name, format)                                                                     \
    static void name(uint8_t *pixel, uint32_t count, const fwkit_ink *ink, uint32_t weight,        \
                     uint32_t step_bytes)                                                          \
    {                                                                                              \
        mix_span(pixel, count, ink, weight, step_bytes, format);                                   \
    }
MIX_SPAN(mix_span_argb8888, FWKIT_FORMAT_ARGB8888)
MIX_SPAN(mix_span_rgb565, FWKIT_FORMAT_RGB565)
MIX_SPAN(mix_span_a8, FWKIT_FORMAT_A8)

void (*const fwkit_mix_span[3])(uint8_t *, uint32_t, const fwkit_ink *, uint32_t, uint32_t) = {
    mix_span_argb8888, mix_span_rgb565, mix_span_a8};

const uint8_t *fwkit_run_end(const uint8_t *start, const uint8_t *end)
{
    const uint32_t value = *start;
    const uint8_t *byte = start + 1;
    FWKIT_ROLLED
    for (; byte < end && *byte == value; byte++) {
        if (((uintptr_t)byte & 3) == 3) {
            FWKIT_ROLLED
            while (end - byte > 4 && *(const fwkit_word *)(byte + 1) == value * 0x01010101u) {
                byte += 4;
            }
        }
    }
    return byte;
}

void fwkit_mix_rect(const fwkit_surface *surface, const fwkit_rect *rect, const fwkit_ink *ink,
                    uint32_t weight)
{
    static void (*const fills[3])(uint8_t *, uint32_t, uint32_t) = {
        fwkit_fill_words, fwkit_fill_halves, fwkit_fill_bytes};
    uint8_t *pixel = fwkit_pixel_at(surface, rect->x0, rect->y0);
    uint32_t format = surface->format, stride = surface->stride_bytes, step = 4u >> format;
    uint32_t width = (uint32_t)(rect->x1 - rect->x0), rows = (uint32_t)(rect->y1 - rect->y0);
    if (width * step == stride) {
        width *= rows;
        rows = 1;
    }
    if (weight == 256) {
        FWKIT_ROLLED
        for (uint32_t row = 0; row < rows; row++) {
            fills[format](pixel + row * stride, width, ink->word);
        }
    } else if (width < 4) {
        FWKIT_ROLLED
        for (uint32_t column = 0; column < width; column++) {
            fwkit_mix_span[format](pixel + column * step, rows, ink, weight, stride);
        }
    } else {
        FWKIT_ROLLED
        for (uint32_t row = 0; row < rows; row++) {
            fwkit_mix_span[format](pixel + row * stride, width, ink, weight, step);
        }
    }
}
