/* Comparisons, logarithms and powers at the values where libraries differ. NumPy is the model. */
#include <math.h>

#include "formula.h"

static bool same_part(long double got, long double want)
{
    return isnan(want) ? isnan(got) : got == want && !signbit(got) == !signbit(want);
}

/* Runs a call of `stream` and `x` in place, and compares the results bit for bit, but for NaNs. */
#define CHECK_RESULTS(dtype, call, inputs, results)                                                \
    do {                                                                                           \
        uni20_stream *stream = test_stream();                                                      \
        const uni20_tensor x = vector_of(stream, dtype, COUNT_OF(inputs), inputs);                 \
        if (CHECK_OK(call))                                                                        \
            check_results(#call, x, results);                                                      \
    } while (0)

#define LIST(...) ((const number[]){__VA_ARGS__})

static void check_results(const char *call, uni20_tensor x, const number *want)
{
    number got[8];
    read_numbers(got, test_stream(), x);
    for (int i = 0; i < x.extents[0]; ++i)
        if (!same_part(creall(got[i]), creall(want[i])) ||
            !same_part(cimagl(got[i]), cimagl(want[i])))
            FAIL("%s in %s: element %d is (%Lg, %Lg)", call, uni20_dtype_name(x.dtype), i,
                 creall(got[i]), cimagl(got[i]));
}

TEST(clamp_passes_on_a_nan_and_prefers_the_upper_bound)
{
    for (uni20_dtype t = UNI20_F32; t <= UNI20_F64; ++t) {
        CHECK_RESULTS(t, uni20_clamp(stream, x, x, -1, 2), LIST(NAN, -INFINITY, INFINITY, -0.0),
                      LIST(NAN, -1, 2, -0.0));
        CHECK_RESULTS(t, uni20_clamp(stream, x, x, 0, INFINITY), LIST(-3, INFINITY),
                      LIST(0, INFINITY));
        CHECK_RESULTS(t, uni20_clamp(stream, x, x, 3, 2), LIST(1, 4), LIST(2, 2));
        CHECK_RESULTS(t, uni20_clamp(stream, x, x, NAN, 2), LIST(1, 4), LIST(NAN, NAN));
        CHECK_RESULTS(t, uni20_clamp(stream, x, x, 2, NAN), LIST(1, 4), LIST(NAN, NAN));
    }
}

TEST(the_regularized_inverse_drops_the_cutoff_itself_and_keeps_a_nan)
{
    for (uni20_dtype t = UNI20_F32; t <= UNI20_F64; ++t) {
        CHECK_RESULTS(t, uni20_regularized_inverse(stream, x, x, 0.25),
                      LIST(0.25, -0.25, -0.5, NAN, INFINITY), LIST(0, 0, -2, NAN, 0));
        CHECK_RESULTS(t, uni20_regularized_inverse(stream, x, x, 0), LIST(0, -0.0, 0x1p-100),
                      LIST(0, 0, 0x1p100));
    }
}

TEST(the_real_logarithm_and_powers_have_numpys_edges)
{
    for (uni20_dtype t = UNI20_F32; t <= UNI20_F64; ++t) {
        CHECK_RESULTS(t, uni20_log(stream, x, x), LIST(1, 0, -0.0, -1, INFINITY),
                      LIST(0, -INFINITY, -INFINITY, NAN, INFINITY));
        CHECK_RESULTS(t, uni20_power(stream, x, x, 0), LIST(0, NAN, -INFINITY), LIST(1, 1, 1));
        CHECK_RESULTS(t, uni20_power(stream, x, x, 0.5), LIST(9, -0.0, -1, -INFINITY),
                      LIST(3, -0.0, NAN, NAN));
        CHECK_RESULTS(t, uni20_power(stream, x, x, -1), LIST(4, -0.0), LIST(0.25, -INFINITY));
        CHECK_RESULTS(t, uni20_power(stream, x, x, -3), LIST(-1, -0.0), LIST(-1, -INFINITY));
        CHECK_RESULTS(t, uni20_power(stream, x, x, -0.5), LIST(0, -1, INFINITY),
                      LIST(INFINITY, NAN, 0));
    }
}

TEST(complex_powers_have_numpys_edges)
{
    const number nan = number_of(NAN, NAN);
    for (uni20_dtype t = UNI20_C64; t <= UNI20_C128; ++t) {
        CHECK_RESULTS(t, uni20_power(stream, x, x, 0), LIST(0, nan), LIST(1, 1));
        CHECK_RESULTS(t, uni20_power(stream, x, x, 1.5), LIST(0, 1, INFINITY, nan),
                      LIST(0, 1, INFINITY, nan));
        CHECK_RESULTS(t, uni20_power(stream, x, x, -2), LIST(0), LIST(nan));
        CHECK_RESULTS(t, uni20_power(stream, x, x, INFINITY), LIST(0.5 * I), LIST(0));
        CHECK_RESULTS(t, uni20_power(stream, x, x, 5), LIST(2 + I), LIST(-38 + 41 * I));
        CHECK_RESULTS(t, uni20_power(stream, x, x, 0.5), LIST(-4, number_of(-4, -0.0)),
                      LIST(number_of(0, 2), number_of(0, -2)));
    }
}
