/* The true outer form. A query's output is weightsᵀ · values, a d × d matrix. */
#pragma once

#include "outer_head.h"
#include "outer_matrices.h"
#include "outer_weights.h"

/* Channels are padded with zeros to `vectors` whole vectors, which is `padded` floats. */
typedef struct {
    ptrdiff_t vectors, padded;
    vec *queries, *grad_queries;                        /* [queries, vectors] */
    vec *keys, *grad_keys;                              /* [vectors, keys] */
    vec *values, *grad_values, *weights, *grad_weights; /* [keys, vectors] */
    vec *square, *transposed;                           /* [padded, vectors] */
    vec *origins;                                       /* [vectors] */
    KeyRange *ranges;                                   /* [vectors] */
} Workspace;

#define RANGE_VECTORS ((ptrdiff_t)(sizeof(KeyRange) / sizeof(vec)))

INLINE ptrdiff_t outer_scratch(const Problem *p) {
    ptrdiff_t vectors = vectors_for(p->channels);
    return vectors * (2 * p->queries + 6 * p->keys + 2 * vectors * LANES + 1 + RANGE_VECTORS);
}

INLINE Workspace gather_workspace(const Head *head) {
    const Problem *p = head->problem;
    vec *scratch = head->scratch;
    Workspace w = {.vectors = vectors_for(p->channels), .padded = vectors_for(p->channels) * LANES};
    w.queries = take(&scratch, w.vectors * p->queries);
    w.grad_queries = take(&scratch, w.vectors * p->queries);
    w.keys = take(&scratch, w.vectors * p->keys);
    w.grad_keys = take(&scratch, w.vectors * p->keys);
    w.values = take(&scratch, w.vectors * p->keys);
    w.grad_values = take(&scratch, w.vectors * p->keys);
    w.weights = take(&scratch, w.vectors * p->keys);
    w.grad_weights = take(&scratch, w.vectors * p->keys);
    w.square = take(&scratch, w.vectors * w.padded);
    w.transposed = take(&scratch, w.vectors * w.padded);
    w.origins = take(&scratch, w.vectors);
    w.ranges = (KeyRange *)take(&scratch, w.vectors * RANGE_VECTORS);
    for (ptrdiff_t v = 0; v < w.vectors; v++) {
        gather(head, &p->query, head->queries, v * LANES, w.queries + v, w.vectors, p->scale);
        gather(head, &p->key, head->keys, v * LANES, w.keys + v * p->keys, 1, 1);
        gather(head, &p->value, head->keys, v * LANES, w.values + v, w.vectors, 1);
        w.ranges[v] = empty_range();
    }
    return w;
}

/* Fill `weights` and `origins` for the i-th real query. */
INLINE void weigh_all_channels(const Head *head, const Workspace *w, ptrdiff_t i, bool softmax) {
    const Problem *p = head->problem;
    ptrdiff_t seen = head->keys_seen[i];
    for (ptrdiff_t v = 0; v < w->vectors; v++) {
        vec *weights = w->weights + v;
        const Pass pass = {w->keys + v * p->keys, NULL, weights, w->vectors, .softmax = softmax, .keep = true};
        Weighing row = weigh(pass, w->queries[i * w->vectors + v], &w->ranges[v], seen);
        vec norm = 1 / row.total;
        w->origins[v] = row.origin;
        for (ptrdiff_t j = 0; softmax && j < seen; j++) weights[j * w->vectors] *= norm;
    }
}

/* Have `product` fetch the output row, or its gradient, of the real query after the i-th. */
INLINE void look_ahead(Product *product, const Head *head, ptrdiff_t i) {
    const Problem *p = head->problem;
    if (i + 1 == head->queries.count) return;
    product->upcoming = row_of(head, &p->out, head->queries.positions[i + 1]);
    product->upcoming_count = p->channels * p->channels;
}

INLINE void outer_forward(const Head *head, bool softmax) {
    const Problem *p = head->problem;
    const Workspace w = gather_workspace(head);
    const ptrdiff_t channels = p->channels;
    for (ptrdiff_t position = 0, i = 0; position < p->queries; position++) {
        float *out = row_of(head, &p->out, position);
        if (i == head->queries.count || head->queries.positions[i] != position) {
            memset(out, 0, channels * channels * sizeof(float));
            continue;
        }
        weigh_all_channels(head, &w, i, softmax);
        Product product = {
            .result = channels == w.padded ? out : (float *)w.square,
            .left = (float *)w.weights, .left_row_stride = 1, .left_depth_stride = w.padded,
            .right = (float *)w.values,
            .rows = channels, .depth = head->keys_seen[i], .vectors = w.vectors,
        };
        look_ahead(&product, head, i++);
        multiply(&product);
        for (ptrdiff_t c = 0; channels != w.padded && c < channels; c++) {
            memcpy(out + c * channels, w.square + c * w.vectors, channels * sizeof(float));
        }
    }
}

/* From the gradient of the i-th real query's output, fill `grad_weights` and add to `grad_values`. */
INLINE void differentiate_product(const Head *head, const Workspace *w, ptrdiff_t i) {
    const ptrdiff_t channels = head->problem->channels;
    const float *grad = row_of(head, &head->problem->out, head->queries.positions[i]);
    if (channels != w->padded) {
        /* The square's padding is never written in this pass, so it keeps the zeros it began with. */
        for (ptrdiff_t c = 0; c < channels; c++) {
            memcpy(w->square + c * w->vectors, grad + c * channels, channels * sizeof(float));
        }
        grad = (float *)w->square;
    }
    transpose(w->transposed, grad, w->vectors);

    Product product = {
        .result = (float *)w->grad_weights,
        .left = (float *)w->values, .left_row_stride = w->padded, .left_depth_stride = 1,
        .right = (float *)w->transposed,
        .rows = head->keys_seen[i], .depth = channels, .vectors = w->vectors,
    };
    look_ahead(&product, head, i);
    multiply(&product);
    product.result = (float *)w->grad_values;
    product.left = (float *)w->weights;
    product.right = grad;
    product.accumulate = true;
    multiply(&product);
}

INLINE void outer_backward(const Head *head, bool softmax) {
    const Problem *p = head->problem;
    const Workspace w = gather_workspace(head);
    memset(w.grad_keys, 0, w.vectors * p->keys * sizeof(vec));
    memset(w.grad_values, 0, w.vectors * p->keys * sizeof(vec));

    for (ptrdiff_t i = 0; i < head->queries.count; i++) {
        ptrdiff_t seen = head->keys_seen[i];
        weigh_all_channels(head, &w, i, softmax);
        differentiate_product(head, &w, i);
        for (ptrdiff_t v = 0; v < w.vectors; v++) {
            const vec *weights = w.weights + v, *grad_weights = w.grad_weights + v, *keys = w.keys + v * p->keys;
            vec *grad_keys = w.grad_keys + v * p->keys;
            vec query = w.queries[i * w.vectors + v], origin = w.origins[v];
            vec mean = ZERO, grad_query = ZERO;
            for (ptrdiff_t j = 0; softmax && j < seen; j++) {
                mean += weights[j * w.vectors] * grad_weights[j * w.vectors];
            }
            for (ptrdiff_t j = 0; j < seen; j++) {
                vec grad_score = score_gradient(weights[j * w.vectors], grad_weights[j * w.vectors], mean, softmax);
                grad_query += grad_score * (keys[j] - origin);
                grad_keys[j] += grad_score * query;
            }
            w.grad_queries[i * w.vectors + v] = grad_query;
        }
    }
    for (ptrdiff_t v = 0; v < w.vectors; v++) {
        scatter(head, &p->grad_query, head->queries, v * LANES, w.grad_queries + v, w.vectors, p->scale);
        scatter(head, &p->grad_key, head->keys, v * LANES, w.grad_keys + v * p->keys, 1, 1);
        scatter(head, &p->grad_value, head->keys, v * LANES, w.grad_values + v, w.vectors, 1);
    }
}
