/* Connects the stroker to the rasteriser's cells. */
#include "hooks.h"
#include "stroke.h"

static void add_edge(void *cells, const fwkit_point *points, int32_t degree)
{
    if (degree == 1) {
        fwkit_cells_line(cells, points[0].x, points[0].y, points[1].x, points[1].y);
    } else {
        fwkit_cells_curve(cells, points, degree);
    }
}

void fwkit_stroke_edges(fwkit_cells *cells, const fwkit_stroke_record *stroke,
                        const fwkit_path_record *path, const fwkit_matrix *matrix)
{
    const fwkit_edge_sink sink = {add_edge, cells, *fwkit_cells_area(cells)};
    fwkit_stroke_outline(&sink, stroke, path, matrix);
}
