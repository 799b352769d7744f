/* The element-wise form. Channels never meet, so one vector of them is finished before the next. */
#pragma once

#include "outer_head.h"
#include "outer_pairs.h"
#include "outer_series.h"

INLINE ptrdiff_t elementwise_scratch(const Problem *p) {
    return (3 + SPARE_PER_QUERY) * p->queries + (4 + SPARE_PER_KEY) * p->keys;
}

/* The panel after the one at `channel`: the head's next channels, or the next head's first. */
INLINE Upcoming panel_after(const Head *head, ptrdiff_t channel) {
    const Problem *p = head->problem;
    const Tensor *tensors[] = {&p->query, &p->key, &p->value, &p->out, &p->grad_query, &p->grad_key, &p->grad_value};
    Head next = *head;
    if ((channel += LANES) >= p->channels) channel = 0, next.index++;
    if (next.index == p->heads) next.index = 0, next.text++;
    if (next.text == p->batch) return (Upcoming){0};
    Upcoming upcoming = {.rows = p->queries < p->keys ? p->queries : p->keys, .tensors = p->backward ? MOST_UPCOMING : 4};
    for (int n = 0; n < upcoming.tensors; n++) {
        upcoming.row[n] = row_of(&next, tensors[n], 0) + channel;
        upcoming.stride[n] = tensors[n]->row_stride;
    }
    return upcoming;
}

INLINE Panel gather_panel(const Head *head, ptrdiff_t channel, Upcoming *upcoming) {
    const Problem *p = head->problem;
    const ptrdiff_t queries = head->queries.count, keys = head->keys.count;
    Panel panel = {.query_count = queries, .key_count = keys, .keys_seen = head->keys_seen, .spare = head->scratch};
    panel.upcoming = upcoming;
    panel.queries = take(&panel.spare, queries);
    panel.outs = take(&panel.spare, queries);
    panel.grad_queries = take(&panel.spare, queries);
    panel.keys = take(&panel.spare, keys);
    panel.values = take(&panel.spare, keys);
    panel.grad_keys = take(&panel.spare, keys);
    panel.grad_values = take(&panel.spare, keys);
    gather(head, &p->query, head->queries, channel, panel.queries, 1, p->scale);
    gather(head, &p->key, head->keys, channel, panel.keys, 1, 1);
    gather(head, &p->value, head->keys, channel, panel.values, 1, 1);
    return panel;
}

INLINE void elementwise_forward(const Head *head, bool softmax) {
    const Problem *p = head->problem;
    for (ptrdiff_t channel = 0; channel < p->channels; channel += LANES) {
        Upcoming upcoming = panel_after(head, channel);
        const Panel panel = gather_panel(head, channel, &upcoming);
        if (!softmax || !series_forward(&panel)) pairs_forward(panel, softmax);
        scatter(head, &p->out, head->queries, channel, panel.outs, 1, 1);
    }
}

INLINE void elementwise_backward(const Head *head, bool softmax) {
    const Problem *p = head->problem;
    for (ptrdiff_t channel = 0; channel < p->channels; channel += LANES) {
        Upcoming upcoming = panel_after(head, channel);
        const Panel panel = gather_panel(head, channel, &upcoming);
        gather(head, &p->out, head->queries, channel, panel.outs, 1, 1);
        if (!softmax || !series_backward(&panel)) pairs_backward(panel, softmax);
        scatter(head, &p->grad_query, head->queries, channel, panel.grad_queries, 1, p->scale);
        scatter(head, &p->grad_key, head->keys, channel, panel.grad_keys, 1, 1);
        scatter(head, &p->grad_value, head->keys, channel, panel.grad_values, 1, 1);
    }
}
