/* One vector of a head's channels. In the element-wise form it is a problem of its own. */
#pragma once

#include "outer_vectors.h"

#define MOST_UPCOMING 7

/* The rows that the next panel will read and write. Fetched a few at a time during the sums, they arrive for free. */
typedef struct {
    const float *row[MOST_UPCOMING];
    ptrdiff_t stride[MOST_UPCOMING], rows;
    int tensors;
} Upcoming;

INLINE void fetch_a_row(Upcoming *upcoming) {
    if (!upcoming || upcoming->rows <= 0) return;
    const ptrdiff_t row = --upcoming->rows;
    for (int n = 0; n < upcoming->tensors; n++) __builtin_prefetch(upcoming->row[n] + row * upcoming->stride[n], 0, 2);
}

/* How many arrays of one vector per token the ways of solving a panel may take from `spare`. */
#define SPARE_PER_QUERY 5
#define SPARE_PER_KEY 2

typedef struct {
    ptrdiff_t query_count, key_count;
    const ptrdiff_t *keys_seen;
    vec *queries, *keys, *values; /* The queries are scaled. */
    vec *outs;                    /* Written by the forward pass. In the backward pass, their gradients. */
    vec *grad_queries, *grad_keys, *grad_values;
    vec *spare;
    Upcoming *upcoming;
} Panel;
