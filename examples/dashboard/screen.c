/* The designer's backdrop.svg holds all that stands still. This file draws what moves over it.
 * Each part has one function that draws it and one that says where it has changed.
 */
#include "screen.h"

#include <fwkit/builder.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arrow.h"
#include "backdrop.h"
#include "inter.h"

#define WHITE 0xFFF7F7FFu
#define CARD 0xFF181C31u
#define UNLIT 0xFF292E4Au
#define RULE 0x1CB5C3FFu
#define BLUE 0xFF63B6FFu
#define GREEN 0xFF42DFA5u
#define VIOLET 0xFFB596FFu

static const fwkit_bounds nowhere = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};

static int32_t min(int32_t a, int32_t b) { return a < b ? a : b; }
static int32_t max(int32_t a, int32_t b) { return a > b ? a : b; }

static fwkit_bounds join(fwkit_bounds a, fwkit_bounds b) {
    return (fwkit_bounds){min(a.x0, b.x0), min(a.y0, b.y0), max(a.x1, b.x1), max(a.y1, b.y1)};
}

static fwkit_bounds around(int32_t x, int32_t y, int32_t reach) {
    return (fwkit_bounds){x - reach, y - reach, x + reach, y + reach};
}

/* The pixels that `bounds` touches, with one to spare for rounding. */
static fwkit_rect to_pixels(fwkit_bounds bounds) {
    return (fwkit_rect){bounds.x0 / FWKIT_ONE - 1, bounds.y0 / FWKIT_ONE - 1,
                        bounds.x1 / FWKIT_ONE + 2, bounds.y1 / FWKIT_ONE + 2};
}

static bool is_dirty(const dirty_areas *dirty, fwkit_bounds bounds) {
    fwkit_rect b = to_pixels(bounds);
    for (const fwkit_rect *a = dirty->areas; a < dirty->areas + dirty->count; a++) {
        if (a->x0 < b.x1 && b.x0 < a->x1 && a->y0 < b.y1 && b.y0 < a->y1) return true;
    }
    return false;
}

/* Labels */

enum { CLOCK, SOLAR, TODAY, PEAK, HOME, BATTERY, GRID, FLOW, WATER, LABEL_COUNT };
#define LABEL_BYTES 32

static const struct label {
    int32_t x, y, size;
    uint32_t align, colour;
} labels[LABEL_COUNT] = {
    [CLOCK] = {778, 42, 21, FWKIT_ALIGN_RIGHT, WHITE},
    [SOLAR] = {170, 276, 54, FWKIT_ALIGN_CENTER, WHITE},
    [TODAY] = {105, 437, 21, FWKIT_ALIGN_CENTER, WHITE},
    [PEAK] = {235, 437, 21, FWKIT_ALIGN_CENTER, WHITE},
    [HOME] = {732, 111, 26, FWKIT_ALIGN_RIGHT, WHITE},
    [BATTERY] = {352, 416, 28, FWKIT_ALIGN_LEFT, WHITE},
    [GRID] = {505, 416, 28, FWKIT_ALIGN_LEFT, WHITE},
    [FLOW] = {523, 442, 13, FWKIT_ALIGN_LEFT, VIOLET},
    [WATER] = {658, 416, 28, FWKIT_ALIGN_LEFT, WHITE},
};

static void write_tenths(char *text, int tenths, const char *unit) {
    snprintf(text, LABEL_BYTES, "%d.%d%s", tenths / 10, tenths % 10, unit);
}

static void write_kilowatts(char *text, int power_w) {
    snprintf(text, LABEL_BYTES, "%d.%02d", power_w / 1000, power_w % 1000 / 10);
}

static void write_labels(char texts[LABEL_COUNT][LABEL_BYTES], const readings *r) {
    int minute = r->minute_of_day;
    snprintf(texts[CLOCK], LABEL_BYTES, "%02d:%02d", minute / 60, minute % 60);
    write_kilowatts(texts[SOLAR], r->solar_w);
    write_tenths(texts[TODAY], r->solar_today_wh / 100, " kWh");
    write_tenths(texts[PEAK], r->solar_peak_w / 100, " kW");
    write_kilowatts(texts[HOME], r->home_w[HISTORY_LENGTH - 1]);
    snprintf(texts[BATTERY], LABEL_BYTES, "%d%%", (int)r->battery_percent);
    write_tenths(texts[GRID], abs(r->grid_w) / 100, " kW");
    strcpy(texts[FLOW], r->grid_w < 0 ? "Exporting" : "Importing");
    write_tenths(texts[WATER], r->water_tenths_c, "°");
}

static void draw_label(fwkit_builder *b, const struct label *label, const char *text) {
    fwkit_build_text(b, inter_font, text, FWKIT_INT(label->x), FWKIT_INT(label->y),
                     FWKIT_INT(label->size), fwkit_colour(label->colour), label->align);
}

static fwkit_bounds label_bounds(const struct label *label, const char *text) {
    return fwkit_font_bounds(inter_font, text, FWKIT_INT(label->x), FWKIT_INT(label->y),
                             FWKIT_INT(label->size), label->align);
}

static int32_t text_width(const struct label *label, const char *text, size_t length) {
    char start[LABEL_BYTES] = "";
    memcpy(start, text, length);
    return fwkit_font_measure(inter_font, start, FWKIT_INT(label->size));
}

/* Also brings `bounds`, which are around the label's text, up to date. */
static fwkit_bounds label_change(const struct label *label, const char *before, const char *now,
                                 fwkit_bounds *bounds) {
    if (strcmp(before, now) == 0) return nowhere;
    fwkit_bounds old_bounds = *bounds;
    *bounds = label_bounds(label, now);
    fwkit_bounds change = join(old_bounds, *bounds);
    int32_t width = text_width(label, now, strlen(now));
    if (strlen(before) != strlen(now) || text_width(label, before, strlen(before)) != width) {
        return change;
    }
    /* Nothing has moved, so only the characters that differ need drawing. */
    size_t first = 0, end = strlen(now);
    while (before[first] == now[first]) first++;
    while (before[end - 1] == now[end - 1]) end--;
    int32_t left = FWKIT_INT(label->x);
    if (label->align == FWKIT_ALIGN_CENTER) left -= width / 2;
    if (label->align == FWKIT_ALIGN_RIGHT) left -= width;
    int32_t overhang = FWKIT_INT(label->size) / 16;
    change.x0 = max(change.x0, left + text_width(label, now, first) - overhang);
    change.x1 = min(change.x1, left + text_width(label, now, end) + overhang);
    return change;
}

/* The gauge: a ring of bars, lit from yellow to orange. */

#define GAUGE_X FWKIT_INT(170)
#define GAUGE_Y FWKIT_INT(260)
#define GAUGE_FULL_W 8000
#define BAR_COUNT 45
#define BAR_INNER 98 /* the centres of a bar's round ends, from the gauge's */
#define BAR_OUTER 118
#define BAR_RADIUS 3

typedef struct point {
    int32_t x, y;
} point;

static struct {
    point direction;
    fwkit_bounds bounds;
} bars[BAR_COUNT];

static int32_t lit_bars(const readings *r) { return r->solar_w * BAR_COUNT / GAUGE_FULL_W; }

static point on_gauge(point direction, int32_t out, int32_t sideways) {
    return (point){GAUGE_X + out * direction.x - sideways * direction.y,
                   GAUGE_Y + out * direction.y + sideways * direction.x};
}

/* One curve is half a circle when its control points stand 4/3 of the radius off. */
static void trace_round_end(fwkit_builder *b, point direction, int32_t out, int32_t radius) {
    point first = on_gauge(direction, out + radius * 4 / 3, radius);
    point second = on_gauge(direction, out + radius * 4 / 3, -radius);
    point end = on_gauge(direction, out, -radius);
    fwkit_build_cubic_to(b, first.x, first.y, second.x, second.y, end.x, end.y);
}

static void place_bars(void) {
    for (int32_t bar = 0; bar < BAR_COUNT; bar++) {
        int32_t degrees = FWKIT_INT(138 + 6 * bar), reach = FWKIT_INT(BAR_RADIUS);
        point direction = {fwkit_cos(degrees), fwkit_sin(degrees)};
        point inner = on_gauge(direction, BAR_INNER, 0), outer = on_gauge(direction, BAR_OUTER, 0);
        bars[bar].direction = direction;
        bars[bar].bounds = join(around(inner.x, inner.y, reach), around(outer.x, outer.y, reach));
    }
}

/* An update changes few of the bars, so leaving the others out saves most of building the scene. */
static void draw_gauge(fwkit_builder *b, const readings *r, const dirty_areas *dirty) {
    for (int32_t bar = 0; bar < BAR_COUNT; bar++) {
        if (!is_dirty(dirty, bars[bar].bounds)) continue;
        point direction = bars[bar].direction;
        point outer = on_gauge(direction, BAR_OUTER, BAR_RADIUS);
        point inner = on_gauge(direction, BAR_INNER, -BAR_RADIUS);
        fwkit_build_move_to(b, outer.x, outer.y);
        trace_round_end(b, direction, BAR_OUTER, BAR_RADIUS);
        fwkit_build_line_to(b, inner.x, inner.y);
        trace_round_end(b, direction, BAR_INNER, -BAR_RADIUS);
        uint32_t lit = 0xFFFF004Au | (uint32_t)(0xE4 - 3 * bar) << 8;
        fwkit_build_fill(b, fwkit_colour(bar < lit_bars(r) ? lit : UNLIT), FWKIT_NONZERO);
    }
}

static fwkit_bounds gauge_change(const readings *before, const readings *now) {
    int32_t was = lit_bars(before), is = lit_bars(now);
    fwkit_bounds change = nowhere;
    for (int32_t bar = min(was, is); bar < max(was, is); bar++) {
        change = join(change, bars[bar].bounds);
    }
    return change;
}

/* The chart: a smooth line over a fading area, with a dot on the latest sample. */

#define CHART_LEFT FWKIT_INT(374)
#define CHART_TOP FWKIT_INT(150)
#define CHART_BOTTOM FWKIT_INT(270)
#define CHART_STEP FWKIT_INT(16)
#define CHART_FULL_W 6000
#define DOT_RADIUS FWKIT_INT(6)

static int32_t chart_x(int32_t sample) { return CHART_LEFT + sample * CHART_STEP; }

static int32_t chart_y(const readings *r, int32_t sample) {
    int32_t power_w = r->home_w[min(max(sample, 0), HISTORY_LENGTH - 1)];
    return CHART_BOTTOM - (CHART_BOTTOM - CHART_TOP) / CHART_FULL_W * power_w;
}

/* Curves from one midpoint between samples to the next, which never overshoot the samples. */
static void trace_chart(fwkit_builder *b, const readings *r) {
    fwkit_build_move_to(b, chart_x(0), chart_y(r, 0));
    for (int32_t i = 1; i < HISTORY_LENGTH - 2; i++) {
        int32_t x = chart_x(i), y = chart_y(r, i);
        fwkit_build_quad_to(b, x, y, x + CHART_STEP / 2, (y + chart_y(r, i + 1)) / 2);
    }
    int32_t last = HISTORY_LENGTH - 1;
    fwkit_build_quad_to(b, chart_x(last - 1), chart_y(r, last - 1), chart_x(last),
                        chart_y(r, last));
}

static void draw_chart(fwkit_builder *b, const readings *r) {
    /* Fading to the card's colour looks like fading out, and need not read the frame buffer. */
    static const fwkit_stop stops[] = {{0, 0xFF245098u}, {FWKIT_ONE, CARD}};
    static const fwkit_linear_gradient fade = {
        .y0 = CHART_TOP, .y1 = CHART_BOTTOM, .stops = stops, .stop_count = 2};
    static const fwkit_stroke_style line = {
        .width = FWKIT_FIXED(2.5), .cap = FWKIT_CAP_ROUND, .join = FWKIT_JOIN_BEVEL};
    int32_t x = chart_x(HISTORY_LENGTH - 1), y = chart_y(r, HISTORY_LENGTH - 1);

    trace_chart(b, r);
    fwkit_build_line_to(b, x, CHART_BOTTOM);
    fwkit_build_line_to(b, CHART_LEFT, CHART_BOTTOM);
    fwkit_build_fill(b, fwkit_linear(&fade), FWKIT_NONZERO);
    for (int32_t rule = CHART_TOP; rule <= CHART_BOTTOM; rule += (CHART_BOTTOM - CHART_TOP) / 2) {
        fwkit_build_rect(b, CHART_LEFT, rule, x - CHART_LEFT, FWKIT_ONE);
        fwkit_build_fill(b, fwkit_colour(RULE), FWKIT_NONZERO);
    }
    trace_chart(b, r);
    fwkit_build_stroke(b, fwkit_colour(BLUE), &line);
    fwkit_build_circle(b, x, y, DOT_RADIUS);
    fwkit_build_fill(b, fwkit_colour(WHITE), FWKIT_NONZERO);
    fwkit_build_circle(b, x, y, DOT_RADIUS / 2);
    fwkit_build_fill(b, fwkit_colour(CARD), FWKIT_NONZERO);
}

/* The gradient stands still, so what is below both the old line and the new stays as it is. */
static fwkit_bounds chart_change(const readings *before, const readings *now) {
    fwkit_bounds change = nowhere;
    if (memcmp(before->home_w, now->home_w, sizeof now->home_w) == 0) return change;
    for (int32_t i = 0; i < HISTORY_LENGTH; i++) {
        int32_t reach = i == HISTORY_LENGTH - 1 ? DOT_RADIUS : FWKIT_INT(2);
        change = join(change, around(chart_x(i), chart_y(before, i), reach));
        change = join(change, around(chart_x(i), chart_y(now, i), reach));
    }
    return change;
}

/* The tiles: the battery's level, and an arrow that turns round when power flows in. */

static const fwkit_bounds battery_bar = {FWKIT_INT(352), FWKIT_INT(434), FWKIT_INT(458),
                                         FWKIT_INT(440)};
#define ARROW_X FWKIT_INT(511)
#define ARROW_Y FWKIT_INT(437)
#define ARROW_REACH FWKIT_INT(6)

static void draw_battery(fwkit_builder *b, const readings *r) {
    int32_t width = (battery_bar.x1 - battery_bar.x0) / 100 * r->battery_percent;
    int32_t height = battery_bar.y1 - battery_bar.y0;
    fwkit_build_rounded_rect(b, battery_bar.x0, battery_bar.y0, width, height, height / 2);
    fwkit_build_fill(b, fwkit_colour(GREEN), FWKIT_NONZERO);
}

static fwkit_bounds battery_change(const readings *before, const readings *now) {
    return before->battery_percent == now->battery_percent ? nowhere : battery_bar;
}

static void draw_arrow(fwkit_builder *b, const readings *r) {
    fwkit_build_save(b);
    fwkit_build_translate(b, ARROW_X, ARROW_Y);
    fwkit_build_rotate(b, r->grid_w < 0 ? 0 : FWKIT_INT(180));
    fwkit_build_translate(b, -ARROW_REACH, -ARROW_REACH);
    fwkit_build_place(b, arrow_scene);
    fwkit_build_restore(b);
}

static fwkit_bounds arrow_change(const readings *before, const readings *now) {
    int turned = (before->grid_w < 0) != (now->grid_w < 0);
    return turned ? around(ARROW_X, ARROW_Y, ARROW_REACH) : nowhere;
}

/* The whole screen */

/* What is on it. Text is formatted and measured once, as that is slow. */
static struct state {
    readings readings;
    char texts[LABEL_COUNT][LABEL_BYTES];
    fwkit_bounds bounds[LABEL_COUNT];
} shown;

static void show_readings(const readings *now) {
    shown.readings = *now;
    write_labels(shown.texts, now);
}

void screen_start(dirty_areas *dirty, const readings *now) {
    place_bars();
    show_readings(now);
    for (int i = 0; i < LABEL_COUNT; i++) {
        shown.bounds[i] = label_bounds(&labels[i], shown.texts[i]);
    }
    *dirty = (dirty_areas){1, {{0, 0, SCREEN_WIDTH, SCREEN_HEIGHT}}};
}

static void add(dirty_areas *dirty, fwkit_bounds change) {
    if (change.x0 <= change.x1) dirty->areas[dirty->count++] = to_pixels(change);
}

void screen_update(dirty_areas *dirty, const readings *now) {
    struct state before = shown;
    show_readings(now);

    dirty->count = 0;
    add(dirty, gauge_change(&before.readings, now));
    add(dirty, chart_change(&before.readings, now));
    add(dirty, battery_change(&before.readings, now));
    add(dirty, arrow_change(&before.readings, now));
    for (int i = 0; i < LABEL_COUNT; i++) {
        add(dirty, label_change(&labels[i], before.texts[i], shown.texts[i], &shown.bounds[i]));
    }
}

fwkit_status screen_build(fwkit_scene *scene, void *buffer, uint32_t size_bytes,
                          const dirty_areas *dirty) {
    fwkit_builder b;
    fwkit_build_begin(&b, buffer, size_bytes, FWKIT_INT(SCREEN_WIDTH), FWKIT_INT(SCREEN_HEIGHT));
    fwkit_build_place(&b, backdrop_scene);
    draw_gauge(&b, &shown.readings, dirty);
    draw_chart(&b, &shown.readings);
    if (is_dirty(dirty, battery_bar)) draw_battery(&b, &shown.readings);
    if (is_dirty(dirty, around(ARROW_X, ARROW_Y, ARROW_REACH))) draw_arrow(&b, &shown.readings);
    for (int i = 0; i < LABEL_COUNT; i++) {
        if (is_dirty(dirty, shown.bounds[i])) draw_label(&b, &labels[i], shown.texts[i]);
    }
    return fwkit_build_finish(&b, scene);
}
