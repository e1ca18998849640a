/* Binds the shaders' arguments and dispatches them. Nothing else knows what runs them. */
#include "arena.h"
#include "fwkit_compute_bin.h"
#include "fwkit_compute_flatten.h"
#include "fwkit_compute_shade.h"

/* Only shade.comp has shared memory. */
const uint32_t fwkit_compute_workgroup_bytes = FWKIT_COMPUTE_SHADE_WORKSPACE_BYTES;
typedef char others_need_none[FWKIT_COMPUTE_FLATTEN_WORKSPACE_BYTES == 0 &&
                                      FWKIT_COMPUTE_BIN_WORKSPACE_BYTES == 0
                                  ? 1
                                  : -1];

static void bind_arena(const fwkit_dispatch *dispatch, fwkit_buffer *table, fwkit_buffer *heap,
                       void *push_constants)
{
    table->data = dispatch->arena->table;
    table->size_bytes = dispatch->arena->size_words * 4;
    *heap = *table;
    __builtin_memcpy(push_constants, dispatch->region, sizeof *dispatch->region);
}

void fwkit_compute_flatten(const fwkit_dispatch *dispatch)
{
    fwkit_compute_flatten_arguments arguments;
    bind_arena(dispatch, &arguments.Table, &arguments.Heap, &arguments.push);
    fwkit_compute_flatten_dispatch(&arguments, dispatch->arena->draw_count, 1, 1, 0);
}

void fwkit_compute_bin(const fwkit_dispatch *dispatch)
{
    fwkit_compute_bin_arguments arguments;
    bind_arena(dispatch, &arguments.Table, &arguments.Heap, &arguments.push);
    fwkit_compute_bin_dispatch(&arguments, dispatch->arena->draw_count, 1, 1, 0);
}

void fwkit_compute_shade(const fwkit_dispatch *dispatch, void *target, uint32_t target_bytes)
{
    fwkit_compute_shade_arguments arguments;
    bind_arena(dispatch, &arguments.Table, &arguments.Heap, &arguments.push);
    arguments.Argb8888.data = target;
    arguments.Argb8888.size_bytes = target_bytes;
    arguments.Rgb565 = arguments.A8 = arguments.Argb8888;
    fwkit_compute_shade_dispatch(&arguments, (uint32_t)dispatch->region->columns, 1, 1,
                                 dispatch->workgroup_memory);
}
