/* The dashboard's picture, and which parts of it change. Nothing here touches hardware. */
#ifndef SCREEN_H
#define SCREEN_H

#include <fwkit/renderer.h>

#include "readings.h"

#define SCREEN_WIDTH 800
#define SCREEN_HEIGHT 480

typedef struct dirty_areas {
    uint32_t count;
    fwkit_rect areas[16]; /* at most one for each part of the screen */
} dirty_areas;

/* Each takes new readings, and gives rectangles around every pixel that they change. */
void screen_start(dirty_areas *dirty, const readings *now);
void screen_update(dirty_areas *dirty, const readings *now);

/* Builds, in `buffer`, a scene that is right within the dirty areas. */
fwkit_status screen_build(fwkit_scene *scene, void *buffer, uint32_t size_bytes,
                          const dirty_areas *dirty);

#endif
