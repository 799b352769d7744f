/* Products and transposes of the small matrices of one query. */
#pragma once

#include "outer_vectors.h"

/* A tile's sums, 2 vectors of the right factor and 1 of the left must fit the registers: 32, or 16. */
#define TILE_ROWS (LANES == 16 ? 8 : 6)
#define TILE_VECTORS 2
#define LINE_FLOATS 16
/* Heads this wide get loops of their own. With constant strides, addresses need no registers. */
#define USUAL_CHANNELS 32

/* result[rows, vectors] = left[rows, depth] · right[depth, vectors]. Rows in memory are `vectors` long. */
typedef struct {
    float *result;
    const float *left, *right;
    ptrdiff_t rows, depth, vectors;
    bool left_transposed, accumulate;
    const float *row_factors; /* If given, each row of the result is multiplied by its own. */
    /* Floats that the next query needs. Fetched a line at each step of the sums, they arrive for free. */
    const float *upcoming;
    ptrdiff_t upcoming_count;
} Product;

/* The floats between rows of the result and of `right`, and the two strides of `left`. */
typedef struct {
    ptrdiff_t row, left_row, left_depth;
} Strides;

INLINE void multiply_tile(Product *product, Strides strides, ptrdiff_t row, ptrdiff_t column, int rows, int vectors) {
    const Product p = *product;
    const ptrdiff_t stride = strides.row;
    float *result = p.result + row * stride + column * LANES;
    const float *left = p.left + row * strides.left_row;
    const float *right = p.right + column * LANES;
    vec sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED(r, rows) {
        UNROLLED(v, vectors) sums[r][v] = p.accumulate ? load(result + r * stride + v * LANES, LANES) : ZERO;
    }
    ptrdiff_t fetched = 0;
    for (ptrdiff_t k = 0; k < p.depth; k++, left += strides.left_depth, right += stride) {
        if (fetched < p.upcoming_count) __builtin_prefetch(p.upcoming + fetched, 0, 2), fetched += LINE_FLOATS;
        UNROLLED(r, rows) {
            UNROLLED(v, vectors) sums[r][v] += left[r * strides.left_row] * load(right + v * LANES, LANES);
        }
    }
    if (p.row_factors) {
        UNROLLED(r, rows) {
            UNROLLED(v, vectors) sums[r][v] *= p.row_factors[row + r];
        }
    }
    UNROLLED(r, rows) {
        UNROLLED(v, vectors) store(result + r * stride + v * LANES, LANES, sums[r][v]);
    }
    product->upcoming += fetched;
    product->upcoming_count -= fetched;
}

INLINE ptrdiff_t multiply_rows(Product *product, Strides strides, ptrdiff_t row, int rows) {
    ptrdiff_t column = 0;
    for (; column + TILE_VECTORS <= strides.row / LANES; column += TILE_VECTORS) {
        multiply_tile(product, strides, row, column, rows, TILE_VECTORS);
    }
    if (column < strides.row / LANES) multiply_tile(product, strides, row, column, rows, 1);
    return rows;
}

INLINE void multiply_with(Product *product, Strides strides) {
    ptrdiff_t row = 0;
    while (product->rows - row >= TILE_ROWS) row += multiply_rows(product, strides, row, TILE_ROWS);
    if (product->rows - row >= 4) row += multiply_rows(product, strides, row, 4);
    if (product->rows - row >= 2) row += multiply_rows(product, strides, row, 2);
    if (product->rows - row >= 1) multiply_rows(product, strides, row, 1);
}

OUTLINE void multiply(Product *product) {
    const ptrdiff_t width = product->vectors * LANES;
    if (width != USUAL_CHANNELS) {
        multiply_with(product, product->left_transposed ? (Strides){width, 1, width} : (Strides){width, width, 1});
    } else if (product->left_transposed) {
        multiply_with(product, (Strides){USUAL_CHANNELS, 1, USUAL_CHANNELS});
    } else {
        multiply_with(product, (Strides){USUAL_CHANNELS, USUAL_CHANNELS, 1});
    }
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
INLINE void transpose_in_place(vec rows[LANES]) {
    vec mixed[LANES];
    UNROLLED(round, __builtin_ctz(LANES)) {
        UNROLLED(n, LANES / 2) {
            mixed[2 * n] = SHUFFLE(rows[n], rows[n + LANES / 2], FRONT);
            mixed[2 * n + 1] = SHUFFLE(rows[n], rows[n + LANES / 2], BACK);
        }
        UNROLLED(n, LANES) rows[n] = mixed[n];
    }
}

INLINE void transpose_block(vec *to, const float *from, ptrdiff_t vectors) {
    vec rows[LANES];
    UNROLLED(n, LANES) rows[n] = load(from + n * vectors * LANES, LANES);
    transpose_in_place(rows);
    UNROLLED(n, LANES) to[n * vectors] = rows[n];
}

/* Put up to LANES rows of `width` floats side by side: lane r of to[c * to_stride] is channel c of row r. */
INLINE void rows_to_lanes(vec *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                          ptrdiff_t count, ptrdiff_t width) {
    for (ptrdiff_t c = 0; c < width; c += LANES) {
        vec rows[LANES];
        UNROLLED(n, LANES) rows[n] = n < count ? load(from + n * from_stride + c, width - c) : ZERO;
        transpose_in_place(rows);
        UNROLLED(n, LANES) if (c + n < width) to[(c + n) * to_stride] = rows[n];
    }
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
