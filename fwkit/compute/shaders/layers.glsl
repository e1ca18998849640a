// A tile's pixels, and the stack of layers that groups and clips are drawn in.
//
// Most tiles are one colour, so a layer stays a single word until an edge or a gradient is
// painted in it. A layer is opened by the first draw that shows in it, so a group costs
// nothing in the tiles that it does not reach.

const int TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT;

struct Layer {
    uint draw;
    bool is_plain;
    uint colour;  // of every pixel, while it is plain
};

shared uint pixels[(MOST_LAYERS + 1) * TILE_PIXELS];
shared Layer layers[MOST_LAYERS + 1];
int top_layer = 0;

// Gives a layer pixels of its own, and says where they start.
int pixels_of(int layer) {
    int first = layer * TILE_PIXELS;
    if (layers[layer].is_plain) {
        layers[layer].is_plain = false;
        uint colour = layers[layer].colour;
        for (int i = first; i < first + TILE_PIXELS; i += 4) {
            pixels[i] = pixels[i + 1] = pixels[i + 2] = pixels[i + 3] = colour;
        }
    }
    return first;
}

void paint_pixels(int first, int end, uint colour) {
    if (colour >= 0xFF000000u) {
        for (int i = first; i < end; i++) {
            pixels[i] = colour;
        }
    } else {
        for (int i = first; i < end; i++) {
            pixels[i] = over(colour, pixels[i]);
        }
    }
}

void paint_whole_layer(int layer, uint colour) {
    if (layers[layer].is_plain || colour >= 0xFF000000u) {
        layers[layer].is_plain = true;
        layers[layer].colour = over(colour, layers[layer].colour);
    } else if (colour != 0u) {
        paint_pixels(layer * TILE_PIXELS, (layer + 1) * TILE_PIXELS, colour);
    }
}

void composite_faded(int source, int destination, uint weight) {
    if (layers[source].is_plain) {
        paint_whole_layer(destination, fade(layers[source].colour, weight));
        return;
    }
    int from = source * TILE_PIXELS;
    int to = pixels_of(destination);
    for (int i = 0; i < TILE_PIXELS; i++) {
        if (pixels[from + i] != 0u) {
            pixels[to + i] = over(fade(pixels[from + i], weight), pixels[to + i]);
        }
    }
}

void composite_masked(int source, int mask, int destination) {
    if (layers[mask].is_plain) {
        composite_faded(source, destination, weight_of(layers[mask].colour >> 24));
        return;
    }
    int from = pixels_of(source);
    int to = pixels_of(destination);
    for (int i = 0; i < TILE_PIXELS; i++) {
        uint alpha = pixels[mask * TILE_PIXELS + i] >> 24;
        if (alpha != 0u) {
            pixels[to + i] = over(fade(pixels[from + i], weight_of(alpha)), pixels[to + i]);
        }
    }
}

// Closes the layers that end at or before a draw.
void close_layers(uint index) {
    for (; top_layer > 0 && draws[layers[top_layer].draw].end <= index; top_layer--) {
        uint layer = layers[top_layer].draw;
        if ((draws[layer].flags & DRAW_GROUP) != 0u) {
            composite_faded(top_layer, top_layer - 1, weight_of(draws[layer].paint));
        } else if ((draws[layer].flags & DRAW_CONTENT) != 0u) {
            composite_masked(top_layer, top_layer - 1, top_layer - 2);
        }
    }
}

// Opens the layers around a draw, outermost first. False if an empty mask hides the draw.
bool open_layers(uint index) {
    while (draws[index].layer != layers[top_layer].draw) {
        uint layer = draws[index].layer;
        while (draws[layer].layer != layers[top_layer].draw) {
            layer = draws[layer].layer;
        }
        bool below_is_clear = layers[top_layer].is_plain && layers[top_layer].colour == 0u;
        if ((draws[layer].flags & DRAW_CONTENT) != 0u && below_is_clear) {
            return false;
        }
        layers[++top_layer] = Layer(layer, true, 0u);
    }
    return true;
}
