/* The scene's fixed-point transforms as the floats that the shaders use. */
#ifndef FWKIT_COMPUTE_AFFINE_H
#define FWKIT_COMPUTE_AFFINE_H

#include "arena.h"

static inline float from_fixed(int32_t value_q16)
{
    return (float)value_q16 * (1.0f / FWKIT_ONE);
}

static inline float magnitude(float value)
{
    return __builtin_fabsf(value);
}

/* Far enough from a float's limits that a Q16.16 number can be multiplied by it. */
static inline float power_of_two(int32_t exponent)
{
    union {
        uint32_t bits;
        float value;
    } power;
    exponent = exponent < -100 ? -100 : exponent > 100 ? 100 : exponent;
    power.bits = (uint32_t)(exponent + 127) << 23;
    return power.value;
}

static inline struct Affine to_affine(const fwkit_transform *transform)
{
    float scale = power_of_two(transform->scale_exponent);
    float offset = power_of_two(transform->offset_exponent);
    struct Affine affine = {
        from_fixed(transform->xx) * scale,  from_fixed(transform->yx) * scale,
        from_fixed(transform->xy) * scale,  from_fixed(transform->yy) * scale,
        from_fixed(transform->dx) * offset, from_fixed(transform->dy) * offset,
    };
    return affine;
}

static inline float determinant(const struct Affine *m)
{
    return m->xx * m->yy - m->xy * m->yx;
}

static inline struct Affine inverse(const struct Affine *m)
{
    float scale = 1.0f / determinant(m);
    struct Affine result = {m->yy * scale, -m->yx * scale, -m->xy * scale, m->xx * scale, 0, 0};
    result.dx = -(result.xx * m->dx + result.xy * m->dy);
    result.dy = -(result.yx * m->dx + result.yy * m->dy);
    return result;
}

#endif
