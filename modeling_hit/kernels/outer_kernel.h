/* The kernel of one instruction set. The file that includes it defines KERNEL, LANES and TARGET. */
#pragma once

#include <stdlib.h>

#include "outer_elementwise.h"
#include "outer_product.h"

/* Heads are dealt out in this many shares a thread, since padding makes them unequal. */
#define SHARES_PER_THREAD 8

#define FOR_BOTH_ACTIVATIONS(pass)                                      \
    OUTLINE void pass##_softmax(const Head *head) { pass(head, true); } \
    OUTLINE void pass##_tanh(const Head *head) { pass(head, false); }

FOR_BOTH_ACTIVATIONS(elementwise_forward)
FOR_BOTH_ACTIVATIONS(elementwise_backward)
FOR_BOTH_ACTIVATIONS(outer_forward)
FOR_BOTH_ACTIVATIONS(outer_backward)

/* Indexed by outer, backward and softmax. */
static void (*const passes[2][2][2])(const Head *) = {
    {{elementwise_forward_tanh, elementwise_forward_softmax},
     {elementwise_backward_tanh, elementwise_backward_softmax}},
    {{outer_forward_tanh, outer_forward_softmax}, {outer_backward_tanh, outer_backward_softmax}},
};

TARGET bool KERNEL(const Problem *p, int threads) {
    /* calloc checks its product for overflow. The spare vector is room to align the rest. */
    void *memory = calloc(1 + (p->outer ? outer_scratch(p) : elementwise_scratch(p)), sizeof(vec));
    ptrdiff_t *indices = calloc(1 + 2 * p->queries + p->keys, sizeof(ptrdiff_t));
    bool allocated = memory && indices;
    Head head = {.problem = p, .text = -1};
    if (allocated) {
        head.scratch = (vec *)((char *)memory + -(uintptr_t)memory % sizeof(vec));
        head.queries = (Tokens){.positions = indices, .length = p->queries};
        head.keys = (Tokens){.positions = indices + p->queries, .length = p->keys};
        head.keys_seen = indices + p->queries + p->keys;
    }

    ptrdiff_t items = p->batch * p->heads;
#pragma omp for schedule(dynamic, 1 + items / (threads * SHARES_PER_THREAD)) nowait
    for (ptrdiff_t item = 0; item < items; item++) {
        if (!allocated) continue;
        if (head.text != item / p->heads) select_text(&head, item / p->heads);
        head.index = item % p->heads;
        passes[p->outer][p->backward][p->softmax](&head);
    }
    free(memory);
    free(indices);
    return allocated;
}
