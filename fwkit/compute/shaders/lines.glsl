// Collects one draw's lines: clips them to the canvas, rounds them to 1/256 pixel, and
// keeps those that matter to the region.
//
// Clipping is to the canvas and never to the region, so that the rounding, and with it
// the picture, is the same however the frame is divided.

uint line_list = NONE;
ivec2 lowest_q8 = ivec2(0x7FFFFFFF);
ivec2 highest_q8 = ivec2(-0x7FFFFFFF);

// Adding and taking away this much keeps a coordinate positive while it is rounded.
const int ROUNDING_BIAS_Q8 = 512;

ivec2 to_q8(vec2 point) {
    return ivec2(point * 256.0 + (float(ROUNDING_BIAS_Q8) + 0.5)) - ROUNDING_BIAS_Q8;
}

void store_line(ivec2 start, ivec2 end) {
    ivec2 low = min(start, end);
    ivec2 high = max(start, end);
    int top_q8 = region.first_row << (TILE_HEIGHT_BITS + 8);
    int bottom_q8 = (region.first_row + region.rows) << (TILE_HEIGHT_BITS + 8);
    if (high.y < top_q8 || low.y >= bottom_q8) {
        return;
    }
    lowest_q8 = min(lowest_q8, low);
    highest_q8 = max(highest_q8, high);

    // Winding spreads to the right, from where a line crosses the top of a row of tiles.
    int left_q8 = region.first_column << (TILE_WIDTH_BITS + 8);
    int right_q8 = (region.first_column + region.columns) << (TILE_WIDTH_BITS + 8);
    bool in_one_row = (low.y ^ high.y) >> (TILE_HEIGHT_BITS + 8) == 0;
    if (low.x >= right_q8 || (high.x < left_q8 && in_one_row)) {
        return;
    }
    uint line = allocate(LINE_WORDS);
    words[line + LINE_NEXT] = line_list;
    words[line + LINE_START] = uint(start.x);
    words[line + LINE_START + 1u] = uint(start.y);
    words[line + LINE_END] = uint(end.x);
    words[line + LINE_END + 1u] = uint(end.y);
    line_list = line;
}

// Moves `point` along the line to `other` until its x is within low..high.
vec2 slide_into_range(vec2 point, vec2 other, float low, float high) {
    float x = clamp(point.x, low, high);
    if (x == point.x || point.x == other.x) {
        return vec2(x, point.y);
    }
    // Measuring from the nearer end keeps the precision when the other is very far away.
    vec2 anchor = abs(point.x - x) < abs(other.x - x) ? point : other;
    float y = anchor.y + (x - anchor.x) * ((other.y - point.y) / (other.x - point.x));
    return vec2(x, clamp(y, min(point.y, other.y), max(point.y, other.y)));
}

// What lies beside the canvas is pressed against its sides, which keeps the winding.
void add_line_beyond_canvas(vec2 start, vec2 end) {
    vec2 limit = vec2(region.canvas_width, region.canvas_height) + 1.0;
    if (max(start.y, end.y) < -1.0 || min(start.y, end.y) > limit.y) {
        return;
    }
    vec2 a = slide_into_range(start.yx, end.yx, -1.0, limit.y).yx;
    vec2 b = slide_into_range(end.yx, start.yx, -1.0, limit.y).yx;
    vec2 corners[4] = vec2[](vec2(clamp(a.x, -1.0, limit.x), a.y),
                             slide_into_range(a, b, -1.0, limit.x),
                             slide_into_range(b, a, -1.0, limit.x),
                             vec2(clamp(b.x, -1.0, limit.x), b.y));
    for (int i = 0; i < 3; i++) {
        if (corners[i] != corners[i + 1]) {
            store_line(to_q8(corners[i]), to_q8(corners[i + 1]));
        }
    }
}

bool near_canvas(vec2 point) {
    // Positive floats order as their bits do, and negative ones come after them all.
    uvec2 bits = floatBitsToUint(point + 1.0);
    uvec2 limit = floatBitsToUint(vec2(region.canvas_width, region.canvas_height) + 2.0);
    return bits.x <= limit.x && bits.y <= limit.y;
}

// Adds a line, in pixels.
void add_line(vec2 start, vec2 end) {
    if (near_canvas(start) && near_canvas(end)) {
        store_line(to_q8(start), to_q8(end));
    } else {
        add_line_beyond_canvas(start, end);
    }
}

// Whether anything that lies between these heights, in pixels, can be left out.
bool outside_region(float low_y, float high_y) {
    return high_y < float((region.first_row << TILE_HEIGHT_BITS) - 1)
        || low_y > float(((region.first_row + region.rows) << TILE_HEIGHT_BITS) + 1);
}

// Hands the lines, and the tiles that they enclose, to the next stage.
void finish_lines(uint index) {
    const ivec2 to_tiles = ivec2(TILE_WIDTH_BITS, TILE_HEIGHT_BITS) + 8;
    ivec2 first = ivec2(region.first_column, region.first_row);
    ivec2 low = max(lowest_q8 >> to_tiles, first);
    ivec2 high = min(highest_q8 >> to_tiles, first + ivec2(region.columns, region.rows) - 1);
    draws[index].lines = line_list;
    draws[index].left = low.x;
    draws[index].top = low.y;
    draws[index].right = high.x;
    draws[index].bottom = high.y;
}
