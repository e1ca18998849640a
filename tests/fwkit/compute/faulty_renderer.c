/* A third renderer: the rasteriser with the fault that the macro FAULT chooses. */
#include <fwkit/raster.h>

#define IGNORES_DIRTY 1
#define IGNORES_STRIDE 2
#define OVERRUNS_WORKSPACE 3
#define HIDES_A_FEATURE 4

static const fwkit_renderer *const inner = &fwkit_raster_renderer;
static fwkit_frame altered;

static uint32_t workspace_size(const fwkit_renderer *self, const fwkit_frame *frame)
{
    (void)self;
    return inner->workspace_size(inner, frame);
}

static fwkit_status begin(const fwkit_renderer *self, const fwkit_frame *frame)
{
    (void)self;
    altered = *frame;
    if (FAULT == IGNORES_DIRTY && !frame->target.flush) {
        altered.target.dirty = 0;
    }
    if (FAULT == IGNORES_STRIDE && frame->target.stride_bytes > 4u * 75) {
        altered.target.stride_bytes = 0;
    }
    if (FAULT == OVERRUNS_WORKSPACE) {
        ((uint8_t *)frame->workspace)[frame->workspace_bytes] = 0;
    }
    return inner->begin(inner, &altered);
}

static fwkit_status await(const fwkit_renderer *self, const fwkit_frame *frame)
{
    (void)self, (void)frame;
    return inner->await(inner, &altered);
}

static void destroy(const fwkit_renderer *self, const fwkit_frame *frame)
{
    (void)self, (void)frame;
    inner->destroy(inner, &altered);
}

const fwkit_renderer third_renderer = {
    FWKIT_RENDERER_ABI_VERSION,
    FAULT == HIDES_A_FEATURE ? FWKIT_FEATURE_ALL & ~FWKIT_FEATURE_TEXT : FWKIT_FEATURE_ALL,
    "third",
    workspace_size,
    begin,
    await,
    destroy,
};
