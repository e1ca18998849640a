/* Runs night.comp on each band as it is flushed. `panel` stands in for an SPI display. */
#include <fwkit/app.h>
#include <string.h>

#include "dial.h"
#include "night.h"

#define WIDTH 160
#define HEIGHT 120
#define BAND_ROWS 14 /* the last band is shorter */

static uint16_t band[BAND_ROWS][WIDTH], panel[HEIGHT][WIDTH];
FWKIT_NOINIT static uint8_t workspace[FWKIT_WORKSPACE_BYTES];

static void *flush(void *context, const fwkit_rect *area, void *pixels, uint32_t stride_bytes)
{
    (void)context;
    uint32_t rows = (uint32_t)(area->y1 - area->y0);
    const night_arguments arguments = {
        {pixels, WIDTH, rows, .stride_bytes = stride_bytes, .format = FWKIT_IMAGE_RGB565}};
    night_dispatch(&arguments, WIDTH / NIGHT_LOCAL_SIZE_X, rows, 1, NULL);
    memcpy(panel[area->y0], pixels, rows * stride_bytes);
    return pixels;
}

int main(void)
{
    const fwkit_frame frame = {
        .scene = {.data = dial_scene, .size_bytes = sizeof dial_scene},
        .background = 0xFFFFFFFF,
        .target = {band, WIDTH, HEIGHT, FWKIT_FORMAT_RGB565, .band_rows = BAND_ROWS, .flush = flush},
        .workspace = workspace,
        .workspace_bytes = sizeof workspace,
    };
    fwkit_status status = fwkit_draw(&fwkit_default_renderer, &frame);
    fwkit_report_frame(panel, WIDTH, HEIGHT, sizeof panel[0], FWKIT_FORMAT_RGB565);
    return status;
}
