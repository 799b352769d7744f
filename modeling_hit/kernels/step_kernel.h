/* The decoding step of one instruction set. The file that includes it defines STEPPER, LANES and TARGET. */
#pragma once

#include "step_attention.h"

OUTLINE void normalize(const Step *s, const Norm *norm, float *to) {
#pragma omp for schedule(static)
    for (ptrdiff_t row = 0; row < s->batch; row++) {
        const float *x = s->hidden + row * s->width;
        float mean = 0, squares = 0;
#pragma omp simd reduction(+ : mean)
        for (ptrdiff_t c = 0; c < s->width; c++) mean += x[c];
        mean /= s->width;
#pragma omp simd reduction(+ : squares)
        for (ptrdiff_t c = 0; c < s->width; c++) squares += (x[c] - mean) * (x[c] - mean);
        const float scale = 1 / sqrtf(squares / s->width + norm->epsilon);
        for (ptrdiff_t c = 0; c < s->width; c++) {
            to[row * s->width + c] = (x[c] - mean) * scale * norm->weight[c] + norm->bias[c];
        }
    }
}

INLINE vec silu(vec x) {
    vec power = smaller(splat(EXPONENT_LIMIT), larger(splat(-EXPONENT_LIMIT), -LOG2_E * x));
    exponentiate(&power, 1, false);
    return x / (1 + power);
}

/* From `wide` to `narrow`. In a gated sublayer, the second half of a row multiplies the first. */
OUTLINE void activate(const Step *s, const Sublayer *layer) {
    const ptrdiff_t inner = layer->out.inputs;
#pragma omp for schedule(static)
    for (ptrdiff_t row = 0; row < s->batch; row++) {
        const float *from = s->wide + row * layer->in.outputs;
        for (ptrdiff_t c = 0; c < inner; c += LANES) {
            vec x = load(from + c, inner - c);
            x = layer->kind == SILU ? silu(x) : larger(ZERO, x);
            if (layer->in.outputs > inner) x *= load(from + inner + c, inner - c);
            store(s->narrow + row * inner + c, inner - c, x);
        }
    }
}

TARGET void STEPPER(const Step *s) {
    for (const Sublayer *layer = s->sublayers; layer < s->sublayers + s->depth; layer++) {
        if (s->pre_norm) normalize(s, &layer->norm, s->narrow);
        project(s, &layer->in, s->pre_norm ? s->narrow : s->hidden, s->wide, false);
        (layer->kind <= CROSS_ATTENTION ? attend : activate)(s, layer);
        project(s, &layer->out, s->narrow, s->hidden, true);
        if (!s->pre_norm) normalize(s, &layer->norm, s->hidden);
    }
    if (s->pre_norm) normalize(s, &s->final_norm, s->hidden);
    project(s, &s->output, s->hidden, s->logits, false);
}
