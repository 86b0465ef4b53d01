/* The operations that the installed generator writes from release 1.0.0's spec files, against the
 * same formulas in C. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include <uni20/uni20.h>

#include "axpby_fused.h"
#include "op_constant.h"
#include "op_functions.h"
#include "op_mixed.h"
#include "op_widest.h"

static uni20_stream *stream;

static void check(uni20_status status)
{
    if (status != UNI20_OK) {
        fprintf(stderr, "specs: %s\n", uni20_last_error());
        exit(EXIT_FAILURE);
    }
}

static uni20_tensor tensor_of(double complex value)
{
    uni20_tensor tensor;
    check(uni20_tensor_create(&tensor, stream, UNI20_C128, 1, (int64_t[]){1}, UNI20_ROW_MAJOR));
    check(uni20_upload(stream, tensor, &value));
    return tensor;
}

static void expect(const char *name, uni20_tensor tensor, double complex want)
{
    double complex got;
    check(uni20_download(stream, &got, tensor));
    if (!(cabs(got - want) <= 1e-13 * cabs(want))) {
        fprintf(stderr, "specs: %s gave %.17g%+.17gi, not %.17g%+.17gi\n", name, creal(got),
                cimag(got), creal(want), cimag(want));
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    uni20_device *device;
    check(uni20_device_open(&device, "auto"));
    check(uni20_stream_create(&stream, device));

    const double complex x = 0.3 - 0.7 * I, y = -1.1 + 0.2 * I, z = 0.6 + 0.9 * I;
    const double complex a = 0.5 + 2 * I, b = -1.5 * I, c = 0.25 - I, d = 3 + 0.5 * I;
    const double r = -0.4;
    const uni20_tensor tx = tensor_of(x), ty = tensor_of(y), tz = tensor_of(z);
    const uni20_tensor tr = uni20_real(tensor_of(r)), w = tensor_of(0);

    check(op_functions(stream, uni20_real(w), tx, tr));
    expect("op_functions", w,
           creal(conj(x) * csqrt(2 + x)) + cimag(cexp(x) * x * x * x) + cabs(x) -
               pow(cabs(x + 1), 2) + r * sqrt(2 + r) + exp(r) * r * r * r - fabs(r) * r * r);

    check(op_mixed(stream, w, tx, tr, a));
    expect("op_mixed", w,
           (x + r) * (r - x) + (r + x) * r - r * (x - r) + x / (3 + r) + r / (3 + x) - a / (x - 3) +
               a * r - r * x * r * r + a * x);

    check(op_constant(stream, w));
    expect("op_constant", w, -1.5);

    check(op_widest(stream, a, tx, b, c, w, ty, tz, d));
    expect("op_widest", w, a * x + b * conj(y) - c * z * x + d * -1.5);

    check(axpby_fused(stream, w, a, tx, ty, tz));
    expect("axpby_fused", w, a * x * y + z);
    return EXIT_SUCCESS;
}
