/* The element-wise form. Channels never meet, so one vector of them is finished before the next. */
#pragma once

#include "outer_head.h"
#include "outer_weights.h"

INLINE ptrdiff_t elementwise_scratch(const Problem *p) { return 2 * p->queries + 5 * p->keys; }

INLINE void elementwise_forward(const Head *head, bool softmax) {
    const Problem *p = head->problem;
    vec *scratch = head->scratch;
    vec *queries = take(&scratch, p->queries), *outs = take(&scratch, p->queries);
    vec *keys = take(&scratch, p->keys), *values = take(&scratch, p->keys);

    for (ptrdiff_t channel = 0; channel < p->channels; channel += LANES) {
        gather(head, &p->query, head->queries, channel, queries, 1);
        gather(head, &p->key, head->keys, channel, keys, 1);
        gather(head, &p->value, head->keys, channel, values, 1);
        KeyRange range = empty_range();
        for (ptrdiff_t i = 0; i < head->queries.count; i++) {
            Weighing row =
                weigh(queries[i] * p->scale, &range, keys, head->keys_seen[i], softmax, true, values, false, NULL, 0);
            outs[i] = row.weighted * row.norm;
        }
        scatter(head, &p->out, head->queries, channel, outs, 1);
    }
}

INLINE void elementwise_backward(const Head *head, bool softmax) {
    const Problem *p = head->problem;
    vec *scratch = head->scratch;
    /* A query's slot in `grads` holds the gradient of its output, and then its own. */
    vec *queries = take(&scratch, p->queries), *grads = take(&scratch, p->queries);
    vec *keys = take(&scratch, p->keys), *values = take(&scratch, p->keys), *weights = take(&scratch, p->keys);
    vec *grad_keys = take(&scratch, p->keys), *grad_values = take(&scratch, p->keys);

    for (ptrdiff_t channel = 0; channel < p->channels; channel += LANES) {
        gather(head, &p->query, head->queries, channel, queries, 1);
        gather(head, &p->out, head->queries, channel, grads, 1);
        gather(head, &p->key, head->keys, channel, keys, 1);
        gather(head, &p->value, head->keys, channel, values, 1);
        for (ptrdiff_t j = 0; j < head->keys.count; j++) grad_keys[j] = grad_values[j] = ZERO;

        KeyRange range = empty_range();
        for (ptrdiff_t i = 0; i < head->queries.count; i++) {
            ptrdiff_t seen = head->keys_seen[i];
            vec query = queries[i] * p->scale;
            Weighing row = weigh(query, &range, keys, seen, softmax, softmax, values, true, weights, 1);
            /* The output's gradient is a factor of every term, so it is applied outside the loop. */
            vec grad = grads[i] * row.norm, grad_times_query = grad * query;
            vec out = row.weighted * row.norm, grad_query = ZERO;
            _Pragma("GCC unroll 2") for (ptrdiff_t j = 0; j < seen; j++) {
                vec weight = weights[j], grad_score = score_gradient(weight, values[j], out, softmax);
                grad_query += grad_score * (keys[j] - row.origin);
                grad_keys[j] += grad_score * grad_times_query;
                grad_values[j] += weight * grad;
            }
            grads[i] = grad_query * grad * p->scale;
        }
        scatter(head, &p->grad_query, head->queries, channel, grads, 1);
        scatter(head, &p->grad_key, head->keys, channel, grad_keys, 1);
        scatter(head, &p->grad_value, head->keys, channel, grad_values, 1);
    }
}
