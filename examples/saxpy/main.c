/* Calls a shader from C: all at once, and then a few workgroups at a time. */
#include <fwkit/board.h>
#include <stdio.h>

#include "saxpy.h" /* made from saxpy.comp */

#define COUNT 1024

static float x[COUNT], y[COUNT];

int main(void)
{
    const saxpy_arguments arguments = {.x = {x, sizeof x}, .y = {y, sizeof y}};
    const uint32_t groups = COUNT / SAXPY_LOCAL_SIZE_X;
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }

    /* This shader has no shared variables and no barriers, so it needs no workspace. */
    fwkit_measure_begin();
    saxpy_dispatch(&arguments, groups, 1, 1, NULL);
    fwkit_measure_end();
    printf("y[%d] = %d\n", COUNT - 1, (int)y[COUNT - 1]);

    fwkit_grid grid = {.groups = {groups, 1, 1}};
    while (saxpy_step(&arguments, &grid, 4, NULL))
        fwkit_led_set(0, grid.next[0] % 8 != 0); /* any other work can go here */
    printf("and again: %d\n", (int)y[COUNT - 1]);
    return 0;
}
