/* Faster forms, good to about four digits. They make no provision for infinities, NaNs or
 * subnormals. docs/shaders.md states their bounds, and the tests hold them to those. */

/* sin(pi * half_turns). */
FWKIT_MATH float fwkit_sinpi_relaxed_f32(float half_turns)
{
    float rounded = half_turns + ROUNDER, r = half_turns - (rounded - ROUNDER), z = r * r;
    float value = r * (3.1412528f + z * (-5.1458054f + z * 2.326638f));
    return fwkit_from_bits_f32(fwkit_bits_f32(value) ^ fwkit_bits_f32(rounded) << 31);
}

FWKIT_MATH float fwkit_sin_relaxed_f32(float x) { return fwkit_sinpi_relaxed_f32(x * (1 / PI)); }

FWKIT_MATH float fwkit_cos_relaxed_f32(float x)
{
    return fwkit_sinpi_relaxed_f32(x * (1 / PI) + 0.5f);
}

/* A Pade approximant, whose pole is within 1e-5 of pi/2. */
FWKIT_MATH float fwkit_tan_relaxed_f32(float x)
{
    float r = x - ((x * (1 / PI) + ROUNDER) - ROUNDER) * PI, z = r * r;
    return r * (945 + z * (z - 105)) / (945 + z * (15 * z - 420));
}

FWKIT_MATH float fwkit_exp2_relaxed_f32(float x)
{
    float rounded = x + ROUNDER, r = x - (rounded - ROUNDER);
    float power = 1 + r * (0.6932828f + r * (0.24221146f + r * 0.05501072f));
    /* Clamping the biased exponent is one USAT. At 0 it spells zero, and at 255 infinity. */
    int32_t biased = (int32_t)(fwkit_bits_f32(rounded) - fwkit_bits_f32(ROUNDER - EXPONENT_BIAS));
    biased = biased < 0 ? 0 : biased > 255 ? 255 : biased;
    if (!(x > -128))
        return 0;
    return power * fwkit_from_bits_f32((uint32_t)biased << FRACTION_BITS);
}

FWKIT_MATH float fwkit_exp_relaxed_f32(float x) { return fwkit_exp2_relaxed_f32(x * LOG2_E); }

/* Gives -127 for zero. */
FWKIT_MATH float fwkit_log2_relaxed_f32(float x)
{
    float exponent, f = fwkit_split_for_log_f32(x, &exponent);
    return exponent + f * (1.4417605f + f * (-0.7249077f + f * (0.517509f + f * -0.32959107f)));
}

FWKIT_MATH float fwkit_log_relaxed_f32(float x) { return fwkit_log2_relaxed_f32(x) * LN2; }

FWKIT_MATH float fwkit_glsl_pow_relaxed_f32(float x, float y)
{
    return x > 0 ? fwkit_exp2_relaxed_f32(y * fwkit_log2_relaxed_f32(x)) : 0;
}

FWKIT_MATH float fwkit_tanh_relaxed_f32(float x)
{
    return 1 - 2 / (fwkit_exp2_relaxed_f32(x * (2 * LOG2_E)) + 1);
}

/* Halving the bits halves the exponent. One step of Newton's method follows, with its constants
 * moved so that the error is centred. VSQRT and VDIV together would take 28 cycles. */
FWKIT_MATH float fwkit_rsqrt_relaxed_f32(float x)
{
    float guess = fwkit_from_bits_f32(0x5f3759dfu - (fwkit_bits_f32(x) >> 1));
    return guess * (1.5013145f - 0.5004382f * x * guess * guess);
}

FWKIT_MATH float fwkit_atan2_relaxed_f32(float y, float x)
{
    float up = fwkit_abs_f32(y), across = fwkit_abs_f32(x);
    /* The tiny term makes the angle of the origin 0. */
    float t = (up > across ? across : up) / ((up > across ? up : across) + 0x1p-149f), z = t * t;
    float angle = t * (0.9992138f + z * (-0.32117495f + z * (0.1462644f + z * -0.038986478f)));
    if (up > across)
        angle = PI / 2 - angle;
    return fwkit_flip_f32(fwkit_bits_f32(x) & SIGN_BIT ? PI - angle : angle, y);
}

FWKIT_MATH float fwkit_atan_relaxed_f32(float x) { return fwkit_atan2_relaxed_f32(x, 1); }

FWKIT_MATH float fwkit_asin_relaxed_f32(float x)
{
    float a = fwkit_abs_f32(x);
    float ratio = PI / 2 + a * (-0.21330132f + a * (0.07798135f + a * -0.021641381f));
    return fwkit_flip_f32(PI / 2 - fwkit_sqrt_f32(1 - a) * ratio, x);
}

FWKIT_MATH float fwkit_acos_relaxed_f32(float x) { return PI / 2 - fwkit_asin_relaxed_f32(x); }
