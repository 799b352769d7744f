/* Both branches of FAME for one whole text. */
#pragma once

#include "outer_matrices.h"
#include "outer_pairs.h"
#include "outer_series.h"
#include "step_attention.h"

#define QUERY_GROUP 4

/* One text. Its queries, keys and values are those of the first branch, in rows `stride` apart. */
typedef struct {
    const float *queries, *keys, *values;
    float *out;
    ptrdiff_t count, stride, width;
    float outer_share;
} Text;

/* weights[j] gets, in each lane, that query's weight of key j. Returns their sums. */
INLINE vec weigh_keys(const vec *queries, const float *keys, ptrdiff_t stride, ptrdiff_t count, ptrdiff_t size,
                      vec *weights) {
    vec best = splat(-INFINITY), total = ZERO;
    /* A last group that is short repeats a key, and `weights` has room for that. */
    for (ptrdiff_t j = 0; j < count; j += KEY_GROUP) {
        vec scores[KEY_GROUP];
        const float *key[KEY_GROUP];
        UNROLLED(n, KEY_GROUP) scores[n] = ZERO, key[n] = keys + (j + n < count ? j + n : j) * stride;
        for (ptrdiff_t c = 0; c < size; c++) UNROLLED(n, KEY_GROUP) scores[n] += queries[c] * key[n][c];
        UNROLLED(n, KEY_GROUP) best = larger(best, weights[j + n] = scores[n]);
    }
    const float scale = LOG2_E / sqrtf(size);
    for (ptrdiff_t j = 0; j < count; j += KEY_GROUP) {
        vec x[KEY_GROUP];
        UNROLLED(n, KEY_GROUP) x[n] = larger(splat(-EXPONENT_LIMIT), (weights[j + n] - best) * scale);
        exponentiate(x, KEY_GROUP, false);
        UNROLLED(n, KEY_GROUP) if (j + n < count) total += weights[j + n] = x[n];
    }
    return total;
}

/* Writes the dot-product branch's share for one head. Each lane works for one query. */
OUTLINE void encode_by_dot_product(const Step *s, Text t, ptrdiff_t head, vec *scratch) {
    const ptrdiff_t size = s->width / s->heads, offset = head * size;
    const float *query_rows = t.queries + offset, *key_rows = t.keys + offset;
    ptrdiff_t stride = t.stride;
    if (s->rotation) {
        float *turned = (float *)take(&scratch, vectors_for(2 * t.count * size));
        for (ptrdiff_t i = 0; i < t.count; i++) {
            turn(turned + 2 * i * size, query_rows + i * stride, s->rotation + 2 * i * size, size);
            turn(turned + (2 * i + 1) * size, key_rows + i * stride, s->rotation + 2 * i * size, size);
        }
        query_rows = turned, key_rows = turned + size, stride = 2 * size;
    }
    vec *queries = take(&scratch, size), *weights = scratch;
    for (ptrdiff_t first = 0; first < t.count; first += LANES) {
        rows_to_lanes(queries, 1, query_rows + first * stride, stride, t.count - first, size);
        const vec factors = (1 - t.outer_share) / weigh_keys(queries, key_rows, stride, t.count, size, weights);
        for (ptrdiff_t lane = 0; lane < LANES && first + lane < t.count; lane += QUERY_GROUP) {
            for (ptrdiff_t c = 0; c < size; c += LANES) {
                vec sums[QUERY_GROUP] = {0};
                for (ptrdiff_t j = 0; j < t.count; j++) {
                    const vec value = load(t.values + j * t.stride + offset + c, size - c);
                    UNROLLED(n, QUERY_GROUP) sums[n] += ((const float *)&weights[j])[lane + n] * value;
                }
                UNROLLED(n, QUERY_GROUP) {
                    const ptrdiff_t i = first + lane + n;
                    if (i < t.count) store(t.out + i * t.width + offset + c, size - c, sums[n] * factors[lane + n]);
                }
            }
        }
    }
}

/* Adds the element-wise outer branch's share. Its channels never meet, so heads do not matter. */
OUTLINE void encode_by_outer_product(const Step *s, Text t, ptrdiff_t *keys_seen, vec *scratch) {
    Panel panel = {.query_count = t.count, .key_count = t.count, .keys_seen = keys_seen, .spare = scratch};
    panel.queries = take(&panel.spare, t.count);
    panel.keys = take(&panel.spare, t.count);
    panel.values = take(&panel.spare, t.count);
    panel.outs = take(&panel.spare, t.count);
    for (ptrdiff_t i = 0; i < t.count; i++) keys_seen[i] = t.count;
    for (ptrdiff_t c = 0; c < t.width; c += LANES) {
        for (ptrdiff_t i = 0, at = t.width + c; i < t.count; i++, at += t.stride) {
            panel.queries[i] = s->outer_scale * load(t.queries + at, t.width - c);
            panel.keys[i] = load(t.keys + at, t.width - c);
            panel.values[i] = load(t.values + at, t.width - c);
        }
        if (!s->softmax) {
            pairs_forward(panel, false);
        } else if (!series_forward(&panel)) {
            pairs_forward(panel, true);
        }
        for (ptrdiff_t i = 0; i < t.count; i++) {
            float *out = t.out + i * t.width + c;
            store(out, t.width - c, load(out, t.width - c) + t.outer_share * panel.outs[i]);
        }
    }
}

