/* Lines into cells. twin/cells.py has the same arithmetic. */
#include "cells.h"

enum { UNMARKED, MARKED, CLIPPED };

/* A copy of what the loops need, which stores to the cells cannot be thought to change. */
typedef struct grid {
    fwkit_word *words, *marks;
    int32_t stride;
} grid;

FWKIT_TEMPLATE void mark(grid cells, int32_t index)
{
    uint32_t turn = (uint32_t)index & 31;
    cells.marks[(uint32_t)index >> 5] |= 0x80000000u >> turn | 0x80000000u << (-turn & 31);
}

static FWKIT_NOINLINE void add_clipped(const grid *cells, int32_t row, int32_t x, int32_t area_q17)
{
    int32_t index = row + fwkit_min(fwkit_max(x, 0), cells->stride - FWKIT_SPARE_CELLS);
    cells->words[index] += (uint32_t)area_q17 << 1;
    mark(*cells, index);
}

/* `in_middle` is for a cell that is neither the first nor the last that a piece changes. */
FWKIT_TEMPLATE void add(grid cells, int32_t row, int32_t x, int32_t area_q17, int in_middle,
                        int mode)
{
    if (mode == CLIPPED) {
        add_clipped(&cells, row, x, area_q17);
    } else {
        fwkit_word *cell = cells.words + row + x;
        *cell = (*cell + ((uint32_t)area_q17 << 1)) | (in_middle && mode == MARKED);
    }
}

/* The part of a line within one row. `height` is Q8, and negative for a line that goes up. */
FWKIT_TEMPLATE void add_piece(grid cells, int32_t row, int32_t xa, int32_t xb, int32_t height,
                              int mode)
{
    int32_t total_q17 = height * 512;
    if ((xa ^ xb) >> 8 == 0) {
        int32_t x = xa >> 8, beyond_q17 = height * ((xa + xb) & 511);
        if (mode == MARKED) {
            mark(cells, row + x);
        }
        add(cells, row, x, total_q17 - beyond_q17, 0, mode);
        add(cells, row, x + 1, beyond_q17, 0, mode);
        return;
    }

    /* Coverage climbs steadily from left to right, with a triangle in each end pixel. */
    int32_t left = fwkit_min(xa, xb), right = fwkit_max(xa, xb), width = right - left;
    int32_t x = left >> 8, last_x = right >> 8;
    int32_t first_width = 256 - (left & 255), last_width = right & 255;
    int32_t covered_q17 = height * first_width * first_width / width;
    int32_t beyond_q17 = height * last_width * last_width / width;
    if (mode == MARKED) {
        mark(cells, row + x);
    }
    add(cells, row, x++, covered_q17, 0, mode);
    if (x < last_x) {
        int32_t step_q17 = total_q17 * 256 / width;
        int32_t second_q17 = step_q17 * (first_width + 128) >> 8;
        add(cells, row, x++, second_q17 - covered_q17, 1, mode);
        covered_q17 = second_q17 + step_q17 * (last_x - x);
        FWKIT_ROLLED
        for (; x < last_x; x++) {
            add(cells, row, x, step_q17, 1, mode);
        }
    }
    add(cells, row, last_x, total_q17 - beyond_q17 - covered_q17, 1, mode);
    add(cells, row, last_x + 1, beyond_q17, 0, mode);
}

/* What add_piece would add, row after row, for a line straight down from y0 to y1. */
FWKIT_TEMPLATE void add_vertical(grid cells, int32_t x, int32_t y0, int32_t y1, int32_t sign,
                                 int mode)
{
    int32_t index = (y0 >> 8) * cells.stride + (x >> 8);
    int32_t beyond = sign * (x & 255) * 4, within = sign * 1024 - beyond;
    int32_t rest = y1 - y0, height = 256 - (y0 & 255);
    FWKIT_ROLLED
    for (; rest > height; rest -= height, height = 256, index += cells.stride) {
        if (mode == MARKED) {
            mark(cells, index);
        }
        cells.words[index] += (uint32_t)(within * height);
        cells.words[index + 1] += (uint32_t)(beyond * height);
    }
    if (mode == MARKED) {
        mark(cells, index);
    }
    cells.words[index] += (uint32_t)(within * rest);
    cells.words[index + 1] += (uint32_t)(beyond * rest);
}

/* Cuts a line, whose ends are in the order of the path, into equal parts. */
static FWKIT_NOINLINE void add_long_line(fwkit_cells *cells, const fwkit_point *line)
{
    int32_t dx = line[1].x - line[0].x, dy = line[1].y - line[0].y;
    int32_t parts = fwkit_max(fwkit_abs(dx), fwkit_abs(dy)) / (FWKIT_LONG_LINE_Q8 - 1) + 1;
    fwkit_point part[2] = {line[0], line[0]};
    FWKIT_ROLLED
    for (int32_t i = 1; i <= parts; i++) {
        part[0] = part[1];
        part[1].x = line[0].x + dx * i / parts;
        part[1].y = line[0].y + dy * i / parts;
        fwkit_add_clipped_lines(cells, part, part + 1);
    }
}

FWKIT_TEMPLATE void add_line(fwkit_cells *tile, grid cells, const fwkit_point *line, int mode)
{
    int32_t x0 = line[0].x, y0 = line[0].y, x1 = line[1].x, y1 = line[1].y, sign = 1;
    if (y0 == y1) {
        return;
    }
    if (y0 > y1) {
        x0 = line[1].x, y0 = line[1].y, x1 = line[0].x, y1 = line[0].y, sign = -1;
    }
    int32_t top = y0, bottom = y1;
    if (mode != UNMARKED) {
        top = fwkit_max(y0, 0);
        bottom = fwkit_min(y1, tile->height_q8);
        if (top >= bottom) {
            return;
        }
    }
    if (mode != CLIPPED && x0 == x1) {
        add_vertical(cells, x0, top, bottom, sign, mode);
        return;
    }
    if (mode != UNMARKED && FWKIT_UNLIKELY((fwkit_abs(x1 - x0) | (y1 - y0)) >= FWKIT_LONG_LINE_Q8)) {
        add_long_line(tile, line);
        return;
    }

    /* The slope rounds towards zero, so x never passes the line's end. */
    int32_t slope_q16 = (x1 - x0) * 65536 / (y1 - y0), start_q16 = x0 * 256 + 128;
    if (top != y0) {
        x0 = (start_q16 + (slope_q16 * (top - y0) >> 8)) >> 8;
    }
    if (bottom != y1) {
        x1 = (start_q16 + (slope_q16 * (bottom - y0) >> 8)) >> 8;
    }
    int32_t row = (top >> 8) * cells.stride, boundary = (top | 255) + 1;
    int32_t height = bottom - top;
    if (bottom > boundary) {
        uint32_t x_q16 = (uint32_t)(start_q16 + (slope_q16 * (boundary - y0) >> 8));
        int32_t rest = bottom - boundary + 256;
        height = (boundary - top) * sign;
        FWKIT_ROLLED
        do {
            int32_t x = (int32_t)x_q16 >> 8;
            add_piece(cells, row, x0, x, height, mode);
            x0 = x;
            x_q16 += (uint32_t)slope_q16;
            row += cells.stride;
            height = sign * 256;
            rest -= 256;
        } while (rest > 256);
        height = rest;
    }
    add_piece(cells, row, x0, x1, height * sign, mode);
}

FWKIT_TEMPLATE void add_lines(fwkit_cells *tile, const fwkit_point *line, const fwkit_point *last,
                              int mode)
{
    grid cells = {tile->words, tile->marks, tile->stride};
    FWKIT_ROLLED
    for (; line < last; line++) {
        add_line(tile, cells, line, mode);
    }
}

void fwkit_add_unmarked_lines(fwkit_cells *cells, const fwkit_point *first, const fwkit_point *last)
{
    add_lines(cells, first, last, UNMARKED);
}

FWKIT_NOINLINE void fwkit_add_marked_lines(fwkit_cells *cells, const fwkit_point *first,
                                           const fwkit_point *last)
{
    add_lines(cells, first, last, MARKED);
}

static FWKIT_NOINLINE void add_outside_line(fwkit_cells *cells, const fwkit_point *line)
{
    int32_t width = cells->width_q8;
    int is_left = line[0].x <= 0 && line[1].x <= 0;
    if (is_left || (line[0].x >= width && line[1].x >= width)) {
        /* Beside the tile, only the rows that a line passes matter. */
        int32_t x = is_left ? 0 : width;
        fwkit_point side[2] = {{x, line[0].y}, {x, line[1].y}};
        fwkit_add_marked_lines(cells, side, side + 1);
    } else {
        add_lines(cells, line, line + 1, CLIPPED);
    }
}

void fwkit_add_clipped_lines(fwkit_cells *cells, const fwkit_point *first, const fwkit_point *last)
{
    uint32_t width = (uint32_t)cells->width_q8;
    while (first < last) {
        const fwkit_point *end = first;
        FWKIT_ROLLED
        while (end <= last && (uint32_t)end->x <= width) {
            end++;
        }
        if (end > first + 1) {
            fwkit_add_marked_lines(cells, first, end - 1);
            first = end - 1;
        } else {
            if (fwkit_max(first[0].y, first[1].y) > 0 &&
                fwkit_min(first[0].y, first[1].y) < cells->height_q8) {
                add_outside_line(cells, first);
            }
            first++;
        }
    }
}
