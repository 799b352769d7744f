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
    vec *norms;                                         /* [vectors] */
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
    w.norms = take(&scratch, w.vectors);
    w.ranges = (KeyRange *)take(&scratch, w.vectors * RANGE_VECTORS);
    for (ptrdiff_t v = 0; v < w.vectors; v++) {
        gather(head, &p->query, head->queries, v * LANES, w.queries + v, w.vectors, p->scale);
        gather(head, &p->key, head->keys, v * LANES, w.keys + v * p->keys, 1, 1);
        gather(head, &p->value, head->keys, v * LANES, w.values + v, w.vectors, 1);
        w.ranges[v] = empty_range();
    }
    return w;
}

/* Fill the v-th vector of the i-th real query's `weights`. With `mix`, also sum them times `grad_weights`. */
INLINE Weighing weigh_vector(const Head *head, const Workspace *w, ptrdiff_t i, ptrdiff_t v, bool softmax, bool mix) {
    const Pass pass = {w->keys + v * head->problem->keys, w->grad_weights + v, w->weights + v, w->vectors,
                       .softmax = softmax, .mix = mix, .keep = true};
    return weigh(pass, w->queries[i * w->vectors + v], &w->ranges[v], head->keys_seen[i]);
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
        for (ptrdiff_t v = 0; v < w.vectors; v++) w.norms[v] = 1 / weigh_vector(head, &w, i, v, softmax, false).total;
        Product product = {
            .result = channels == w.padded ? out : (float *)w.square,
            .left = (float *)w.weights, .left_transposed = true,
            .right = (float *)w.values,
            .rows = channels, .depth = head->keys_seen[i], .vectors = w.vectors,
            .row_factors = softmax ? (float *)w.norms : NULL,
        };
        look_ahead(&product, head, i++);
        multiply(&product);
        for (ptrdiff_t c = 0; channels != w.padded && c < channels; c++) {
            memcpy(out + c * channels, w.square + c * w.vectors, channels * sizeof(float));
        }
    }
}

/* The gradient of the i-th real query's output, in rows of `padded` floats. */
INLINE const float *padded_gradient(const Head *head, const Workspace *w, ptrdiff_t i) {
    const ptrdiff_t channels = head->problem->channels;
    const float *grad = row_of(head, &head->problem->out, head->queries.positions[i]);
    if (channels == w->padded) return grad;
    /* The backward pass never writes the square's padding, so it keeps the zeros it began with. */
    for (ptrdiff_t c = 0; c < channels; c++) {
        memcpy(w->square + c * w->vectors, grad + c * channels, channels * sizeof(float));
    }
    return (float *)w->square;
}

/* From `grad_weights`, fill the i-th real query's gradient and its finished `weights`, and add to `grad_keys`. */
INLINE void differentiate_weights(const Head *head, const Workspace *w, ptrdiff_t i, bool softmax) {
    const ptrdiff_t seen = head->keys_seen[i], vectors = w->vectors;
    for (ptrdiff_t v = 0; v < vectors; v++) {
        const Weighing row = weigh_vector(head, w, i, v, softmax, softmax);
        const vec *keys = w->keys + v * head->problem->keys, *grad_weights = w->grad_weights + v;
        vec *grad_keys = w->grad_keys + v * head->problem->keys, *weights = w->weights + v;
        vec query = w->queries[i * vectors + v], norm = 1 / row.total, mean = row.weighted * norm, grad_query = ZERO;
        for (ptrdiff_t j = 0; j < seen; j++) {
            vec weight = softmax ? weights[j * vectors] *= norm : weights[j * vectors];
            vec grad_score = score_gradient(weight, grad_weights[j * vectors], mean, softmax);
            grad_query += grad_score * (keys[j] - row.origin);
            grad_keys[j] += grad_score * query;
        }
        w->grad_queries[i * vectors + v] = grad_query;
    }
}

INLINE void outer_backward(const Head *head, bool softmax) {
    const Problem *p = head->problem;
    const Workspace w = gather_workspace(head);
    memset(w.grad_keys, 0, w.vectors * p->keys * sizeof(vec));
    memset(w.grad_values, 0, w.vectors * p->keys * sizeof(vec));

    for (ptrdiff_t i = 0; i < head->queries.count; i++) {
        const float *grad = padded_gradient(head, &w, i);
        transpose(w.transposed, grad, w.vectors);
        /* grad_weights = values · gradᵀ */
        Product product = {
            .result = (float *)w.grad_weights,
            .left = (float *)w.values,
            .right = (float *)w.transposed,
            .rows = head->keys_seen[i], .depth = p->channels, .vectors = w.vectors,
        };
        look_ahead(&product, head, i);
        multiply(&product);
        differentiate_weights(head, &w, i, softmax);
        /* grad_values += weights · grad */
        product.result = (float *)w.grad_values;
        product.left = (float *)w.weights;
        product.right = grad;
        product.accumulate = true;
        multiply(&product);
    }
    for (ptrdiff_t v = 0; v < w.vectors; v++) {
        scatter(head, &p->grad_query, head->queries, v * LANES, w.grad_queries + v, w.vectors, p->scale);
        scatter(head, &p->grad_key, head->keys, v * LANES, w.grad_keys + v * p->keys, 1, 1);
        scatter(head, &p->grad_value, head->keys, v * LANES, w.grad_values + v, w.vectors, 1);
    }
}
