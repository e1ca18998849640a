/* Stands in for stages.c: hands each dispatch to the test, which runs it on lavapipe. */
#include "arena.h"

void (*run_stage)(uint32_t stage, uint32_t groups, void *arena, uint32_t arena_bytes,
                  const void *push, uint32_t push_bytes, void *target, uint32_t target_bytes);

const uint32_t fwkit_compute_workgroup_bytes = 0;

static void run(uint32_t stage, uint32_t groups, const fwkit_dispatch *dispatch, void *target,
                uint32_t target_bytes)
{
    run_stage(stage, groups, dispatch->arena->table, dispatch->arena->size_words * 4,
              dispatch->region, sizeof *dispatch->region, target, target_bytes);
}

void fwkit_compute_flatten(const fwkit_dispatch *dispatch)
{
    run(0, dispatch->arena->draw_count, dispatch, 0, 0);
}

void fwkit_compute_bin(const fwkit_dispatch *dispatch)
{
    run(1, dispatch->arena->draw_count, dispatch, 0, 0);
}

void fwkit_compute_shade(const fwkit_dispatch *dispatch, void *target, uint32_t target_bytes)
{
    run(2, (uint32_t)dispatch->region->columns, dispatch, target, target_bytes);
}
