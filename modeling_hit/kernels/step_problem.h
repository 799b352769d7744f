/* One token of decoding for each live row of a batch. sublayers.py declares the same structures. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "outer_problem.h"

typedef struct {
    const float *weight, *bias; /* [outputs, inputs], and [outputs] or NULL */
    ptrdiff_t outputs, inputs;
} Linear;

typedef struct {
    const float *weight, *bias;
    float epsilon;
} Norm;

enum { SELF_ATTENTION, CROSS_ATTENTION, RELU, SILU };

typedef struct {
    int kind;
    Norm norm;
    Linear in, out;
    float outer_share;
    float *known;              /* [first rows, key or value, branch, heads, capacity, head_size] */
    const unsigned char *mask; /* [first rows, capacity] */
    ptrdiff_t capacity;
} Sublayer;

typedef struct {
    const Sublayer *sublayers;
    ptrdiff_t depth, width, heads, branches;
    bool pre_norm, softmax;
    float outer_scale;
    Norm final_norm; /* Applied under pre_norm alone. */
    Linear output;
    ptrdiff_t batch, past;
    const ptrdiff_t *rows;  /* Each live row's place among the first rows. */
    const float *rotation;  /* [batch, cosine or signed sine, head_size], or NULL */
    float *hidden, *logits; /* [batch, width], read and written, and [batch, output.outputs] */
    float *narrow, *wide;   /* Room for any sublayer's `out.inputs` and `in.outputs` for each row. */
    float *lanes;           /* Two aligned vectors for each input of any projection. */
    float *scratch;         /* For each thread, three aligned vectors for each token of any capacity. */
    ptrdiff_t scratch_stride;
} Step;

/* Every thread of a team calls it. */
typedef void Stepper(const Step *step);

#ifdef X86_KERNELS
Stepper step_avx512, step_avx2;
#endif
Stepper step_portable;
