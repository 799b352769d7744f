/* The weights of one query over its keys, for one vector of channels. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "outer_vectors.h"

/* Keys weighed side by side, which hides the latency of the polynomial. */
#define KEY_GROUP 4

#define LOG2_E 1.44269504f
/* 2^-60 is nothing beside the largest weight, 1, and its products stay clear of slow denormals. */
#define EXPONENT_LIMIT 60.0f
/* Adding it rounds a float to a whole number n, and leaves the exponent field of 2^n in the low bits. */
#define ROUNDER (0x1.8p23f + 127)

/* Replace each x, at most EXPONENT_LIMIT in size, by 2^x, or by 2^x - 1 with no cancellation near 0. */
INLINE void exponentiate(vec *x, int count, bool minus_one) {
    /* A minimax fit of (2^f - 1) / f for |f| <= 1/2, highest power first. Relative error: 4.4e-7. */
    static const float fit[] = {0.00133335385f, 0.00966624542f, 0.0555050021f, 0.240223513f, 0.693147144f};
    vec power[KEY_GROUP], series[KEY_GROUP];
    UNROLLED(n, count) {
        vec rounded = x[n] + ROUNDER;
        x[n] -= rounded - ROUNDER;
        power[n] = (vec)((bits)rounded << 23);
    }
    UNROLLED(n, count) series[n] = x[n] * fit[0] + fit[1];
    UNROLLED(term, 3) {
        UNROLLED(n, count) series[n] = series[n] * x[n] + fit[term + 2];
    }
    UNROLLED(n, count) {
        x[n] = minus_one ? series[n] * x[n] * power[n] + (power[n] - 1) : (series[n] * x[n] + 1) * power[n];
    }
}

/* Each channel's smallest and largest key, among the first `count`. */
typedef struct {
    vec lowest, highest;
    ptrdiff_t count;
} KeyRange;

INLINE KeyRange empty_range(void) { return (KeyRange){splat(INFINITY), splat(-INFINITY), 0}; }

/* The key with the largest score. Softmax measures keys from it, so no exponent is positive.
   Later queries never see fewer keys, so the range only grows. */
INLINE vec best_key(KeyRange *range, vec query, const vec *keys, ptrdiff_t count) {
    for (; range->count < count; range->count++) {
        range->lowest = smaller(range->lowest, keys[range->count]);
        range->highest = larger(range->highest, keys[range->count]);
    }
    return where((bits)(query < ZERO), range->lowest, range->highest);
}

typedef struct {
    vec origin;   /* Subtracted from each key: the best key under softmax, 0 under tanh. */
    vec norm;     /* What the weights must still be multiplied by. */
    vec weighted; /* The sum of weight × value, before that. */
} Weighing;

/* `query` is already scaled. Sums the weighted `values` if `mix`, and writes the weights if `keep`. */
INLINE Weighing weigh(vec query, KeyRange *range, const vec *keys, ptrdiff_t count, bool softmax, bool mix,
                      const vec *values, bool keep, vec *weights, ptrdiff_t weight_stride) {
    vec origin = softmax ? best_key(range, query, keys, count) : ZERO;
    vec slope = query * (softmax ? LOG2_E : 2 * LOG2_E);
    vec total = ZERO, weighted = ZERO, x[KEY_GROUP];
    ptrdiff_t j = 0;

#define WEIGH_GROUP(size)                                                                       \
    do {                                                                                        \
        UNROLLED(n, size) {                                                                     \
            x[n] = larger(splat(-EXPONENT_LIMIT), slope * (keys[j + n] - origin));              \
            if (!softmax) x[n] = smaller(splat(EXPONENT_LIMIT), x[n]);                          \
        }                                                                                       \
        exponentiate(x, size, !softmax);                                                        \
        UNROLLED(n, size) {                                                                     \
            if (!softmax) x[n] /= x[n] + 2; /* tanh s = (e^2s - 1) / (e^2s + 1) */              \
            if (keep) weights[(j + n) * weight_stride] = x[n];                                  \
            if (mix) weighted += x[n] * values[j + n];                                          \
            total += x[n];                                                                      \
        }                                                                                       \
        j += size;                                                                              \
    } while (0)

    while (j + KEY_GROUP <= count) WEIGH_GROUP(KEY_GROUP);
    if (j + 2 <= count) WEIGH_GROUP(2);
    if (j < count) WEIGH_GROUP(1);
#undef WEIGH_GROUP
    return (Weighing){origin, softmax ? 1 / total : splat(1), weighted};
}

/* A score's gradient from its weight's. `mean` is the weighted mean of the latter, which softmax needs. */
INLINE vec score_gradient(vec weight, vec grad_weight, vec mean, bool softmax) {
    return softmax ? weight * (grad_weight - mean) : grad_weight * (1 - weight * weight);
}
