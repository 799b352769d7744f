/* The encoder of one instruction set. The file that includes it defines ENCODER, LANES and TARGET. */
#pragma once

#include <stdlib.h>

#include "encode_attention.h"
#include "encode_problem.h"
#include "step_kernel.h"

/* A sublayer takes about this many tokens from its input to its output before it reads the next. */
#define GROUP_TOKENS 128

/* The first text that starts at or after `token`. */
INLINE ptrdiff_t text_from(const Packed *p, ptrdiff_t token) {
    ptrdiff_t low = 0, high = p->texts;
    while (low < high) {
        const ptrdiff_t middle = (low + high) / 2;
        if (p->starts[middle] < token) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* From `wide` to `narrow`, for texts that fill the rows of `s`. */
OUTLINE void attend_within_texts(const Step *s, const Sublayer *layer, const int64_t *starts, ptrdiff_t texts,
                                 ptrdiff_t *keys_seen) {
    const ptrdiff_t part = s->branches * s->width;
    for (ptrdiff_t text = 0; text < texts; text++) {
        const ptrdiff_t row = starts[text] - starts[0], count = starts[text + 1] - starts[text];
        const float *rows = s->wide + row * 3 * part;
        const Text t = {rows, rows + part, rows + 2 * part, s->narrow + row * s->width, count, 3 * part, s->width,
                        layer->outer_share};
        for (ptrdiff_t head = 0; head < s->heads; head++) encode_by_dot_product(s, t, head, (vec *)s->scratch);
        if (s->branches == 2) encode_by_outer_product(s, t, keys_seen, (vec *)s->scratch);
    }
}

/* One sublayer for the tokens from `first` on. Attention takes the whole texts that start among them. */
OUTLINE void encode_group(const Packed *p, Step s, const Sublayer *layer, ptrdiff_t first, ptrdiff_t *keys_seen) {
    ptrdiff_t end = first + GROUP_TOKENS < s.batch ? first + GROUP_TOKENS : s.batch;
    const ptrdiff_t text = text_from(p, first), texts = text_from(p, end) - text;
    if (layer->kind == SELF_ATTENTION) first = p->starts[text], end = p->starts[text + texts];
    s.hidden += first * s.width;
    s.batch = end - first;
    open_sublayer(&s, layer);
    if (layer->kind == SELF_ATTENTION) {
        attend_within_texts(&s, layer, p->starts + text, texts, keys_seen);
    } else {
        activate(&s, layer);
    }
    close_sublayer(&s, layer);
}

TARGET bool ENCODER(const Packed *p) {
    Step s = *p->stack;
    const ptrdiff_t size = s.width / s.heads, rows = GROUP_TOKENS + p->longest;
    ptrdiff_t widest = 0;
    for (ptrdiff_t n = 0; n < s.depth; n++) {
        if (s.sublayers[n].in.outputs > widest) widest = s.sublayers[n].in.outputs;
    }
    /* The scratch is enough for either branch. The spare vector is room to align the rest. */
    const ptrdiff_t per_token = 4 + SPARE_PER_QUERY + SPARE_PER_KEY + vectors_for(2 * size);
    const ptrdiff_t scratch = per_token * p->longest + size + KEY_GROUP, room = vectors_for(rows * widest);
    void *memory = malloc((1 + 2 * room + TILE_VECTORS * widest + scratch) * sizeof(vec));
    ptrdiff_t *keys_seen = malloc(p->longest * sizeof(ptrdiff_t));
    const bool allocated = memory && keys_seen;
    if (allocated) {
        vec *spare = (vec *)((char *)memory + -(uintptr_t)memory % sizeof(vec));
        s.narrow = (float *)take(&spare, room);
        s.wide = (float *)take(&spare, room);
        s.lanes = (float *)take(&spare, TILE_VECTORS * widest);
        s.scratch = (float *)spare;
    }
    for (const Sublayer *layer = s.sublayers; layer < s.sublayers + s.depth; layer++) {
#pragma omp for schedule(dynamic)
        for (ptrdiff_t first = 0; first < s.batch; first += GROUP_TOKENS) {
            /* A team of one, or the loops of a decoding step would be shared with threads that are elsewhere. */
#pragma omp parallel num_threads(1)
            if (allocated) encode_group(p, s, layer, first, keys_seen);
        }
    }
    if (s.pre_norm) normalize(&s, &s.final_norm, s.hidden);
    free(memory);
    free(keys_seen);
    return allocated;
}
