/* Images as paints. twin/image.py has the same arithmetic. */
#include "shader.h"

static FWKIT_NOINLINE uint32_t spread_outside(int32_t index, int32_t size, uint32_t spread)
{
    if (spread == FWKIT_SPREAD_PAD) {
        return index < 0 ? 0 : (uint32_t)size - 1;
    }
    int32_t period = spread == FWKIT_SPREAD_REPEAT ? size : 2 * size;
    index %= period;
    index += index < 0 ? period : 0;
    return (uint32_t)(index < size ? index : period - 1 - index);
}

FWKIT_TEMPLATE uint32_t spread_index(int32_t index, uint32_t size, const fwkit_shader *shader)
{
    if (FWKIT_UNLIKELY((uint32_t)index >= size)) {
        return spread_outside(index, (int32_t)size, shader->flags & FWKIT_SPREAD_MASK);
    }
    return (uint32_t)index;
}

/* An A8 image comes out as premultiplied white. */
FWKIT_TEMPLATE uint32_t fetch(const fwkit_image_record *image, uint32_t format, uint32_t index)
{
    uint32_t pixel = fwkit_load((const uint8_t *)(image + 1) + index * (4u >> format), format);
    return format == FWKIT_FORMAT_ARGB8888 ? pixel
           : format == FWKIT_FORMAT_RGB565 ? fwkit_widen(pixel)
                                           : pixel * 0x01010101u;
}

FWKIT_TEMPLATE uint32_t between(uint32_t first, uint32_t second, uint32_t weight)
{
    return fwkit_mix(first, second, weight, FWKIT_FORMAT_ARGB8888);
}

FWKIT_TEMPLATE void sample(const fwkit_shader *shader, int64_t u, int64_t v, int32_t count,
                           fwkit_word *colours, uint32_t format, int is_bilinear)
{
    const fwkit_image_record *image = shader->image;
    const uint32_t width = image->width, height = image->height;
    FWKIT_ROLLED
    do {
        int32_t column = (int32_t)(u >> 32), row = (int32_t)(v >> 32);
        uint32_t left = spread_index(column, width, shader);
        uint32_t top = spread_index(row, height, shader) * width;
        uint32_t colour = fetch(image, format, top + left);
        if (is_bilinear) {
            uint32_t right = spread_index(column + 1, width, shader);
            uint32_t bottom = spread_index(row + 1, height, shader) * width;
            uint32_t across = (uint32_t)u >> 24, down = (uint32_t)v >> 24;
            uint32_t below = between(fetch(image, format, bottom + left),
                                     fetch(image, format, bottom + right), across);
            uint32_t above = between(colour, fetch(image, format, top + right), across);
            colour = between(above, below, down);
        }
        *colours++ = colour;
        u += shader->u.per_x;
        v += shader->v.per_x;
    } while (--count);
}

static void shade_image(const fwkit_shader *shader, int32_t x, int32_t y, int32_t count,
                        fwkit_word *colours)
{
    const uint32_t format = shader->image->format, colour = shader->image_colour;
    int64_t u = fwkit_plane_at(&shader->u, x, y), v = fwkit_plane_at(&shader->v, x, y);
    if (shader->flags & FWKIT_PAINT_BILINEAR) {
        sample(shader, u, v, count, colours, format, 1);
    } else {
        sample(shader, u, v, count, colours, format, 0);
    }
    if (format == FWKIT_FORMAT_A8 || colour < 0xFF000000u) {
        FWKIT_ROLLED
        for (int32_t i = 0; i < count; i++) {
            colours[i] = format == FWKIT_FORMAT_A8 ? fwkit_scale(colour, colours[i] >> 24)
                                                   : fwkit_scale(colours[i], colour >> 24);
        }
    }
}

void fwkit_shader_from_image(fwkit_shader *shader, const fwkit_image_paint_record *paint,
                             const fwkit_image_record *image, const fwkit_transform *to_pixels)
{
    shader->shade = shade_image;
    shader->flags = paint->flags & ~FWKIT_PAINT_DITHER;
    shader->image = image;
    shader->image_colour = fwkit_premultiply(paint->colour);
    if (!fwkit_shader_invert(shader, to_pixels)) {
        /* An image of no size paints nothing. */
        shader->u.per_x = shader->u.per_y = shader->u.origin = 0;
        shader->v.per_x = shader->v.per_y = shader->v.origin = 0;
        shader->image_colour = 0;
    }
    if (shader->flags & FWKIT_PAINT_BILINEAR) {
        /* Back to the pixel centres, then on by half a step so that the weights round. */
        shader->u.origin -= 0x80000000 - 0x800000;
        shader->v.origin -= 0x80000000 - 0x800000;
        /* Drawn at its own size on whole pixels, every weight is zero. */
        int64_t fractions = shader->u.per_x | shader->u.per_y | shader->v.per_x | shader->v.per_y;
        if (!((uint32_t)fractions | (uint32_t)(shader->u.origin | shader->v.origin) >> 24)) {
            shader->flags &= ~FWKIT_PAINT_BILINEAR;
        }
    }
    shader->is_opaque = image->format == FWKIT_FORMAT_RGB565 && shader->image_colour >= 0xFF000000u;
    shader->is_constant_in_rows = 0;
}
