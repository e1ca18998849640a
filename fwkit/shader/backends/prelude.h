#ifndef FWKIT_C_PRELUDE
#define FWKIT_C_PRELUDE

/* A multiply and an add are never fused, so that results do not depend on the target.
   The shader may well compare a value with its type's limit, or with itself. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#pragma clang diagnostic ignored "-Wtautological-compare"
#pragma clang diagnostic ignored "-Wunused-function"
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "compiled shaders need a little-endian target"
#endif

#if defined(__GNUC__)
#define FWKIT_C_COPY __builtin_memcpy
#define FWKIT_C_ALIGNED __builtin_assume_aligned
#define FWKIT_C_OUTLINE __attribute__((noinline))
#define FWKIT_C_WEAK __attribute__((weak))
#else
#include <string.h>
#define FWKIT_C_COPY memcpy
#define FWKIT_C_ALIGNED(address, alignment) (address)
#define FWKIT_C_OUTLINE
#define FWKIT_C_WEAK
#endif

#define FWKIT_C_LOAD(variable, address, alignment) \
    FWKIT_C_COPY(&(variable), FWKIT_C_ALIGNED(address, alignment), sizeof(variable))
#define FWKIT_C_STORE(type, value, address, alignment) \
    do { \
        type stored = (value); \
        FWKIT_C_COPY(FWKIT_C_ALIGNED(address, alignment), &stored, sizeof(stored)); \
    } while (0)

/* Conversions to integers saturate, and give zero for a NaN. */
#define FWKIT_C_HALF_RANGE(type, bits) ((type)((uint64_t)1 << ((bits) - 1)))
#define FWKIT_C_TO_SIGNED(x, type, bits) \
    ((x) >= FWKIT_C_HALF_RANGE(type, bits) ? INT##bits##_MAX \
     : (x) > -FWKIT_C_HALF_RANGE(type, bits) ? (int##bits##_t)(x) \
     : (x) < 0 ? INT##bits##_MIN : 0)
#define FWKIT_C_TO_UNSIGNED(x, type, bits) \
    ((x) >= 2 * FWKIT_C_HALF_RANGE(type, bits) ? UINT##bits##_MAX \
     : (x) > 0 ? (uint##bits##_t)(x) : 0u)

#define FWKIT_C_DEFINE_BITCAST(name, from, to) \
    static inline to fwkit_c_bits_to_##name(from x) \
    { \
        to result; \
        FWKIT_C_COPY(&result, &x, sizeof result); \
        return result; \
    }
FWKIT_C_DEFINE_BITCAST(f32, uint32_t, float)
FWKIT_C_DEFINE_BITCAST(f64, uint64_t, double)
FWKIT_C_DEFINE_BITCAST(i32, float, uint32_t)
FWKIT_C_DEFINE_BITCAST(i64, double, uint64_t)

static inline float fwkit_c_abs_f32(float x)
{
    return fwkit_c_bits_to_f32(fwkit_c_bits_to_i32(x) & (UINT32_MAX >> 1));
}

static inline double fwkit_c_abs_f64(double x)
{
    return fwkit_c_bits_to_f64(fwkit_c_bits_to_i64(x) & (UINT64_MAX >> 1));
}

/* The rest take an integer of any width, and its number of bits. */

static inline uint64_t fwkit_c_uadd_sat(uint64_t a, uint64_t b, int bits)
{
    uint64_t most = UINT64_MAX >> (64 - bits);
    return a > most - b ? most : a + b;
}

static inline int64_t fwkit_c_sadd_sat(int64_t a, int64_t b, int bits)
{
    int64_t most = INT64_MAX >> (64 - bits), least = -most - 1;
    if (b > 0) return a > most - b ? most : a + b;
    return a < least - b ? least : a + b;
}

static inline int64_t fwkit_c_ssub_sat(int64_t a, int64_t b, int bits)
{
    int64_t most = INT64_MAX >> (64 - bits), least = -most - 1;
    if (b < 0) return a > most + b ? most : a - b;
    return a < least + b ? least : a - b;
}

static inline int fwkit_c_popcount(uint64_t x)
{
    int count = 0;
    for (; x; x &= x - 1) count++;
    return count;
}

static inline int fwkit_c_clz(uint64_t x, int bits)
{
#if defined(__GNUC__)
    return x ? __builtin_clzll(x) - (64 - bits) : bits;
#else
    for (; x; x >>= 1) bits--;
    return bits;
#endif
}

static inline int fwkit_c_ctz(uint64_t x, int bits)
{
    return x ? bits - 1 - fwkit_c_clz(x & (0 - x), bits) : bits;
}

static inline uint64_t fwkit_c_bitreverse(uint64_t x, int bits)
{
    uint64_t reversed = 0;
    for (; bits; bits--, x >>= 1) reversed = reversed << 1 | (x & 1);
    return reversed;
}

#endif
