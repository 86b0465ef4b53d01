/* Overlap detection, against marking every byte. */
#include <string.h>

#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

#include "tensor/overlap.h"

enum {
    BYTES = 1 << 15,
    WORDS = BYTES / 4
};

/* Any strides at all, near the middle of the buffer. */
static uni20_tensor tangled_view(rng *random, uni20_buffer buffer)
{
    uni20_tensor view = {.buffer = buffer, .dtype = random_dtype(random)};
    const int64_t widest = rng_between(random, 1, 40);
    view.rank = (int)rng_between(random, 0, 4);
    view.offset = BYTES / 2 / uni20_dtype_size(view.dtype) + rng_between(random, -12, 12);
    for (int axis = 0; axis < view.rank; ++axis) {
        view.extents[axis] = rng_between(random, 1, 6);
        view.strides[axis] = rng_between(random, -widest, widest);
    }
    return view;
}

/* Whether any word of the view is marked when the loop comes to it. */
static bool meets_marks(bool *marks, const uni20_tensor *view, bool mark)
{
    const int64_t width = uni20_dtype_size(view->dtype) / 4, size = view_size(view);
    bool met = false;
    for (int64_t n = 0; n < size * width; ++n) {
        bool *word = &marks[view_offset(view, n / width) * width + n % width];
        met |= *word;
        *word |= mark;
    }
    return met;
}

static uni20__overlap overlap_of(uni20_tensor a, uni20_tensor b)
{
    uni20__placed first, second;
    if (!CHECK_OK(uni20__place(&first, &a, 0, "a")) || !CHECK_OK(uni20__place(&second, &b, 0, "b")))
        return UNI20__UNDECIDED;
    return uni20__overlap_of(&first, &second);
}

TEST(small_views_of_any_dtypes_are_decided_exactly)
{
    rng random = rng_start();
    const uni20_buffer buffer = test_buffer(WORDS, 0);
    static bool marks[WORDS];
    for (int round = 0; round < 50000 && !tap_failed(); ++round) {
        const uni20_tensor a = tangled_view(&random, buffer), b = tangled_view(&random, buffer);
        memset(marks, 0, sizeof marks);
        const bool itself = meets_marks(marks, &a, true), other = meets_marks(marks, &b, false);
        CHECK_EQ(uni20__self_overlap(&a), itself ? UNI20__OVERLAPPING : UNI20__DISJOINT);
        CHECK_EQ(overlap_of(a, b), other ? UNI20__OVERLAPPING : UNI20__DISJOINT);
        if (tap_failed()) {
            view_note("a", &a);
            view_note("b", &b);
        }
    }
}

TEST(large_interleaved_views_are_decided)
{
    const int64_t n = 1500;
    const uni20_tensor x =
        uni20_view(test_buffer(2 * n * n, 0), UNI20_C64, 0, EXTENTS(n, n), INT64S(n, 1));
    const uni20_tensor left = uni20_slice(x, 1, 0, n / 2, 1);
    const uni20_tensor corner = uni20_slice(uni20_slice(x, 0, 1, n, 1), 1, 0, n - 1, 1);
    CHECK_EQ(overlap_of(uni20_real(x), uni20_imag(uni20_transpose(x))), UNI20__DISJOINT);
    CHECK_EQ(overlap_of(left, uni20_slice(x, 1, n / 2, n, 1)), UNI20__DISJOINT);
    CHECK_EQ(overlap_of(left, uni20_slice(x, 1, n / 2 - 1, n, 1)), UNI20__OVERLAPPING);
    CHECK_EQ(overlap_of(uni20_slice(x, 0, 0, n, 2), uni20_slice(x, 0, 1, n, 2)), UNI20__DISJOINT);
    CHECK_EQ(overlap_of(uni20_diagonal(x, 0, 1), uni20_diagonal(corner, 0, 1)), UNI20__DISJOINT);
    CHECK_EQ(overlap_of(x, uni20_slice(x, 0, 5, 5, 1)), UNI20__DISJOINT);
}

/* Axis i has stride 2^rank + 2^i. Sums of different axes differ, but only a search shows it. */
static uni20_tensor intricate_view(uni20_buffer buffer, int rank)
{
    uni20_tensor view = {.buffer = buffer, .dtype = UNI20_F32, .rank = rank};
    for (int axis = 0; axis < rank; ++axis) {
        view.extents[axis] = 2;
        view.strides[axis] = (INT64_C(1) << rank) + (INT64_C(1) << axis);
    }
    return view;
}

TEST(an_undecided_output_is_refused_and_a_smaller_one_like_it_is_not)
{
    enum {
        RANK = 18
    };
    uni20_stream *stream = test_stream();
    const uni20_buffer buffer = test_buffer((RANK + 1) << RANK, 0);
    CHECK_FAILS(uni20_fill(stream, intricate_view(buffer, RANK), 1.0F), UNI20_ERROR_OVERLAP,
                "too intricate");
    CHECK_OK(uni20_fill(stream, intricate_view(buffer, 6), 1.0F));
}
