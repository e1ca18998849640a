/* Exact-area accumulation of a shape's edges over one tile.
 *
 * A cell holds how much the signed coverage changes from the pixel on its left, so a running sum
 * along a row gives each pixel's coverage. What an edge adds to a row depends only on the edge
 * and the row, which is why tiles, bands and dirty rectangles change no pixel.
 *
 * A row has two spare cells. The first takes whatever lies to the right of the tile, so that the
 * row sums to zero. The second stays zero, and ends any run.
 */
#ifndef FWKIT_CELLS_H
#define FWKIT_CELLS_H

#include "hooks.h"
#include "machine.h"

#define FWKIT_SPARE_CELLS 2
#define FWKIT_MAX_CURVE_LINES 32
#define FWKIT_POLYLINE_POINTS (2 * FWKIT_MAX_CURVE_LINES)
/* Segments smaller than this, near the tile, are safe in 32 bits. */
#define FWKIT_NEAR_Q8 (1 << 21)
/* Longer lines are cut up, so that a Q16 slope neither overflows nor drifts. */
#define FWKIT_LONG_LINE_Q8 (1 << 15)

struct fwkit_cells {
    /* Bits 1 to 31 are Q17 coverage. Bit 0 keeps a cell in the middle of a run from being zero. */
    fwkit_word *words;
    /* A bit for each cell, highest first, set where a run starts. NULL in a small tile that
     * holds its whole shape, which is quicker to sweep cell by cell. */
    fwkit_word *marks;
    int32_t stride;
    int32_t width_q8, height_q8;
    /* Adds the lines from `first` to `last`, which are Q8 from the tile's corner. */
    void (*add_lines)(fwkit_cells *cells, const fwkit_point *first, const fwkit_point *last);
    fwkit_rect area;
    fwkit_point *pen; /* the last of the points that wait to be added */
    fwkit_point points[FWKIT_POLYLINE_POINTS];
};

/* For lines within the tile; within its columns; and anywhere near it. */
void fwkit_add_unmarked_lines(fwkit_cells *cells, const fwkit_point *first,
                              const fwkit_point *last);
void fwkit_add_marked_lines(fwkit_cells *cells, const fwkit_point *first, const fwkit_point *last);
void fwkit_add_clipped_lines(fwkit_cells *cells, const fwkit_point *first, const fwkit_point *last);

/* `is_near` says that the matrix and the path's size let it be transformed in 32 bits. */
void fwkit_cells_path(fwkit_cells *cells, const fwkit_path_record *path, const fwkit_matrix *matrix,
                      int is_near);

/* Adds the points that wait. */
void fwkit_cells_flush(fwkit_cells *cells);

#endif
