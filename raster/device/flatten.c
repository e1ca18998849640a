/* Paths and curves into lines. twin/flatten.py has the same arithmetic.
 *
 * A curve's inner vertices are pushed outwards until the lines enclose the curve's own area, which
 * gives less error from fewer lines. They stay within the hull of its control points.
 */
#include "cells.h"

/* A curve's bend is half its second derivative, and n lines stray from it by bend / (4 n^2). */
#define STRAIGHT_BEND_Q8 48
#define BEND_PER_LINE_Q8 128
#define MAX_BEND_Q8 (BEND_PER_LINE_Q8 * FWKIT_MAX_CURVE_LINES * FWKIT_MAX_CURVE_LINES)
#define SIXTH_Q32 715827882

/* One coordinate of a curve, as a polynomial in t - 1/2, in Q13 pixels. */
typedef struct polynomial {
    int32_t constant, linear, square, cube;
} polynomial;

FWKIT_TEMPLATE int32_t bend_at(fwkit_point a, fwkit_point b, fwkit_point c)
{
    return fwkit_abs(a.x - 2 * b.x + c.x) + fwkit_abs(a.y - 2 * b.y + c.y);
}

FWKIT_TEMPLATE int32_t count_lines(int32_t bend_q8)
{
    int32_t lines = 2;
    FWKIT_ROLLED
    while (lines * lines * BEND_PER_LINE_Q8 < bend_q8) {
        lines++;
    }
    return lines;
}

/* Each vertex moves by the second derivative times -1 / (12 n (n - 1)). */
FWKIT_TEMPLATE int32_t push_q32(int32_t lines)
{
    return -(SIXTH_Q32 / (lines * (lines - 1)));
}

FWKIT_TEMPLATE polynomial quad_polynomial(int32_t a, int32_t b, int32_t c, int32_t push)
{
    polynomial p = {(a + 2 * b + c) * 8 + 16, (c - a) * 32, (a - 2 * b + c) * 32, 0};
    p.constant = fwkit_add_product(p.constant, p.square, push);
    return p;
}

FWKIT_TEMPLATE polynomial cubic_polynomial(int32_t a, int32_t b, int32_t c, int32_t d, int32_t push)
{
    polynomial p = {(a + d + 3 * (b + c)) * 4 + 16, (d - a + c - b) * 24, (a + d - b - c) * 48,
                    (d - a - 3 * (c - b)) * 32};
    p.constant = fwkit_add_product(p.constant, p.square, push);
    p.linear = fwkit_add_product(p.linear, p.cube, 3 * push);
    return p;
}

FWKIT_TEMPLATE int32_t evaluate(polynomial p, int32_t t_q32, int32_t degree)
{
    int32_t sum = degree == 3 ? fwkit_add_product(p.square, p.cube, t_q32) : p.square;
    sum = fwkit_add_product(p.linear, sum, t_q32);
    return fwkit_add_product(p.constant, sum, t_q32) >> 5;
}

/* Beside the tile, a curve adds to the cells just what its chord does. */
FWKIT_TEMPLATE int misses(int32_t a, int32_t b, int32_t c, int32_t d, int32_t size)
{
    return (a & b & c & d) < 0 || (a >= size && b >= size && c >= size && d >= size);
}

/* The curve's points are at `pen` and after it. They are replaced with the vertices of its lines,
 * and the last of those is returned, or NULL if the curve needs too many. */
FWKIT_TEMPLATE fwkit_point *flatten(const fwkit_cells *cells, fwkit_point *pen, int32_t degree)
{
    fwkit_point a = pen[0], b = pen[1], c = pen[2], d = pen[degree];
    if (misses(a.y, b.y, c.y, d.y, cells->height_q8) ||
        misses(a.x, b.x, c.x, d.x, cells->width_q8)) {
        pen[1] = d;
        return pen + 1;
    }
    int32_t bend_q8 = bend_at(a, b, c);
    if (degree == 3) {
        bend_q8 = 3 * fwkit_max(bend_q8, bend_at(b, c, d));
    }
    if (bend_q8 <= STRAIGHT_BEND_Q8) {
        pen[1] = d;
        return pen + 1;
    }
    if (bend_q8 > MAX_BEND_Q8) {
        return NULL;
    }
    if (degree == 2 && bend_q8 <= 4 * BEND_PER_LINE_Q8) {
        pen[1].x = fwkit_add_product(b.x, a.x - 2 * b.x + c.x, SIXTH_Q32);
        pen[1].y = fwkit_add_product(b.y, a.y - 2 * b.y + c.y, SIXTH_Q32);
        return pen + 2;
    }
    int32_t lines = count_lines(bend_q8), push = push_q32(lines);
    fwkit_point *end = pen + lines;
    *end = d;
    polynomial x = degree == 3 ? cubic_polynomial(a.x, b.x, c.x, d.x, push)
                               : quad_polynomial(a.x, b.x, c.x, push);
    polynomial y = degree == 3 ? cubic_polynomial(a.y, b.y, c.y, d.y, push)
                               : quad_polynomial(a.y, b.y, c.y, push);
    uint32_t step_q32 = 0xFFFFFFFFu / (uint32_t)lines, t_q32 = 0x80000000u;
    pen++;
    FWKIT_ROLLED
    do {
        t_q32 += step_q32;
        pen->x = evaluate(x, (int32_t)t_q32, degree);
        pen->y = evaluate(y, (int32_t)t_q32, degree);
    } while (++pen != end);
    return end;
}

static FWKIT_NOINLINE fwkit_point *flatten_quad(const fwkit_cells *cells, fwkit_point *pen)
{
    return flatten(cells, pen, 2);
}

static FWKIT_NOINLINE fwkit_point *flatten_cubic(const fwkit_cells *cells, fwkit_point *pen)
{
    return flatten(cells, pen, 3);
}

/* Adds the points up to `pen`, and starts again from that one. */
static fwkit_point *flush(fwkit_cells *cells, const fwkit_point *pen)
{
    cells->add_lines(cells, cells->points, pen);
    cells->points[0] = *pen;
    return cells->points;
}

void fwkit_cells_flush(fwkit_cells *cells)
{
    cells->pen = flush(cells, cells->pen);
}

FWKIT_TEMPLATE int lacks_room(const fwkit_cells *cells, const fwkit_point *pen)
{
    return pen >= cells->points + FWKIT_POLYLINE_POINTS - FWKIT_MAX_CURVE_LINES - 1;
}

/* Makes room for a segment that starts at (x, y). */
FWKIT_TEMPLATE fwkit_point *start_segment(fwkit_cells *cells, int32_t x, int32_t y)
{
    fwkit_point *pen = cells->pen;
    if (pen->x != x || pen->y != y || lacks_room(cells, pen)) {
        pen = flush(cells, pen);
        pen->x = x;
        pen->y = y;
    }
    return pen;
}

/* Adds a segment that is near the tile. Returns false if it is a curve that bends too much. */
static int add_segment(fwkit_cells *cells, const fwkit_point *points, int32_t degree)
{
    fwkit_point *pen = cells->pen = start_segment(cells, points[0].x, points[0].y);
    FWKIT_ROLLED
    for (int32_t i = 1; i <= degree; i++) {
        pen[i] = points[i];
    }
    pen = degree == 1 ? pen + 1 : degree == 2 ? flatten_quad(cells, pen) : flatten_cubic(cells, pen);
    if (pen) {
        cells->pen = pen;
    }
    return pen != NULL;
}

/* A segment in Q8 from the tile's corner, of any size: all x, then all y. */
typedef struct far_segment {
    int64_t axes[2][4];
} far_segment;

/* Keeps one half of a segment, by de Casteljau's construction. */
static FWKIT_NOINLINE void halve(far_segment *segment, int32_t degree, int keep_second)
{
    FWKIT_ROLLED
    for (int32_t axis = 0; axis < 2; axis++) {
        int32_t step = keep_second ? 1 : -1;
        FWKIT_ROLLED
        for (int32_t count = degree; count > 0; count--) {
            int64_t *value = segment->axes[axis] + (keep_second ? 0 : degree);
            FWKIT_ROLLED
            for (int32_t i = 0; i < count; i++, value += step) {
                *value = (value[0] + value[step]) >> 1;
            }
        }
    }
}

/* Adds a segment if it misses the tile or is small enough. Otherwise it has to be halved. */
static FWKIT_NOINLINE int add_if_simple(fwkit_cells *cells, const far_segment *segment,
                                        int32_t degree)
{
    int is_outside = 0, is_small = 1;
    int32_t near[2][4], ends[2][2];
    FWKIT_ROLLED
    for (int32_t axis = 0; axis < 2; axis++) {
        int32_t size = axis ? cells->height_q8 : cells->width_q8;
        int32_t least = INT32_MAX, most = INT32_MIN;
        FWKIT_ROLLED
        for (int32_t i = 0; i <= degree; i++) {
            /* A point that is cut off here makes its segment outside or large in any case. */
            int64_t value = segment->axes[axis][i];
            const int32_t limit = 4 * FWKIT_NEAR_Q8;
            near[axis][i] = value < -limit ? -limit : value > limit ? limit : (int32_t)value;
            least = fwkit_min(least, near[axis][i]);
            most = fwkit_max(most, near[axis][i]);
        }
        is_outside |= most <= 0 || least >= size;
        is_small &= most - least < FWKIT_NEAR_Q8;
        ends[axis][0] = fwkit_min(fwkit_max(near[axis][0], 0), size);
        ends[axis][1] = fwkit_min(fwkit_max(near[axis][degree], 0), size);
    }
    if (is_outside) {
        const fwkit_point chord[2] = {{ends[0][0], ends[1][0]}, {ends[0][1], ends[1][1]}};
        return add_segment(cells, chord, 1);
    }
    fwkit_point points[4];
    FWKIT_ROLLED
    for (int32_t i = 0; i <= degree; i++) {
        points[i].x = near[0][i];
        points[i].y = near[1][i];
    }
    return is_small && add_segment(cells, points, degree);
}

/* Halves a segment until its parts are simple. Each part is found again from the whole, by the
 * bits of `route`, since a stack of 40 halves would take more RAM than all the rest. */
static FWKIT_NOINLINE void add_far_segment(fwkit_cells *cells, const fwkit_far_point *points,
                                           int32_t degree)
{
    uint64_t route = 0;
    int32_t depth = 0;
    do {
        far_segment part;
        FWKIT_ROLLED
        for (int32_t i = 0; i <= degree; i++) {
            part.axes[0][i] = points[i].x - cells->area.x0 * 256;
            part.axes[1][i] = points[i].y - cells->area.y0 * 256;
        }
        FWKIT_ROLLED
        for (int32_t level = depth - 1; level >= 0; level--) {
            halve(&part, degree, (int)(route >> level & 1));
        }
        for (; !add_if_simple(cells, &part, degree); route <<= 1, depth++) {
            halve(&part, degree, 0);
        }
        for (; route & 1; route >>= 1) {
            depth--;
        }
        route |= 1;
    } while (depth > 0);
}

/* `points` are in Q8 from (x0, y0), in pixels. */
static FWKIT_NOINLINE void add_large_segment(fwkit_cells *cells, const fwkit_point *points,
                                             int32_t degree, int32_t x0, int32_t y0)
{
    fwkit_far_point far[4];
    FWKIT_ROLLED
    for (int32_t i = 0; i <= degree; i++) {
        far[i].x = (int64_t)points[i].x + x0 * 256;
        far[i].y = (int64_t)points[i].y + y0 * 256;
    }
    add_far_segment(cells, far, degree);
}

static FWKIT_NOINLINE void add_far_path(fwkit_cells *cells, const fwkit_path_record *path,
                                        const fwkit_matrix *matrix)
{
    fwkit_path_reader reader;
    fwkit_far_point segment[4], start;
    int is_open = 0;
    uint32_t verb;
    fwkit_path_open(&reader, path);
    do {
        fwkit_point points[3];
        verb = fwkit_path_next(&reader, points);
        int32_t count = fwkit_verb_points(verb);
        if (is_open && (count == 0 || verb == FWKIT_VERB_MOVE)) {
            segment[1] = start;
            add_far_segment(cells, segment, 1);
            is_open = 0;
        }
        FWKIT_ROLLED
        for (int32_t i = 0; i < count; i++) {
            segment[i + 1] = fwkit_matrix_apply(matrix, points[i].x, points[i].y);
        }
        if (verb == FWKIT_VERB_MOVE) {
            segment[0] = start = segment[1];
            is_open = 1;
        } else if (count) {
            add_far_segment(cells, segment, count);
            segment[0] = segment[count];
        }
    } while (verb);
    fwkit_cells_flush(cells);
}

/* A matrix whose shift is 32, moved to the tile's corner. */
typedef struct near_matrix {
    int32_t xx, yx, xy, yy, dx, dy;
} near_matrix;

FWKIT_TEMPLATE fwkit_point read_point(const uint32_t **next, near_matrix matrix, int is_compact)
{
    uint32_t word = *(*next)++;
    int32_t x = (int32_t)(is_compact ? word << 16 : word);
    int32_t y = (int32_t)(is_compact ? word & 0xFFFF0000u : *(*next)++);
    fwkit_point point;
    point.x = fwkit_add_product(fwkit_add_product(matrix.dx, matrix.xx, x), matrix.xy, y);
    point.y = fwkit_add_product(fwkit_add_product(matrix.dy, matrix.yx, x), matrix.yy, y);
    return point;
}

/* For a curve at `pen` that flatten refused. Returns the new pen, which is at its end. */
static FWKIT_NOINLINE fwkit_point *add_bent_curve(fwkit_cells *cells, fwkit_point *pen,
                                                  int32_t degree)
{
    fwkit_point end = pen[degree];
    cells->pen = pen;
    add_large_segment(cells, pen, degree, cells->area.x0, cells->area.y0);
    return start_segment(cells, end.x, end.y);
}

FWKIT_TEMPLATE void add_near_path(fwkit_cells *cells, const fwkit_path_record *path,
                                  const fwkit_matrix *source, int is_compact)
{
    const near_matrix matrix = {source->xx, source->yx, source->xy, source->yy,
                                source->dx_low - cells->area.x0 * 256,
                                source->dy_low - cells->area.y0 * 256};
    const uint32_t *next = (const uint32_t *)(path + 1);
    const uint32_t *end = (const uint32_t *)path + FWKIT_TAG_WORDS(path->tag);
    fwkit_point *pen = NULL, start = {0, 0};
    while (next < end) {
        for (uint32_t verbs = *next++; verbs; verbs >>= 4) {
            uint32_t verb = verbs & 15;
            if (verb == FWKIT_VERB_CLOSE) {
                continue; /* a move or the end comes next, and either closes the outline */
            }
            fwkit_point point = read_point(&next, matrix, is_compact);
            if (verb == FWKIT_VERB_MOVE) {
                if (pen) {
                    pen[1] = start;
                    cells->add_lines(cells, cells->points, pen + 1);
                }
                pen = cells->points;
                *pen = start = point;
                continue;
            }
            pen[1] = point;
            if (verb == FWKIT_VERB_LINE) {
                pen++;
            } else {
                pen[2] = read_point(&next, matrix, is_compact);
                fwkit_point *last;
                if (verb == FWKIT_VERB_QUAD) {
                    last = flatten_quad(cells, pen);
                } else {
                    pen[3] = read_point(&next, matrix, is_compact);
                    last = flatten_cubic(cells, pen);
                }
                pen = last ? last : add_bent_curve(cells, pen, (int32_t)verb - 1);
            }
            if (FWKIT_UNLIKELY(lacks_room(cells, pen))) {
                pen = flush(cells, pen);
            }
        }
    }
    if (pen) {
        pen[1] = start;
        cells->add_lines(cells, cells->points, pen + 1);
    }
}

void fwkit_cells_path(fwkit_cells *cells, const fwkit_path_record *path, const fwkit_matrix *matrix,
                      int is_near)
{
    if (is_near && !(path->flags & FWKIT_PATH_COMPACT)) {
        add_near_path(cells, path, matrix, 0);
    } else if (is_near && FWKIT_HAS(TEXT)) {
        add_near_path(cells, path, matrix, 1);
    } else {
        cells->pen = cells->points;
        add_far_path(cells, path, matrix);
    }
}

const fwkit_rect *fwkit_cells_area(const fwkit_cells *cells)
{
    return &cells->area;
}

/* Moves a point to the tile's corner. The result has a bit of FAR_BITS if it is not near. */
#define FAR_BITS (0u - FWKIT_NEAR_Q8)
FWKIT_TEMPLATE uint32_t move_to_tile(const fwkit_cells *cells, fwkit_point *point)
{
    uint32_t x = (uint32_t)point->x - (uint32_t)cells->area.x0 * 256;
    uint32_t y = (uint32_t)point->y - (uint32_t)cells->area.y0 * 256;
    point->x = (int32_t)x;
    point->y = (int32_t)y;
    return (x + FWKIT_NEAR_Q8 / 2) | (y + FWKIT_NEAR_Q8 / 2);
}

void fwkit_cells_line(fwkit_cells *cells, int32_t x0, int32_t y0, int32_t x1, int32_t y1)
{
    fwkit_point from = {x0, y0}, to = {x1, y1};
    if (FWKIT_UNLIKELY((move_to_tile(cells, &from) | move_to_tile(cells, &to)) & FAR_BITS)) {
        const fwkit_point line[2] = {{x0, y0}, {x1, y1}};
        add_large_segment(cells, line, 1, 0, 0);
        return;
    }
    cells->pen = start_segment(cells, from.x, from.y) + 1;
    *cells->pen = to;
}

void fwkit_cells_curve(fwkit_cells *cells, const fwkit_point *points, int32_t degree)
{
    fwkit_point near[4];
    uint32_t bits = 0;
    FWKIT_ROLLED
    for (int32_t i = 0; i <= degree; i++) {
        near[i] = points[i];
        bits |= move_to_tile(cells, near + i);
    }
    if ((bits & FAR_BITS) || !add_segment(cells, near, degree)) {
        add_large_segment(cells, points, degree, 0, 0);
    }
}
