/* What batches refuse. */
#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

#define PAIR(...) 2, ((const uni20_tensor[]){__VA_ARGS__})

TEST(planning_names_the_block_that_is_wrong)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor y = counting_tensor(stream, UNI20_C64, EXTENTS(3, 3)),
                       x = counting_tensor(stream, UNI20_C64, EXTENTS(3, 3));
    const uni20_tensor far = counting_tensor(test_other_host_stream(), UNI20_C64, EXTENTS(3));
    const uni20_tensor row = uni20_select(y, 0, 0), next = uni20_select(y, 0, 1),
                       column = uni20_select(y, 1, 2);
    const uni20_tensor inputs[] = {uni20_select(x, 0, 0), x};
    uni20_batch *batch = NULL;
    CHECK_FAILS(uni20_batch_create(&batch, stream, PAIR(column, row), NULL), UNI20_ERROR_OVERLAP,
                "outputs[0] and outputs[1]");
    CHECK_FAILS(
        uni20_batch_create(&batch, stream, PAIR(row, uni20_broadcast(next, EXTENTS(2, 3))), NULL),
        UNI20_ERROR_OVERLAP, "outputs[1]");
    CHECK_FAILS(uni20_batch_create(&batch, stream, PAIR(row, uni20_conj(next)), NULL),
                UNI20_ERROR_READ_ONLY, "outputs[1]");
    CHECK_FAILS(uni20_batch_create(&batch, stream, PAIR(row, uni20_real(next)), NULL),
                UNI20_ERROR_DTYPE, "outputs[1]");
    CHECK_FAILS(uni20_batch_create(&batch, stream, PAIR(row, next), inputs), UNI20_ERROR_SHAPE,
                "inputs[1]");
    CHECK_FAILS(uni20_batch_create(&batch, stream, PAIR(row, x), NULL),
                UNI20_ERROR_INVALID_ARGUMENT, "outputs[1] is not in the same buffer");
    CHECK_FAILS(uni20_batch_create_read_only(&batch, stream, PAIR(row, far), NULL),
                UNI20_ERROR_WRONG_DEVICE, "x[1]");
    CHECK_FAILS(uni20_batch_create(&batch, stream, PAIR(row, uni20_select(y, 0, 3)), NULL),
                UNI20_ERROR_OUT_OF_BOUNDS, "outputs[1]");
    CHECK_FAILS(uni20_batch_create(&batch, stream, -1, &row, NULL), UNI20_ERROR_NEGATIVE_EXTENT,
                "-1");
    CHECK_FAILS(uni20_batch_create(&batch, stream, INT64_MAX, &row, NULL), UNI20_ERROR_OVERFLOW,
                "count");
    CHECK_NULL(uni20_batch_create(&batch, stream, 1, NULL, NULL), "outputs");
    CHECK_NULL(uni20_batch_create(NULL, stream, 1, &row, NULL), "batch");
    CHECK_NULL(uni20_batch_create(&batch, NULL, 1, &row, NULL), "stream");
    CHECK_PTR(batch, NULL);
    CHECK_OK(uni20_batch_destroy(NULL));
}

TEST(a_refused_run_names_the_cause_and_changes_nothing)
{
    uni20_stream *stream = test_stream(), *far_stream = test_other_host_stream();
    const uni20_tensor y = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2)),
                       x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
    const uni20_tensor three = counting_tensor(stream, UNI20_F64, EXTENTS(3)),
                       single = counting_tensor(stream, UNI20_F32, EXTENTS(2));
    const uni20_tensor far = counting_tensor(far_stream, UNI20_F64, EXTENTS(4));
    const uni20_tensor rows[] = {uni20_select(y, 0, 0), uni20_select(y, 0, 1)};
    uni20_buffer part;
    uni20_batch *pairs = NULL, *alone = NULL, *reads = NULL;
    CHECK_OK(uni20_buffer_partition(&part, test_buffer(64, 0), 1, NULL, INT64S(32)));
    CHECK_OK(uni20_batch_create(&pairs, stream, 2, rows, rows));
    CHECK_OK(uni20_batch_create(&alone, stream, 2, rows, NULL));
    CHECK_OK(uni20_batch_create_read_only(&reads, stream, 2, rows, rows));

    CHECK_FAILS(uni20_batch_copy(stream, pairs, y.buffer, three.buffer), UNI20_ERROR_OUT_OF_BOUNDS,
                "src has 24 bytes");
    CHECK_FAILS(uni20_batch_copy(stream, pairs, y.buffer, far.buffer), UNI20_ERROR_WRONG_DEVICE,
                "src");
    CHECK_FAILS(uni20_batch_copy(far_stream, pairs, y.buffer, x.buffer), UNI20_ERROR_WRONG_DEVICE,
                "batch");
    CHECK_FAILS(uni20_batch_copy(stream, pairs, y.buffer, part), UNI20_ERROR_INVALID_ARGUMENT,
                "pass the whole");
    CHECK_FAILS(uni20_batch_copy(stream, alone, y.buffer, x.buffer), UNI20_ERROR_INVALID_ARGUMENT,
                "one list");
    CHECK_FAILS(uni20_batch_copy(stream, reads, y.buffer, x.buffer), UNI20_ERROR_INVALID_ARGUMENT,
                "reading only");
    CHECK_NULL(uni20_batch_copy(stream, NULL, y.buffer, x.buffer), "batch");
    CHECK_FAILS(uni20_batch_fill(stream, alone, y.buffer, &three), UNI20_ERROR_UNSUPPORTED,
                "value");
    CHECK_FAILS(uni20_batch_fill(stream, alone, y.buffer, uni20_host_scalar(1, 2)),
                UNI20_ERROR_DTYPE, "value");
    CHECK_FAILS(uni20_batch_axpby(stream, pairs, y.buffer, &three, x.buffer, 1), UNI20_ERROR_SHAPE,
                "alpha");
    CHECK_FAILS(uni20_batch_axpby(stream, pairs, y.buffer, 1, x.buffer, &x), UNI20_ERROR_RANK,
                "beta");
    CHECK_FAILS(uni20_batch_axpby(stream, pairs, y.buffer, &single, x.buffer, 1), UNI20_ERROR_DTYPE,
                "alpha");
    CHECK_FAILS(uni20_batch_axpby(stream, pairs, y.buffer, uni20_host_scalar(0, 1), x.buffer, 1),
                UNI20_ERROR_DTYPE, "alpha");
    CHECK_FAILS(uni20_batch_dot(stream, reads, rows[0], x.buffer, x.buffer), UNI20_ERROR_RANK,
                "out");
    CHECK_FAILS(uni20_batch_norm(stream, reads, uni20_select(single, 0, 0), x.buffer),
                UNI20_ERROR_DTYPE, "out");
    CHECK(view_holds(stream, y, NUMBERS(0, 1, 2, 3)));

    CHECK_OK(uni20_batch_destroy(pairs));
    CHECK_OK(uni20_batch_destroy(alone));
    CHECK_OK(uni20_batch_destroy(reads));
}

TEST(it_is_the_blocks_that_must_be_aligned_and_not_their_buffer)
{
    uni20_stream *stream = test_stream();
    uni20_buffer odd, part;
    CHECK_OK(uni20_buffer_wrap(&odd, test_device(), (char *)test_memory(64) + 4, 8, 4, NULL));
    test_own_buffer(odd);
    CHECK_OK(uni20_buffer_partition(&part, odd, 1, INT64S(1), INT64S(4)));
    const uni20_tensor block = uni20_view(part, UNI20_F64, 0, EXTENTS(2), INT64S(1));
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create(&batch, stream, 1, &block, NULL));
    CHECK_OK(uni20_batch_fill(stream, batch, odd, 3));
    CHECK(view_holds(stream, block, NUMBERS(3, 3)));
    CHECK_FAILS(uni20_batch_fill(stream, batch, test_buffer(8, 0), 3), UNI20_ERROR_MISALIGNED,
                "dst");
    CHECK_OK(uni20_batch_destroy(batch));
}

TEST(a_plan_refuses_the_buffer_of_a_tensor_of_another_dtype)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x, z, same_size;
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F64, EXTENTS(4), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_tensor_create(&z, stream, UNI20_C128, EXTENTS(2), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_tensor_create(&same_size, stream, UNI20_C64, EXTENTS(4), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_copy(stream, x, counting_tensor(stream, UNI20_F64, EXTENTS(4))));
    CHECK_OK(uni20_copy(stream, z, counting_tensor(stream, UNI20_C128, EXTENTS(2))));
    const uni20_tensor parts = uni20_imag(z);
    uni20_batch *of_reals = NULL, *of_parts = NULL;
    CHECK_OK(uni20_batch_create(&of_reals, stream, 1, &x, &x));
    CHECK_OK(uni20_batch_create(&of_parts, stream, 1, &parts, NULL));
    CHECK_FAILS(uni20_batch_fill(stream, of_reals, z.buffer, 7), UNI20_ERROR_DTYPE,
                "dst is the buffer of a tensor of c128");
    CHECK_FAILS(uni20_batch_copy(stream, of_reals, x.buffer, same_size.buffer), UNI20_ERROR_DTYPE,
                "src is the buffer of a tensor of c64");
    CHECK_FAILS(uni20_batch_fill(stream, of_parts, x.buffer, 7), UNI20_ERROR_DTYPE, "one of c128");
    CHECK_OK(uni20_batch_fill(stream, of_parts, z.buffer, 7));
    CHECK_OK(uni20_batch_fill(stream, of_reals, test_buffer(8, 0), 7));
    CHECK(view_holds(stream, x, NUMBERS(0, 1, 2, 3)) && view_holds(stream, z, NUMBERS(0, 7, 2, 7)));
    CHECK_OK(uni20_batch_destroy(of_reals));
    CHECK_OK(uni20_batch_destroy(of_parts));
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(uni20_tensor_destroy(&z));
    CHECK_OK(uni20_tensor_destroy(&same_size));
}
