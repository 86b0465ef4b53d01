/* Leases on tensors, alone and in groups. */
#include <string.h>

#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

static uni20_tensor matrix(uni20_stream *stream)
{
    return counting_tensor(stream, UNI20_C64, EXTENTS(2, 3));
}

static void check_unleased(uni20_tensor x)
{
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&access, x.buffer));
    CHECK_OK(uni20_release(&access));
}

TEST(a_span_describes_its_view)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = matrix(stream);
    uni20_access whole, part;
    CHECK_OK(uni20_acquire_read_access_sync(&whole, x));
    CHECK_OK(uni20_acquire_read_access_async(&part, uni20_adjoint(uni20_reverse(x, 1)), stream));
    const uni20_mapping *mapping = &part.span.mapping;
    CHECK_PTR(uni20_access_data(&part), (uni20_c64 *)whole.span.data + 2);
    CHECK(part.span.conjugate && !whole.span.conjugate);
    CHECK(mapping->rank == 2 && mapping->extents[0] == 3 && mapping->extents[1] == 2);
    CHECK(mapping->strides[0] == -1 && mapping->strides[1] == 3);
    CHECK_EQ(uni20_access_storage(&part).id, x.buffer.id);
    CHECK_PTR(uni20_access_stream(&part), stream);
    CHECK_OK(uni20_release(&part));

    CHECK_OK(uni20_acquire_read_access_sync(&part, uni20_imag(uni20_select(x, 0, 1))));
    CHECK_EQ(uni20_access_size(&part), 3);
    CHECK_EQ(uni20_access_size_bytes(&part), 3 * sizeof(float));
    CHECK_OK(uni20_release(&part));
    CHECK_OK(uni20_release(&whole));
}

TEST(a_lease_on_a_view_covers_its_whole_buffer)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = matrix(stream);
    uni20_access first, second;
    CHECK_OK(uni20_acquire_write_access_async(&first, uni20_select(x, 0, 0), stream));
    CHECK_FAILS(uni20_acquire_read_access_sync(&second, uni20_select(x, 0, 1)), UNI20_ERROR_BUSY,
                "tensor");
    CHECK_OK(uni20_release(&first));
}

static void check_write_refused(uni20_tensor view, uni20_stream *stream, uni20_status status,
                                const char *part)
{
    uni20_access access;
    memset(&access, 0x5a, sizeof access);
    CHECK_FAILS(uni20_acquire_write_access_async(&access, view, stream), status, part);
    CHECK_PTR(access.span.data, NULL);
    CHECK_OK(uni20_release(&access));
}

TEST(a_refused_acquire_leaves_the_access_empty)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = matrix(stream);
    check_write_refused(uni20_conj(x), stream, UNI20_ERROR_READ_ONLY, "conjugated");
    check_write_refused(uni20_real(uni20_read_only(x)), stream, UNI20_ERROR_READ_ONLY, "read-only");
    check_write_refused(uni20_broadcast(x, EXTENTS(2, 2, 3)), stream, UNI20_ERROR_OVERLAP,
                        "strides (0, 3, 1), overlaps itself");
    check_write_refused(uni20_reverse(x, 2), stream, UNI20_ERROR_OUT_OF_BOUNDS, "uni20_reverse");
    check_write_refused((uni20_tensor){0}, stream, UNI20_ERROR_NULL_ARGUMENT, "tensor");
    check_write_refused(x, NULL, UNI20_ERROR_NULL_ARGUMENT, "stream");
    CHECK_FAILS(uni20_acquire_write_access_sync(NULL, x), UNI20_ERROR_NULL_ARGUMENT, "access");
    check_unleased(x);
}

TEST(an_owning_read_takes_the_tensor_and_frees_it_after_release)
{
    uni20_stream *stream = test_stream();
    for (int sync = 0; sync < 2; ++sync) {
        uni20_tensor x = UNI20_EMPTY;
        uni20_access access;
        CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F32, EXTENTS(2, 8), UNI20_COLUMN_MAJOR));
        CHECK_OK(uni20_fill(stream, x, 1.0F));
        const uni20_tensor view = uni20_transpose(x);
        CHECK_OK(sync ? uni20_acquire_owning_read_access_sync(&access, &x)
                      : uni20_acquire_owning_read_access_async(&access, &x, stream));
        CHECK_EQ(x.buffer.id, 0);
        CHECK_EQ(access.span.mapping.strides[1], 2);
        CHECK_STATUS(uni20_tensor_check(view), UNI20_ERROR_STALE);
        CHECK_OK(uni20_stream_synchronize(stream));
        CHECK(access_holds(&access, 0x3f800000));
        CHECK_EQ(test_counters().buffers_live, 1);
        CHECK_OK(uni20_release(&access));
        CHECK_EQ(test_counters().buffers_live, 0);
    }
}

TEST(a_refused_owning_read_leaves_the_tensor_alone)
{
    uni20_tensor x = UNI20_EMPTY;
    uni20_access writer, access;
    CHECK_OK(uni20_tensor_create(&x, test_stream(), UNI20_F32, EXTENTS(4), UNI20_ROW_MAJOR));
    uni20_tensor view = uni20_transpose(x);
    CHECK_FAILS(uni20_acquire_owning_read_access_sync(&access, &view), UNI20_ERROR_NOT_OWNER,
                "view");
    CHECK_FAILS(uni20_acquire_owning_read_access_sync(&access, NULL), UNI20_ERROR_NULL_ARGUMENT,
                "tensor");
    CHECK_FAILS(uni20_acquire_owning_read_access_async(&access, &x, NULL),
                UNI20_ERROR_NULL_ARGUMENT, "stream");
    CHECK_OK(uni20_acquire_write_access_sync(&writer, x));
    CHECK_STATUS(uni20_acquire_owning_read_access_sync(&access, &x), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&writer));
    CHECK_OK(uni20_tensor_check(x));
    CHECK_OK(uni20_tensor_destroy(&x));
}

TEST(a_group_may_name_a_buffer_twice_and_records_one_completion)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = matrix(stream), y = matrix(stream), row = uni20_select(x, 0, 1);
    uni20_access a[3], other;
    const uni20_request requests[] = {uni20_request_write(&a[0], &row),
                                      uni20_request_read(&a[1], &x),
                                      uni20_request_buffer_read(&a[2], y.buffer)};
    const int64_t recorded = test_counters().events_recorded;
    CHECK_OK(uni20_acquire_all_async(3, requests, stream));
    CHECK_PTR(a[0].span.data, (uni20_c64 *)a[1].span.data + 3);
    CHECK(a[0].span.mapping.rank == 1 && a[1].span.mapping.rank == 2);
    CHECK_EQ(uni20_access_size(&a[2]), 6);
    CHECK_STATUS(uni20_acquire_read_access_sync(&other, x), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release_all(3, requests));
    CHECK_EQ(test_counters().events_recorded, recorded + 1);
    check_unleased(x);
    check_unleased(y);
}

TEST(a_group_of_any_size_takes_all_its_leases_or_none)
{
    enum {
        MOST = 40
    };
    const int counts[] = {1, 16, 17, MOST};
    uni20_stream *stream = test_stream();
    uni20_tensor x[MOST];
    uni20_access a[MOST], holder;
    uni20_request requests[MOST];
    for (int i = 0; i < MOST; ++i) {
        x[i] = counting_tensor(stream, UNI20_F32, EXTENTS(1, i));
        requests[i] = uni20_request_write(&a[i], &x[i]);
    }
    for (int c = 0; c < COUNT_OF(counts); ++c) {
        const int count = counts[c];
        char role[32];
        (void)snprintf(role, sizeof role, "requests[%d]", count - 1);
        CHECK_OK(uni20_acquire_read_access_sync(&holder, x[count - 1]));
        CHECK_FAILS(uni20_acquire_all_sync(count, requests), UNI20_ERROR_BUSY, role);
        for (int i = 0; i < count; ++i)
            CHECK(!uni20_access_is_live(&a[i]));
        CHECK_OK(uni20_release(&holder));
        CHECK_OK(uni20_acquire_all_sync(count, requests));
        for (int i = 0; i < count; ++i)
            CHECK_EQ(a[i].span.mapping.extents[1], i);
        CHECK_OK(uni20_release_all(count, requests));
    }
}

TEST(a_bad_group_is_refused)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = matrix(stream), conjugated = uni20_conj(x);
    uni20_access a, b;
    uni20_request requests[] = {uni20_request_read(&a, &x), uni20_request_read(&a, &x)};
    CHECK_FAILS(uni20_acquire_all_sync(2, requests), UNI20_ERROR_INVALID_ARGUMENT,
                "requests[0] and requests[1] share");
    requests[1] = uni20_request_read(NULL, &x);
    CHECK_FAILS(uni20_acquire_all_sync(2, requests), UNI20_ERROR_NULL_ARGUMENT,
                "requests[1].access");
    requests[1] = uni20_request_read(&b, NULL);
    CHECK_FAILS(uni20_acquire_all_sync(2, requests), UNI20_ERROR_NULL_ARGUMENT, "requests[1]");
    requests[1] = uni20_request_write(&b, &conjugated);
    CHECK_FAILS(uni20_acquire_all_sync(2, requests), UNI20_ERROR_READ_ONLY, "requests[1]");
    CHECK_FAILS(uni20_acquire_all_async(1, requests, NULL), UNI20_ERROR_NULL_ARGUMENT, "stream");
    CHECK_FAILS(uni20_acquire_all_sync(-1, requests), UNI20_ERROR_NEGATIVE_EXTENT, "count is -1");
    CHECK_FAILS(uni20_acquire_all_sync(1, NULL), UNI20_ERROR_NULL_ARGUMENT, "requests");
    CHECK_FAILS(uni20_release_all(-1, requests), UNI20_ERROR_NEGATIVE_EXTENT, "count is -1");
    CHECK_FAILS(uni20_release_all(1, NULL), UNI20_ERROR_NULL_ARGUMENT, "requests");
    CHECK_OK(uni20_acquire_all_async(0, NULL, stream));
    CHECK_OK(uni20_release_all(0, NULL));
    check_unleased(x);
}
