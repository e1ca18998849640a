#include <fwkit/selector.h>
#include <stddef.h>

/* The renderer is a selector's first member, and no selector is constant. */
static fwkit_selector *selector_of(const fwkit_renderer *self)
{
    return (fwkit_selector *)(uintptr_t)self;
}

static int another_may_draw(fwkit_status status)
{
    return status == FWKIT_ERROR_UNSUPPORTED || status == FWKIT_ERROR_MEMORY;
}

const fwkit_renderer *fwkit_selector_chosen(const fwkit_selector *selector)
{
    return selector->chosen < selector->choice_count ? selector->choices[selector->chosen] : NULL;
}

/* Begins the frame with the first choice from `first` on that accepts it. */
static fwkit_status begin_from(fwkit_selector *selector, uint32_t first, const fwkit_frame *frame)
{
    fwkit_status status = first ? selector->reasons[first - 1] : FWKIT_ERROR_UNSUPPORTED;
    for (uint32_t i = first; i < selector->choice_count && another_may_draw(status); i++) {
        status = selector->choices[i]->begin(selector->choices[i], frame);
        selector->reasons[i] = status;
        selector->chosen = i;
    }
    if (status != FWKIT_OK) {
        selector->chosen = selector->choice_count;
    }
    return status;
}

static uint32_t selector_workspace_size(const fwkit_renderer *self, const fwkit_frame *frame)
{
    const fwkit_selector *selector = selector_of(self);
    uint32_t most = 0;
    for (uint32_t i = 0; i < selector->choice_count; i++) {
        uint32_t size = selector->choices[i]->workspace_size(selector->choices[i], frame);
        most = size > most ? size : most;
    }
    return most;
}

static fwkit_status selector_begin(const fwkit_renderer *self, const fwkit_frame *frame)
{
    fwkit_selector *selector = selector_of(self);
    for (uint32_t i = 0; i < FWKIT_MAX_CHOICES; i++) {
        selector->reasons[i] = FWKIT_OK;
    }
    return begin_from(selector, 0, frame);
}

static fwkit_status selector_await(const fwkit_renderer *self, const fwkit_frame *frame)
{
    fwkit_selector *selector = selector_of(self);
    const fwkit_renderer *choice = fwkit_selector_chosen(selector);
    if (!choice) {
        return FWKIT_ERROR_ARGUMENT;
    }
    fwkit_status status = choice->await(choice, frame);
    if (!another_may_draw(status)) {
        return status;
    }
    choice->destroy(choice, frame);
    selector->reasons[selector->chosen] = status;
    status = begin_from(selector, selector->chosen + 1, frame);
    return status == FWKIT_OK ? FWKIT_PENDING : status;
}

static void selector_destroy(const fwkit_renderer *self, const fwkit_frame *frame)
{
    const fwkit_renderer *choice = fwkit_selector_chosen(selector_of(self));
    if (choice) {
        choice->destroy(choice, frame);
    }
}

fwkit_status fwkit_selector_init(fwkit_selector *selector, const fwkit_renderer *const *choices,
                                 uint32_t choice_count)
{
    if (!selector || !choices || choice_count < 1 || choice_count > FWKIT_MAX_CHOICES) {
        return FWKIT_ERROR_ARGUMENT;
    }
    fwkit_selector made = {
        .renderer = {FWKIT_RENDERER_ABI_VERSION, 0, "selector", selector_workspace_size,
                     selector_begin, selector_await, selector_destroy},
    };
    for (uint32_t i = 0; i < choice_count; i++) {
        if (!choices[i]) {
            return FWKIT_ERROR_ARGUMENT;
        }
        if (choices[i]->abi_version != FWKIT_RENDERER_ABI_VERSION) {
            return FWKIT_ERROR_VERSION;
        }
        made.renderer.features |= choices[i]->features;
        made.choices[i] = choices[i];
    }
    made.choice_count = made.chosen = choice_count;
    *selector = made;
    return FWKIT_OK;
}
