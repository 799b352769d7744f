/* Products and transposes of the small matrices of one query. */
#pragma once

#include "outer_vectors.h"

/* A tile's sums, 2 vectors of the right factor and 1 of the left must fit the registers: 32, or 16. */
#define TILE_ROWS (LANES == 16 ? 8 : 6)
#define TILE_VECTORS 2
#define LINE_FLOATS 16

/* result[rows, vectors] = left[rows, depth] · right[depth, vectors]. Only `left` has strides. */
typedef struct {
    float *result;
    const float *left, *right;
    ptrdiff_t rows, depth, vectors, left_row_stride, left_depth_stride;
    bool accumulate;
    /* Floats that the next query needs. Fetched a line at each step of the sums, they arrive for free. */
    const float *upcoming;
    ptrdiff_t upcoming_count;
} Product;

INLINE void multiply_tile(Product *product, ptrdiff_t row, ptrdiff_t column, int rows, int vectors) {
    const Product p = *product;
    const ptrdiff_t stride = p.vectors * LANES;
    float *result = p.result + row * stride + column * LANES;
    const float *left = p.left + row * p.left_row_stride;
    const float *right = p.right + column * LANES;
    vec sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED(r, rows) {
        UNROLLED(v, vectors) sums[r][v] = p.accumulate ? load(result + r * stride + v * LANES, LANES) : ZERO;
    }
    ptrdiff_t fetched = 0;
    for (ptrdiff_t k = 0; k < p.depth; k++, left += p.left_depth_stride, right += stride) {
        if (fetched < p.upcoming_count) __builtin_prefetch(p.upcoming + fetched), fetched += LINE_FLOATS;
        UNROLLED(r, rows) {
            UNROLLED(v, vectors) sums[r][v] += left[r * p.left_row_stride] * load(right + v * LANES, LANES);
        }
    }
    UNROLLED(r, rows) {
        UNROLLED(v, vectors) store(result + r * stride + v * LANES, LANES, sums[r][v]);
    }
    product->upcoming += fetched;
    product->upcoming_count -= fetched;
}

INLINE ptrdiff_t multiply_rows(Product *product, ptrdiff_t row, int rows) {
    ptrdiff_t column = 0;
    for (; column + TILE_VECTORS <= product->vectors; column += TILE_VECTORS) {
        multiply_tile(product, row, column, rows, TILE_VECTORS);
    }
    if (column < product->vectors) multiply_tile(product, row, column, rows, 1);
    return rows;
}

OUTLINE void multiply(Product *product) {
    ptrdiff_t row = 0;
    while (product->rows - row >= TILE_ROWS) row += multiply_rows(product, row, TILE_ROWS);
    if (product->rows - row >= 4) row += multiply_rows(product, row, 4);
    if (product->rows - row >= 2) row += multiply_rows(product, row, 2);
    if (product->rows - row >= 1) multiply_rows(product, row, 1);
}

/* Lane n of the two results: the front halves of a and b interleaved, and the back halves. */
#define FRONT(n) (n) / 2 + (n) % 2 * LANES
#define BACK(n) FRONT(n) + LANES / 2
#define FOUR_LANES(index, n) index(n), index(n + 1), index(n + 2), index(n + 3)
#if LANES == 4
#define ALL_LANES(index) FOUR_LANES(index, 0)
#elif LANES == 8
#define ALL_LANES(index) FOUR_LANES(index, 0), FOUR_LANES(index, 4)
#else
#define ALL_LANES(index) FOUR_LANES(index, 0), FOUR_LANES(index, 4), FOUR_LANES(index, 8), FOUR_LANES(index, 12)
#endif

#ifdef __clang__
#define SHUFFLE(a, b, index) __builtin_shufflevector(a, b, ALL_LANES(index))
#else
#define SHUFFLE(a, b, index) __builtin_shuffle(a, b, (bits){ALL_LANES(index)})
#endif

/* Interleaving the upper rows with the lower ones, log2(LANES) times over, transposes a block. */
INLINE void transpose_block(vec *to, const float *from, ptrdiff_t vectors) {
    vec rows[LANES], mixed[LANES];
    UNROLLED(n, LANES) rows[n] = load(from + n * vectors * LANES, LANES);
    UNROLLED(round, __builtin_ctz(LANES)) {
        UNROLLED(n, LANES / 2) {
            mixed[2 * n] = SHUFFLE(rows[n], rows[n + LANES / 2], FRONT);
            mixed[2 * n + 1] = SHUFFLE(rows[n], rows[n + LANES / 2], BACK);
        }
        UNROLLED(n, LANES) rows[n] = mixed[n];
    }
    UNROLLED(n, LANES) to[n * vectors] = rows[n];
}

/* Transpose a square whose rows are `vectors` long. */
OUTLINE void transpose(vec *result, const float *square, ptrdiff_t vectors) {
    for (ptrdiff_t row = 0; row < vectors; row++) {
        for (ptrdiff_t column = 0; column < vectors; column++) {
            const float *block = square + (row * LANES * vectors + column) * LANES;
            transpose_block(result + column * LANES * vectors + row, block, vectors);
        }
    }
}
