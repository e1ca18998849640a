/* Cells into pixels. */
#ifndef FWKIT_SWEEP_H
#define FWKIT_SWEEP_H

#include "blend.h"
#include "cells.h"

/* Paints the cells' coverage under the non-zero rule, and leaves cells and marks zero. */
void fwkit_sweep(const fwkit_cells *cells, const fwkit_surface *surface, const fwkit_ink *ink);

/* Changes the cells so that the non-zero rule gives what the even-odd rule would have. */
void fwkit_fold_even_odd(const fwkit_cells *cells);

/* By format, whether the ink is opaque, and whether the cells are marked. Only with DSP. */
typedef void (*fwkit_sweeper)(const fwkit_cells *cells, uint8_t *row, uint32_t stride_bytes,
                              const fwkit_ink *ink);
extern const fwkit_sweeper fwkit_sweepers[3][2][2];

#endif
