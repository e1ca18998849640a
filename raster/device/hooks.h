/* What passes between the rasteriser and its stroker and text. Positions are Q8 pixels. */
#ifndef FWKIT_HOOKS_H
#define FWKIT_HOOKS_H

#include "geometry.h"

#ifndef FWKIT_RASTER_FEATURES
#define FWKIT_RASTER_FEATURES FWKIT_FEATURE_ALL
#endif

/* A constant, so code under it and all that only it calls drop out of the link. */
#define FWKIT_HAS(feature) (((FWKIT_RASTER_FEATURES) & FWKIT_FEATURE_##feature) != 0)

typedef struct fwkit_cells fwkit_cells;
typedef struct fwkit_painter fwkit_painter;

/* Edges may lie anywhere and come in any order, but must close up in the end. One that starts
 * where the last ended is cheapest. A curve has degree 2 or 3, and one more point than that. */
void fwkit_cells_line(fwkit_cells *cells, int32_t x0, int32_t y0, int32_t x1, int32_t y1);
void fwkit_cells_curve(fwkit_cells *cells, const fwkit_point *points, int32_t degree);

/* The pixels being drawn. An edge above or below them, or a closed loop outside, may be skipped. */
const fwkit_rect *fwkit_cells_area(const fwkit_cells *cells);

/* Bounds that hold all of a stroke, and its edges, which are asked for once for each tile. */
void fwkit_stroke_bounds(const fwkit_stroke_record *stroke, const fwkit_path_record *path,
                         const fwkit_matrix *matrix, fwkit_bounds *result);
void fwkit_stroke_edges(fwkit_cells *cells, const fwkit_stroke_record *stroke,
                        const fwkit_path_record *path, const fwkit_matrix *matrix);

/* The pixels that may be painted. */
const fwkit_rect *fwkit_painter_area(const fwkit_painter *painter);

/* The pixels that a path may touch. */
void fwkit_path_area(const fwkit_path_record *path, const fwkit_matrix *matrix, fwkit_rect *area);

/* Painting a path (non-zero) gives the same pixels as painting its mask, and moving the matrix
 * by whole pixels only moves the mask. A mask has a byte for each pixel of `area`. */
void fwkit_paint_path(fwkit_painter *painter, const fwkit_path_record *path,
                      const fwkit_matrix *matrix);
void fwkit_path_mask(fwkit_painter *painter, const fwkit_path_record *path,
                     const fwkit_matrix *matrix, const fwkit_rect *area, uint8_t *mask);
void fwkit_paint_mask(fwkit_painter *painter, const uint8_t *mask, const fwkit_rect *area);

/* Paints a run of glyphs with the painter's paint. `cache` may be NULL. */
void fwkit_text_draw(fwkit_painter *painter, const fwkit_text_record *text, const uint32_t *font,
                     const fwkit_transform *to_pixels, void *cache, uint32_t cache_bytes);

#endif
