/* The renderer ABI over the rasteriser: the workspace, bands, and the walk through the records.
 *
 * Shapes are painted back to front, each in as few tiles as the workspace allows. A frame buffer
 * is one band, so that a path is flattened once; a band buffer repeats the walk for each band.
 */
#include <fwkit/raster.h>

#include "walk.h"

/* The same on every machine, so that the host can state them (raster/workspace.py). */
#define WALK_BYTES 1600u
#define LEVEL_BYTES 208u
#define SHADER_BYTES 1424u
#define ALIGNMENT_BYTES 8u

#define CHECK_SIZE(type, size_bytes) typedef char type##_fits[sizeof(type) <= (size_bytes) ? 1 : -1]
CHECK_SIZE(fwkit_walk, WALK_BYTES);
CHECK_SIZE(fwkit_level, LEVEL_BYTES);
CHECK_SIZE(fwkit_shader, SHADER_BYTES);

/* An await ends once it has done this much, counted in pixels of the shapes' boxes. */
#define WORK_PER_AWAIT 32768
#define WORK_PER_RECORD 16
#define WORK_PER_SMALL_SHAPE 256
#define MIN_STRAIGHT_SHAPE_ROWS 24

#define SHADER_FEATURES (FWKIT_FEATURE_GRADIENTS | FWKIT_FEATURE_IMAGES)

static const fwkit_scene_header *header_of(const void *scene)
{
    return (const fwkit_scene_header *)scene;
}

static int is_definition(uint32_t tag)
{
    return (tag & (FWKIT_FIRST_DEFINITION | FWKIT_FIRST_HINT)) == FWKIT_FIRST_DEFINITION;
}

static uint8_t *align(uint8_t *address, uint32_t alignment_bytes)
{
    return address + (-(uintptr_t)address & (alignment_bytes - 1));
}

static fwkit_walk *walk_of(const fwkit_frame *frame)
{
    return (fwkit_walk *)align((uint8_t *)frame->workspace, ALIGNMENT_BYTES);
}

static uint32_t state_bytes(const fwkit_scene_header *header)
{
    return ALIGNMENT_BYTES + FWKIT_CELL_ALIGNMENT_BYTES + WALK_BYTES + (header->depth + 1) * LEVEL_BYTES +
           (header->features & SHADER_FEATURES ? SHADER_BYTES : 0);
}

static uint32_t least_bytes(const fwkit_scene_header *header)
{
    return state_bytes(header) + (header->depth + 1) * FWKIT_MIN_SCRATCH_WORDS * 4;
}

static uint32_t workspace_size(const fwkit_renderer *self, const fwkit_frame *frame)
{
    const fwkit_target *target = &frame->target;
    const fwkit_scene_header *header = header_of(frame->scene.data);
    if (fwkit_header_check(&frame->scene, self->features) != FWKIT_OK) {
        return 0;
    }
    int32_t rows = target->flush ? fwkit_min(target->height, target->band_rows) : target->height;
    uint32_t cells = ((uint32_t)target->width + FWKIT_SPARE_CELLS) * (uint32_t)rows;
    /* A cell takes under 6 bytes, and a layer leaves half for what is inside it. */
    uint32_t bytes = (cells < FWKIT_RASTER_WORKSPACE_BYTES ? cells : FWKIT_RASTER_WORKSPACE_BYTES) * 6;
    bytes = least_bytes(header) + bytes * (2 * header->depth + 1);
    return bytes < FWKIT_RASTER_WORKSPACE_BYTES ? bytes : FWKIT_RASTER_WORKSPACE_BYTES;
}

void fwkit_walk_enter(fwkit_walk *walk, fwkit_level *level)
{
    fwkit_painter *painter = &walk->painter;
    walk->level = level;
    walk->transform_offset = walk->upright_offset = FWKIT_NO_TRANSFORM;
    walk->colour = 0;
    painter->ink.alpha = 0;
    painter->surface = level->surface;
    painter->scratch_words = level->scratch_words;
    painter->zero_words = fwkit_min(painter->zero_words, level->scratch_words);
}

static const fwkit_transform *transform_at(const uint32_t *scene, uint32_t offset)
{
    return &((const fwkit_transform_record *)(scene + offset))->transform;
}

static FWKIT_NOINLINE void change_transform(fwkit_walk *walk, uint32_t offset)
{
    const fwkit_level *level = walk->level;
    walk->transform_offset = offset;
    walk->shaded_paint = NULL;
    walk->to_pixels = level->to_pixels;
    if (offset) {
        fwkit_transform_multiply(&walk->to_pixels, &level->to_pixels,
                                 transform_at(level->scene, offset));
    }
    fwkit_matrix_from_transform(&walk->matrix, &walk->to_pixels);

    const fwkit_matrix *m = &walk->matrix;
    const fwkit_rect *area = &level->surface.area;
    walk->upright_offset = FWKIT_NO_TRANSFORM;
    if (fwkit_matrix_is_near(m) && !(m->xy | m->yx) && (m->xx | m->yy) >= 0) {
        walk->upright_offset = offset;
        walk->window = (fwkit_bounds){m->dx_low - area->x0 * 256, m->dy_low - area->y0 * 256,
                                      m->dx_low - area->x1 * 256, m->dy_low - area->y1 * 256};
    }
}

FWKIT_TEMPLATE void use_transform(fwkit_walk *walk, uint32_t offset)
{
    if (offset != walk->transform_offset) {
        change_transform(walk, offset);
    }
}

FWKIT_TEMPLATE void find_shape(fwkit_walk *walk, const uint32_t *record)
{
    const fwkit_fill_record *fill = (const fwkit_fill_record *)record;
    uint32_t kind = FWKIT_TAG_KIND(*record);
    use_transform(walk, fill->draw.transform);
    if (FWKIT_HAS(TEXT) && kind == FWKIT_RECORD_TEXT) {
        fwkit_bounds bounds;
        fwkit_matrix_bounds(&walk->matrix, &((const fwkit_text_record *)record)->bounds, &bounds);
        /* Glyphs are moved onto a grid of part pixels. */
        fwkit_rect area = fwkit_pixels_around(bounds);
        walk->shape.area = (fwkit_rect){area.x0 - 2, area.y0 - 2, area.x1 + 2, area.y1 + 2};
        return;
    }
    const fwkit_path_record *path = (const fwkit_path_record *)(walk->level->scene + fill->path);
    if (FWKIT_HAS(STROKES) && kind == FWKIT_RECORD_STROKE) {
        fwkit_shape_from_stroke(&walk->shape, (const fwkit_stroke_record *)record, path,
                                &walk->matrix);
    } else {
        fwkit_shape_from_fill(&walk->shape, path, &walk->matrix,
                              fill->draw.flags & FWKIT_DRAW_EVEN_ODD);
    }
}

void fwkit_walk_find_shape(fwkit_walk *walk, const uint32_t *record)
{
    find_shape(walk, record);
}

static FWKIT_NOINLINE void use_shader(fwkit_walk *walk, const uint32_t *paint)
{
    const uint32_t *scene = walk->level->scene;
    const fwkit_image_paint_record *image_paint = (const fwkit_image_paint_record *)paint;
    walk->painter.shader = walk->shader;
    if (paint == walk->shaded_paint) {
        return;
    }
    walk->shaded_paint = paint;
    fwkit_transform to_pixels = FWKIT_IDENTITY;
    uint32_t offset = image_paint->transform; /* a gradient has it in the same place */
    fwkit_transform_multiply(&to_pixels, &walk->to_pixels,
                             offset ? transform_at(scene, offset) : &to_pixels);
    if (FWKIT_HAS(IMAGES) && FWKIT_TAG_KIND(*paint) == FWKIT_RECORD_IMAGE_PAINT) {
        fwkit_shader_from_image(walk->shader, image_paint,
                                (const fwkit_image_record *)(scene + image_paint->image), &to_pixels);
    } else if (FWKIT_HAS(GRADIENTS)) {
        fwkit_shader_from_gradient(walk->shader, (const fwkit_gradient_record *)paint, &to_pixels);
    }
}

/* Returns false if the paint is wholly transparent. */
FWKIT_TEMPLATE int use_paint(fwkit_walk *walk, const fwkit_draw_record *draw)
{
    fwkit_painter *painter = &walk->painter;
    if (((FWKIT_RASTER_FEATURES) & SHADER_FEATURES) && (draw->flags & FWKIT_DRAW_PAINT_RECORD)) {
        use_shader(walk, walk->level->scene + draw->paint);
        return 1;
    }
    painter->shader = NULL;
    if (draw->paint != walk->colour) {
        walk->colour = draw->paint;
        fwkit_ink_from_colour(&painter->ink, draw->paint, painter->surface.format);
    }
    return painter->ink.alpha != 0;
}

/* Going round a hole costs about as much in each row as storing 256 bytes, or mixing 16 pixels. */
static FWKIT_NOINLINE void find_holes(fwkit_walk *walk, const uint32_t *hint, int is_plain)
{
    int32_t least_width = is_plain ? 64 << walk->painter.surface.format : 16;
    fwkit_holes_from_hint(&walk->holes, hint, &walk->level->to_pixels, &walk->rest, least_width);
}

/* Paints rows from the top of what is left, around the holes. Returns the row after them. */
static FWKIT_NOINLINE int32_t paint_pieces(fwkit_walk *walk)
{
    const fwkit_rect *rest = &walk->rest;
    fwkit_painter *painter = &walk->painter;
    int32_t limit = fwkit_min(rest->y1, rest->y0 + 2 * WORK_PER_AWAIT / (rest->x1 - rest->x0));
    fwkit_rect piece = {0, rest->y0, rest->x0, fwkit_holes_next_row(&walk->holes, rest->y0, limit)};
    while (fwkit_holes_next_piece(&walk->holes, &piece, rest->x1)) {
        if (!walk->shape.path) {
            fwkit_mix_rect(&painter->surface, &piece, &painter->ink, 0);
            continue;
        }
        while (piece.y0 < piece.y1) {
            piece.y0 = fwkit_paint_strip(painter, &walk->shape, &piece);
        }
        piece.y0 = rest->y0;
    }
    return piece.y1;
}

/* This and the next two return the work that they did. */
FWKIT_TEMPLATE int32_t paint_rows(fwkit_walk *walk)
{
    fwkit_rect *rest = &walk->rest;
    int32_t top = rest->y0;
    if (walk->holes.count || !walk->shape.path) {
        rest->y0 = paint_pieces(walk);
    } else {
        rest->y0 = fwkit_paint_strip(&walk->painter, &walk->shape, rest);
    }
    return (rest->y0 - top) * (rest->x1 - rest->x0);
}

FWKIT_TEMPLATE int32_t start_drawing(fwkit_walk *walk, const fwkit_frame *frame,
                                     const uint32_t *record)
{
    fwkit_rect area;
    find_shape(walk, record);
    if (!fwkit_intersect(&area, &walk->shape.area, &walk->painter.surface.area) ||
        !use_paint(walk, (const fwkit_draw_record *)record)) {
        return 0;
    }
    uint32_t kind = FWKIT_TAG_KIND(*record);
    if (FWKIT_HAS(TEXT) && kind == FWKIT_RECORD_TEXT) {
        const fwkit_text_record *text = (const fwkit_text_record *)record;
        const uint32_t *font = fwkit_resolve(&frame->scene, walk->level->scene + text->font);
        fwkit_text_draw(&walk->painter, text, font, &walk->to_pixels, frame->cache,
                        frame->cache_bytes);
        return (area.x1 - area.x0) * (area.y1 - area.y0);
    }
    if (kind == FWKIT_RECORD_FILL && fwkit_paint_if_small(&walk->painter, &walk->shape, &area)) {
        return WORK_PER_SMALL_SHAPE;
    }
    walk->rest = area;
    walk->holes.count = 0;
    if (FWKIT_UNLIKELY(walk->hint && walk->hint + FWKIT_TAG_WORDS(*walk->hint) == record)) {
        find_holes(walk, walk->hint, !walk->painter.shader && walk->painter.ink.alpha == 256);
    }
    if (kind == FWKIT_RECORD_FILL && area.y1 - area.y0 >= MIN_STRAIGHT_SHAPE_ROWS) {
        fwkit_find_straight_rows(&walk->shape);
    }
    return (int32_t)FWKIT_TAG_WORDS(walk->shape.path->tag);
}

static void start_scene(fwkit_walk *walk, fwkit_level *level, const uint32_t *scene)
{
    level->scene = scene;
    level->next = scene + header_of(scene)->first_record;
    level->end = scene + header_of(scene)->size_bytes / 4;
    level->layer.record = NULL;
    fwkit_walk_enter(walk, level);
}

static FWKIT_NOINLINE void place_scene(fwkit_walk *walk, const fwkit_frame *frame,
                                       const fwkit_place_record *place)
{
    fwkit_level *outer = walk->level, *level = outer + 1;
    use_transform(walk, place->transform);
    level->to_pixels = walk->to_pixels;
    level->surface = outer->surface;
    level->scratch_words = outer->scratch_words;
    start_scene(walk, level, fwkit_resolve(&frame->scene, outer->scene + place->scene));
}

/* A scene built at run time often starts by placing a stored one. Entering that before the
 * background is painted lets its hint say how much of the background is hidden. */
static void enter_backdrop(fwkit_walk *walk, const fwkit_frame *frame)
{
    fwkit_level *level = walk->level;
    const uint32_t *record = level->next;
    while (record < level->end && is_definition(*record)) {
        record += FWKIT_TAG_WORDS(*record);
    }
    if (record < level->end && FWKIT_TAG_KIND(*record) == FWKIT_RECORD_PLACE &&
        level < walk->last_level) {
        level->next = record + FWKIT_TAG_WORDS(*record);
        place_scene(walk, frame, (const fwkit_place_record *)record);
    }
}

static FWKIT_NOINLINE void start_band(fwkit_walk *walk, const fwkit_frame *frame, void *pixels,
                                      int32_t top)
{
    fwkit_level *level = walk->first_level;
    const fwkit_target *target = &frame->target;
    fwkit_rect band = walk->layout.area;
    band.y0 = top;
    band.y1 = target->flush ? top + fwkit_min(target->band_rows, band.y1 - top) : band.y1;
    level->surface = (fwkit_surface){(uint8_t *)pixels, walk->layout.stride_bytes, target->format,
                                     band};
    start_scene(walk, level, (const uint32_t *)frame->scene.data);

    if (FWKIT_HAS(PLACED_SCENES)) {
        enter_backdrop(walk, frame);
        level = walk->level;
    }
    walk->rest = band;
    walk->shape.path = NULL;
    walk->holes.count = 0;
    walk->painter.ink.word = fwkit_pixel_word(fwkit_premultiply(frame->background), target->format);
    if (frame->flags & FWKIT_KEEP_PIXELS) {
        walk->rest.y1 = top;
    } else if (level->next < level->end &&
               FWKIT_TAG_KIND(*level->next) == FWKIT_RECORD_HIDDEN_BACKGROUND) {
        find_holes(walk, level->next, 1);
    }
}

static fwkit_status begin(const fwkit_renderer *self, const fwkit_frame *frame)
{
    static const fwkit_transform identity = FWKIT_IDENTITY;
    fwkit_frame_layout layout;
    fwkit_status status = fwkit_frame_check(frame, self->features, &layout);
    if (status != FWKIT_OK) {
        return status;
    }
    const fwkit_scene_header *header = header_of(frame->scene.data);
    if (frame->workspace_bytes < least_bytes(header)) {
        return FWKIT_ERROR_MEMORY;
    }
    fwkit_walk *walk = walk_of(frame);
    uint8_t *memory = (uint8_t *)walk + WALK_BYTES;
    if (header->features & SHADER_FEATURES) {
        walk->shader = (fwkit_shader *)memory;
        walk->shader->ramp_source = NULL;
        memory += SHADER_BYTES;
    }
    fwkit_level *level = walk->first_level = (fwkit_level *)memory;
    walk->last_level = level + header->depth;
    walk->layout = layout;
    walk->hint = NULL;
    memory += (header->depth + 1) * LEVEL_BYTES;
    walk->painter.cells.words = (fwkit_word *)align(memory, FWKIT_CELL_ALIGNMENT_BYTES);
    walk->painter.zero_words = 0;
    /* Past 1 MiB a tile would only make an await longer. */
    uint32_t scratch_words = (frame->workspace_bytes - state_bytes(header)) / 4;
    level->scratch_words = (int32_t)(scratch_words < 1u << 18 ? scratch_words : 1u << 18);
    level->to_pixels = *(frame->view ? frame->view : &identity);

    uint8_t *pixels = (uint8_t *)frame->target.pixels;
    if (!frame->target.flush) {
        pixels += (uint32_t)layout.area.y0 * layout.stride_bytes +
                  (uint32_t)layout.area.x0 * layout.pixel_bytes;
    }
    start_band(walk, frame, pixels, layout.area.y0);
    if (layout.area.y0 == layout.area.y1) {
        walk->level = NULL;
    }
    return FWKIT_OK;
}

/* Hands a finished band over, and starts the next if there is one. */
static FWKIT_NOINLINE fwkit_status finish_band(fwkit_walk *walk, const fwkit_frame *frame)
{
    const fwkit_target *target = &frame->target;
    const fwkit_surface *band = &walk->first_level->surface;
    walk->level = NULL;
    if (target->flush) {
        void *pixels =
            target->flush(target->flush_context, &band->area, band->pixels, band->stride_bytes);
        if (band->area.y1 < walk->layout.area.y1) {
            start_band(walk, frame, pixels ? pixels : band->pixels, band->area.y1);
            return FWKIT_PENDING;
        }
    }
    return FWKIT_OK;
}

/* Steps over definitions, and over fills that miss the surface under an upright transform. In a
 * band or a dirty rectangle, that is most records. */
static FWKIT_NOINLINE const uint32_t *skip_unseen(const fwkit_walk *walk, const fwkit_level *level)
{
    const uint32_t *record = level->next;
    const fwkit_bounds *window = &walk->window;
    FWKIT_ROLLED
    for (; record < level->end; record += FWKIT_TAG_WORDS(*record)) {
        const fwkit_fill_record *fill = (const fwkit_fill_record *)record;
        if (is_definition(*record)) {
            continue;
        }
        if (FWKIT_TAG_KIND(*record) != FWKIT_RECORD_FILL ||
            fill->draw.transform != walk->upright_offset) {
            break;
        }
        const fwkit_bounds *box = &((const fwkit_path_record *)(level->scene + fill->path))->bounds;
        if (fwkit_add_product(window->y0, walk->matrix.yy, box->y1) > 0 &&
            fwkit_add_product(window->y1, walk->matrix.yy, box->y0) < 0 &&
            fwkit_add_product(window->x0, walk->matrix.xx, box->x1) > 0 &&
            fwkit_add_product(window->x1, walk->matrix.xx, box->x0) < 0) {
            break;
        }
    }
    return record;
}

static fwkit_status await(const fwkit_renderer *self, const fwkit_frame *frame)
{
    (void)self;
    fwkit_walk *walk = walk_of(frame);
    if (!walk->level) {
        return FWKIT_OK;
    }
    for (int32_t work = 0; work < WORK_PER_AWAIT; work += WORK_PER_RECORD) {
        fwkit_level *level = walk->level;
        if (walk->rest.y0 < walk->rest.y1) {
            work += paint_rows(walk);
            continue;
        }
        const uint32_t *record = skip_unseen(walk, level);
        if (record >= level->end) {
            if (FWKIT_HAS_LAYERS && level->layer.record) {
                work += fwkit_layer_advance(walk);
            } else if (level > walk->first_level) {
                fwkit_walk_enter(walk, level - 1);
            } else {
                return finish_band(walk, frame);
            }
            continue;
        }
        uint32_t kind = FWKIT_TAG_KIND(*record);
        level->next = record + FWKIT_TAG_WORDS(*record);
        if (kind >= FWKIT_FIRST_HINT) {
            walk->hint = kind == FWKIT_RECORD_HIDDEN ? record : NULL;
        } else if (kind < FWKIT_RECORD_PLACE) {
            work += start_drawing(walk, frame, record);
        } else if (level == walk->last_level) {
            return FWKIT_ERROR_SCENE;
        } else if (FWKIT_HAS(PLACED_SCENES) && kind == FWKIT_RECORD_PLACE) {
            place_scene(walk, frame, (const fwkit_place_record *)record);
        } else if (FWKIT_HAS_LAYERS) {
            fwkit_layer_open(walk, record);
        }
    }
    return FWKIT_PENDING;
}

static void destroy(const fwkit_renderer *self, const fwkit_frame *frame)
{
    (void)self;
    walk_of(frame)->level = NULL;
}

const fwkit_renderer fwkit_raster_renderer = {
    FWKIT_RENDERER_ABI_VERSION, FWKIT_RASTER_FEATURES, "raster", workspace_size, begin, await,
    destroy};
