/* The driver's view of the memory that it shares with the shaders. */
#ifndef FWKIT_COMPUTE_ARENA_H
#define FWKIT_COMPUTE_ARENA_H

#include <fwkit/renderer.h>

typedef uint32_t uint;
#include "../shaders/arena_layout.h"

/* As arena.glsl declares it. */
struct Table {
    uint next_free;
    uint too_intricate;
    struct Draw draws[];
};

typedef struct fwkit_arena {
    struct Table *table; /* at its start */
    uint32_t size_words;
    uint32_t draw_count;
    uint32_t uploads; /* where they start; they run to the end */
} fwkit_arena;

/* The first offset past the table, once it holds `draw_count` draws. */
static inline uint32_t fwkit_arena_table_words(uint32_t draw_count)
{
    return (uint32_t)((sizeof(struct Table) + draw_count * sizeof(struct Draw)) / 4);
}

/* Rounds as colour.glsl does. */
static inline uint32_t fwkit_compute_premultiply(uint32_t straight)
{
    uint32_t alpha = straight >> 24;
    uint32_t weight = alpha + (alpha >> 7);
    uint32_t red_blue = ((straight & 0xFF00FFu) * weight + 0x800080u) >> 8 & 0xFF00FFu;
    uint32_t green = ((straight & 0xFF00u) * weight + 0x8000u) >> 8 & 0xFF00u;
    return alpha << 24 | red_blue | green;
}

/* encode.c: empties the arena, and enters what the scene draws in these pixels. */
fwkit_status fwkit_compute_encode(fwkit_arena *arena, const fwkit_frame *frame,
                                  const fwkit_rect *pixels);

/* stages.c: the three dispatches, and the memory that a workgroup of any of them needs. */
extern const uint32_t fwkit_compute_workgroup_bytes;

typedef struct fwkit_dispatch {
    const fwkit_arena *arena;
    const struct Region *region;
    void *workgroup_memory; /* aligned to 8 bytes */
} fwkit_dispatch;

void fwkit_compute_flatten(const fwkit_dispatch *dispatch);
void fwkit_compute_bin(const fwkit_dispatch *dispatch);
/* Shades a row of tiles. */
void fwkit_compute_shade(const fwkit_dispatch *dispatch, void *target, uint32_t target_bytes);

#endif
