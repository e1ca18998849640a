#include "hidden.h"

#include "painter.h"

/* More than a flattened curve strays from the true one, which is what a hint describes. */
#define MARGIN_Q8 96

/* The pixels right of both ends of one side and left of both ends of the opposite side, and
 * likewise from top to bottom. They lie inside the parallelogram, however it is turned. */
static fwkit_rect pixels_between(const fwkit_bounds *across, const fwkit_bounds *down)
{
    fwkit_rect rect = {(fwkit_min(across[0].x1, across[1].x1) + MARGIN_Q8 + 255) >> 8,
                       (fwkit_min(down[0].y1, down[1].y1) + MARGIN_Q8 + 255) >> 8,
                       (fwkit_max(across[0].x0, across[1].x0) - MARGIN_Q8) >> 8,
                       (fwkit_max(down[0].y0, down[1].y0) - MARGIN_Q8) >> 8};
    return rect;
}

void fwkit_holes_from_hint(fwkit_holes *holes, const uint32_t *hint, const fwkit_matrix *matrix,
                           const fwkit_rect *area)
{
    const fwkit_bounds *hidden = (const fwkit_bounds *)(hint + 1);
    /* Under a very large scale, rounding in the transforms could pass the margin. */
    uint32_t count = fwkit_matrix_is_near(matrix) ? (FWKIT_TAG_WORDS(*hint) - 1) / 4 : 0;
    holes->count = 0;
    FWKIT_ROLLED
    for (; count && holes->count < FWKIT_MAX_HOLES; count--, hidden++) {
        fwkit_bounds sides[4] = {*hidden, *hidden, *hidden, *hidden};
        sides[0].x1 = hidden->x0;
        sides[1].x0 = hidden->x1;
        sides[2].y1 = hidden->y0;
        sides[3].y0 = hidden->y1;
        FWKIT_ROLLED
        for (int32_t i = 0; i < 4; i++) {
            fwkit_matrix_bounds(matrix, sides + i, sides + i);
        }
        int is_turned = fwkit_abs(matrix->xy) > fwkit_abs(matrix->xx);
        fwkit_rect hole = pixels_between(sides + 2 * is_turned, sides + 2 * !is_turned);
        if (fwkit_intersect(&hole, &hole, area)) {
            fwkit_rect *slot = holes->rects + holes->count++;
            FWKIT_ROLLED
            for (; slot > holes->rects && slot[-1].x0 > hole.x0; slot--) {
                *slot = slot[-1];
            }
            *slot = hole;
        }
    }
}

int32_t fwkit_holes_next_row(const fwkit_holes *holes, int32_t y, int32_t limit)
{
    FWKIT_ROLLED
    for (const fwkit_rect *hole = holes->rects; hole < holes->rects + holes->count; hole++) {
        if (hole->y1 > y) {
            limit = fwkit_min(limit, hole->y0 > y ? hole->y0 : hole->y1);
        }
    }
    return limit;
}

int fwkit_holes_next_piece(const fwkit_holes *holes, fwkit_rect *piece, int32_t limit)
{
    piece->x0 = piece->x1;
    piece->x1 = limit;
    FWKIT_ROLLED
    for (const fwkit_rect *hole = holes->rects; hole < holes->rects + holes->count; hole++) {
        if (hole->y0 <= piece->y0 && hole->y1 > piece->y0) {
            if (hole->x0 > piece->x0) {
                piece->x1 = hole->x0;
                break;
            }
            piece->x0 = fwkit_max(piece->x0, hole->x1);
        }
    }
    return piece->x0 < limit;
}
