/* FAME's self-attention over texts that lie end to end without padding, for inference. */
#pragma once

#include <stdint.h>

#include "outer_problem.h"

typedef struct {
    const float *projected; /* [tokens, query or key or value, branch, heads, head_size] */
    float *out;             /* [tokens, heads, head_size] */
    const int64_t *ends;    /* Where each text ends, among the tokens. */
    const float *rotation;  /* [longest, cosine or signed sine, head_size], or NULL */
    ptrdiff_t texts, longest, heads, head_size, branches;
    float outer_share, outer_scale;
    int softmax;
} Packed;

/* Every thread of a team calls it, and they share the texts. False if memory ran out. */
typedef bool Encoder(const Packed *packed);

#ifdef X86_KERNELS
Encoder encode_avx512, encode_avx2;
#endif
Encoder encode_portable;
