/* Draws outlines with FreeType's rasteriser and a plain span loop. It clears no background. */
#define STANDALONE_
#include "ftgrays.c"

#include <fwkit/scene.h>

typedef struct target {
    uint8_t *pixels;
    int32_t width, height;
    uint32_t format, colour;
} target;

static void blend_argb8888(int y, int count, const FT_Span *span, void *user)
{
    const target *to = user;
    uint32_t colour = to->colour | 0xFF000000u, alpha = (to->colour >> 24) + (to->colour >> 31);
    for (; count; count--, span++) {
        uint32_t *pixel = (uint32_t *)to->pixels + y * to->width + span->x;
        uint32_t *end = pixel + span->len;
        uint32_t weight = ((span->coverage + (span->coverage >> 7)) * alpha + 128) >> 8;
        uint32_t even = (colour & 0xFF00FF) * weight + 0x800080;
        uint32_t odd = (colour >> 8 & 0xFF00FF) * weight + 0x800080;
        while (weight == 256 && pixel < end) {
            *pixel++ = colour;
        }
        for (; pixel < end; pixel++) {
            *pixel = (((*pixel & 0xFF00FF) * (256 - weight) + even) >> 8 & 0xFF00FF) |
                     (((*pixel >> 8 & 0xFF00FF) * (256 - weight) + odd) & 0xFF00FF00);
        }
    }
}

/* A mask goes straight into FreeType's own bitmap, which is its quickest way. */
__attribute__((used, noinline)) int draw(const int32_t *next, target *to)
{
    FT_Raster raster;
    ft_grays_raster.raster_new(NULL, &raster);
    while (next[0]) {
        FT_Outline outline = {.n_points = next[0], .n_contours = next[1]};
        outline.flags = next[2] ? FT_OUTLINE_EVEN_ODD_FILL : 0;
        outline.points = (FT_Vector *)(next + 4);
        outline.contours = (void *)(outline.points + next[0]);
        outline.tags = (void *)(outline.contours + next[1]);
        to->colour = next[3];
        next = (const int32_t *)(((uintptr_t)outline.tags + next[0] + 3) & ~3u);

        FT_Bitmap mask = {.rows = to->height, .width = to->width, .pitch = -to->width};
        mask.buffer = to->pixels;
        FT_Raster_Params request = {.source = &outline, .target = &mask};
        request.flags = FT_RASTER_FLAG_AA;
        if (to->format != FWKIT_FORMAT_A8) {
            /* As FT_Outline_Render does, so that the bands cover only the outline. */
            FT_BBox box = {LONG_MAX, LONG_MAX, LONG_MIN, LONG_MIN};
            for (const FT_Vector *p = outline.points; p < outline.points + outline.n_points; p++) {
                box = (FT_BBox){FT_MIN(box.xMin, p->x), FT_MIN(box.yMin, p->y),
                                FT_MAX(box.xMax, p->x), FT_MAX(box.yMax, p->y)};
            }
            request.clip_box = (FT_BBox){FT_MAX(box.xMin >> 6, 0), FT_MAX(box.yMin >> 6, 0),
                                         FT_MIN((box.xMax + 63) >> 6, to->width),
                                         FT_MIN((box.yMax + 63) >> 6, to->height)};
            request.flags |= FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP;
            request.gray_spans = blend_argb8888;
            request.user = to;
        }
        int error = ft_grays_raster.raster_render(raster, &request);
        if (error) {
            return error;
        }
    }
    return 0;
}

int main(void)
{
    __asm__ volatile("" : : "r"(draw));
    return 0;
}
