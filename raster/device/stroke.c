/* Leads the pen along a path: lines, curves and dashes. twin/stroke.py has the same arithmetic.
 *
 * Here alone, the pen is lifted over segments and dashes that cannot be seen. The edges that
 * remain in the sink's area are the same, since each depends on its own segment only.
 */
#include "pen.h"

#ifndef FWKIT_RASTER_FEATURES
#define FWKIT_RASTER_FEATURES FWKIT_FEATURE_ALL
#endif

#define CURVE_STEPS 1024   /* the finest division of a curve */
#define FLATNESS_Q8 256    /* eight times the distance allowed between a curve and its chords */
#define LEAST_RADIUS_Q8 512 /* a thin pen turns in steps as small as one of this radius */
#define LEAST_DASH_Q8 64
#define MOST_DASHES 65536

typedef struct dash_pattern {
    const int32_t *lengths;
    uint32_t count;
    int32_t doublings; /* of every length */
    uint32_t period;
    uint32_t first_index, first_left; /* where each subpath starts in it */
} dash_pattern;

typedef struct stroker {
    fwkit_pen pen;
    const fwkit_matrix *matrix;
    int is_near; /* of the matrix */
    dash_pattern dashes;
    uint32_t dash_index; /* even in a dash, odd in a gap */
    uint32_t dash_left;
    fwkit_point at, heading; /* where the walk has got to, in the path's units */
    uint32_t beyond;         /* sides_beyond, at the end of the last segment */
    int is_down;
    int64_t straight; /* how far the pen has just gone in a straight line */
    int has_length;   /* false until the subpath's first segment */
    /* The subpath's first cap waits, since a close would make it a join. */
    int first_cap_waits;
    fwkit_point first_centre, first_direction;
    int64_t first_straight;
} stroker;

static int is_dashed(const stroker *s)
{
    return ((FWKIT_RASTER_FEATURES) & FWKIT_FEATURE_DASHES) && s->dashes.count;
}

static int64_t magnitude(int64_t value)
{
    return value < 0 ? -value : value;
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static FWKIT_NOINLINE fwkit_point far_to_pixels(const fwkit_matrix *matrix, fwkit_point point)
{
    fwkit_far_point far = fwkit_matrix_apply(matrix, point.x, point.y);
    fwkit_point result = {fwkit_pen_cut_off(far.x), fwkit_pen_cut_off(far.y)};
    return result;
}

static int32_t cut_off(int32_t value)
{
    return fwkit_max(-FWKIT_PEN_LIMIT, fwkit_min(value, FWKIT_PEN_LIMIT - 1));
}

static FWKIT_NOINLINE fwkit_point to_pixels(const stroker *s, fwkit_point point)
{
    const fwkit_matrix *m = s->matrix;
    if (FWKIT_UNLIKELY(!s->is_near)) {
        return far_to_pixels(m, point);
    }
    int32_t x = fwkit_add_product(fwkit_add_product(m->dx_low, m->xx, point.x), m->xy, point.y);
    int32_t y = fwkit_add_product(fwkit_add_product(m->dy_low, m->yx, point.x), m->yy, point.y);
    fwkit_point result = {cut_off(x), cut_off(y)};
    return result;
}

/* The pen's direction for a unit vector in the path's units. */
static FWKIT_NOINLINE fwkit_point pen_direction(const stroker *s, fwkit_point unit)
{
    if (s->pen.stroke->width == 0) {
        const fwkit_matrix *m = s->matrix;
        fwkit_vector_length((int64_t)m->xx * unit.x + (int64_t)m->xy * unit.y,
                            (int64_t)m->yx * unit.x + (int64_t)m->yy * unit.y, &unit);
    }
    return unit;
}

static FWKIT_NOINLINE int64_t distance(fwkit_point from, fwkit_point to, fwkit_point *unit)
{
    return fwkit_vector_length((int64_t)to.x - from.x, (int64_t)to.y - from.y, unit);
}

/* A bit for each side of the visible area that a point is beyond. */
static FWKIT_NOINLINE uint32_t sides_beyond(const stroker *s, fwkit_point pixel)
{
    const fwkit_bounds *visible = &s->pen.visible;
    return (uint32_t)((pixel.x < visible->x0) | (pixel.x > visible->x1) << 1 |
                      (pixel.y < visible->y0) << 2 | (pixel.y > visible->y1) << 3);
}

static void lift(stroker *s)
{
    if (s->is_down) {
        fwkit_pen_end_cap(&s->pen);
        s->is_down = 0;
    }
}

static void put_down(stroker *s, fwkit_point centre, fwkit_point direction)
{
    fwkit_pen_place(&s->pen, centre, direction);
    fwkit_pen_start_cap(&s->pen);
    s->is_down = 1;
}

/* `straight` is the segment's length if it is a line, else 0. */
static FWKIT_NOINLINE void start_segment(stroker *s, fwkit_point centre, fwkit_point direction,
                                         int64_t straight)
{
    s->heading = direction;
    if (is_dashed(s)) {
        if (s->dash_index & 1) {
            return;
        }
        straight = least(straight, s->dash_left);
    }
    if (s->is_down) {
        fwkit_pen_join(&s->pen, direction, least(straight, s->straight));
    } else if (s->has_length) {
        put_down(s, centre, direction);
    } else {
        fwkit_pen_place(&s->pen, centre, direction);
        s->is_down = s->first_cap_waits = 1;
        s->first_centre = centre;
        s->first_direction = direction;
        s->first_straight = straight;
    }
}

/* A line or a short part of a curve, for cutting into dashes. */
typedef struct piece {
    fwkit_point from, to, unit;
    int64_t length;
} piece;

static int32_t between(int32_t from, int32_t to, int32_t unit, int64_t position)
{
    int64_t value = from + ((unit * position + FWKIT_UNIT / 2) >> 15);
    return (int32_t)(to > from ? least(value, to) : greatest(value, to));
}

static FWKIT_NOINLINE fwkit_point point_along(const piece *p, int64_t position)
{
    if (position == p->length) {
        return p->to;
    }
    fwkit_point point = {between(p->from.x, p->to.x, p->unit.x, position),
                         between(p->from.y, p->to.y, p->unit.y, position)};
    return point;
}

static fwkit_point direction_along(const piece *p, int64_t position, fwkit_point from,
                                   fwkit_point to)
{
    if (position == p->length) {
        return to;
    }
    if (position && (from.x != to.x || from.y != to.y)) {
        int64_t rest = p->length - position;
        fwkit_vector_length(from.x * rest + to.x * position, from.y * rest + to.y * position,
                            &from);
    }
    return from;
}

static int is_stretch_hidden(const stroker *s, const piece *p, int64_t start, int64_t end)
{
    fwkit_point a = point_along(p, start), b = point_along(p, end);
    fwkit_bounds box = {a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.x < b.x ? b.x : a.x,
                        a.y < b.y ? b.y : a.y};
    fwkit_bounds pixels;
    fwkit_matrix_bounds(s->matrix, &box, &pixels);
    fwkit_point low = {cut_off(pixels.x0), cut_off(pixels.y0)};
    fwkit_point high = {cut_off(pixels.x1), cut_off(pixels.y1)};
    return (sides_beyond(s, low) & sides_beyond(s, high)) != 0;
}

/* With the pen up, passes over whole periods that cannot be seen, in strides that double. */
static int64_t skip_hidden_dashes(const stroker *s, const piece *p, int64_t position)
{
    int64_t stride = s->dashes.period;
    while (stride >= s->dashes.period) {
        if (position + stride < p->length && is_stretch_hidden(s, p, position, position + stride)) {
            position += stride;
            stride *= 2;
        } else {
            stride /= 2;
        }
    }
    return position;
}

static void dash_to(stroker *s, fwkit_point to, fwkit_point direction, int is_line)
{
    piece p = {s->at, to, {0, 0}, 0};
    p.length = distance(p.from, p.to, &p.unit);
    /* An arc is longer than its chord by angle^2 / 24. */
    p.length += p.length * ((int32_t)(fwkit_bend_q30(s->heading, direction) >> 10) / 24) >> 20;

    int64_t position = 0, dash_start = 0;
    /* A dash that ends with the piece ends here, but one that would start there waits. */
    while (position + s->dash_left + (s->dash_index & 1) <= p.length) {
        position += s->dash_left;
        fwkit_point centre = to_pixels(s, point_along(&p, position));
        if (!s->is_down && sides_beyond(s, centre)) {
            position = skip_hidden_dashes(s, &p, position);
            centre = to_pixels(s, point_along(&p, position));
        }
        fwkit_point heading = direction_along(&p, position, s->heading, direction);
        if (s->is_down) {
            fwkit_pen_move(&s->pen, centre, heading);
            lift(s);
        } else {
            put_down(s, centre, heading);
            dash_start = position;
        }
        s->dash_index = s->dash_index + 1 < s->dashes.count ? s->dash_index + 1 : 0;
        s->dash_left = (uint32_t)s->dashes.lengths[s->dash_index] << s->dashes.doublings;
    }
    s->dash_left -= (uint32_t)(p.length - position);
    if (s->is_down) {
        fwkit_pen_move(&s->pen, to_pixels(s, to), direction);
    }
    s->straight = is_line ? p.length - dash_start : 0;
    s->at = to;
    s->heading = direction;
}

static int64_t taxicab_length(const fwkit_path_record *path)
{
    fwkit_path_reader reader;
    fwkit_point points[3], start = {0, 0}, at = {0, 0};
    int64_t length = 0;
    fwkit_path_open(&reader, path);
    for (uint32_t verb; (verb = fwkit_path_next(&reader, points)) != 0;) {
        int32_t count = fwkit_verb_points(verb);
        if (verb == FWKIT_VERB_MOVE) {
            start = at = points[0];
        } else if (verb == FWKIT_VERB_CLOSE) {
            points[count++] = start;
        }
        FWKIT_ROLLED
        for (int32_t i = 0; i < count; at = points[i++]) {
            length += magnitude((int64_t)points[i].x - at.x);
            length += magnitude((int64_t)points[i].y - at.y);
        }
    }
    return length;
}

static void read_dashes(dash_pattern *dashes, const fwkit_stroke_record *stroke,
                        const fwkit_path_record *path, const fwkit_matrix *m)
{
    dashes->lengths = (const int32_t *)(stroke + 1);
    uint32_t period = 0;
    FWKIT_ROLLED
    for (uint32_t i = 0; i < dashes->count; i++) {
        period += (uint32_t)dashes->lengths[i];
    }
    uint32_t phase = (uint32_t)magnitude(stroke->dash_offset) % period;
    phase = stroke->dash_offset < 0 && phase ? period - phase : phase;
    uint32_t index = 0;
    FWKIT_ROLLED
    while (phase && phase >= (uint32_t)dashes->lengths[index]) {
        phase -= (uint32_t)dashes->lengths[index++];
    }

    int64_t scale = greatest(greatest(magnitude(m->xx), magnitude(m->yx)),
                             greatest(magnitude(m->xy), magnitude(m->yy)));
    int64_t least_period = taxicab_length(path) / MOST_DASHES * dashes->count;
    dashes->doublings = 0;
    FWKIT_ROLLED
    while (period < 1u << 30 &&
           (period < least_period || scale * period >> m->shift < LEAST_DASH_Q8 * dashes->count)) {
        period *= 2;
        dashes->doublings++;
    }
    dashes->period = period;
    dashes->first_index = index;
    dashes->first_left = ((uint32_t)dashes->lengths[index] - phase) << dashes->doublings;
}

static void stroke_line(stroker *s, const fwkit_point *points, const fwkit_point *pixels)
{
    fwkit_point unit;
    int64_t length = distance(points[0], points[1], &unit);
    fwkit_point direction = pen_direction(s, unit);
    start_segment(s, pixels[0], direction, length);
    if (is_dashed(s)) {
        dash_to(s, points[1], direction, 1);
    } else {
        fwkit_pen_move(&s->pen, pixels[1], direction);
        s->straight = length;
    }
}

/* The weights add up to at most 2^30 in size, so the sum fits. A quadratic's last is 0. */
static int64_t blend_x(const fwkit_point *p, const int32_t *w)
{
    return (int64_t)p[0].x * w[0] + (int64_t)p[1].x * w[1] + (int64_t)p[2].x * w[2] +
           (int64_t)p[3].x * w[3];
}

static int64_t blend_y(const fwkit_point *p, const int32_t *w)
{
    return (int64_t)p[0].y * w[0] + (int64_t)p[1].y * w[1] + (int64_t)p[2].y * w[2] +
           (int64_t)p[3].y * w[3];
}

static FWKIT_NOINLINE fwkit_point curve_point(const fwkit_point *points, int32_t degree, int32_t t,
                                              int32_t chord)
{
    /* A cubic's weights are a quadratic's times u, plus the same moved along by one, times t. */
    int32_t u = CURVE_STEPS - t, a = u * u, b = 2 * u * t, c = t * t;
    int32_t stay = degree == 2 ? CURVE_STEPS : u, move = CURVE_STEPS - stay;
    int32_t push = chord * chord / (degree == 2 ? 6 : 2);
    a -= push;
    b += 2 * push;
    c -= push;
    const int32_t weights_q30[4] = {a * stay, b * stay + a * move, c * stay + b * move, c * move};
    fwkit_point point = {(int32_t)((blend_x(points, weights_q30) + (1 << 29)) >> 30),
                         (int32_t)((blend_y(points, weights_q30) + (1 << 29)) >> 30)};
    return point;
}

/* At a cusp there is none, and the heading stays. */
static FWKIT_NOINLINE fwkit_point curve_direction(const stroker *s, const fwkit_point *points,
                                                  int32_t degree, int32_t t)
{
    int32_t u = CURVE_STEPS - t, stay = degree == 2 ? 1 : u, move = degree == 2 ? 0 : t;
    const int32_t weights[4] = {-u * stay, (u - t) * stay - u * move, t * stay + (u - t) * move,
                                t * move};
    fwkit_point unit;
    if (!fwkit_vector_length(blend_x(points, weights), blend_y(points, weights), &unit)) {
        return s->heading;
    }
    return s->pen.stroke->width ? unit : pen_direction(s, unit);
}

/* Chords are within `sag` / (8 n^2) of a curve cut into n, and so are the pen's two ends. */
static int32_t longest_step(const fwkit_point *p, int32_t degree, int64_t turning_sag_q8)
{
    int32_t bend_q6 = 0; /* two bits fewer, so that it fits */
    FWKIT_ROLLED
    for (const fwkit_point *end = p + degree - 1; p < end; p++) {
        int32_t x = (p[0].x >> 2) - 2 * (p[1].x >> 2) + (p[2].x >> 2);
        int32_t y = (p[0].y >> 2) - 2 * (p[1].y >> 2) + (p[2].y >> 2);
        bend_q6 = fwkit_max(bend_q6, fwkit_rough_length(x, y));
    }
    int64_t sag_q8 = (int64_t)bend_q6 * (4 * degree * (degree - 1)) + turning_sag_q8;
    int32_t count = 1;
    FWKIT_ROLLED
    while (count < CURVE_STEPS && count * count * FLATNESS_Q8 < sag_q8) {
        count++;
    }
    return (CURVE_STEPS + count - 1) / count;
}

static FWKIT_NOINLINE void stroke_curve(stroker *s, const fwkit_point *points,
                                        const fwkit_point *pixels, int32_t degree)
{
    /* Where a control point is on an end, the next one gives the direction. */
    fwkit_point first, last;
    FWKIT_ROLLED
    for (int32_t i = 1; !distance(points[0], points[i], &first); i++) {
    }
    FWKIT_ROLLED
    for (int32_t i = degree - 1; !distance(points[i], points[degree], &last); i--) {
    }
    first = pen_direction(s, first);
    last = pen_direction(s, last);
    start_segment(s, pixels[0], first, 0);

    int32_t radius_q8 = fwkit_max(s->pen.radius_q8, LEAST_RADIUS_Q8);
    int32_t longest = longest_step(pixels, degree, radius_q8 * fwkit_bend_q30(first, last) >> 30);
    int32_t step = longest;
    for (int32_t t = 0; t < CURVE_STEPS;) {
        step = fwkit_min(step, CURVE_STEPS - t);
        fwkit_point direction =
            t + step == CURVE_STEPS ? last : curve_direction(s, points, degree, t + step);
        /* The pen's ends are to stay within 1/8 of a pixel of their arcs. */
        if (step > 1 && radius_q8 * fwkit_bend_q30(s->heading, direction) > (int64_t)256 << 30) {
            step /= 2;
            continue;
        }
        t += step;
        int32_t chord = is_dashed(s) ? 0 : fwkit_min(step, CURVE_STEPS - t);
        fwkit_point to = curve_point(points, degree, t, chord);
        step = fwkit_min(2 * step, longest);
        if (is_dashed(s)) {
            dash_to(s, to, direction, 0);
        } else {
            fwkit_pen_move(&s->pen, to_pixels(s, to), direction);
            s->heading = direction;
        }
    }
    s->straight = 0;
}

/* points[0] and pixels[0] hold where the segment starts, and afterwards where it ends. */
static void stroke_segment(stroker *s, fwkit_point *points, fwkit_point *pixels, int32_t degree)
{
    uint32_t beyond = s->beyond;
    int is_a_point = 1;
    FWKIT_ROLLED
    for (int32_t i = 1; i <= degree; i++) {
        pixels[i] = to_pixels(s, points[i]);
        s->beyond = sides_beyond(s, pixels[i]);
        beyond &= s->beyond;
        is_a_point &= points[i].x == points[0].x && points[i].y == points[0].y;
    }
    if (is_a_point) {
        return;
    }
    if (beyond && !is_dashed(s)) {
        lift(s);
    } else if (degree == 1) {
        stroke_line(s, points, pixels);
    } else {
        stroke_curve(s, points, pixels, degree);
    }
    s->has_length = 1;
    points[0] = points[degree];
    pixels[0] = pixels[degree];
}

static void start_subpath(stroker *s, fwkit_point start)
{
    s->at = start;
    s->dash_index = s->dashes.first_index;
    s->dash_left = s->dashes.first_left;
    s->has_length = s->first_cap_waits = 0;
}

static void end_subpath(stroker *s, fwkit_point centre, int is_closed)
{
    if (!s->has_length && !(s->dash_index & 1)) {
        fwkit_point unit = {FWKIT_UNIT, 0};
        put_down(s, centre, pen_direction(s, unit));
    }
    if (is_closed && s->is_down && s->first_cap_waits) {
        fwkit_pen_join(&s->pen, s->first_direction, least(s->straight, s->first_straight));
        s->is_down = 0;
        return;
    }
    lift(s);
    if (s->first_cap_waits) {
        fwkit_pen_place(&s->pen, s->first_centre, s->first_direction);
        fwkit_pen_start_cap(&s->pen);
    }
}

/* Bounds are within FWKIT_PEN_LIMIT and a reach is about twice that, so the sums fit. */
static void grow_bounds(fwkit_bounds *bounds, fwkit_point reach)
{
    bounds->x0 -= reach.x;
    bounds->y0 -= reach.y;
    bounds->x1 += reach.x;
    bounds->y1 += reach.y;
}

void fwkit_stroke_bounds(const fwkit_stroke_record *stroke, const fwkit_path_record *path,
                         const fwkit_matrix *matrix, fwkit_bounds *result)
{
    fwkit_pen pen;
    fwkit_pen_shape(&pen, stroke, matrix);
    fwkit_matrix_bounds(matrix, &path->bounds, result);
    result->x0 = cut_off(result->x0);
    result->y0 = cut_off(result->y0);
    result->x1 = cut_off(result->x1);
    result->y1 = cut_off(result->y1);
    grow_bounds(result, pen.reach);
}

void fwkit_stroke_outline(const fwkit_edge_sink *sink, const fwkit_stroke_record *stroke,
                          const fwkit_path_record *path, const fwkit_matrix *matrix)
{
    stroker s;
    const fwkit_rect *area = &sink->area;
    fwkit_bounds visible = {area->x0 * 256, area->y0 * 256, area->x1 * 256, area->y1 * 256};
    fwkit_pen_shape(&s.pen, stroke, matrix);
    grow_bounds(&visible, s.pen.reach);
    s.pen.visible = visible;
    s.pen.sink = sink;
    s.matrix = matrix;
    s.is_near = fwkit_matrix_is_near(matrix);
    s.is_down = 0;
    s.dashes.count = stroke->dash_count;
    s.dashes.first_index = s.dashes.first_left = 0;
    if (is_dashed(&s)) {
        read_dashes(&s.dashes, stroke, path, matrix);
    }

    fwkit_path_reader reader;
    fwkit_point points[4], pixels[4], start = {0, 0};
    points[3] = start; /* a quadratic reads it, with a weight of 0 */
    int is_open = 0; /* a move alone draws nothing */
    fwkit_path_open(&reader, path);
    for (;;) {
        uint32_t verb = fwkit_path_next(&reader, points + 1);
        if (verb > FWKIT_VERB_MOVE) {
            int closes = verb == FWKIT_VERB_CLOSE;
            if (closes) {
                points[1] = start;
            }
            stroke_segment(&s, points, pixels, closes ? 1 : fwkit_verb_points(verb));
            is_open = 1;
            if (!closes) {
                continue;
            }
        }
        if (is_open) {
            end_subpath(&s, pixels[0], verb == FWKIT_VERB_CLOSE);
            is_open = 0;
        }
        if (verb == 0) {
            return;
        }
        if (verb == FWKIT_VERB_MOVE) {
            points[0] = start = points[1];
            pixels[0] = to_pixels(&s, start);
            s.beyond = sides_beyond(&s, pixels[0]);
            start_subpath(&s, start);
        }
    }
}
