/* One head of one text: its real tokens, and their copies in a thread's scratch memory. */
#pragma once

#include "outer_problem.h"
#include "outer_vectors.h"

/* The positions that take part, in rising order, out of `length`. */
typedef struct {
    ptrdiff_t *positions;
    ptrdiff_t count, length;
} Tokens;

typedef struct {
    const Problem *problem;
    ptrdiff_t text, index;
    Tokens queries, keys;
    ptrdiff_t *keys_seen; /* How many of `keys` each of `queries` sees: at least one. */
    vec *scratch;
} Head;

INLINE bool is_real(const Mask *mask, ptrdiff_t text, ptrdiff_t position) {
    return !mask->data || mask->data[text * mask->text_stride + position * mask->row_stride];
}

INLINE void select_text(Head *head, ptrdiff_t text) {
    const Problem *p = head->problem;
    ptrdiff_t keys = 0, queries = 0;
    for (ptrdiff_t j = 0; j < p->keys; j++) {
        if (is_real(&p->key_mask, text, j)) head->keys.positions[keys++] = j;
    }
    ptrdiff_t seen = p->causal ? 0 : keys;
    for (ptrdiff_t i = 0; i < p->queries; i++) {
        while (seen < keys && head->keys.positions[seen] <= i + p->keys - p->queries) seen++;
        if (seen && is_real(&p->query_mask, text, i)) {
            head->queries.positions[queries] = i;
            head->keys_seen[queries++] = seen;
        }
    }
    head->text = text;
    head->keys.count = keys;
    head->queries.count = queries;
}

INLINE float *row_of(const Head *head, const Tensor *tensor, ptrdiff_t position) {
    return tensor->data + head->text * tensor->text_stride + head->index * tensor->head_stride +
           position * tensor->row_stride;
}

/* Copy the tokens' channels, from `channel` on and times `factor`, into one vector each, `stride` vectors apart. */
INLINE void gather(const Head *head, const Tensor *tensor, Tokens tokens, ptrdiff_t channel, vec *to,
                   ptrdiff_t stride, float factor) {
    const float *first = row_of(head, tensor, 0) + channel;
    ptrdiff_t available = head->problem->channels - channel, row_stride = tensor->row_stride;
    for (ptrdiff_t n = 0; n < tokens.count; n++) {
        to[n * stride] = factor * load(first + tokens.positions[n] * row_stride, available);
    }
}

/* The reverse of gather, with zeros at every other position. */
INLINE void scatter(const Head *head, const Tensor *tensor, Tokens tokens, ptrdiff_t channel, const vec *from,
                    ptrdiff_t stride, float factor) {
    float *first = row_of(head, tensor, 0) + channel;
    ptrdiff_t available = head->problem->channels - channel, row_stride = tensor->row_stride;
    for (ptrdiff_t position = 0, n = 0; position < tokens.length; position++) {
        bool real = n < tokens.count && tokens.positions[n] == position;
        store(first + position * row_stride, available, real ? factor * from[n++ * stride] : ZERO);
    }
}
