/* One vector of a head's channels. In the element-wise form it is a problem of its own. */
#pragma once

#include "outer_vectors.h"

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
} Panel;
