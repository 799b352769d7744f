/* The decoding step of one instruction set. The file that includes it defines STEPPER, LANES and TARGET. */
#pragma once

#include "step_attention.h"

OUTLINE void normalize(const Step *s, const Norm *norm, float *to) {
#pragma omp for schedule(static)
    for (ptrdiff_t row = 0; row < s->batch; row++) {
        const float *x = s->hidden + row * s->width;
        const ptrdiff_t width = s->width;
        vec sums = ZERO, squares = ZERO;
        for (ptrdiff_t c = 0; c < width; c += LANES) sums += load(x + c, width - c);
        const float mean = sum_of(sums) / width;
        ptrdiff_t whole = 0;
        for (; whole + LANES <= width; whole += LANES) {
            const vec centred = load(x + whole, LANES) - mean;
            squares += centred * centred;
        }
        float total = sum_of(squares);
        for (ptrdiff_t c = whole; c < width; c++) total += (x[c] - mean) * (x[c] - mean);
        const float scale = 1 / sqrtf(total / width + norm->epsilon);
        for (ptrdiff_t c = 0, left = width; left > 0; c += LANES, left -= LANES) {
            const vec scaled = (load(x + c, left) - mean) * scale;
            store(to + row * width + c, left, scaled * load(norm->weight + c, left) + load(norm->bias + c, left));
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

/* From `hidden` to `wide`. */
INLINE void open_sublayer(const Step *s, const Sublayer *layer) {
    if (s->pre_norm) normalize(s, &layer->norm, s->narrow);
    project(s, &layer->in, s->pre_norm ? s->narrow : s->hidden, s->wide, false);
}

/* From `narrow` back to `hidden`. */
INLINE void close_sublayer(const Step *s, const Sublayer *layer) {
    project(s, &layer->out, s->narrow, s->hidden, true);
    if (!s->pre_norm) normalize(s, &layer->norm, s->hidden);
}

TARGET void STEPPER(const Step *s) {
    for (const Sublayer *layer = s->sublayers; layer < s->sublayers + s->depth; layer++) {
        open_sublayer(s, layer);
        (layer->kind <= CROSS_ATTENTION ? attend : activate)(s, layer);
        close_sublayer(s, layer);
    }
    if (s->pre_norm) normalize(s, &s->final_norm, s->hidden);
    project(s, &s->output, s->hidden, s->logits, false);
}
