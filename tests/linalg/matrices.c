#include "matrices.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <uni20/copy.h>

#include "tests/support/numbers.h"
#include "tests/support/tap.h"
#include "tests/support/views.h"

#define AT(x, i, j) ((x).at[(i) * (x).columns + (j)])

static bool is_single(uni20_dtype dtype)
{
    return uni20_dtype_real(dtype) == UNI20_F32;
}

static matrix zeros(int64_t rows, int64_t columns)
{
    return (matrix){rows, columns,
                    test_allocate((size_t)(rows * columns) * sizeof(double complex))};
}

static double complex random_number(rng *random, uni20_dtype dtype)
{
    const double re = (double)(int64_t)rng_next(random) * 0x1p-63;
    const double im = (double)(int64_t)rng_next(random) * 0x1p-63;
    return uni20_dtype_is_complex(dtype) ? re + im * I : re;
}

/* Applies a random reflection to each of `count` vectors of `length` elements. */
static void reflect(rng *random, uni20_dtype dtype, double complex *at, int64_t length,
                    int64_t stride, int64_t count, int64_t step)
{
    double complex *normal = test_allocate((size_t)length * sizeof *normal);
    double squares = 0;
    for (int64_t i = 0; i < length; ++i) {
        normal[i] = random_number(random, dtype);
        squares += creal(normal[i] * conj(normal[i]));
    }
    for (int64_t j = 0; j < count; ++j) {
        double complex overlap = 0;
        for (int64_t i = 0; i < length; ++i)
            overlap += conj(normal[i]) * at[i * stride + j * step];
        for (int64_t i = 0; i < length; ++i)
            at[i * stride + j * step] -= 2 / squares * overlap * normal[i];
    }
    free(normal);
}

matrix matrix_with_singular_values(rng *random, uni20_dtype dtype, int64_t rows, int64_t columns,
                                   const double *values)
{
    const matrix x = zeros(rows, columns);
    for (int64_t i = 0; i < rows && i < columns; ++i)
        AT(x, i, i) = values[i];
    for (int turn = 0; turn < 8; ++turn) {
        reflect(random, dtype, x.at, rows, columns, columns, 1);
        reflect(random, dtype, x.at, columns, 1, rows, columns);
    }
    return x;
}

static matrix by_spectrum(rng *random, uni20_dtype dtype, matrix_kind kind, int64_t rows,
                          int64_t columns)
{
    const int64_t k = rows < columns ? rows : columns;
    double *values = test_allocate((size_t)k * sizeof *values);
    for (int64_t i = 0; i < k; ++i)
        values[i] = kind == MATRIX_GRADED      ? pow(1e-20, (double)i / (double)k)
                    : kind == MATRIX_DEFICIENT ? (2 * i < k) / (double)(i + 1)
                                               : 1;
    const matrix x = matrix_with_singular_values(random, dtype, rows, columns, values);
    free(values);
    return x;
}

matrix matrix_make(rng *random, uni20_dtype dtype, matrix_kind kind, int64_t rows, int64_t columns)
{
    if (kind == MATRIX_GRADED || kind == MATRIX_DEFICIENT || kind == MATRIX_REPEATED)
        return by_spectrum(random, dtype, kind, rows, columns);
    const matrix x = zeros(rows, columns);
    if (kind == MATRIX_ZERO)
        return x;
    const double complex constant = random_number(random, dtype);
    for (int64_t i = 0; i < rows * columns; ++i)
        if (kind == MATRIX_CONSTANT)
            x.at[i] = constant;
        else if (kind == MATRIX_RANDOM ||
                 (kind == MATRIX_SPARSE && rng_between(random, 0, (rows + columns) / 2) == 0))
            x.at[i] = random_number(random, dtype);
    return x;
}

void matrix_upload(uni20_stream *stream, uni20_tensor view, matrix x)
{
    void *array = test_allocate(view_bytes(&view));
    for (int64_t i = 0; i < x.rows * x.columns; ++i)
        element_set(array, view.dtype, i, x.at[i]);
    CHECK_OK(uni20_upload(stream, view, array));
    free(array);
}

matrix matrix_download(uni20_stream *stream, uni20_tensor view)
{
    const matrix x = zeros(view.extents[0], view.rank == 2 ? view.extents[1] : 1);
    void *array = test_allocate(view_bytes(&view));
    CHECK_OK(uni20_download(stream, array, view));
    for (int64_t i = 0; i < x.rows * x.columns; ++i)
        x.at[i] = (double complex)element_get(array, view.dtype, i);
    free(array);
    return x;
}

uni20_tensor tensor_from(uni20_stream *stream, uni20_dtype dtype, matrix x)
{
    const uni20_tensor made = counting_tensor(stream, dtype, EXTENTS(x.rows, x.columns));
    matrix_upload(stream, made, x);
    free(x.at);
    return made;
}

/* A Gram matrix may be off by the library's limit in each entry, and has its own rounding. */
double factor_tolerance(uni20_tensor a)
{
    const double m = (double)a.extents[0], n = (double)a.extents[1];
    const double growth = fmin(m, n) + sqrt(fmax(m, n)) + fmax(m, n) / 128;
    return 40 * growth * (is_single(a.dtype) ? FLT_EPSILON : DBL_EPSILON);
}

static bool within(const char *what, double error, double tolerance)
{
    if (!(error <= tolerance))
        FAIL("%s is %g, but at most %g is allowed", what, error, tolerance);
    return error <= tolerance;
}

/* Of the columns, or else of the rows. */
static bool check_orthonormal(matrix x, bool columns, double tolerance)
{
    const int64_t count = columns ? x.columns : x.rows, length = columns ? x.rows : x.columns;
    for (int64_t p = 0; p < count; ++p)
        for (int64_t q = 0; q <= p; ++q) {
            double complex entry = -(p == q);
            for (int64_t i = 0; i < length; ++i)
                entry +=
                    columns ? conj(AT(x, i, p)) * AT(x, i, q) : AT(x, p, i) * conj(AT(x, q, i));
            if (!within("an entry of a Gram matrix, less the identity", cabs(entry), tolerance))
                return false;
        }
    return true;
}

/* In each column, the first entry within 0.1% of the largest is real and positive. Rounding may
 * move an entry across that line. */
static bool check_gauge(matrix x)
{
    for (int64_t j = 0; j < x.columns; ++j) {
        double largest = 0;
        for (int64_t i = 0; i < x.rows; ++i)
            largest = fmax(largest, cabs(AT(x, i, j)));
        for (int64_t i = 0;; ++i) {
            const double complex z = AT(x, i, j);
            if (cimag(z) == 0 && creal(z) >= 0.99899 * largest)
                break;
            if (!CHECK(cabs(z) < 0.99901 * largest))
                return false;
        }
    }
    return true;
}

static void scale(matrix x, int exponent)
{
    for (int64_t i = 0; i < x.rows * x.columns; ++i)
        x.at[i] = ldexp(creal(x.at[i]), exponent) + ldexp(cimag(x.at[i]), exponent) * I;
}

/* What a check has downloaded: a = left diag(values) right. Without values, they are ones. */
typedef struct factors {
    matrix a, left, values, right;
} factors;

/* Scales the factors, so that no square overflows. A subnormal one has lost some precision. */
static bool check_product(factors f, uni20_tensor a, double discarded, double tolerance)
{
    double peak = 0, squares = 0, errors = 0;
    for (int64_t i = 0; i < f.a.rows * f.a.columns; ++i)
        peak = fmax(peak, cabs(f.a.at[i]));
    int exponent;
    (void)frexp(peak, &exponent);
    scale(f.a, -exponent);
    scale(f.values.at ? f.values : f.right, -exponent);
    for (int64_t i = 0; i < f.a.rows; ++i)
        for (int64_t j = 0; j < f.a.columns; ++j) {
            double complex error = AT(f.a, i, j);
            squares += creal(error * conj(error));
            for (int64_t p = 0; p < f.left.columns; ++p)
                error -= AT(f.left, i, p) * (f.values.at ? f.values.at[p] : 1) * AT(f.right, p, j);
            errors += creal(error * conj(error));
        }
    const double least = ldexp(is_single(a.dtype) ? FLT_TRUE_MIN : DBL_TRUE_MIN, -exponent);
    return within("the residual", fabs(sqrt(errors) - sqrt(discarded * squares)),
                  tolerance * sqrt(squares) + least * (double)(f.a.rows + f.a.columns));
}

static bool finish(factors f, uni20_tensor a, bool passed)
{
    if (!passed)
        view_note("a", &a);
    free(f.a.at);
    free(f.left.at);
    free(f.values.at);
    free(f.right.at);
    return passed;
}

bool check_svd(uni20_stream *stream, uni20_tensor u, uni20_tensor s, uni20_tensor vh,
               uni20_tensor a, double discarded)
{
    const factors f = {matrix_download(stream, a), matrix_download(stream, u),
                       matrix_download(stream, s), matrix_download(stream, vh)};
    bool passed = true;
    for (int64_t i = 0; i < f.values.rows && passed; ++i)
        passed =
            CHECK(creal(f.values.at[i]) >= (i + 1 < f.values.rows ? creal(f.values.at[i + 1]) : 0));
    return finish(f, a,
                  passed && check_orthonormal(f.left, true, factor_tolerance(a)) &&
                      check_gauge(f.left) &&
                      check_orthonormal(f.right, false, factor_tolerance(a)) &&
                      check_product(f, a, discarded, factor_tolerance(a)));
}

bool check_eigh(uni20_stream *stream, uni20_tensor w, uni20_tensor v, uni20_tensor a)
{
    const int64_t n = a.extents[0];
    const factors f = {matrix_download(stream, a), matrix_download(stream, v),
                       matrix_download(stream, w), zeros(n, n)};
    bool passed = true;
    for (int64_t i = 0; i < n; ++i) {
        passed = passed && CHECK(i == 0 || creal(f.values.at[i]) >= creal(f.values.at[i - 1]));
        for (int64_t j = 0; j < n; ++j) {
            AT(f.right, i, j) = conj(AT(f.left, j, i));
            if (j >= i)
                AT(f.a, i, j) = j == i ? creal(AT(f.a, i, i)) : conj(AT(f.a, j, i));
        }
    }
    return finish(f, a,
                  passed && check_orthonormal(f.left, true, factor_tolerance(a)) &&
                      check_gauge(f.left) && check_product(f, a, 0, factor_tolerance(a)));
}

bool check_isometry_times(uni20_stream *stream, uni20_tensor q, uni20_tensor r, uni20_tensor a,
                          double loss)
{
    const factors f = {.a = matrix_download(stream, a),
                       .left = matrix_download(stream, q),
                       .right = matrix_download(stream, r)};
    return finish(
        f, a, check_orthonormal(f.left, true, factor_tolerance(a)) && check_product(f, a, 0, loss));
}

bool check_qr(uni20_stream *stream, uni20_tensor q, uni20_tensor r, uni20_tensor a)
{
    const matrix x = matrix_download(stream, r);
    bool passed = true;
    for (int64_t i = 0; i < x.rows && passed; ++i) {
        passed = CHECK(creal(AT(x, i, i)) >= 0 && cimag(AT(x, i, i)) == 0);
        for (int64_t j = 0; j < i && passed; ++j)
            passed = CHECK(AT(x, i, j) == 0);
    }
    free(x.at);
    return check_isometry_times(stream, q, r, a, factor_tolerance(a)) && passed;
}

bool check_values(uni20_stream *stream, uni20_tensor s, const double *values, double error)
{
    const matrix got = matrix_download(stream, s);
    bool passed = true;
    for (int64_t i = 0; i < got.rows && passed; ++i) {
        passed = fabs(creal(got.at[i]) - values[i]) <= error;
        if (!passed)
            FAIL("value %" PRId64 " is %.17g, but should be %.17g", i, creal(got.at[i]), values[i]);
    }
    free(got.at);
    return passed;
}
