/* A softmax panel solved in time N + M, where every query sees every key.

   Map queries to s and keys to u in [-1, 1], so that a score is reach · s · u plus a constant that
   softmax ignores. Then Taylor's series parts the queries from the keys:

       Σ_j exp(reach · s · u_j) · v_j  =  Σ_p  (reach^p / p!) · s^p · (Σ_j u_j^p · v_j)

   It is cut where the rest is below float32's rounding. Where that would take too many terms, or
   terms would cancel, these functions return false and the panel is solved by pairs. */
#pragma once

#include "outer_panel.h"
#include "outer_weights.h"

#define MOST_TERMS 72
#define FEWEST_TERMS 8
#define TRUNCATION 0x1p-25f
/* How far the even terms may exceed the whole sum: cancellation then costs at most four bits. */
#define MOST_CANCELLATION 16.0f
/* A pair of query and key takes as long as this many terms of one token. */
#define TERMS_PER_PAIR 3
/* Spans of zero are raised to this, to be divided by. */
#define SMALLEST_SPAN 0x1p-60f
/* Points worked on side by side. Even and odd powers go apart, which doubles the independent chains. */
#define POINT_GROUP 4

typedef struct {
    int terms;                /* Even. */
    vec taylor[MOST_TERMS];   /* reach^p / p! */
    vec query_span, key_span; /* Their product is the reach. */
    vec *s, *u;
    Upcoming *upcoming;
    /* Σ_j u_j^p and Σ_j u_j^p · v_j. A derivative needs one more power, and they come in twos. */
    vec key_moments[MOST_TERMS + 2], value_moments[MOST_TERMS + 2];
} Series;

/* moments[p] = Σ_n weights[n] · points[n]^p, for each power that is needed. Without weights, each is 1. */
OUTLINE void sum_moments(vec *moments, const Series *series, const vec *points, const vec *weights, ptrdiff_t count) {
    const int powers = series->terms + 2;
    for (int p = 0; p < powers; p++) moments[p] = ZERO;
    for (ptrdiff_t first = 0; first < count; first += POINT_GROUP) {
        fetch_a_row(series->upcoming);
        vec x[POINT_GROUP], square[POINT_GROUP], term[POINT_GROUP];
        UNROLLED(n, POINT_GROUP) {
            x[n] = term[n] = ZERO;
            if (first + n < count) x[n] = points[first + n], term[n] = weights ? weights[first + n] : splat(1);
            square[n] = x[n] * x[n];
        }
        for (int p = 0; p < powers; p += 2) {
            vec even = term[0], odd = term[0] * x[0];
            UNROLLED(n, POINT_GROUP - 1) even += term[n + 1], odd += term[n + 1] * x[n + 1];
            UNROLLED(n, POINT_GROUP) term[n] *= square[n];
            moments[p] += even;
            moments[p + 1] += odd;
        }
    }
}

/* sums[n] = Σ_p taylor[p] · moments[p] · points[n]^p. Returns the lanes where one is small beside its even terms. */
OUTLINE bits sum_series(vec *sums, const Series *series, const vec *moments, const vec *points, ptrdiff_t count) {
    const int terms = series->terms;
    vec coefficients[MOST_TERMS];
    for (int p = 0; p < terms; p++) coefficients[p] = series->taylor[p] * moments[p];
    bits cancelled = {0};
    for (ptrdiff_t first = 0; first < count; first += POINT_GROUP) {
        fetch_a_row(series->upcoming);
        vec square[POINT_GROUP], even[POINT_GROUP], odd[POINT_GROUP];
        UNROLLED(n, POINT_GROUP) {
            square[n] = first + n < count ? points[first + n] * points[first + n] : ZERO;
            even[n] = coefficients[terms - 2];
            odd[n] = coefficients[terms - 1];
        }
        for (int p = terms - 4; p >= 0; p -= 2) {
            UNROLLED(n, POINT_GROUP) {
                even[n] = even[n] * square[n] + coefficients[p];
                odd[n] = odd[n] * square[n] + coefficients[p + 1];
            }
        }
        UNROLLED(n, POINT_GROUP) {
            if (first + n >= count) break;
            vec sum = even[n] + odd[n] * points[first + n];
            cancelled |= (bits)(even[n] > MOST_CANCELLATION * sum);
            sums[first + n] = sum;
        }
    }
    return cancelled;
}

/* Fill `terms` and `taylor`, unless some lane needs more terms than `affordable`. */
INLINE bool truncate_series(Series *series, int affordable) {
    vec reach = series->query_span * series->key_span, term = splat(1), sum = ZERO;
    for (int p = 0; p + 2 <= affordable; p += 2) {
        UNROLLED(n, 2) {
            sum += series->taylor[p + n] = term;
            term *= reach * (1.0f / (p + n + 1));
        }
        /* Written so that an infinite or NaN reach never passes. */
        if (!any(~(bits)(term < TRUNCATION * sum))) {
            series->terms = p + 2;
            return true;
        }
    }
    return false;
}

/* Fill `series`, and each query's softmax denominator and output, if this panel suits the series. */
INLINE bool expand(const Panel *panel, Series *series, vec **spare, vec *totals, vec *outs) {
    const ptrdiff_t queries = panel->query_count, keys = panel->key_count;
    if (!queries || panel->keys_seen[0] < keys) return false;
    if (TERMS_PER_PAIR * queries * keys < FEWEST_TERMS * (queries + keys)) return false;
    ptrdiff_t affordable = TERMS_PER_PAIR * queries * keys / (queries + keys);

    KeyRange range = empty_range();
    extend_range(&range, panel->keys, keys);
    vec centre = 0.5f * range.lowest + 0.5f * range.highest, query_span = splat(SMALLEST_SPAN);
    for (ptrdiff_t i = 0; i < queries; i++) query_span = larger(magnitude(panel->queries[i]), query_span);
    series->upcoming = panel->upcoming;
    series->query_span = query_span;
    series->key_span = larger(splat(SMALLEST_SPAN), larger(range.highest - centre, centre - range.lowest));
    if (!truncate_series(series, affordable < MOST_TERMS ? affordable : MOST_TERMS)) return false;

    vec *s = series->s = take(spare, queries), *u = series->u = take(spare, keys);
    vec per_query_span = 1 / query_span, per_key_span = 1 / series->key_span;
    for (ptrdiff_t i = 0; i < queries; i++) s[i] = panel->queries[i] * per_query_span;
    for (ptrdiff_t j = 0; j < keys; j++) u[j] = (panel->keys[j] - centre) * per_key_span;

    sum_moments(series->key_moments, series, u, NULL, keys);
    if (any(sum_series(totals, series, series->key_moments, s, queries))) return false;
    sum_moments(series->value_moments, series, u, panel->values, keys);
    sum_series(outs, series, series->value_moments, s, queries);
    for (ptrdiff_t i = 0; i < queries; i++) outs[i] /= totals[i];
    return true;
}

OUTLINE bool series_forward(const Panel *panel) {
    Series series;
    vec *spare = panel->spare, *totals = take(&spare, panel->query_count);
    return expand(panel, &series, &spare, totals, panel->outs);
}

/* Moments shifted by one power give the sums that have one more factor of u, or of s. */
OUTLINE bool series_backward(const Panel *panel) {
    const ptrdiff_t queries = panel->query_count, keys = panel->key_count;
    Series series;
    vec *spare = panel->spare, *totals = take(&spare, queries), *outs = take(&spare, queries);
    if (!expand(panel, &series, &spare, totals, outs)) return false;

    /* With e = exp(score), a score's gradient is e · (share · v - share · out), for share = grad / total. */
    vec *shares = take(&spare, queries), *out_shares = take(&spare, queries), *grad_queries = panel->grad_queries;
    vec *key_sums = out_shares;
    sum_series(grad_queries, &series, series.value_moments + 1, series.s, queries);
    sum_series(key_sums, &series, series.key_moments + 1, series.s, queries);
    for (ptrdiff_t i = 0; i < queries; i++) {
        shares[i] = panel->outs[i] / totals[i];
        grad_queries[i] = (grad_queries[i] - outs[i] * key_sums[i]) * shares[i] * series.key_span;
        out_shares[i] = shares[i] * outs[i];
    }

    vec moments[MOST_TERMS + 2], *out_sums = take(&spare, keys), *grad_keys = panel->grad_keys;
    sum_moments(moments, &series, series.s, shares, queries);
    sum_series(panel->grad_values, &series, moments, series.u, keys);
    sum_series(grad_keys, &series, moments + 1, series.u, keys);
    sum_moments(moments, &series, series.s, out_shares, queries);
    sum_series(out_sums, &series, moments + 1, series.u, keys);
    for (ptrdiff_t j = 0; j < keys; j++) {
        grad_keys[j] = (grad_keys[j] * panel->values[j] - out_sums[j]) * series.query_span;
    }
    return true;
}
