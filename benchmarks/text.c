/* benchmarks/text.py writes a scene into `scene`, and calls `draw`. */
#include <fwkit/board.h>
#include <fwkit/raster.h>

uint32_t scene[16384];
FWKIT_SDRAM uint32_t pixels[800 * 480];
static uint32_t workspace[FWKIT_RASTER_WORKSPACE_BYTES / 4];
static uint32_t cache[16384];

__attribute__((noinline)) fwkit_status draw(uint32_t format, uint32_t cache_bytes)
{
    const fwkit_frame frame = {
        .scene = {scene, sizeof scene},
        .background = 0xFFFFFFFF,
        .target = {.pixels = pixels, .width = 800, .height = 480, .format = format},
        .workspace = workspace,
        .workspace_bytes = sizeof workspace,
        .cache = cache,
        .cache_bytes = cache_bytes,
    };
    return fwkit_draw(&fwkit_raster_renderer, &frame);
}

int main(void)
{
    return draw(FWKIT_FORMAT_ARGB8888, sizeof cache);
}
