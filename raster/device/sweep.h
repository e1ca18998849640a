/* Cells into pixels. */
#ifndef FWKIT_SWEEP_H
#define FWKIT_SWEEP_H

#include "blend.h"
#include "cells.h"

/* Paints the cells' coverage under the non-zero rule, and leaves cells and marks zero. */
void fwkit_sweep(const fwkit_cells *cells, const fwkit_surface *surface, const fwkit_ink *ink);

/* Changes the cells so that the non-zero rule gives what the even-odd rule would have. */
void fwkit_fold_even_odd(const fwkit_cells *cells);

#endif
