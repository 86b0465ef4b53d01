/* Scenarios for measurements. */
#include "sweep.h"

enum {
    REPEATS = 1024 /* give a tree of several levels, and on a GPU a line of several segments */
};

static uni20_tensor repeated(const subject *x)
{
    return uni20_broadcast(x->tensor, 3,
                           (const int64_t[]){REPEATS, SUBJECT_EXTENT, SUBJECT_EXTENT});
}

static subject *subject_of(double value)
{
    subject *x = busy_subject(HOME);
    CHECK_OK(uni20_fill(new_stream(HOME), x->tensor, value));
    x->value = x->if_written = value;
    return x;
}

SCENARIO(uni20_sample, of_ones)
{
    const uni20_tensor x = repeated(subject_of(1));
    int64_t indices[] = {-1, -1};
    const uni20_status status = ATTEMPT(uni20_sample(main_stream(), indices, x, 2, 1));
    if (status != UNI20_OK)
        CHECK(indices[0] == -1 && indices[1] == -1);
    else if (!the_platform.is_fake)
        CHECK(indices[1] >= 0 && indices[1] < uni20_tensor_size(x));
}

SCENARIO(uni20_argmax_abs, of_equals)
{
    const uni20_tensor x = repeated(busy_subject(HOME));
    int64_t index = -1;
    const uni20_status status = ATTEMPT(uni20_argmax_abs(main_stream(), &index, x));
    if (status != UNI20_OK || !the_platform.is_fake)
        CHECK_EQ(index, status == UNI20_OK ? 0 : -1);
}

/* A subject's elements must stay equal, so the sums are of one element each. */
SCENARIO(uni20_cumsum, staged)
{
    const subject *x = busy_subject(HOME);
    const int64_t extents[] = {1, SUBJECT_EXTENT, SUBJECT_EXTENT};
    ATTEMPT(uni20_cumsum(main_stream(), uni20_broadcast(x->tensor, 3, extents),
                         uni20_broadcast(uni20_transpose(x->tensor), 3, extents), 0));
}

SCENARIO(uni20_cumsum, in_segments)
{
    const uni20_tensor x = repeated(busy_subject(HOME));
    uni20_tensor out = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create(&out, main_stream(), x.dtype, x.rank, x.extents, UNI20_ROW_MAJOR));
    ATTEMPT(uni20_cumsum(main_stream(), out, x, 0));
    (void)uni20_tensor_destroy(&out);
}
