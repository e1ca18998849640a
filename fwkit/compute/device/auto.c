/* The selector of `--renderer auto`, behind a constant renderer that needs no setting up. */
#include <fwkit/selector.h>

fwkit_selector fwkit_auto_selector;

static const fwkit_renderer *selector(void)
{
    static const fwkit_renderer *const choices[] = {&fwkit_compute_renderer,
                                                    &fwkit_raster_renderer};
    if (fwkit_auto_selector.choice_count == 0) {
        fwkit_selector_init(&fwkit_auto_selector, choices, 2);
    }
    return &fwkit_auto_selector.renderer;
}

static uint32_t auto_workspace_size(const fwkit_renderer *self, const fwkit_frame *frame)
{
    self = selector();
    return self->workspace_size(self, frame);
}

static fwkit_status auto_begin(const fwkit_renderer *self, const fwkit_frame *frame)
{
    self = selector();
    return self->begin(self, frame);
}

static fwkit_status auto_await(const fwkit_renderer *self, const fwkit_frame *frame)
{
    self = selector();
    return self->await(self, frame);
}

static void auto_destroy(const fwkit_renderer *self, const fwkit_frame *frame)
{
    self = selector();
    self->destroy(self, frame);
}

const fwkit_renderer fwkit_auto_renderer = {
    FWKIT_RENDERER_ABI_VERSION,
    FWKIT_FEATURE_ALL,
    "auto",
    auto_workspace_size,
    auto_begin,
    auto_await,
    auto_destroy,
};
