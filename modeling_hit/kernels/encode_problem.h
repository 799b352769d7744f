/* An encoder over texts that lie end to end without padding, for inference. */
#pragma once

#include <stdint.h>

#include "step_problem.h"

typedef struct {
    /* Its rows are all the tokens, and its rotation has a row for each position. It brings no room to work in. */
    const Step *stack;
    const int64_t *starts; /* Where each text starts among the tokens, and where the last one ends. */
    ptrdiff_t texts, longest;
} Packed;

/* Every thread of a team calls it, and they share the tokens. False if memory ran out. */
typedef bool Encoder(const Packed *packed);

#ifdef X86_KERNELS
Encoder encode_avx512, encode_avx2;
#endif
Encoder encode_portable;
