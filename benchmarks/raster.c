/* Draws one frame for benchmarks/raster.py, which writes the scene to flash and calls draw. */
#include <fwkit/raster.h>

typedef struct request {
    void *pixels;
    int32_t width, height;
    uint32_t format, scene_bytes, workspace_bytes;
    fwkit_transform view;
} request;

__attribute__((aligned(4))) static uint8_t workspace[FWKIT_RASTER_WORKSPACE_BYTES];

__attribute__((used, noinline)) fwkit_status draw(const void *scene, const request *to)
{
    fwkit_frame frame = {
        .scene = {.data = scene, .size_bytes = to->scene_bytes},
        .view = &to->view,
        .background = to->format == FWKIT_FORMAT_A8 ? 0 : 0xFFFFFFFFu,
        .target = {.pixels = to->pixels, .width = to->width, .height = to->height,
                   .format = to->format},
        .workspace = workspace,
        .workspace_bytes = to->workspace_bytes,
    };
#ifdef WITHOUT_RENDERER
    const fwkit_renderer *volatile renderer = 0;
#else
    const fwkit_renderer *volatile renderer = &fwkit_raster_renderer;
#endif
    return fwkit_draw(renderer, &frame);
}

#ifdef ALSO_LINK
#include <fwkit/builder.h>
#include <fwkit/validate.h>
static const void *const also_linked[] = {ALSO_LINK};
#endif

int main(void)
{
#ifdef ALSO_LINK
    __asm__ volatile("" : : "r"(also_linked));
#endif
    __asm__ volatile("" : : "r"(draw));
    return 0;
}
