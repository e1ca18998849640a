/* A renderer that tries others in order.
 *
 * When one lacks a feature that the scene uses, or runs out of memory, the next draws the
 * frame from the start, in the same workspace. Any other error ends the frame.
 */
#ifndef FWKIT_SELECTOR_H
#define FWKIT_SELECTOR_H

#include <fwkit/compute.h>
#include <fwkit/raster.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FWKIT_MAX_CHOICES 4u

/* Draws one frame at a time. What it says of a frame holds until the next begins. */
typedef struct fwkit_selector {
    fwkit_renderer renderer; /* draw with this */
    const fwkit_renderer *choices[FWKIT_MAX_CHOICES];
    uint32_t choice_count;
    /* The index of the choice that drew the frame, or choice_count if none could. */
    uint32_t chosen;
    /* Why each choice before that one gave up. */
    fwkit_status reasons[FWKIT_MAX_CHOICES];
} fwkit_selector;

/* FWKIT_ERROR_ARGUMENT unless there are 1 to FWKIT_MAX_CHOICES renderers, and
 * FWKIT_ERROR_VERSION if one is of another version of the ABI. */
fwkit_status fwkit_selector_init(fwkit_selector *selector, const fwkit_renderer *const *choices,
                                 uint32_t choice_count);

/* The renderer that drew the last frame, or NULL if none could. */
const fwkit_renderer *fwkit_selector_chosen(const fwkit_selector *selector);

/* The compute renderer with the rasteriser behind it, as `--renderer auto` links them. */
extern const fwkit_renderer fwkit_auto_renderer;
/* Says which of the two drew fwkit_auto_renderer's last frame, and why. */
extern fwkit_selector fwkit_auto_selector;

#ifdef __cplusplus
}
#endif

#endif
