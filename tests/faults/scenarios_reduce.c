/* Scenarios for reductions. A subject's elements must stay equal, so each result that goes to a
 * tensor is the value that it replaces. */
#include "sweep.h"

/* A square of this side takes several blocks, so a GPU needs the scratch and a second launch. */
enum {
    SIDE = 128,
    AREA = SIDE * SIDE
};

static uni20_tensor corner(const subject *x)
{
    return uni20_select(uni20_select(x->tensor, 0, 0), 0, 0);
}

static subject *subject_of(double value)
{
    subject *x = busy_subject(HOME);
    CHECK_OK(uni20_fill(new_stream(HOME), x->tensor, value));
    x->value = x->if_written = value;
    return x;
}

static uni20_tensor square_of_ones(void)
{
    return uni20_broadcast(corner(subject_of(1)), 2, (const int64_t[]){SIDE, SIDE});
}

static void check_result(uni20_status status, double result, double expected)
{
    if (status != UNI20_OK)
        CHECK(result == -1);
    else if (!the_platform.is_fake)
        CHECK(result == expected);
}

/* The last arguments are the inputs, in terms of x. */
#define REDUCTION_SCENARIOS(call, expected, ...)                                                   \
    SCENARIO(call, of_ones)                                                                        \
    {                                                                                              \
        const uni20_tensor out = corner(subject_of(expected)), x = square_of_ones();               \
        ATTEMPT(call(main_stream(), out, __VA_ARGS__));                                            \
    }                                                                                              \
    SCENARIO(call##_to_host, of_ones)                                                              \
    {                                                                                              \
        const uni20_tensor x = square_of_ones();                                                   \
        double result = -1;                                                                        \
        const uni20_status status = ATTEMPT(call##_to_host(main_stream(), &result, __VA_ARGS__));  \
        check_result(status, result, expected);                                                    \
    }

REDUCTION_SCENARIOS(uni20_sum, AREA, x)
REDUCTION_SCENARIOS(uni20_dot, AREA, x, x)
REDUCTION_SCENARIOS(uni20_norm, SIDE, x)
REDUCTION_SCENARIOS(uni20_max_abs, 1, x)
REDUCTION_SCENARIOS(uni20_trace, SIDE, x)

#define AXES_SCENARIO(call, expected)                                                              \
    SCENARIO(call, split)                                                                          \
    {                                                                                              \
        subject *out = busy_subject(HOME);                                                         \
        const int64_t extents[] = {AREA, SUBJECT_EXTENT, SUBJECT_EXTENT};                          \
        const uni20_tensor x = uni20_broadcast(subject_of(1)->tensor, 3, extents);                 \
        out->if_written = expected;                                                                \
        ATTEMPT(call(main_stream(), out->tensor, x, 1, &(int){0}));                                \
    }

AXES_SCENARIO(uni20_sum_axes, AREA)
AXES_SCENARIO(uni20_norm_axes, SIDE)
AXES_SCENARIO(uni20_squared_norm_axes, AREA)
AXES_SCENARIO(uni20_max_abs_axes, 1)

SCENARIO(uni20_sum_axes, staged)
{
    subject *out = busy_subject(HOME);
    const int64_t extents[] = {2, SUBJECT_EXTENT, SUBJECT_EXTENT};
    const uni20_tensor x = uni20_broadcast(out->tensor, 3, extents);
    out->if_written = 2 * out->value;
    ATTEMPT(uni20_sum_axes(main_stream(), out->tensor, x, 1, &(int){0}));
}
