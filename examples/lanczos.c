#include "lanczos.h"

#include <math.h>

enum {
    MAX_STEPS = 12
};

/* A row of the operator in the Krylov basis, where it is tridiagonal. */
typedef struct row {
    double diagonal, next;
} row;

/* Whether `shift` is below all eigenvalues. Eliminates from the last row up, and then all pivots
 * are positive. */
static bool is_below(double shift, const row *rows, int count, double *pivots)
{
    for (int i = count - 1; i >= 0; --i) {
        pivots[i] = rows[i].diagonal - shift;
        if (i + 1 < count)
            pivots[i] -= rows[i].next * rows[i].next / pivots[i + 1];
        if (pivots[i] <= 0)
            return false;
    }
    return true;
}

/* The lowest eigenvalue, by bisection, and its unit vector. */
static double lowest_pair(double *vector, const row *rows, int count)
{
    double pivots[MAX_STEPS] = {0}, width = 1;
    while (!is_below(rows[0].diagonal - width, rows, count, pivots))
        width *= 2;
    double value = rows[0].diagonal - width;
    for (int bit = 1; bit < 60; ++bit)
        if (is_below(value + ldexp(width, -bit), rows, count, pivots))
            value += ldexp(width, -bit);

    is_below(value, rows, count, pivots);
    double norm = vector[0] = 1;
    for (int i = 1; i < count; ++i) {
        vector[i] = -rows[i - 1].next * vector[i - 1] / pivots[i];
        norm = hypot(norm, vector[i]);
    }
    for (int i = 0; i < count; ++i)
        vector[i] /= norm;
    return value;
}

/* Makes basis[k + 1], not yet normalised, and rows[k]. The row stays on the device, as `scalars`,
 * until it is complete, so the host waits once. */
static void extend(uni20_stream *stream, linear_map map, uni20_tensor *basis, row *rows, int k,
                   uni20_tensor scalars)
{
    const uni20_tensor diagonal = uni20_select(scalars, 0, 0), norm = uni20_select(scalars, 0, 1);
    check(uni20_divide(stream, basis[k], basis[k], norm));
    const uni20_tensor w = basis[k + 1] = map.apply(map.context, basis[k]);
    if (k > 0)
        check(uni20_axpby(stream, w, -rows[k - 1].next, basis[k - 1], 1));
    check(uni20_dot(stream, diagonal, basis[k], w));
    check(uni20_axpby(stream, w, uni20_device_scalar_times(&diagonal, -1, 0), basis[k], 1));
    check(uni20_norm(stream, norm, w));

    double values[2];
    check(uni20_download(stream, values, scalars));
    if (!isfinite(values[1]))
        die("the Lanczos iteration met a number that is not finite");
    rows[k] = (row){values[0], values[1]};
}

double lanczos(uni20_stream *stream, linear_map map, uni20_tensor x, double tolerance)
{
    uni20_tensor basis[MAX_STEPS + 1] = {x}, scalars = create(stream, SHAPE(2));
    row rows[MAX_STEPS];
    double vector[MAX_STEPS], value;
    int count = 0;
    check(uni20_norm(stream, uni20_select(scalars, 0, 1), x));
    do {
        extend(stream, map, basis, rows, count++, scalars);
        value = lowest_pair(vector, rows, count);
    } while (count < MAX_STEPS && fabs(vector[count - 1]) * rows[count - 1].next > tolerance);

    /* x is basis[0], and gathers the others. */
    for (int k = 1; k < count; ++k)
        check(uni20_axpby(stream, x, vector[k], basis[k], k == 1 ? vector[0] : 1));
    for (int k = 1; k <= count; ++k)
        destroy(&basis[k]);
    destroy(&scalars);
    return value;
}
