/* One call of outer-product attention, as the module hands it to an instruction set's kernel. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A float32 tensor [batch, heads, length, width] whose last stride is 1. */
typedef struct {
    float *data;
    ptrdiff_t text_stride, head_stride, row_stride;
} Tensor;

/* A bool tensor [batch, length]. Without data, every token is real. */
typedef struct {
    const unsigned char *data;
    ptrdiff_t text_stride, row_stride;
} Mask;

typedef struct {
    ptrdiff_t batch, heads, queries, keys, channels;
    Tensor query, key, value;
    Mask key_mask, query_mask;
    Tensor out; /* Written by the forward pass. In the backward pass, its gradient. */
    Tensor grad_query, grad_key, grad_value;
    bool backward, causal, outer, softmax;
    float scale;
} Problem;

/* Every thread of a team calls it, and they share the heads. False if memory ran out. */
typedef bool Kernel(const Problem *problem, int threads);

/* Defining PORTABLE_LANES builds the portable kernel alone, with vectors that wide. */
#if defined(__x86_64__) && !defined(PORTABLE_LANES)
#define X86_KERNELS
Kernel attend_avx512, attend_avx2;
#endif
Kernel attend_portable;
