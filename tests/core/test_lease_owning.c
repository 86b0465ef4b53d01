/* One tensor value owns the storage, and an owning read takes it over. */
#include <string.h>

#include <uni20/tensor_access.h>
#include <uni20/view.h>

#include "tests/support/support.h"

/* Words that all equal `value`, as a matrix that the caller owns. */
static uni20_tensor new_matrix(uni20_stream *stream, uint32_t value)
{
    uni20_tensor tensor = UNI20_EMPTY;
    const int64_t extents[] = {10, TEST_WORDS / 10};
    CHECK_OK(uni20_tensor_create(&tensor, stream, UNI20_F32, 2, extents, UNI20_ROW_MAJOR));
    leased_set(stream, tensor.buffer, value);
    return tensor;
}

static bool is_empty(const uni20_tensor *tensor)
{
    return tensor->buffer.id == 0 && !tensor->owner && uni20_tensor_size(*tensor) == 0;
}

/* Both owning reads give `status`, an empty access, and the tensor as it was. */
static void check_refused(uni20_tensor *tensor, uni20_stream *stream, uni20_status status)
{
    const uni20_tensor before = *tensor;
    uni20_access access;
    memset(&access, 0xa5, sizeof access);
    CHECK_FAILS(uni20_acquire_owning_read_access_async(&access, tensor, stream), status, "tensor");
    CHECK(access_is_empty(&access));
    memset(&access, 0xa5, sizeof access);
    CHECK_FAILS(uni20_acquire_owning_read_access_sync(&access, tensor), status, "tensor");
    CHECK(access_is_empty(&access));
    CHECK_EQ(tensor->buffer.id, before.buffer.id);
    CHECK_EQ(tensor->owner, before.owner);
    CHECK_EQ(tensor->rank, before.rank);
}

TEST_IF(needs_gates, an_async_owning_read_frees_the_memory_after_its_release_and_its_work)
{
    uni20_stream *writer = test_stream(), *reader = test_stream();
    uni20_buffer copy = test_buffer(TEST_WORDS, 0);
    uni20_tensor tensor = new_matrix(writer, 1);
    uni20_access input, output;
    gate *shut = gate_shut(writer);
    leased_add(writer, tensor.buffer, 1);
    CHECK_OK(uni20_acquire_owning_read_access_async(&input, &tensor, reader));
    CHECK(is_empty(&tensor));
    CHECK(stream_is_held(reader));
    CHECK_EQ(test_counters().buffers_live, 2);

    CHECK_OK(uni20_acquire_buffer_write_access_async(&output, copy, reader));
    work_copy(reader, &output, &input);
    CHECK_OK(uni20_release(&output));
    CHECK_OK(uni20_release(&input));
    CHECK_EQ(test_counters().buffers_live, 1);
    CHECK_EQ(test_counters().bytes_pending, TEST_BYTES);
    gate_open(shut);
    CHECK(buffer_holds(copy, 2));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(test_counters().bytes_pending, 0);
}

TEST_IF(needs_gates, a_sync_owning_read_blocks_for_the_writer_and_keeps_the_mapping)
{
    uni20_stream *writer = test_stream();
    uni20_tensor tensor = new_matrix(writer, 1);
    uni20_access access;
    gate *shut = gate_shut(writer);
    leased_add(writer, tensor.buffer, 1);
    gate_open_soon(shut);
    CHECK_OK(uni20_acquire_owning_read_access_sync(&access, &tensor));
    CHECK(is_empty(&tensor));
    CHECK(access_holds(&access, 2));
    CHECK_EQ(access.span.mapping.rank, 2);
    CHECK_EQ(access.span.mapping.strides[0], TEST_WORDS / 10);
    CHECK_PTR(uni20_access_stream(&access), NULL);
    CHECK_OK(uni20_release(&access));
    CHECK_EQ(test_counters().buffers_live, 0);
}

TEST(an_owning_read_moves_and_shares_the_memory_with_earlier_readers)
{
    uni20_tensor tensor = new_matrix(test_stream(), 1);
    uni20_access earlier, owning, moved = UNI20_EMPTY;
    CHECK_OK(uni20_acquire_read_access_sync(&earlier, tensor));
    CHECK_OK(uni20_acquire_owning_read_access_sync(&owning, &tensor));
    CHECK_OK(uni20_access_move(&moved, &owning));
    CHECK(access_holds(&moved, 1));
    CHECK_OK(uni20_release(&moved));
    CHECK_EQ(test_counters().buffers_live, 1);
    CHECK(access_holds(&earlier, 1));
    CHECK_OK(uni20_release(&earlier));
    CHECK_EQ(test_counters().buffers_live, 0);
}

TEST(views_and_copies_that_an_owning_read_leaves_behind_are_stale)
{
    uni20_stream *stream = test_stream();
    uni20_tensor tensor = new_matrix(stream, 1), copy = tensor, view = uni20_transpose(tensor);
    uni20_access owning, access;
    CHECK_OK(uni20_acquire_owning_read_access_sync(&owning, &tensor));
    CHECK_FAILS(uni20_acquire_read_access_sync(&access, view), UNI20_ERROR_STALE, "destroyed");
    CHECK_STATUS(uni20_tensor_destroy(&copy), UNI20_ERROR_STALE);
    check_refused(&copy, stream, UNI20_ERROR_STALE);
    CHECK(access_holds(&owning, 1));
    CHECK_OK(uni20_release(&owning));
    CHECK_STATUS(uni20_acquire_write_access_async(&access, view, stream), UNI20_ERROR_STALE);
}

TEST(destroy_empties_the_owner_and_leaves_its_views_stale)
{
    uni20_tensor tensor = new_matrix(test_stream(), 1), view = uni20_transpose(tensor);
    uni20_access access;
    CHECK_OK(uni20_tensor_destroy(&tensor));
    CHECK(is_empty(&tensor));
    CHECK_OK(uni20_tensor_destroy(&tensor));
    CHECK_STATUS(uni20_acquire_write_access_sync(&access, view), UNI20_ERROR_STALE);
}

TEST(neither_a_view_nor_the_buffer_handle_can_take_a_tensors_storage)
{
    uni20_stream *stream = test_stream();
    uni20_tensor tensor = new_matrix(stream, 1), view = uni20_transpose(tensor);
    check_refused(&view, stream, UNI20_ERROR_NOT_OWNER);
    CHECK_FAILS(uni20_tensor_destroy(&view), UNI20_ERROR_NOT_OWNER, "view");
    CHECK_FAILS(uni20_buffer_destroy(&view.buffer), UNI20_ERROR_NOT_OWNER, "tensor");
    CHECK(buffer_holds(view.buffer, 1));
    CHECK_OK(uni20_tensor_destroy(&tensor));
}

TEST(setting_the_owner_flag_does_not_take_a_callers_buffer)
{
    uni20_buffer buffer = test_buffer(1, 1);
    uni20_tensor view = uni20_view(buffer, UNI20_F32, 0, 0, NULL, NULL);
    view.owner = true;
    check_refused(&view, test_stream(), UNI20_ERROR_NOT_OWNER);
    CHECK(buffer_holds(buffer, 1));
}

TEST(a_refused_owning_read_leaves_the_tensor_with_its_owner)
{
    uni20_stream *stream = test_stream();
    uni20_tensor tensor = new_matrix(stream, 1), empty = UNI20_EMPTY;
    uni20_access writer, access;
    CHECK_OK(uni20_acquire_write_access_sync(&writer, tensor));
    check_refused(&tensor, stream, UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&writer));
    check_refused(&empty, stream, UNI20_ERROR_NULL_ARGUMENT);
    CHECK_NULL(uni20_acquire_owning_read_access_async(&access, &tensor, NULL), "stream");
    CHECK_NULL(uni20_acquire_owning_read_access_async(NULL, &tensor, stream), "access");
    CHECK_NULL(uni20_acquire_owning_read_access_async(&access, NULL, stream), "tensor");
    CHECK_NULL(uni20_acquire_owning_read_access_sync(NULL, &tensor), "access");
    CHECK_NULL(uni20_acquire_owning_read_access_sync(&access, NULL), "tensor");
    CHECK(buffer_holds(tensor.buffer, 1));
    CHECK_OK(uni20_tensor_destroy(&tensor));
}
