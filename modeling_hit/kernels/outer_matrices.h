/* Products and transposes of the small matrices of one query. */
#pragma once

#include "outer_vectors.h"

/* 6 × 2 sums, 2 vectors of the right factor and 1 of the left fit the 16 registers of AVX2. */
#define TILE_ROWS 6
#define TILE_VECTORS 2

/* result[rows, vectors] = left[rows, depth] · right[depth, vectors]. Only `left` has strides. */
typedef struct {
    float *result;
    const float *left;
    const vec *right;
    ptrdiff_t rows, depth, vectors, left_row_stride, left_depth_stride;
    bool accumulate;
} Product;

INLINE void multiply_tile(const Product *product, ptrdiff_t row, ptrdiff_t column, int rows, int vectors) {
    const Product p = *product;
    const ptrdiff_t stride = p.vectors * LANES;
    float *result = p.result + row * stride + column * LANES;
    const float *left = p.left + row * p.left_row_stride;
    const vec *right = p.right + column;
    vec sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED(r, rows) {
        UNROLLED(v, vectors) sums[r][v] = p.accumulate ? load(result + r * stride + v * LANES, LANES) : ZERO;
    }
    for (ptrdiff_t k = 0; k < p.depth; k++, left += p.left_depth_stride, right += p.vectors) {
        UNROLLED(r, rows) {
            UNROLLED(v, vectors) sums[r][v] += left[r * p.left_row_stride] * right[v];
        }
    }
    UNROLLED(r, rows) {
        UNROLLED(v, vectors) store(result + r * stride + v * LANES, LANES, sums[r][v]);
    }
}

INLINE ptrdiff_t multiply_rows(const Product *product, ptrdiff_t row, int rows) {
    ptrdiff_t column = 0;
    for (; column + TILE_VECTORS <= product->vectors; column += TILE_VECTORS) {
        multiply_tile(product, row, column, rows, TILE_VECTORS);
    }
    if (column < product->vectors) multiply_tile(product, row, column, rows, 1);
    return rows;
}

OUTLINE void multiply(const Product *product) {
    for (ptrdiff_t row = 0; row < product->rows;) {
        switch (product->rows - row) {
        case 1: row += multiply_rows(product, row, 1); break;
        case 2: row += multiply_rows(product, row, 2); break;
        case 3: row += multiply_rows(product, row, 3); break;
        case 5: row += multiply_rows(product, row, 5); break;
        /* A whole tile would leave one or two rows, too few to keep the multipliers busy. */
        case 7:
        case 8:
        case 4: row += multiply_rows(product, row, 4); break;
        default: row += multiply_rows(product, row, TILE_ROWS);
        }
    }
}

typedef float quad __attribute__((vector_size(4 * sizeof(float)), may_alias));

#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
typedef int32_t quad_indices __attribute__((vector_size(sizeof(quad))));
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (quad_indices){__VA_ARGS__})
#endif

/* Transpose a square whose rows are `vectors` long, in blocks of 4 × 4. */
INLINE void transpose(vec *result, const vec *square, ptrdiff_t vectors) {
    ptrdiff_t quads = vectors * (LANES / 4);
    for (ptrdiff_t row = 0; row < quads; row++) {
        for (ptrdiff_t column = 0; column < quads; column++) {
            const quad *from = (const quad *)square + 4 * row * quads + column;
            quad *to = (quad *)result + 4 * column * quads + row;
            quad a = from[0], b = from[quads], c = from[2 * quads], d = from[3 * quads];
            quad ab_front = SHUFFLE(a, b, 0, 4, 1, 5), ab_back = SHUFFLE(a, b, 2, 6, 3, 7);
            quad cd_front = SHUFFLE(c, d, 0, 4, 1, 5), cd_back = SHUFFLE(c, d, 2, 6, 3, 7);
            to[0] = SHUFFLE(ab_front, cd_front, 0, 1, 4, 5);
            to[quads] = SHUFFLE(ab_front, cd_front, 2, 3, 6, 7);
            to[2 * quads] = SHUFFLE(ab_back, cd_back, 0, 1, 4, 5);
            to[3 * quads] = SHUFFLE(ab_back, cd_back, 2, 3, 6, 7);
        }
    }
}
