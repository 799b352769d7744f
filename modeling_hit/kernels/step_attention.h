/* Both branches of FAME for one new query, over the keys and values that are known. */
#pragma once

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_thread_num() 0
#endif

#include "outer_weights.h"
#include "step_projection.h"

/* One branch of one head of one row. */
typedef struct {
    float *query, *keys, *values;
    const unsigned char *mask;
    ptrdiff_t count, size;
    ptrdiff_t next_head; /* How far on its keys and values lie. They are fetched while this head is summed. */
} Branch;

INLINE void fetch_next_head(Branch b, ptrdiff_t at) {
    __builtin_prefetch(b.keys + b.next_head + at, 0, 2);
    __builtin_prefetch(b.values + b.next_head + at, 0, 2);
}

/* RoPE for one head. `to` may be `head`. */
INLINE void turn(float *to, const float *head, const float *rotation, ptrdiff_t size) {
    const float *cosines = rotation, *sines = rotation + size;
    for (ptrdiff_t low = 0, high = size / 2; high < size; low += LANES, high += LANES) {
        const ptrdiff_t left = size - high;
        const vec first = load(head + low, left), second = load(head + high, left);
        store(to + low, left, first * load(cosines + low, left) + second * load(sines + low, left));
        store(to + high, left, second * load(cosines + high, left) + first * load(sines + high, left));
    }
}

/* Writes `share` of the dot-product branch's result. Like torch, it gives zeros where no key is seen. */
INLINE void attend_by_dot_product(Branch b, float share, vec *scratch, float *out) {
    float *weights = (float *)scratch, best = -INFINITY;
    const float scale = LOG2_E / sqrtf(b.size);
    ptrdiff_t seen = 0;
    for (ptrdiff_t j = 0; j < b.count; j++) {
        if (!b.mask[j]) continue;
        vec products = ZERO;
        for (ptrdiff_t c = 0; c < b.size; c += LANES) {
            fetch_next_head(b, j * b.size + c);
            products += load(b.query + c, b.size - c) * load(b.keys + j * b.size + c, b.size - c);
        }
        weights[seen] = scale * sum_of(products);
        if (weights[seen++] > best) best = weights[seen - 1];
    }
    for (ptrdiff_t n = 0; n < seen; n += LANES) {
        vec x = larger(splat(-EXPONENT_LIMIT), smaller(ZERO, load(weights + n, seen - n) - best));
        exponentiate(&x, 1, false);
        store(weights + n, LANES, x);
    }
    for (ptrdiff_t c = 0; c < b.size; c += LANES) {
        vec weighted = ZERO;
        float total = 0;
        for (ptrdiff_t j = 0, n = 0; j < b.count; j++) {
            if (!b.mask[j]) continue;
            weighted += weights[n] * load(b.values + j * b.size + c, b.size - c);
            total += weights[n++];
        }
        store(out + c, b.size - c, seen ? weighted * (share / total) : ZERO);
    }
}

/* Adds `share` of the element-wise outer branch's result. */
INLINE void attend_by_outer_product(Branch b, float share, float scale, bool softmax, vec *scratch, float *out) {
    vec *keys = take(&scratch, b.count), *values = take(&scratch, b.count);
    for (ptrdiff_t c = 0; c < b.size; c += LANES) {
        ptrdiff_t seen = 0;
        for (ptrdiff_t j = 0; j < b.count; j++) {
            if (!b.mask[j]) continue;
            fetch_next_head(b, j * b.size + c);
            keys[seen] = load(b.keys + j * b.size + c, b.size - c);
            values[seen++] = load(b.values + j * b.size + c, b.size - c);
        }
        if (!seen) return;
        const Pass pass = {.keys = keys, .values = values, .stride = 1, .softmax = softmax, .mix = true};
        KeyRange range = empty_range();
        const Weighing row = weigh(pass, scale * load(b.query + c, b.size - c), &range, seen);
        store(out + c, b.size - c, load(out + c, b.size - c) + share * row.weighted / row.total);
    }
}

/* Self-attention also gets the new token's key and value, which follow the queries, and stores them. */
INLINE Branch open_branch(const Step *s, const Sublayer *layer, ptrdiff_t row, ptrdiff_t head, int branch) {
    const ptrdiff_t size = s->width / s->heads, span = layer->capacity * size, heads = s->branches * s->heads;
    Branch b = {.mask = layer->mask + s->rows[row] * layer->capacity, .count = layer->capacity, .size = size};
    b.query = s->wide + row * layer->in.outputs + branch * s->width + head * size;
    b.keys = layer->known + (2 * s->rows[row] * heads + branch * s->heads + head) * span;
    b.values = b.keys + heads * span;
    b.next_head = span;
    if (layer->kind == SELF_ATTENTION) {
        float *key = b.query + heads * size, *value = key + heads * size;
        if (s->rotation && branch == 0) {
            turn(b.query, b.query, s->rotation + 2 * row * size, size);
            turn(key, key, s->rotation + 2 * row * size, size);
        }
        memcpy(b.keys + s->past * size, key, size * sizeof(float));
        memcpy(b.values + s->past * size, value, size * sizeof(float));
        b.count = s->past + 1;
    }
    return b;
}

/* From `wide` to `narrow`. */
OUTLINE void attend(const Step *s, const Sublayer *layer) {
    vec *scratch = (vec *)(s->scratch + omp_get_thread_num() * s->scratch_stride);
#pragma omp for schedule(static)
    for (ptrdiff_t item = 0; item < s->batch * s->heads; item++) {
        const ptrdiff_t row = item / s->heads, head = item % s->heads;
        float *out = s->narrow + item * (s->width / s->heads);
        attend_by_dot_product(open_branch(s, layer, row, head, 0), 1 - layer->outer_share, scratch, out);
        if (s->branches == 2) {
            const Branch outer = open_branch(s, layer, row, head, 1);
            attend_by_outer_product(outer, layer->outer_share, s->outer_scale, s->softmax, scratch, out);
        }
    }
}
