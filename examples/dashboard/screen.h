/* The dashboard's picture, and which parts of it change. Nothing here touches hardware. */
#ifndef SCREEN_H
#define SCREEN_H

#include <fwkit/renderer.h>

#include "readings.h"

#define SCREEN_WIDTH 800
#define SCREEN_HEIGHT 480
#define SCREEN_MAX_CHANGES 16

/* Builds the whole picture in `buffer`. */
fwkit_status screen_build(fwkit_scene *scene, void *buffer, uint32_t size_bytes,
                          const readings *now);

/* Writes rectangles that hold every pixel that differs between two pictures. Returns how many. */
uint32_t screen_changes(fwkit_rect changes[SCREEN_MAX_CHANGES], const readings *before,
                        const readings *now);

#endif
