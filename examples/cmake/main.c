/* Draws a dial and a changing number, and runs a shader over them. It is C and C++ alike. */
#include <fwkit/builder.h>
#include <fwkit/default_renderer.h>
#include <fwkit/zones.h>
#include <stdio.h>
#include <string.h>

#include "dial.h"
#include "digits.h"
#include "night.h"

#define WIDTH 160
#define HEIGHT 120

uint16_t pixels[HEIGHT][WIDTH];
static uint32_t workspace[FWKIT_WORKSPACE_BYTES / 4];
static uint32_t scene_buffer[256];

static fwkit_status draw(int degrees)
{
    FWKIT_ZONE("draw");
    char label[16];
    snprintf(label, sizeof label, "%d°", degrees);

    fwkit_builder b;
    fwkit_build_begin(&b, scene_buffer, sizeof scene_buffer, FWKIT_INT(WIDTH), FWKIT_INT(HEIGHT));
    fwkit_build_place(&b, dial_scene);
    fwkit_build_text(&b, digits_font, label, FWKIT_INT(80), FWKIT_INT(84), FWKIT_INT(40),
                     fwkit_colour(0xFF182030), FWKIT_ALIGN_CENTER);

    fwkit_frame frame;
    memset(&frame, 0, sizeof frame);
    frame.background = 0xFFFFFFFF;
    frame.target.pixels = pixels;
    frame.target.width = WIDTH;
    frame.target.height = HEIGHT;
    frame.target.format = FWKIT_FORMAT_RGB565;
    frame.workspace = workspace;
    frame.workspace_bytes = sizeof workspace;
    fwkit_status status = fwkit_build_finish(&b, &frame.scene);
    return status == FWKIT_OK ? fwkit_draw(&fwkit_default_renderer, &frame) : status;
}

static void darken(void)
{
    FWKIT_ZONE("darken");
    night_arguments arguments = {
        {pixels, WIDTH, HEIGHT, 1, sizeof pixels[0], 0, FWKIT_IMAGE_RGB565}};
    night_dispatch(&arguments, WIDTH / NIGHT_LOCAL_SIZE_X, HEIGHT, 1, NULL);
}

int main(void)
{
    for (int degrees = 19; degrees <= 21; degrees++) {
        if (draw(degrees) != FWKIT_OK) {
            return 1;
        }
        darken();
    }
    return 0;
}
