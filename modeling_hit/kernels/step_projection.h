/* A few rows times a large matrix. BLAS would first repack the matrix, which takes as long as the product. */
#pragma once

#include "outer_matrices.h"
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

/* LANES outputs or fewer, for the rows that `lanes` holds in `vectors` vectors an input. */
INLINE void project_lanes(const Linear *linear, const vec *lanes, float *to, bool add, ptrdiff_t rows,
                          ptrdiff_t first, int vectors) {
    const ptrdiff_t inputs = linear->inputs, left = linear->outputs - first, count = left < LANES ? left : LANES;
    const float *weight = linear->weight + first * inputs;
    vec sums[LANES * TILE_VECTORS] = {0};
    Product product = {(float *)sums, weight, (const float *)lanes, count, inputs, vectors,
                       .upcoming = weight + LANES * inputs, .upcoming_count = count * inputs};
    multiply_with(&product, (Strides){vectors * LANES, inputs, 1});
    const vec bias = linear->bias ? load(linear->bias + first, count) : ZERO;
    UNROLLED(v, vectors) {
        vec block[LANES];
        UNROLLED(n, LANES) block[n] = sums[n * vectors + v];
        transpose_in_place(block);
        for (ptrdiff_t n = 0; n < LANES && v * LANES + n < rows; n++) {
            float *out = to + (v * LANES + n) * linear->outputs + first;
            store(out, count, block[n] + bias + (add ? load(out, count) : ZERO));
        }
    }
}

/* With many rows, each gets a lane. A weight is then read once for all of them, and no sum crosses lanes. */
OUTLINE void project_many(const Linear *linear, const float *from, float *to, bool add, ptrdiff_t rows, vec *lanes) {
    const ptrdiff_t inputs = linear->inputs, vectors = vectors_for(rows);
#pragma omp for schedule(static)
    for (ptrdiff_t v = 0; v < vectors; v++) {
        rows_to_lanes(lanes + v, vectors, from + v * LANES * inputs, inputs, rows - v * LANES, inputs);
    }
#pragma omp for schedule(static)
    for (ptrdiff_t first = 0; first < linear->outputs; first += LANES) {
        if (vectors == 1) {
            project_lanes(linear, lanes, to, add, rows, first, 1);
        } else {
            project_lanes(linear, lanes, to, add, rows, first, TILE_VECTORS);
        }
    }
}

/* [batch, inputs] to [batch, outputs], which is added to if `add`. */
OUTLINE void project(const Step *s, const Linear *linear, const float *from, float *to, bool add) {
    ptrdiff_t batch = s->batch;
    while (batch > LANES / 2) {
        const ptrdiff_t rows = batch < TILE_VECTORS * LANES ? batch : TILE_VECTORS * LANES;
        project_many(linear, from, to, add, rows, (vec *)s->lanes);
        batch -= rows, from += rows * linear->inputs, to += rows * linear->outputs;
    }
    if (!batch) return;
#pragma omp for schedule(static)
    for (ptrdiff_t first = 0; first < linear->outputs; first += OUTPUT_TILE) {
        if (first + OUTPUT_TILE <= linear->outputs) {
            project_rows(linear, from, to, add, batch, first, OUTPUT_TILE);
        } else {
            for (ptrdiff_t n = first; n < linear->outputs; n++) project_rows(linear, from, to, add, batch, n, 1);
        }
    }
}
