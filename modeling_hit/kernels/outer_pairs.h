/* A panel solved as the formula reads: one weight for each pair of query and key. */
#pragma once

#include "outer_panel.h"
#include "outer_weights.h"

INLINE void pairs_forward(const Panel panel, bool softmax) {
    const Pass pass = {panel.keys, panel.values, .stride = 1, .softmax = softmax, .mix = true};
    KeyRange range = empty_range();
    for (ptrdiff_t i = 0; i < panel.query_count; i++) {
        Weighing row = weigh(pass, panel.queries[i], &range, panel.keys_seen[i]);
        panel.outs[i] = row.weighted / row.total;
    }
}

INLINE void pairs_backward(const Panel panel, bool softmax) {
    vec *weights = panel.spare;
    const Pass pass = {panel.keys, panel.values, weights, 1, .softmax = softmax, .mix = softmax, .keep = true};
    for (ptrdiff_t j = 0; j < panel.key_count; j++) panel.grad_keys[j] = panel.grad_values[j] = ZERO;
    KeyRange range = empty_range();
    for (ptrdiff_t i = 0; i < panel.query_count; i++) {
        ptrdiff_t seen = panel.keys_seen[i];
        vec query = panel.queries[i];
        Weighing row = weigh(pass, query, &range, seen);
        /* The output's gradient is a factor of every term, so it is applied outside the loop. */
        vec grad = panel.outs[i] / row.total, grad_times_query = grad * query;
        vec out = row.weighted / row.total, grad_query = ZERO;
        for (ptrdiff_t j = 0; j < seen; j++) {
            vec weight = weights[j], grad_score = score_gradient(weight, panel.values[j], out, softmax);
            grad_query += grad_score * (panel.keys[j] - row.origin);
            panel.grad_keys[j] += grad_score * grad_times_query;
            panel.grad_values[j] += weight * grad;
        }
        panel.grad_queries[i] = grad_query * grad;
    }
}
