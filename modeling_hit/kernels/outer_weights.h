/* The weights of one query over its keys, for one vector of channels. */
#pragma once

#include <math.h>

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

/* Later queries never see fewer keys, so the range only grows. */
INLINE void extend_range(KeyRange *range, const vec *keys, ptrdiff_t count) {
    KeyRange grown = *range;
    for (; grown.count < count; grown.count++) {
        grown.lowest = smaller(grown.lowest, keys[grown.count]);
        grown.highest = larger(grown.highest, keys[grown.count]);
    }
    *range = grown;
}

/* The key with the largest score. Softmax measures keys from it, so no exponent is positive. */
INLINE vec best_key(KeyRange *range, vec query, const vec *keys, ptrdiff_t count) {
    extend_range(range, keys, count);
    return where((bits)(query < ZERO), range->lowest, range->highest);
}

/* One query's pass over its keys. It sums the weighted `values` if `mix`, and writes `weights` if `keep`. */
typedef struct {
    const vec *keys, *values;
    vec *weights;
    ptrdiff_t stride; /* Of values and weights. */
    bool softmax, mix, keep;
} Pass;

typedef struct {
    vec origin;          /* Subtracted from each key: the best key under softmax, 0 under tanh. */
    vec total, weighted; /* The sums of weight and of weight × value. Softmax has yet to divide by the first. */
} Weighing;

INLINE void weigh_group(Pass pass, vec slope, ptrdiff_t first, int size, Weighing *row) {
    vec x[KEY_GROUP];
    UNROLLED(n, size) {
        x[n] = larger(splat(-EXPONENT_LIMIT), slope * (pass.keys[first + n] - row->origin));
        if (!pass.softmax) x[n] = smaller(splat(EXPONENT_LIMIT), x[n]);
    }
    exponentiate(x, size, !pass.softmax);
    /* The group has sums of its own, so that the next one waits for a single addition. */
    vec total = -ZERO, weighted = -ZERO;
    UNROLLED(n, size) {
        if (!pass.softmax) x[n] /= x[n] + 2; /* tanh s = (e^2s - 1) / (e^2s + 1) */
        if (pass.keep) pass.weights[(first + n) * pass.stride] = x[n];
        if (pass.mix) weighted += x[n] * pass.values[(first + n) * pass.stride];
        total += x[n];
    }
    row->total += total;
    row->weighted += weighted;
}

/* `query` is already scaled. */
INLINE Weighing weigh(Pass pass, vec query, KeyRange *range, ptrdiff_t count) {
    Weighing row = {.origin = pass.softmax ? best_key(range, query, pass.keys, count) : ZERO};
    vec slope = query * (pass.softmax ? LOG2_E : 2 * LOG2_E);
    ptrdiff_t j = 0;
    for (; j + KEY_GROUP <= count; j += KEY_GROUP) weigh_group(pass, slope, j, KEY_GROUP, &row);
    for (; j + 2 <= count; j += 2) weigh_group(pass, slope, j, 2, &row);
    if (j < count) weigh_group(pass, slope, j, 1, &row);
    if (!pass.softmax) row.total = splat(1);
    return row;
}

/* A score's gradient from its weight's. `mean` is the weighted mean of the latter, which softmax needs. */
INLINE vec score_gradient(vec weight, vec grad_weight, vec mean, bool softmax) {
    return softmax ? weight * (grad_weight - mean) : grad_weight * (1 - weight * weight);
}
