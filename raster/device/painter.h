/* One shape with one paint onto a surface, in tiles that fit the workspace. */
#ifndef FWKIT_PAINTER_H
#define FWKIT_PAINTER_H

#include "shader.h"
#include "sweep.h"

#define FWKIT_HAS_SHADERS (FWKIT_HAS(GRADIENTS) || FWKIT_HAS(IMAGES))

/* The least scratch memory for a shape, and for each layer around it. */
#define FWKIT_MIN_SCRATCH_WORDS 64

struct fwkit_painter {
    fwkit_surface surface;
    fwkit_ink ink;
    fwkit_shader *shader; /* NULL to paint with the ink */
    /* Scratch memory starts at the cells' words. Tiles leave it zero; layers take it from the end.
     * Only `zero_words` are cleared yet, so a small drawing does not pay for a large workspace. */
    int32_t scratch_words, zero_words;
    fwkit_cells cells;
};

typedef struct fwkit_shape {
    const fwkit_path_record *path;
    const fwkit_stroke_record *stroke; /* NULL for a fill */
    const fwkit_matrix *matrix;
    fwkit_rect area; /* the pixels that it may touch */
    /* Only vertical edges pass these rows, so they all have the same coverage. */
    int32_t straight_y0, straight_y1;
    uint8_t is_even_odd, is_near;
} fwkit_shape;

/* Returns whether anything is left. */
FWKIT_TEMPLATE int fwkit_intersect(fwkit_rect *result, const fwkit_rect *a, const fwkit_rect *b)
{
    fwkit_rect both = {fwkit_max(a->x0, b->x0), fwkit_max(a->y0, b->y0), fwkit_min(a->x1, b->x1),
                       fwkit_min(a->y1, b->y1)};
    *result = both;
    return both.x0 < both.x1 && both.y0 < both.y1;
}

/* The pixels that Q8 bounds touch. */
FWKIT_TEMPLATE fwkit_rect fwkit_pixels_around(fwkit_bounds bounds)
{
    fwkit_rect area = {bounds.x0 >> 8, bounds.y0 >> 8, ((bounds.x1 - 1) >> 8) + 1,
                       ((bounds.y1 - 1) >> 8) + 1};
    return area;
}

void fwkit_shape_from_fill(fwkit_shape *shape, const fwkit_path_record *path,
                           const fwkit_matrix *matrix, uint32_t is_even_odd);
void fwkit_shape_from_stroke(fwkit_shape *shape, const fwkit_stroke_record *stroke,
                             const fwkit_path_record *path, const fwkit_matrix *matrix);

/* Looks for straight rows in a fill. Worth it for the rectangles and cards of a user interface. */
void fwkit_find_straight_rows(fwkit_shape *shape);

/* Paints the `visible` part of a fill's area, and returns true, if the whole of it is small. */
int fwkit_paint_if_small(fwkit_painter *painter, const fwkit_shape *shape,
                         const fwkit_rect *visible);

/* Paints some rows from the top of `rect`, which is within the shape's area and the surface.
 * Returns the row after them. */
int32_t fwkit_paint_strip(fwkit_painter *painter, const fwkit_shape *shape, const fwkit_rect *rect);

/* A part of `rect` that the shape covers wholly, from its straight rows. It may be empty. */
fwkit_rect fwkit_find_interior(fwkit_painter *painter, const fwkit_shape *shape,
                               const fwkit_rect *rect);

#endif
