#ifndef FWKIT_SUPPORT_DSI_H
#define FWKIT_SUPPORT_DSI_H

#include "../support.h"
#include "registers.h"

/* In pixels and lines. */
typedef struct {
    uint16_t hsync, hback, hfront, vsync, vback, vfront;
} fwkit_video_timing;

/* Start the host's regulator, PLL and lanes. It is left stopped, in command mode. */
void fwkit_dsi_init(void);

void fwkit_dsi_start(void);
void fwkit_dsi_stop(void);

/* The host must be stopped. */
void fwkit_dsi_set_video_mode(const fwkit_video_timing *timing);

/* Queue a command and its parameters: `count` is at least 2. */
void fwkit_dsi_write(const uint8_t *bytes, uint32_t count);
void fwkit_dsi_flush(void);

/* The panel's one-byte answer, or -1 if it gives none. */
int fwkit_dsi_read(uint8_t command);

#endif
