/* Vectors of LANES floats, in the vector extensions of GCC and Clang. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Inlining turns a function's flags and tile sizes into constants, so its loops live in registers. */
#define INLINE static inline __attribute__((always_inline)) TARGET
#define OUTLINE static __attribute__((noinline)) TARGET
#define UNROLLED(index, count) _Pragma("GCC unroll 16") for (int index = 0; index < (count); index++)

typedef float vec __attribute__((vector_size(LANES * sizeof(float))));
typedef float unaligned_vec __attribute__((vector_size(sizeof(vec)), aligned(sizeof(float)), may_alias));
typedef uint32_t bits __attribute__((vector_size(sizeof(vec))));

#define ZERO ((vec){0})

INLINE vec splat(float x) { return x - ZERO; }

INLINE ptrdiff_t vectors_for(ptrdiff_t floats) { return (floats + LANES - 1) / LANES; }

/* Take `count` vectors off the front of the scratch memory that is left. */
INLINE vec *take(vec **scratch, ptrdiff_t count) {
    *scratch += count;
    return *scratch - count;
}

/* `available` is how many floats the row still has. Lanes past it read as zero and are not written. */
INLINE vec load(const float *from, ptrdiff_t available) {
    if (available >= LANES) return *(const unaligned_vec *)from;
#ifdef NATIVE_LOAD
    return NATIVE_LOAD(from, available);
#else
    vec partial = ZERO;
    memcpy(&partial, from, available * sizeof(float));
    return partial;
#endif
}

INLINE void store(float *to, ptrdiff_t available, vec x) {
    if (available >= LANES) {
        *(unaligned_vec *)to = x;
    } else {
#ifdef NATIVE_STORE
        NATIVE_STORE(to, available, x);
#else
        vec partial = x;
        memcpy(to, &partial, available * sizeof(float));
#endif
    }
}

INLINE vec where(bits condition, vec a, vec b) { return (vec)((condition & (bits)a) | (~condition & (bits)b)); }

INLINE bool any(bits condition) {
#ifdef NATIVE_ANY
    return NATIVE_ANY(condition);
#else
    uint32_t merged = 0;
    for (int lane = 0; lane < LANES; lane++) merged |= condition[lane];
    return merged;
#endif
}

INLINE vec magnitude(vec x) { return (vec)((bits)x & 0x7fffffff); }

/* Both return b if either is NaN, so that clamping b hides no NaN. */
#ifdef NATIVE_MAX
INLINE vec larger(vec a, vec b) { return NATIVE_MAX(a, b); }
INLINE vec smaller(vec a, vec b) { return NATIVE_MIN(a, b); }
#else
INLINE vec larger(vec a, vec b) { return where((bits)(a > b), a, b); }
INLINE vec smaller(vec a, vec b) { return where((bits)(a < b), a, b); }
#endif
