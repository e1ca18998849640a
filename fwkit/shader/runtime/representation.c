/* Taking floats apart and putting them together. library.py explains `real` and `_fN`. */

FWKIT_MATH real_bits fwkit_bits_fN(real x)
{
    union { real value; real_bits bits; } both;
    both.value = x;
    return both.bits;
}

FWKIT_MATH real fwkit_from_bits_fN(real_bits bits)
{
    union { real value; real_bits bits; } both;
    both.bits = bits;
    return both.value;
}

FWKIT_MATH real fwkit_infinity_fN(void) { return fwkit_from_bits_fN(INFINITY_BITS); }

FWKIT_MATH real fwkit_nan_fN(void) { return fwkit_from_bits_fN(INFINITY_BITS | INFINITY_BITS >> 1); }

FWKIT_MATH real fwkit_abs_fN(real x)
{
#if defined(__GNUC__)
    return sizeof x == 4 ? (real)__builtin_fabsf((float)x) : (real)__builtin_fabs((double)x);
#else
    return fwkit_from_bits_fN(fwkit_bits_fN(x) & ~SIGN_BIT);
#endif
}

FWKIT_MATH int fwkit_is_finite_fN(real x) { return (fwkit_bits_fN(x) & ~SIGN_BIT) < INFINITY_BITS; }

/* True for a positive number that is neither subnormal nor infinite. */
FWKIT_MATH int fwkit_is_ordinary_fN(real x)
{
    const real_bits smallest = (real_bits)1 << FRACTION_BITS;
    return fwkit_bits_fN(x) - smallest < INFINITY_BITS - smallest;
}

/* x, negated if the sign bit of `by` is set. */
FWKIT_MATH real fwkit_flip_fN(real x, real by)
{
    return fwkit_from_bits_fN(fwkit_bits_fN(x) ^ (fwkit_bits_fN(by) & SIGN_BIT));
}

/* The top half of the significand. The product of two such numbers is exact. */
FWKIT_MATH real fwkit_high_half_fN(real x)
{
    return fwkit_from_bits_fN(fwkit_bits_fN(x) & ~(real_bits)0 << (FRACTION_BITS / 2 + 1));
}

FWKIT_MATH real fwkit_power_of_two_fN(int32_t n)
{
    return fwkit_from_bits_fN((real_bits)(n + EXPONENT_BIAS) << FRACTION_BITS);
}

FWKIT_MATH_RARE real fwkit_ldexp_in_steps_fN(real x, int32_t n)
{
    /* Steps down leave room for the significand, so that only the last one rounds. */
    const int32_t down = EXPONENT_BIAS - FRACTION_BITS - 2;
    int step;
    for (step = 0; step < 3; step++) {
        if (n > EXPONENT_BIAS) {
            x *= fwkit_power_of_two_fN(EXPONENT_BIAS);
            n -= EXPONENT_BIAS;
        } else if (n <= -EXPONENT_BIAS) {
            x *= fwkit_power_of_two_fN(-down);
            n += down;
        } else {
            return x * fwkit_power_of_two_fN(n);
        }
    }
    return x; /* zero or infinite by now */
}

FWKIT_MATH real fwkit_ldexp_fN(real x, int32_t n)
{
    if (n > -EXPONENT_BIAS && n <= EXPONENT_BIAS)
        return x * fwkit_power_of_two_fN(n);
    return fwkit_ldexp_in_steps_fN(x, n);
}

FWKIT_MATH int32_t fwkit_frexp_exponent_fN(real x)
{
    real_bits bits = fwkit_bits_fN(x) & ~SIGN_BIT;
    int32_t bias = EXPONENT_BIAS - 1;
    if (bits == 0 || bits >= INFINITY_BITS)
        return 0;
    if (bits >> FRACTION_BITS == 0) {
        bits = fwkit_bits_fN(fwkit_from_bits_fN(bits) * (1 / EPSILON));
        bias += FRACTION_BITS;
    }
    return (int32_t)(bits >> FRACTION_BITS) - bias;
}

/* The significand, in [0.5, 1). */
FWKIT_MATH real fwkit_frexp_fN(real x) { return fwkit_ldexp_fN(x, -fwkit_frexp_exponent_fN(x)); }

/* The significand of a finite x other than zero, as an integer with bit FRACTION_BITS set. */
FWKIT_MATH real_bits fwkit_significand_fN(real x)
{
    const real_bits one = (real_bits)1 << FRACTION_BITS;
    return (fwkit_bits_fN(fwkit_frexp_fN(x)) & (one - 1)) | one;
}

FWKIT_MATH int32_t fwkit_ilogb_fN(real x)
{
    if (!fwkit_is_finite_fN(x))
        return INT32_MAX;
    return x == 0 ? INT32_MIN : fwkit_frexp_exponent_fN(x) - 1;
}

FWKIT_MATH real fwkit_logb_fN(real x)
{
    if (!fwkit_is_finite_fN(x))
        return x * x;
    return x == 0 ? -fwkit_infinity_fN() : (real)fwkit_ilogb_fN(x);
}

FWKIT_MATH real fwkit_nextafter_fN(real x, real toward)
{
    if (x != x || toward != toward)
        return x + toward;
    if (x == toward)
        return toward;
    if (x == 0)
        return fwkit_flip_fN(fwkit_from_bits_fN(1), toward);
    return fwkit_from_bits_fN((x < toward) == (x > 0) ? fwkit_bits_fN(x) + 1 : fwkit_bits_fN(x) - 1);
}

FWKIT_MATH float fwkit_from_half_f32(uint32_t half)
{
#if defined(FWKIT_MATH_FOR_LLVM) && defined(__ARM_FP)
    union { __fp16 value; uint16_t bits; } both;
    both.bits = (uint16_t)half;
    return both.value; /* VCVTB */
#else
    uint32_t sign = (half & 0x8000u) << 16, magnitude = half & 0x7fffu;
    if (magnitude > 0x7c00u)
        magnitude |= 0x200u; /* a NaN comes out quiet, as it does from the FPU */
    if (magnitude >= 0x7c00u)
        return fwkit_from_bits_f32(sign | INFINITY_BITS | magnitude << 13);
    if (magnitude >= 0x400u)
        return fwkit_from_bits_f32(sign | ((magnitude << 13) + ((127u - 15u) << 23)));
    return fwkit_from_bits_f32(sign | fwkit_bits_f32((float)magnitude * 0x1p-24f));
#endif
}

/* Rounds to nearest, ties to even. */
FWKIT_MATH uint32_t fwkit_to_half_f32(float x)
{
#if defined(FWKIT_MATH_FOR_LLVM) && defined(__ARM_FP)
    union { __fp16 value; uint16_t bits; } both;
    both.value = (__fp16)x; /* VCVTB */
    return both.bits;
#else
    uint32_t sign = fwkit_bits_f32(x) >> 16 & 0x8000u, bits = fwkit_bits_f32(x) & ~SIGN_BIT;
    if (bits > INFINITY_BITS)
        return sign | 0x7e00u | (bits >> 13 & 0x3ffu);
    if (bits >= 0x47800000u) /* 65536 */
        return sign | 0x7c00u;
    if (bits < 0x38800000u) /* subnormal: floats next to 0.5 are 2^-24 apart, so the sum rounds */
        return sign | (fwkit_bits_f32(fwkit_abs_f32(x) + 0.5f) - 0x3f000000u);
    return sign | (bits - ((127u - 15u) << 23) + 0xfffu + (bits >> 13 & 1u)) >> 13;
#endif
}

FWKIT_MATH uint32_t fwkit_to_half_f64(double x)
{
    /* Rounding to an odd float first keeps the second rounding from seeing a false tie. */
    float near = (float)x;
    uint32_t bits = fwkit_bits_f32(near);
    if (fwkit_is_finite_f32(near) && (double)near != x && (bits & 1u) == 0)
        bits = fwkit_abs_f64((double)near) < fwkit_abs_f64(x) ? bits + 1 : bits - 1;
    return fwkit_to_half_f32(fwkit_from_bits_f32(bits));
}
