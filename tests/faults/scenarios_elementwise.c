/* Scenarios for the elementwise operations. */
#include "sweep.h"

/* `result` is of the values a and b of x and y, which are small whole numbers, so it is exact. */
#define MAP_SCENARIO(call, variant, result, ...)                                                   \
    SCENARIO(call, variant)                                                                        \
    {                                                                                              \
        subject *out = busy_subject(HOME);                                                         \
        const subject *first = busy_subject(HOME), *second = busy_subject(HOME);                   \
        __attribute__((unused)) const uni20_tensor x = first->tensor, y = second->tensor;          \
        __attribute__((unused)) const double a = first->value, b = second->value;                  \
        out->if_written = result;                                                                  \
        ATTEMPT(call(main_stream(), out->tensor, __VA_ARGS__));                                    \
    }

MAP_SCENARIO(uni20_scale, dense, 5 * a, 5, x)
MAP_SCENARIO(uni20_axpby, without_beta, 5 * a, 5, x, 0)
MAP_SCENARIO(uni20_add, strided, a + b, x, uni20_transpose(y))
MAP_SCENARIO(uni20_subtract, dense, a - b, x, y)
MAP_SCENARIO(uni20_multiply, broadcast, (a * b), x, uni20_select(y, 0, 0))
MAP_SCENARIO(uni20_multiply_real, dense, (a * b), x, y)
MAP_SCENARIO(uni20_divide, dense, b / a, y, x)
MAP_SCENARIO(uni20_negate, strided, -a, uni20_transpose(x))
MAP_SCENARIO(uni20_square, dense, (a * a), x)
MAP_SCENARIO(uni20_reciprocal, dense, 1 / a, x)
MAP_SCENARIO(uni20_power, dense, (a * a), x, 2)
MAP_SCENARIO(uni20_regularized_inverse, dense, 1 / a, x, 0.5)
MAP_SCENARIO(uni20_clamp, dense, a + 1, x, a + 1, a + 2)
MAP_SCENARIO(uni20_abs, dense, a, x)
MAP_SCENARIO(uni20_convert, strided, a, uni20_transpose(x))

/* For functions that are exact at few points. */
static uni20_tensor input_holding(double value)
{
    subject *x = busy_subject(HOME);
    x->value = x->if_written = value;
    CHECK_OK(uni20_fill(new_stream(HOME), x->tensor, &value));
    return x->tensor;
}

SCENARIO(uni20_sqrt, dense)
{
    const uni20_tensor x = input_holding(25);
    subject *out = busy_subject(HOME);
    out->if_written = 5;
    ATTEMPT(uni20_sqrt(main_stream(), out->tensor, x));
}

SCENARIO(uni20_exp, dense)
{
    const uni20_tensor x = input_holding(0);
    subject *out = busy_subject(HOME);
    out->if_written = 1;
    ATTEMPT(uni20_exp(main_stream(), out->tensor, x));
}

SCENARIO(uni20_log, dense)
{
    const uni20_tensor x = input_holding(1);
    subject *out = busy_subject(HOME);
    out->if_written = 0;
    ATTEMPT(uni20_log(main_stream(), out->tensor, x));
}

SCENARIO(uni20_conj_in_place, dense)
{
    const subject *x = busy_subject(HOME);
    ATTEMPT(uni20_conj_in_place(main_stream(), x->tensor));
}

static uni20_tensor corner_of(const subject *x)
{
    return uni20_select(uni20_select(x->tensor, 0, 0), 0, 0);
}

SCENARIO(uni20_axpby, device_scalars)
{
    subject *y = busy_subject(HOME);
    const subject *x = busy_subject(HOME), *factor = busy_subject(HOME);
    const uni20_tensor scalar = corner_of(factor);
    y->if_written = factor->value * (x->value + y->value);
    ATTEMPT(uni20_axpby(main_stream(), y->tensor, &scalar, x->tensor, &scalar));
}

SCENARIO(uni20_axpby, staged_input_and_scalar)
{
    subject *y = busy_subject(HOME);
    const uni20_tensor scalar = corner_of(y);
    y->if_written = (y->value + 3) * y->value;
    ATTEMPT(uni20_axpby(main_stream(), y->tensor, &scalar, uni20_transpose(y->tensor), 3));
}

/* It takes two launches, so a failure may leave the zeros of the first. */
SCENARIO(uni20_identity, dense)
{
    const uni20_tensor out = input_holding(0);
    ATTEMPT(uni20_identity(main_stream(), out));
}
