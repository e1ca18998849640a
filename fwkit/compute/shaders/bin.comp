#version 450
#extension GL_GOOGLE_include_directive : require

// Cuts a draw's lines at tile borders, so that each tile can be shaded alone.
//
// A tile needs the winding that lies to its left. That is the winding at its top left
// corner (the backdrop), changed by one wherever the outline crosses its left border.
// A point belongs to the tile that its coordinates round down to, and all is done in
// integers, so the crossings always add up. Every cut is computed from a line's own
// ends, so a tile gets the same segments whichever region it is drawn in.
//
// One invocation owns one draw's bins, which spares a single core the atomics that an
// invocation for each line would need.

#include "arena.glsl"

layout(local_size_x = 1) in;

const int COLUMN_SHIFT = TILE_WIDTH_BITS + 8;
const int ROW_SHIFT = TILE_HEIGHT_BITS + 8;

// The tiles that this draw touches, ends included, and where their bins are.
struct Grid {
    int left;
    int top;
    int right;
    int bottom;
    uint bins;
};

uint bin_at(Grid grid, int column, int row) {
    int index = (row - grid.top) * (grid.right - grid.left + 1) + column - grid.left;
    return grid.bins + uint(index) * BIN_WORDS;
}

// The outline crosses the top of `row` in `column`: every tile to the right is wound.
void add_backdrop(Grid grid, int column, int row, int winding) {
    if (column < grid.right) {
        words[bin_at(grid, max(column + 1, grid.left), row) + BIN_BACKDROP] += uint(winding);
    }
}

// `start` and `end` are packed points, in the order that the outline runs if `forward`.
void add_segment(uint bin, uint start, uint end, bool forward) {
    uint segment = allocate(SEGMENT_WORDS);
    words[segment + SEGMENT_NEXT] = words[bin + BIN_SEGMENTS];
    words[segment + SEGMENT_START] = forward ? start : end;
    words[segment + SEGMENT_END] = forward ? end : start;
    words[bin + BIN_SEGMENTS] = segment;
}

uint pack_point(int x_q8, int y_in_tile_q8) {
    return uint(x_q8 & ((1 << COLUMN_SHIFT) - 1)) | uint(y_in_tile_q8) << POINT_Y_SHIFT;
}

// Bins the part of a line that lies in one row of tiles; y counts from the row's top.
void bin_row(Grid grid, int row, ivec2 a, ivec2 b, bool forward) {
    if (a.x > b.x) {
        ivec2 leftmost = b;
        b = a;
        a = leftmost;
        forward = !forward;
    }
    int first = a.x >> COLUMN_SHIFT;
    int last = b.x >> COLUMN_SHIFT;
    if (last < grid.left || first > grid.right) {
        return;
    }
    if (first == last) {
        if (a.y != b.y) {
            add_segment(bin_at(grid, first, row), pack_point(a.x, a.y), pack_point(b.x, b.y),
                        forward);
        }
        return;
    }
    float slope = float(b.y - a.y) / float(b.x - a.x);
    for (int column = max(first, grid.left); column <= min(last, grid.right); column++) {
        int border = column << COLUMN_SHIFT;
        uint start = pack_point(a.x, a.y);
        uint end = pack_point(b.x, b.y);
        if (column > first) {
            start = pack_point(0, a.y + int(float(border - a.x) * slope)) | POINT_ON_LEFT_BORDER;
        }
        if (column < last) {
            int next_border = border + (1 << COLUMN_SHIFT);
            end = pack_point(next_border - 1, a.y + int(float(next_border - a.x) * slope));
        }
        add_segment(bin_at(grid, column, row), start, end, forward);
    }
}

void bin_line(Grid grid, ivec2 start, ivec2 end) {
    bool down = start.y <= end.y;
    ivec2 upper = down ? start : end;
    ivec2 lower = down ? end : start;
    int first = upper.y >> ROW_SHIFT;
    int last = lower.y >> ROW_SHIFT;
    float slope = first == last ? 0.0 : float(lower.x - upper.x) / float(lower.y - upper.y);
    for (int row = max(first, grid.top); row <= min(last, grid.bottom); row++) {
        int top = row << ROW_SHIFT;
        int bottom = top + (1 << ROW_SHIFT);
        ivec2 a = upper;
        ivec2 b = lower;
        if (row > first) {
            a = ivec2(upper.x + int(float(top - upper.y) * slope), top);
            add_backdrop(grid, a.x >> COLUMN_SHIFT, row, down ? 1 : -1);
        }
        if (row < last) {
            b = ivec2(upper.x + int(float(bottom - upper.y) * slope), bottom);
        }
        bin_row(grid, row, ivec2(a.x, a.y - top), ivec2(b.x, b.y - top), down);
    }
}

// Sums the backdrops along each row, and enters the draw in the tiles where it shows.
void mark_tiles(Grid grid, uint index) {
    uint flags = draws[index].flags;
    uint inside_mask = (flags & DRAW_EVEN_ODD) != 0u ? 1u : ~0u;
    uint bin = grid.bins;
    for (int row = grid.top; row <= grid.bottom; row++) {
        uint backdrop = 0u;
        for (int column = grid.left; column <= grid.right; column++, bin += BIN_WORDS) {
            backdrop += words[bin + BIN_BACKDROP];
            words[bin + BIN_BACKDROP] = backdrop;
            bool has_edges = words[bin + BIN_SEGMENTS] != NONE;
            if (!has_edges && (backdrop & inside_mask) == 0u) {
                continue;
            }
            uint tile = tile_at(column, row);
            atomicOr(words[tile + TILE_DRAW_BITS + (index >> 5)], 1u << (index & 31u));
            if (!has_edges && (flags & DRAW_HIDES_BELOW) != 0u) {
                atomicMax(words[tile + TILE_FIRST_VISIBLE], index);
            }
        }
    }
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    Grid grid = Grid(draws[index].left, draws[index].top, draws[index].right,
                     draws[index].bottom, NONE);
    if (grid.left > grid.right || grid.top > grid.bottom) {
        return;
    }
    uint bin_words = bin_at(grid, grid.right, grid.bottom) + BIN_WORDS - grid.bins;
    grid.bins = allocate(bin_words);
    if (grid.bins == region.overflow) {
        return;
    }
    for (uint i = 0u; i < bin_words; i++) {
        words[grid.bins + i] = 0u;
    }
    draws[index].bins = grid.bins;
    for (uint line = draws[index].lines; line != NONE; line = words[line + LINE_NEXT]) {
        bin_line(grid, ivec2(words[line + LINE_START], words[line + LINE_START + 1u]),
                 ivec2(words[line + LINE_END], words[line + LINE_END + 1u]));
    }
    mark_tiles(grid, index);
}
