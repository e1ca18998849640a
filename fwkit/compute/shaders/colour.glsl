// Colours are premultiplied 0xAARRGGBB words. Arithmetic takes two channels in one multiply,
// which on a single core is several times cheaper than a vec4.

const uint LOW_BYTES = 0x00FF00FFu;
const uint HALVES = 0x00800080u;

// Weights run from 0 to 256.
uint weight_of(uint alpha) {
    return alpha + (alpha >> 7);
}

uint mix_colours(uint a, uint b, uint weight) {
    uint rest = 256u - weight;
    uint low = (a & LOW_BYTES) * rest + (b & LOW_BYTES) * weight + HALVES;
    uint high = (a >> 8 & LOW_BYTES) * rest + (b >> 8 & LOW_BYTES) * weight + HALVES;
    return (low >> 8 & LOW_BYTES) | (high & ~LOW_BYTES);
}

uint fade(uint colour, uint weight) {
    return mix_colours(0u, colour, weight);
}

// No channel carries into the next: it is at most alpha, and fade() leaves at most 255 - alpha.
uint over(uint colour, uint below) {
    return colour + fade(below, 256u - weight_of(colour >> 24));
}

uint premultiply(uint straight) {
    return fade(straight | 0xFF000000u, weight_of(straight >> 24));
}

uint to_rgb565(uint colour) {
    return (colour >> 8 & 0xF800u) | (colour >> 5 & 0x07E0u) | (colour >> 3 & 0x001Fu);
}

// Each channel is widened by repeating its high bits.
uint from_rgb565(uint pixel) {
    uint red_blue = (pixel & 0xF800u) << 8 | (pixel & 0x001Fu) << 3;
    uint green = (pixel & 0x07E0u) << 5;
    return 0xFF000000u | red_blue | (red_blue >> 5 & 0x070007u) | green | (green >> 6 & 0x0300u);
}
