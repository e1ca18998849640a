/* The compute renderer's side of the ABI: divides a frame into regions that fit the arena.
 *
 * How much a region needs is known only once it has been flattened and binned. One that does
 * not fit is halved, first in height and then in width, and tried again; the next is sized from
 * what the last one used. Only a single tile that does not fit is FWKIT_ERROR_MEMORY.
 */
#include "arena.h"
#include <fwkit/compute.h>

/* Taller regions walk the scene less often; this bounds the work of one await. */
#define MOST_ROWS 8
#define FIRST_ROWS 2
#define ALL_COLUMNS (FWKIT_MAX_TARGET_SIZE / TILE_WIDTH)
#define SMALLEST_ARENA_WORDS 64u

typedef struct compute_state {
    fwkit_status status;
    fwkit_frame_layout layout;
    fwkit_arena arena;
    void *workgroup_memory;

    /* The rows that `buffer` holds: a band, or in a frame buffer all that are to be drawn. */
    void *buffer; /* its pixel at the left of the area, in row band_y0 */
    int32_t band_y0, band_y1;
    int32_t rows, columns; /* the size to try next, in tiles */
    fwkit_rect pixels;     /* of the region in hand */
    struct Region region;
    int32_t shaded_y; /* the region is binned, and shaded down to here, unless this is its y1 */
    /* Kept pixels cannot be drawn twice, so every region is first tried without shading. */
    uint32_t rehearsing;
} compute_state;

static int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static int32_t tile_row_end(int32_t y, int32_t rows)
{
    return ((y >> TILE_HEIGHT_BITS) + rows) << TILE_HEIGHT_BITS;
}

static void start_band(compute_state *state, const fwkit_target *target, int32_t y)
{
    const fwkit_rect *area = &state->layout.area;
    state->band_y0 = y;
    state->band_y1 = target->flush ? y + least(target->band_rows, area->y1 - y) : area->y1;
    state->pixels.x0 = area->x0;
    state->pixels.y0 = state->pixels.y1 = state->shaded_y = y;
}

static void start_pass(compute_state *state, const fwkit_target *target)
{
    state->rows = FIRST_ROWS;
    state->columns = ALL_COLUMNS;
    start_band(state, target, state->layout.area.y0);
}

/* Places the region at its corner, as large as is to be tried. */
static void size_region(compute_state *state)
{
    fwkit_rect *pixels = &state->pixels;
    struct Region *region = &state->region;
    region->first_column = pixels->x0 >> TILE_WIDTH_BITS;
    region->first_row = pixels->y0 >> TILE_HEIGHT_BITS;
    pixels->x1 = least((region->first_column + state->columns) * TILE_WIDTH, state->layout.area.x1);
    pixels->y1 = least(tile_row_end(pixels->y0, state->rows), state->band_y1);
    region->columns = ((pixels->x1 - 1) >> TILE_WIDTH_BITS) + 1 - region->first_column;
    region->rows = ((pixels->y1 - 1) >> TILE_HEIGHT_BITS) + 1 - region->first_row;
    state->shaded_y = pixels->y1;
}

/* Puts empty tiles after the table, and the heap after them. */
static fwkit_status lay_out_heap(fwkit_arena *arena, struct Region *region)
{
    region->tiles = fwkit_arena_table_words(arena->draw_count);
    region->tile_words = TILE_DRAW_BITS + (arena->draw_count + 31) / 32;
    uint32_t tile_count = (uint32_t)(region->columns * region->rows);
    uint32_t heap = region->tiles + tile_count * region->tile_words;
    if (heap + LINE_WORDS > arena->uploads) {
        return FWKIT_ERROR_MEMORY;
    }
    __builtin_memset((uint32_t *)arena->table + region->tiles, 0, (heap - region->tiles) * 4);
    region->overflow = arena->uploads - LINE_WORDS;
    arena->table->next_free = heap;
    arena->table->too_intricate = 0;
    return FWKIT_OK;
}

static fwkit_status stage_status(const compute_state *state)
{
    const struct Table *table = state->arena.table;
    if (table->too_intricate) {
        return FWKIT_ERROR_UNSUPPORTED;
    }
    return table->next_free > state->region.overflow ? FWKIT_ERROR_MEMORY : FWKIT_OK;
}

static fwkit_status bin_region(compute_state *state, const fwkit_frame *frame)
{
    const fwkit_dispatch dispatch = {&state->arena, &state->region, state->workgroup_memory};
    size_region(state);
    fwkit_status status = fwkit_compute_encode(&state->arena, frame, &state->pixels);
    if (status == FWKIT_OK) {
        status = lay_out_heap(&state->arena, &state->region);
    }
    if (status == FWKIT_OK) {
        fwkit_compute_flatten(&dispatch);
        status = stage_status(state);
    }
    if (status == FWKIT_OK) {
        fwkit_compute_bin(&dispatch);
        status = stage_status(state);
    }
    return status;
}

static fwkit_status halve_region(compute_state *state)
{
    if (state->region.rows > 1) {
        state->rows = state->region.rows / 2;
    } else if (state->region.columns > 1) {
        state->rows = 1;
        state->columns = state->region.columns / 2;
    } else {
        return FWKIT_ERROR_MEMORY;
    }
    return FWKIT_PENDING;
}

/* Aims to fill two thirds of the arena, since a region that overflows is wasted work. */
static void plan_next_rows(compute_state *state)
{
    const fwkit_arena *arena = &state->arena;
    uint32_t used = arena->table->next_free + arena->size_words - arena->uploads;
    uint32_t aim = arena->size_words / 3 * 2;
    if (state->pixels.x0 == state->layout.area.x0) {
        uint32_t rows = aim / (used / (uint32_t)state->region.rows + 1);
        state->rows = rows < 1 ? 1 : rows > MOST_ROWS ? MOST_ROWS : (int32_t)rows;
        state->columns = ALL_COLUMNS;
    } else if (used < aim) {
        state->columns *= 2;
    }
}

static void shade_tile_row(compute_state *state)
{
    const fwkit_dispatch dispatch = {&state->arena, &state->region, state->workgroup_memory};
    const fwkit_frame_layout *layout = &state->layout;
    struct Region *region = &state->region;
    region->x0 = state->pixels.x0;
    region->x1 = state->pixels.x1;
    region->y0 = state->shaded_y;
    region->y1 = state->shaded_y = least(tile_row_end(region->y0, 1), state->pixels.y1);

    uint32_t skip_bytes = (uint32_t)(region->y0 - state->band_y0) * layout->stride_bytes +
                          (uint32_t)(region->x0 - layout->area.x0) * layout->pixel_bytes;
    uint32_t size_bytes = (uint32_t)(region->y1 - region->y0 - 1) * layout->stride_bytes +
                          (uint32_t)(region->x1 - region->x0) * layout->pixel_bytes;
    fwkit_compute_shade(&dispatch, (uint8_t *)state->buffer + skip_bytes, size_bytes);
}

/* Moves on from a finished region: to its right, below it, or to the next band or pass. */
static fwkit_status next_region(compute_state *state, const fwkit_target *target)
{
    const fwkit_rect *area = &state->layout.area;
    fwkit_rect *pixels = &state->pixels;
    if (pixels->x1 < area->x1) {
        pixels->x0 = pixels->x1;
        return FWKIT_PENDING;
    }
    plan_next_rows(state);
    pixels->x0 = area->x0;
    pixels->y0 = pixels->y1;
    if (pixels->y0 < state->band_y1) {
        return FWKIT_PENDING;
    }
    if (state->rehearsing) {
        state->rehearsing = 0;
        start_pass(state, target);
        return FWKIT_PENDING;
    }
    if (target->flush) {
        const fwkit_rect band = {area->x0, state->band_y0, area->x1, state->band_y1};
        state->buffer =
            target->flush(target->flush_context, &band, state->buffer, state->layout.stride_bytes);
        start_band(state, target, band.y1);
    }
    return pixels->y0 < area->y1 ? FWKIT_PENDING : FWKIT_OK;
}

/* One await either bins a region, or shades a row of its tiles. */
static fwkit_status step(compute_state *state, const fwkit_frame *frame)
{
    if (state->shaded_y < state->pixels.y1) {
        shade_tile_row(state);
        int finished = state->shaded_y == state->pixels.y1;
        return finished ? next_region(state, &frame->target) : FWKIT_PENDING;
    }
    fwkit_status status = bin_region(state, frame);
    if (status != FWKIT_OK) {
        return status == FWKIT_ERROR_MEMORY ? halve_region(state) : status;
    }
    if (state->rehearsing) {
        return next_region(state, &frame->target);
    }
    state->shaded_y = state->pixels.y0;
    return FWKIT_PENDING;
}

/* The workspace holds the state, a workgroup's memory and the arena, each aligned to 8 bytes. */
#define STATE_BYTES ((sizeof(compute_state) + 7) / 8 * 8)

static compute_state *state_of(const fwkit_frame *frame)
{
    return (compute_state *)(((uintptr_t)frame->workspace + 7) & ~(uintptr_t)7);
}

static uint32_t compute_workspace_size(const fwkit_renderer *self, const fwkit_frame *frame)
{
    (void)self, (void)frame;
    return FWKIT_COMPUTE_WORKSPACE_BYTES;
}

static fwkit_status compute_begin(const fwkit_renderer *self, const fwkit_frame *frame)
{
    fwkit_frame_layout layout;
    fwkit_status status = fwkit_frame_check(frame, self->features, &layout);
    if (status != FWKIT_OK) {
        return status;
    }
    uint32_t before_arena = (uint32_t)STATE_BYTES + (fwkit_compute_workgroup_bytes + 7) / 8 * 8;
    uint32_t overhead = 4 + before_arena; /* with room to align the state */
    if (frame->workspace_bytes < overhead + SMALLEST_ARENA_WORDS * 4) {
        return FWKIT_ERROR_MEMORY;
    }

    const fwkit_target *target = &frame->target;
    compute_state *state = state_of(frame);
    state->status = layout.area.y1 ? FWKIT_PENDING : FWKIT_OK;
    state->layout = layout;
    state->workgroup_memory = (uint8_t *)state + STATE_BYTES;
    state->arena.table = (struct Table *)((uint8_t *)state + before_arena);
    state->arena.size_words = (frame->workspace_bytes - overhead) / 4;
    state->buffer = target->pixels;
    if (!target->flush) {
        state->buffer = (uint8_t *)target->pixels + (uint32_t)layout.area.y0 * layout.stride_bytes +
                        (uint32_t)layout.area.x0 * layout.pixel_bytes;
    }
    state->rehearsing = frame->flags & FWKIT_KEEP_PIXELS;
    state->region = (struct Region){
        .canvas_width = target->width,
        .canvas_height = target->height,
        .stride_pixels = layout.stride_bytes / layout.pixel_bytes,
        .format = target->format,
        .keep_pixels = frame->flags & FWKIT_KEEP_PIXELS,
        .background = fwkit_compute_premultiply(frame->background),
    };
    start_pass(state, target);
    return FWKIT_OK;
}

static fwkit_status compute_await(const fwkit_renderer *self, const fwkit_frame *frame)
{
    (void)self;
    compute_state *state = state_of(frame);
    if (state->status == FWKIT_PENDING) {
        state->status = step(state, frame);
    }
    return state->status;
}

static void compute_destroy(const fwkit_renderer *self, const fwkit_frame *frame)
{
    (void)self, (void)frame;
}

const fwkit_renderer fwkit_compute_renderer = {
    FWKIT_RENDERER_ABI_VERSION,
    FWKIT_COMPUTE_FEATURES,
    "compute",
    compute_workspace_size,
    compute_begin,
    compute_await,
    compute_destroy,
};
