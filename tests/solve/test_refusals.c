/* What every call of solve.h refuses. */
#include <math.h>

#include "stack.h"

typedef enum call {
    SOLVE,
    SOLVE_TRIANGULAR,
    INV,
    CHOLESKY,
    EXPM,
    EIG,
    PINV,
    CALLS
} call;

/* `out` is like `a`, and complex. */
static uni20_status run_on(uni20_stream *stream, call which, uni20_tensor out, uni20_tensor a)
{
    switch (which) {
    case SOLVE:
        return uni20_solve(stream, out, a, a);
    case SOLVE_TRIANGULAR:
        return uni20_solve_triangular(stream, out, a, a, UNI20_LOWER);
    case INV:
        return uni20_inv(stream, out, a);
    case CHOLESKY:
        return uni20_cholesky(stream, out, a);
    case EXPM:
        return uni20_expm(stream, out, a);
    case EIG:
        return uni20_eig(stream, output_shaped(out.dtype, out.rank - 1, out.extents), out, a);
    default:
        return uni20_pinv(stream, out, a, 0);
    }
}

static uni20_status run(call which, uni20_tensor out, uni20_tensor a)
{
    return run_on(the_stream(), which, out, a);
}

TEST_IF(needs_linalg, a_nan_or_an_infinity_is_named_and_nothing_is_written)
{
    for (call which = SOLVE; which < CALLS; ++which)
        for (int count = 1; count <= 3; count += 2) {
            const stack a = stack_shifted(UNI20_C64, count, 5, 9);
            *entry(a, count - 1, 3, 1) = count == 1 ? number_of(0, NAN) : INFINITY;
            CHECK_FAILS(run(which, output_for(UNI20_C64, count, 5, 5), input_of(UNI20_C64, a)),
                        UNI20_ERROR_NOT_FINITE, count == 1 ? ": a holds" : "matrix 2 of a holds");
        }
    CHECK_FAILS(uni20_solve(the_stream(), output_for(UNI20_F64, 1, 2, 1),
                            input_of(UNI20_F64, stack_identity(2)),
                            input_of(UNI20_F64, MATRIX(2, 1, 1, NAN))),
                UNI20_ERROR_NOT_FINITE, ": b holds");
    CHECK(nothing_was_written());
}

TEST_IF(needs_linalg, empty_matrices_and_stacks_are_taken)
{
    for (call which = SOLVE; which < CALLS; ++which) {
        CHECK_OK(run(which, output_for(UNI20_C64, 3, 0, 0), output_for(UNI20_C64, 3, 0, 0)));
        CHECK_OK(run(which, output_for(UNI20_C64, 0, 3, 3), output_for(UNI20_C64, 0, 3, 3)));
    }
    CHECK(nothing_was_written());
}

TEST_IF(needs_linalg, tensors_that_do_not_fit_are_refused)
{
    const uni20_tensor a = input_of(UNI20_C128, stack_identity(3)),
                       out = output_for(UNI20_C128, 1, 3, 3),
                       one = uni20_select(uni20_select(a, 0, 0), 0, 0);
    for (call which = SOLVE; which < CALLS; ++which) {
        CHECK_FAILS(run(which, out, uni20_select(a, 0, 0)), UNI20_ERROR_RANK, "a has rank 1");
        CHECK_FAILS(run(which, out, uni20_slice(a, 0, 0, 2, 1)), UNI20_ERROR_SHAPE,
                    which == PINV ? "must have (3, 2)" : "must be square");
        CHECK_FAILS(run(which, output_for(UNI20_C128, 1, 3, 4), a), UNI20_ERROR_SHAPE,
                    "must have (3, 3)");
        CHECK_FAILS(run(which, output_for(UNI20_C128, 2, 3, 3), a), UNI20_ERROR_RANK,
                    "must have (3, 3)");
        CHECK_FAILS(run(which, output_for(UNI20_C64, 1, 3, 3), a), UNI20_ERROR_DTYPE,
                    "must have c128");
        CHECK_STATUS(run(which, uni20_conj(out), a), UNI20_ERROR_READ_ONLY);
        CHECK_FAILS(run(which, out, uni20_broadcast(one, EXTENTS(1 << 15, 1 << 15))),
                    UNI20_ERROR_OVERFLOW, "fewer than");
        CHECK_FAILS(run(which, out, uni20_broadcast(one, EXTENTS(INT64_C(1) << 31, 1, 1))),
                    UNI20_ERROR_OVERFLOW, "matrices");
        CHECK_NULL(run_on(NULL, which, out, a), "stream");
        CHECK_STATUS(run_on(test_other_host_stream(), which, out, a),
                     UNI20_WITH_LAPACK ? UNI20_ERROR_WRONG_DEVICE : UNI20_ERROR_UNSUPPORTED);
    }
    CHECK(nothing_was_written());
}

TEST_IF(needs_linalg, each_calls_own_arguments_are_checked)
{
    uni20_stream *stream = the_stream();
    const uni20_tensor a = output_for(UNI20_F64, 2, 3, 3), v = output_for(UNI20_C128, 2, 3, 3);
    CHECK_FAILS(uni20_solve(stream, a, a, v), UNI20_ERROR_DTYPE, "b has dtype c128");
    CHECK_FAILS(uni20_solve(stream, a, a, output_for(UNI20_F64, 1, 2, 3)), UNI20_ERROR_SHAPE,
                "must have 3 rows");
    CHECK_FAILS(uni20_solve(stream, a, a, output_for(UNI20_F64, 4, 3, 3)), UNI20_ERROR_SHAPE,
                "do not broadcast");
    CHECK_FAILS(uni20_solve(stream, a, a, output_shaped(UNI20_F64, 0, INT64S(0))), UNI20_ERROR_RANK,
                "b has rank 0");
    CHECK_FAILS(uni20_solve_triangular(stream, a, a, a, (uni20_triangle)2),
                UNI20_ERROR_INVALID_ARGUMENT, "triangle is 2");
    CHECK_FAILS(uni20_pinv(stream, a, a, NAN), UNI20_ERROR_INVALID_ARGUMENT, "relative_cutoff");
    CHECK_FAILS(uni20_eig(stream, uni20_select(v, 1, 0), v, a), UNI20_ERROR_OVERLAP,
                "v overlaps w");
    CHECK_FAILS(uni20_eig_values(stream, uni20_select(a, 1, 0), a), UNI20_ERROR_DTYPE,
                "w has dtype f64, but must have c128");
    CHECK(nothing_was_written());
}

TEST_IF(needs_linalg, a_callers_lease_gives_busy)
{
    const uni20_tensor a = input_of(UNI20_C128, stack_identity(3)),
                       out = output_for(UNI20_C128, 1, 3, 3);
    for (call which = SOLVE; which < CALLS; ++which)
        for (int input = 0; input < 2; ++input) {
            uni20_access held;
            CHECK_OK(uni20_acquire_buffer_write_access_async(&held, (input ? a : out).buffer,
                                                             the_stream()));
            CHECK_STATUS(run(which, out, a), UNI20_ERROR_BUSY);
            CHECK_OK(uni20_release(&held));
        }
    CHECK(nothing_was_written());
}

TEST_IF(needs_linalg, the_automatic_stream_takes_every_call_and_a_graph_takes_none)
{
    uni20_stream *automatic = NULL, *recording = NULL;
    uni20_graph *graph = NULL;
    const uni20_tensor a = input_of(UNI20_C128, stack_identity(3)),
                       out = output_for(UNI20_C128, 1, 3, 3);
    CHECK_OK(uni20_stream_create_automatic(&automatic, test_device()));
    for (call which = SOLVE; which < CALLS; ++which) {
        CHECK_OK(uni20_fill(automatic, out, 0));
        CHECK_OK(run_on(automatic, which, out, a));
        check_near(stack_of(out), stack_times(stack_identity(3), which == EXPM ? expl(1) : 1),
                   1e-15);
    }
    CHECK_OK(uni20_stream_destroy(automatic));
    CHECK_OK(uni20_graph_begin(&graph, &recording, test_device()));
    for (call which = SOLVE; which < CALLS; ++which)
        CHECK_STATUS(run_on(recording, which, out, a), UNI20_ERROR_CAPTURING);
    CHECK_OK(uni20_graph_destroy(graph));
}
