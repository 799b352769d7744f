/* A few rows times a large matrix. BLAS would first repack the matrix, which takes as long as the product. */
#pragma once

#include "outer_vectors.h"
#include "step_problem.h"

#define OUTPUT_TILE 4
#define ROW_TILE (LANES == 16 ? 4 : 2) /* AVX-512 has twice the registers. */

typedef float quad __attribute__((vector_size(4 * sizeof(float))));

INLINE float sum_of(vec x) {
    const union {
        vec whole;
        quad parts[LANES / 4];
    } split = {x};
    quad sums = split.parts[0];
    UNROLLED(part, LANES / 4 - 1) sums += split.parts[part + 1];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

typedef vec Tile[ROW_TILE][OUTPUT_TILE];

INLINE void multiply_into(Tile sums, const float *from, const float *weight, ptrdiff_t stride,
                          ptrdiff_t available, int rows, int outputs) {
    UNROLLED(n, outputs) {
        __builtin_prefetch(weight + (n + OUTPUT_TILE) * stride);
        const vec weights = load(weight + n * stride, available);
        UNROLLED(row, rows) sums[row][n] += weights * load(from + row * stride, available);
    }
}

INLINE void project_tile(const Linear *linear, const float *from, float *to, bool add, ptrdiff_t first,
                         int rows, int outputs) {
    const ptrdiff_t inputs = linear->inputs;
    const float *weight = linear->weight + first * inputs;
    Tile sums;
    UNROLLED(row, rows) UNROLLED(n, outputs) sums[row][n] = ZERO;
    ptrdiff_t k = 0;
    for (; k + LANES <= inputs; k += LANES) multiply_into(sums, from + k, weight + k, inputs, LANES, rows, outputs);
    if (k < inputs) multiply_into(sums, from + k, weight + k, inputs, inputs - k, rows, outputs);
    UNROLLED(row, rows) UNROLLED(n, outputs) {
        float *out = to + row * linear->outputs + first + n;
        *out = sum_of(sums[row][n]) + (linear->bias ? linear->bias[first + n] : 0) + (add ? *out : 0);
    }
}

INLINE void project_rows(const Linear *linear, const float *from, float *to, bool add, ptrdiff_t batch,
                         ptrdiff_t first, int outputs) {
    for (; batch >= ROW_TILE; batch -= ROW_TILE, from += ROW_TILE * linear->inputs, to += ROW_TILE * linear->outputs) {
        project_tile(linear, from, to, add, first, ROW_TILE, outputs);
    }
    for (; batch; batch--, from += linear->inputs, to += linear->outputs) {
        project_tile(linear, from, to, add, first, 1, outputs);
    }
}

/* [batch, inputs] to [batch, outputs], which is added to if `add`. */
OUTLINE void project(const Linear *linear, const float *from, float *to, bool add, ptrdiff_t batch) {
#pragma omp for schedule(static)
    for (ptrdiff_t first = 0; first < linear->outputs; first += OUTPUT_TILE) {
        if (first + OUTPUT_TILE <= linear->outputs) {
            project_rows(linear, from, to, add, batch, first, OUTPUT_TILE);
        } else {
            for (ptrdiff_t n = first; n < linear->outputs; n++) project_rows(linear, from, to, add, batch, n, 1);
        }
    }
}
