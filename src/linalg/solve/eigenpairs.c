#include "linalg/solve/eigenpairs.h"

#include <stdlib.h>
#include <string.h>

#include "linalg/solve/pass.h"

enum {
    BY_MAGNITUDE,
    BY_REAL_PART,
    BY_IMAGINARY_PART
};

enum {
    RESIDUAL_ERRORS = 32 /* times sqrt(n) epsilons of the matrix's norm */
};

static const double near_the_largest = 0.999, tie_in_single = 3e-5, tie_in_double = 1e-10;

static int descending(const void *first, const void *second)
{
    const uni20__eigenvalue *x = first, *y = second;
    return x->key != y->key ? (x->key < y->key) - (x->key > y->key) : x->column - y->column;
}

/* Keys that tie differ by rounding, and so by device. A run of them is sorted by the next key. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes three deep. */
static void sort_by(int key, uni20__eigenvalue *values, int count, double tie)
{
    for (int j = 0; j < count; ++j) {
        const uni20_c128 z = values[j].value;
        values[j].key = key == BY_MAGNITUDE   ? uni20__abs_c128(z)
                        : key == BY_REAL_PART ? z.re
                                              : z.im;
    }
    qsort(values, (size_t)count, sizeof *values, descending);
    for (int first = 0, end = 1; key != BY_IMAGINARY_PART && first < count; first = end++) {
        const double gap = tie * uni20__abs_c128(values[first].value);
        while (end < count && values[first].key - values[end].key <= gap)
            ++end;
        if (end - first > 1)
            sort_by(key + 1, values + first, end - first, tie);
    }
}

bool uni20__eigenvalues_sort(uni20__eigenvalue *sorted, const uni20__geev *solved)
{
    for (int j = 0; j < solved->n; ++j) {
        sorted[j] =
            (uni20__eigenvalue){uni20__number_get(solved->values, solved->dtype, j), .column = j};
        if (!uni20_dtype_is_complex(solved->dtype))
            sorted[j].value.im = uni20__number_get(solved->values, solved->dtype, solved->n + j).re;
        if (!uni20__number_is_finite(sorted[j].value))
            return false;
    }
    sort_by(BY_MAGNITUDE, sorted, solved->n,
            uni20__is_single(solved->dtype) ? tie_in_single : tie_in_double);
    return true;
}

/* Gives false if the value claims a partner that the matrix has no column for. */
static bool read_vector(uni20_c128 *vector, const uni20__geev *solved, const uni20__eigenvalue *of)
{
    const int64_t n = solved->n;
    const bool paired = !uni20_dtype_is_complex(solved->dtype) && of->value.im != 0;
    const bool second = paired && of->value.im < 0;
    const int64_t column = of->column - second;
    if (column < 0 || column + paired >= n)
        return false;
    for (int64_t i = 0; i < n; ++i) {
        vector[i] = uni20__number_get(solved->vectors, solved->dtype, i + column * n);
        if (paired)
            vector[i].im =
                (second ? -1 : 1) *
                uni20__number_get(solved->vectors, solved->dtype, i + (column + 1) * n).re;
    }
    return true;
}

/* A routine's vector has a norm near 1 already. Gives false for any other. */
static bool fix_gauge(uni20_c128 *vector, int n)
{
    double total = 0, largest = 0;
    for (int i = 0; i < n; ++i) {
        total += uni20__abs2_c128(vector[i]);
        largest = larger(uni20__abs2_c128(vector[i]), largest);
    }
    if (!(total >= DBL_MIN && total <= DBL_MAX))
        return false;
    int pivot = 0;
    while (uni20__abs2_c128(vector[pivot]) < near_the_largest * near_the_largest * largest)
        ++pivot;
    const uni20_c128 factor =
        uni20__step_turn(uni20__make_c128(1 / sqrt(total), 0), vector[pivot], -1);
    for (int i = 0; i < n; ++i)
        vector[i] = uni20__multiply_c128(vector[i], factor);
    vector[pivot].im = 0;
    return true;
}

/* The check is of one fixed, irregular combination p of the pairs: a (v p) = v diag(w) p. */
bool uni20__eigenvectors_write(void *v, uni20_dtype dtype, const uni20__geev *solved,
                               const uni20__eigenvalue *sorted, const char *a, double factor,
                               uni20_c128 *room)
{
    const int n = solved->n;
    uni20_c128 *vector = room, *mixture = vector + n, *residual = mixture + n;
    double weights = 0, entries = 0, error = 0;
    memset(mixture, 0, 2 * (size_t)n * sizeof *room);
    for (int j = 0; j < n; ++j) {
        if (!read_vector(vector, solved, &sorted[j]) || !fix_gauge(vector, n))
            return false;
        const double weight = 2 + uni20__step_noise(j, 0);
        const uni20_c128 weighted = uni20__multiply_by_real_c128(sorted[j].value, -weight);
        weights += weight * weight;
        for (int i = 0; i < n; ++i) {
            uni20__number_set(v, dtype, i + (int64_t)j * n, vector[i]);
            mixture[i] = uni20__plus_weighted(mixture[i], weight, vector[i]);
            residual[i] = uni20__multiply_add_c128(weighted, vector[i], residual[i]);
        }
    }
    for (int j = 0; j < n; ++j)
        for (int i = 0; i < n; ++i) {
            const uni20_c128 entry = uni20__multiply_by_real_c128(
                uni20__number_get(a, solved->dtype, i + (int64_t)j * n), factor);
            entries += uni20__abs2_c128(entry);
            residual[i] = uni20__multiply_add_c128(entry, mixture[j], residual[i]);
        }
    for (int i = 0; i < n; ++i)
        error += uni20__abs2_c128(residual[i]);
    return sqrt(error) <= RESIDUAL_ERRORS * uni20__epsilon_of(dtype) * sqrt(n * weights * entries);
}
