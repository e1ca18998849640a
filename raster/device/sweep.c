/* Cells into pixels. Pixels are blended straight into the target, which costs less than keeping
 * track of what later shapes will hide. */
#include "sweep.h"

/* The running sum is Q17 and starts at half a step, so that coverage rounds to nearest. */
#define EMPTY_SUM 256u

FWKIT_TEMPLATE uint32_t add_cell(uint32_t sum, uint32_t cell)
{
    return sum + (uint32_t)((int32_t)cell >> 1);
}

FWKIT_TEMPLATE uint32_t coverage_of(uint32_t sum)
{
    return (uint32_t)fwkit_abs((int32_t)sum >> 9);
}

FWKIT_TEMPLATE void paint_pixel(uint8_t *pixel, uint32_t sum, fwkit_ink ink, uint32_t format,
                                int is_opaque)
{
    uint32_t coverage = coverage_of(sum);
    if (coverage == 0) {
        return;
    }
    if (format == FWKIT_FORMAT_COVERAGE) {
        *pixel = (uint8_t)(coverage < 255 ? coverage : 255);
    } else if (is_opaque && coverage >= 255) {
        fwkit_store(pixel, ink.word, format);
    } else {
        uint32_t weight = is_opaque ? coverage : fwkit_cover(coverage, ink.alpha);
        uint32_t below = fwkit_load(pixel, format);
        fwkit_store(pixel, fwkit_mix(below, ink.low, ink.high, weight, format), format);
    }
}

FWKIT_TEMPLATE void paint_span(uint8_t *pixel, uint32_t count, uint32_t coverage,
                               const fwkit_ink *ink, uint32_t format, int is_opaque)
{
    if (format == FWKIT_FORMAT_COVERAGE) {
        fwkit_fill_bytes(pixel, count, (coverage < 255 ? coverage : 255) * 0x01010101u);
    } else if (is_opaque && coverage >= 255) {
        fwkit_fill_span(pixel, count, ink->word, format);
    } else {
        uint32_t weight = fwkit_cover(coverage, ink->alpha);
        fwkit_mix_span[format](pixel, count, ink, weight, fwkit_pixel_bytes(format));
    }
}

FWKIT_TEMPLATE void sweep_unmarked(const fwkit_cells *cells, uint8_t *row, uint32_t stride_bytes,
                                   const fwkit_ink *source, uint32_t format, int is_opaque)
{
    fwkit_ink ink = *source;
    fwkit_word *cell = cells->words;
    int32_t width = cells->width_q8 >> 8;
    FWKIT_ROLLED
    for (int32_t rows = cells->height_q8 >> 8;; row += stride_bytes) {
        uint32_t sum = EMPTY_SUM;
        uint8_t *pixel = row;
        fwkit_word *row_end = cell + width;
        FWKIT_ROLLED
        do {
            sum = add_cell(sum, *cell);
            *cell++ = 0;
            paint_pixel(pixel, sum, ink, format, is_opaque);
            pixel += fwkit_pixel_bytes(format);
        } while (cell != row_end);
        *cell = 0;
        cell += FWKIT_SPARE_CELLS;
        if (--rows == 0) {
            return;
        }
    }
}

/* Visits each run of changed cells, and paints the gap before it as one span. A row sums to zero,
 * so no span leaves its row and nothing is painted for a spare cell. */
FWKIT_TEMPLATE void sweep_marked(const fwkit_cells *cells, uint8_t *row, uint32_t stride_bytes,
                                 const fwkit_ink *source, uint32_t format, int is_opaque)
{
    const uint32_t pixel_bytes = fwkit_pixel_bytes(format);
    fwkit_ink ink = *source;
    fwkit_word *marks = cells->marks, *block = cells->words, *cell = block;
    fwkit_word *row_start = block, *end = block + cells->stride * (cells->height_q8 >> 8);
    uint8_t *pixel = row;
    uint32_t sum = EMPTY_SUM;
    FWKIT_ROLLED
    for (; block < end; block += 32, marks++) {
        uint32_t bits = *marks;
        if (!bits) {
            continue;
        }
        *marks = 0;
        FWKIT_ROLLED
        do {
            uint32_t position = (uint32_t)__builtin_clz(bits);
            fwkit_word *run = block + position;
            bits ^= 0x80000000u >> position;
            if (run < cell) {
                continue;
            }
            if (coverage_of(sum) == 0) {
                FWKIT_ROLLED
                for (; run - row_start >= cells->stride; row_start += cells->stride) {
                    row += stride_bytes;
                }
                pixel = row + (uint32_t)(run - row_start) * pixel_bytes;
            } else if (run > cell) {
                uint32_t count = (uint32_t)(run - cell);
                paint_span(pixel, count, coverage_of(sum), source, format, is_opaque);
                pixel += count * pixel_bytes;
            }
            cell = run;
            uint32_t change = *cell;
            FWKIT_ROLLED
            do {
                sum = add_cell(sum, change);
                *cell++ = 0;
                paint_pixel(pixel, sum, ink, format, is_opaque);
                pixel += pixel_bytes;
                change = *cell;
            } while (change);
        } while (bits);
    }
}

typedef void (*sweeper)(const fwkit_cells *, uint8_t *, uint32_t, const fwkit_ink *);

#define SWEEPER(name, sweep, format, is_opaque)                                                    \
    static void name(const fwkit_cells *cells, uint8_t *row, uint32_t stride_bytes,                \
                     const fwkit_ink *ink)                                                         \
    {                                                                                              \
        sweep(cells, row, stride_bytes, ink, format, is_opaque);                                   \
    }
SWEEPER(unmarked_argb8888, sweep_unmarked, FWKIT_FORMAT_ARGB8888, 0)
SWEEPER(unmarked_argb8888_opaque, sweep_unmarked, FWKIT_FORMAT_ARGB8888, 1)
SWEEPER(unmarked_rgb565, sweep_unmarked, FWKIT_FORMAT_RGB565, 0)
SWEEPER(unmarked_rgb565_opaque, sweep_unmarked, FWKIT_FORMAT_RGB565, 1)
SWEEPER(unmarked_a8, sweep_unmarked, FWKIT_FORMAT_A8, 0)
SWEEPER(unmarked_a8_opaque, sweep_unmarked, FWKIT_FORMAT_A8, 1)
SWEEPER(unmarked_coverage, sweep_unmarked, FWKIT_FORMAT_COVERAGE, 1)
SWEEPER(marked_argb8888, sweep_marked, FWKIT_FORMAT_ARGB8888, 0)
SWEEPER(marked_argb8888_opaque, sweep_marked, FWKIT_FORMAT_ARGB8888, 1)
SWEEPER(marked_rgb565, sweep_marked, FWKIT_FORMAT_RGB565, 0)
SWEEPER(marked_rgb565_opaque, sweep_marked, FWKIT_FORMAT_RGB565, 1)
SWEEPER(marked_a8, sweep_marked, FWKIT_FORMAT_A8, 0)
SWEEPER(marked_a8_opaque, sweep_marked, FWKIT_FORMAT_A8, 1)
SWEEPER(marked_coverage, sweep_marked, FWKIT_FORMAT_COVERAGE, 1)

void fwkit_sweep(const fwkit_cells *cells, const fwkit_surface *surface, const fwkit_ink *ink)
{
    /* By marks, format and opacity. */
    static const sweeper sweepers[2][4][2] = {
        {{unmarked_argb8888, unmarked_argb8888_opaque},
         {unmarked_rgb565, unmarked_rgb565_opaque},
         {unmarked_a8, unmarked_a8_opaque},
         {unmarked_coverage, unmarked_coverage}},
        {{marked_argb8888, marked_argb8888_opaque},
         {marked_rgb565, marked_rgb565_opaque},
         {marked_a8, marked_a8_opaque},
         {marked_coverage, marked_coverage}},
    };
    uint8_t *row = fwkit_pixel_at(surface, cells->area.x0, cells->area.y0);
    sweepers[cells->marks != NULL][surface->format][ink->alpha >> 8](cells, row,
                                                                     surface->stride_bytes, ink);
}

/* Wraps the sum into one winding either way. The cell stays part of its run. */
FWKIT_TEMPLATE uint32_t fold_cell(fwkit_word *cell, uint32_t sum)
{
    uint32_t folded = (uint32_t)((int32_t)(add_cell(sum, *cell) << 14) >> 14);
    *cell = (folded - sum) << 1 | 1;
    return folded;
}

void fwkit_fold_even_odd(const fwkit_cells *cells)
{
    fwkit_word *cell = cells->words, *end = cell + cells->stride * (cells->height_q8 >> 8);
    uint32_t sum = 0;
    if (!cells->marks) {
        FWKIT_ROLLED
        for (; cell < end; cell++) {
            sum = *cell ? fold_cell(cell, sum) : sum;
        }
        return;
    }
    const fwkit_word *marks = cells->marks;
    FWKIT_ROLLED
    for (fwkit_word *block = cell; block < end; block += 32) {
        FWKIT_ROLLED
        for (uint32_t bits = *marks++; bits; bits ^= 0x80000000u >> __builtin_clz(bits)) {
            fwkit_word *run = block + __builtin_clz(bits);
            if (run >= cell) {
                cell = run;
                FWKIT_ROLLED
                do {
                    sum = fold_cell(cell++, sum);
                } while (*cell);
            }
        }
    }
}
