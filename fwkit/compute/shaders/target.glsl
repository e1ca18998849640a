// Moves a tile between the bottom layer and the target.

// The same memory, as each format's pixels.
layout(binding = 2) restrict buffer Argb8888 {
    uint argb8888[];
};
layout(binding = 3) restrict buffer Rgb565 {
    uint16_t rgb565[];
};
layout(binding = 4) restrict buffer A8 {
    uint8_t a8[];
};

// The part of a tile that is to be written.
struct Window {
    int width;
    int height;
    int in_tile;     // where its first pixel is
    uint in_target;
};

Window window_of(ivec2 corner) {
    ivec2 low = max(corner, ivec2(region.x0, region.y0));
    ivec2 high = min(corner + ivec2(TILE_WIDTH, TILE_HEIGHT), ivec2(region.x1, region.y1));
    return Window(high.x - low.x, high.y - low.y,
                  (low.y - corner.y) * TILE_WIDTH + low.x - corner.x,
                  uint(low.y - region.y0) * region.stride_pixels + uint(low.x - region.x0));
}

void load_tile(Window window) {
    pixels_of(0);
    for (int y = 0; y < window.height; y++) {
        uint from = window.in_target + uint(y) * region.stride_pixels;
        int to = window.in_tile + y * TILE_WIDTH;
        for (int x = 0; x < window.width; x++) {
            if (region.format == FORMAT_ARGB8888) {
                pixels[to + x] = argb8888[from + x];
            } else if (region.format == FORMAT_RGB565) {
                pixels[to + x] = from_rgb565(uint(rgb565[from + x]));
            } else {
                pixels[to + x] = uint(a8[from + x]) << 24;
            }
        }
    }
}

void store_row(int from, uint to, int width) {
    if (region.format == FORMAT_ARGB8888) {
        for (int x = 0; x < width; x++) {
            argb8888[to + x] = pixels[from + x];
        }
    } else if (region.format == FORMAT_RGB565) {
        for (int x = 0; x < width; x++) {
            rgb565[to + x] = uint16_t(to_rgb565(pixels[from + x]));
        }
    } else {
        for (int x = 0; x < width; x++) {
            a8[to + x] = uint8_t(pixels[from + x] >> 24);
        }
    }
}

void store_tile(Window window) {
    int from = window.in_tile;
    int row_step = TILE_WIDTH;
    if (layers[0].is_plain) {
        // One row of the colour serves for every row.
        for (int x = 0; x < TILE_WIDTH; x++) {
            pixels[x] = layers[0].colour;
        }
        from = row_step = 0;
    }
    for (int y = 0; y < window.height; y++) {
        store_row(from + y * row_step, window.in_target + uint(y) * region.stride_pixels,
                  window.width);
    }
}
