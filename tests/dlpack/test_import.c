/* Importing another library's tensors. */
#include <stdlib.h>

#include "parcel.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    COUNT = 24
};

static atomic_int deletions;

/* Memory from outside the library, whose doubles count 0, 1, 2, ... */
static double *counting_memory(uni20_stream *stream)
{
    double values[COUNT], *memory = test_memory(sizeof values);
    for (int i = 0; i < COUNT; ++i)
        values[i] = i;
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(
        uni20_tensor_wrap(&x, test_device(), memory, UNI20_F64, EXTENTS(COUNT), INT64S(1), NULL));
    CHECK_OK(uni20_upload(stream, x, values));
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK_OK(uni20_tensor_destroy(&x));
    return memory;
}

static DLTensor doubles(void *data, int rank, const int64_t *extents, const int64_t *strides)
{
    return parcel_describe(test_device(), data, rank, extents, strides);
}

static uni20_tensor import(dlpack_form form, DLTensor from, uni20_stream *producer)
{
    uni20_tensor x = UNI20_EMPTY;
    deletions = 0;
    CHECK_OK(parcel_import(&x, test_device(), parcel_make(form, from, &deletions), producer));
    CHECK_EQ(deletions, 0);
    return x;
}

static void destroy_and_see_deleted(uni20_tensor *x)
{
    CHECK_OK(uni20_tensor_destroy(x));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(deletions, 1);
}

static void check_reads(dlpack_form form, DLTensor from, int count, const int64_t *numbers)
{
    uni20_tensor x = import(form, from, NULL);
    CHECK_EQ(x.rank, from.ndim);
    for (int axis = 0; axis < x.rank; ++axis)
        CHECK_EQ(x.extents[axis], from.shape[axis]);
    CHECK(view_holds(test_stream(), x, count, numbers));
    destroy_and_see_deleted(&x);
}

/* A refused import leaves the parcel the caller's, and the output alone. */
static void check_refused_on(dlpack_form form, DLTensor from, uni20_stream *producer,
                             uni20_status want, const char *part)
{
    atomic_int own_deletions = 0;
    uni20_tensor x = {.rank = 7};
    const parcel given = parcel_make(form, from, &own_deletions);
    CHECK_FAILS(parcel_import(&x, test_device(), given, producer), want, part);
    CHECK_OK(uni20_device_trim(test_device()));
    CHECK(x.rank == 7 && x.buffer.id == 0);
    if (CHECK_EQ(own_deletions, 0))
        parcel_delete(given);
}

static void check_refused(dlpack_form form, DLTensor from, uni20_status want, const char *part)
{
    check_refused_on(form, from, NULL, want, part);
}

TEST_FORMS(NULL, any_strides_come_through_and_null_ones_mean_row_major)
{
    double *data = counting_memory(test_stream());
    check_reads(form, doubles(data, EXTENTS(2, 3), NULL), NUMBERS(0, 1, 2, 3, 4, 5));
    check_reads(form, doubles(data, EXTENTS(2, 3), INT64S(1, 4)), NUMBERS(0, 4, 8, 1, 5, 9));
    check_reads(form, doubles(data + 9, EXTENTS(2, 2), INT64S(-8, -1)), NUMBERS(9, 8, 1, 0));
    check_reads(form, doubles(data + 2, EXTENTS(2, 2), INT64S(0, 1)), NUMBERS(2, 3, 2, 3));
    check_reads(form, doubles(data, EXTENTS(1, 2), INT64S(INT64_MIN, 1)), NUMBERS(0, 1));
    check_reads(form, doubles(data + 5, 0, NULL, NULL), NUMBERS(5));
}

TEST_FORMS(NULL, a_negative_stride_that_was_divided_as_unsigned_bytes_is_negative_again)
{
    const int64_t stride = (int64_t)(-3 * sizeof(double) / sizeof(double));
    CHECK(stride > 0);
    check_reads(form, doubles(counting_memory(test_stream()) + 7, EXTENTS(3), &stride),
                NUMBERS(7, 4, 1));
}

TEST_FORMS(NULL, the_byte_offset_counts_even_from_a_misaligned_base)
{
    DLTensor from = doubles((char *)counting_memory(test_stream()) + 3, EXTENTS(3), INT64S(-2));
    from.byte_offset = 7 * sizeof(double) - 3;
    check_reads(form, from, NUMBERS(7, 5, 3));
}

TEST_FORMS(NULL, each_of_the_four_dtypes_is_recognised)
{
    const DLDataType theirs[] = {
        {kDLFloat, 32, 1}, {kDLFloat, 64, 1}, {kDLComplex, 64, 1}, {kDLComplex, 128, 1}};
    const uni20_dtype ours[] = {UNI20_F32, UNI20_F64, UNI20_C64, UNI20_C128};
    DLTensor from = doubles(test_memory(64), EXTENTS(4), NULL);
    for (int i = 0; i < COUNT_OF(ours); ++i) {
        from.dtype = theirs[i];
        uni20_tensor x = import(form, from, NULL);
        CHECK_EQ(x.dtype, ours[i]);
        destroy_and_see_deleted(&x);
    }
}

TEST_FORMS(NULL, other_dtypes_and_vector_lanes_are_refused)
{
    const DLDataType theirs[] = {{kDLInt, 32, 1},     {kDLFloat, 16, 1}, {kDLFloat, 128, 1},
                                 {kDLComplex, 32, 1}, {kDLFloat, 32, 2}, {kDLFloat, 64, 0},
                                 {200, 64, 1}};
    DLTensor from = doubles(test_memory(64), EXTENTS(4), NULL);
    for (int i = 0; i < COUNT_OF(theirs); ++i) {
        from.dtype = theirs[i];
        check_refused(form, from, UNI20_ERROR_DTYPE, "convert it to float32");
    }
}

TEST_FORMS(NULL, an_empty_tensor_may_have_any_address_and_strides)
{
    char *const addresses[] = {NULL, (char *)test_memory(64) + 1};
    for (int i = 0; i < COUNT_OF(addresses); ++i) {
        DLTensor from = doubles(addresses[i], EXTENTS(3, 0), INT64S(INT64_MAX, -5));
        from.byte_offset = UINT64_MAX;
        uni20_tensor x = import(form, from, test_stream());
        CHECK(x.rank == 2 && x.extents[0] == 3 && x.extents[1] == 0);
        CHECK_OK(uni20_fill(test_stream(), x, &(double){1}));
        destroy_and_see_deleted(&x);
    }
}

TEST_FORMS(NULL, a_bad_layout_is_refused)
{
    char *data = test_memory(64);
    check_refused(form, doubles(data, -1, NULL, NULL), UNI20_ERROR_RANK, "managed has rank -1");
    check_refused(form, doubles(data, 65, INT64S(1), NULL), UNI20_ERROR_RANK, "rank 65");
    check_refused(form, doubles(data, 1, NULL, NULL), UNI20_ERROR_NULL_ARGUMENT, "shape");
    check_refused(form, doubles(NULL, EXTENTS(1), NULL), UNI20_ERROR_NULL_ARGUMENT, "data");
    check_refused(form, doubles(data, EXTENTS(2, -1), NULL), UNI20_ERROR_NEGATIVE_EXTENT, "axis 1");
    check_refused(form, doubles(data, EXTENTS(INT64_MAX, 2), NULL), UNI20_ERROR_OVERFLOW, "size");
    check_refused(form, doubles(data, EXTENTS(2), INT64S(INT64_MAX)), UNI20_ERROR_OVERFLOW,
                  "reach");
    check_refused(form, doubles(data, EXTENTS(2), INT64S(-(INT64_C(1) << 58))),
                  UNI20_ERROR_OUT_OF_BOUNDS, "below");
    DLTensor from = doubles(data, EXTENTS(1), NULL);
    from.byte_offset = (uint64_t)-8;
    check_refused(form, from, UNI20_ERROR_OVERFLOW, "byte_offset");
}

TEST_FORMS(NULL, a_complex_that_is_aligned_only_as_its_parts_is_refused_with_advice)
{
    DLTensor from = doubles((double *)test_memory(64) + 1, EXTENTS(2), NULL);
    from.dtype = (DLDataType){kDLComplex, 128, 1};
    check_refused(form, from, UNI20_ERROR_MISALIGNED, "multiple of 16; import a copy");
}

TEST_FORMS(NULL, memory_of_another_device_is_refused)
{
    DLTensor from = doubles(test_memory(64), EXTENTS(2), NULL);
    from.device = (DLDevice){kDLCUDA, 41};
    check_refused(form, from, UNI20_ERROR_WRONG_DEVICE, "is on cuda:41");
    from.device = (DLDevice){kDLROCM, 0};
    check_refused(form, from, UNI20_ERROR_WRONG_DEVICE, "device type 10");
    from.device = (DLDevice){test_on_gpu() ? kDLCPU : kDLCUDA, 0};
    check_refused(form, from, UNI20_ERROR_WRONG_DEVICE, "and copy");
}

TEST_FORMS(NULL, pinned_memory_serves_the_device_and_the_host)
{
    void *pinned = NULL;
    CHECK_OK(uni20_pinned_allocate(&pinned, test_device(), sizeof(double)));
    uni20_stream *streams[] = {test_stream(), test_other_host_stream()};
    DLTensor from = doubles(pinned, 0, NULL, NULL);
    from.device = (DLDevice){kDLCUDAHost, 0};
    const parcel given = parcel_make(form, from, NULL);
    for (int i = 0; i < COUNT_OF(streams); ++i) {
        uni20_tensor x = UNI20_EMPTY;
        CHECK_OK(parcel_import(&x, uni20_stream_device(streams[i]), given, NULL));
        CHECK_OK(uni20_fill(streams[i], x, &(double){i + 1}));
        CHECK_OK(uni20_tensor_destroy(&x));
        CHECK_OK(uni20_device_synchronize(uni20_stream_device(streams[i])));
        CHECK(*(double *)pinned == i + 1);
    }
    parcel_delete(given);
    CHECK_OK(uni20_pinned_free(test_device(), pinned));
}

TEST_FORMS(needs_gates, leases_wait_for_the_producers_work_so_far_and_no_more)
{
    uni20_stream *producer = test_stream(), *ours = test_stream();
    void *memory = test_memory(TEST_BYTES);
    gate *before = gate_shut(producer);
    work_set_memory(producer, memory, TEST_WORDS, 7);
    uni20_tensor x = import(form, doubles(memory, EXTENTS(TEST_WORDS / 2), NULL), producer);
    gate *after = gate_shut(producer);
    leased_add(ours, x.buffer, 1);
    CHECK(stream_is_held(ours));
    gate_open(before);
    CHECK(buffer_holds(x.buffer, 8));
    gate_open(after);
    destroy_and_see_deleted(&x);
}

TEST_FORMS(needs_gates, the_deleter_runs_once_after_the_producers_work_and_after_ours)
{
    uni20_stream *stream = test_stream();
    const DLTensor from = doubles(test_memory(TEST_BYTES), EXTENTS(TEST_WORDS / 2), NULL);
    for (int ours = 0; ours < 2; ++ours) {
        gate *shut = gate_shut(stream);
        uni20_tensor x = import(form, from, ours ? NULL : stream);
        if (ours)
            leased_set(stream, x.buffer, 3);
        CHECK_OK(uni20_tensor_destroy(&x));
        CHECK_EQ(deletions, 0);
        gate_open(shut);
        destroy_and_see_deleted(&x);
    }
}

TEST_FORMS(NULL, a_producer_must_be_one_real_queue)
{
    const DLTensor from = doubles(test_memory(64), EXTENTS(2), NULL);
    uni20_stream *stream = NULL;
    uni20_graph *graph = NULL;
    CHECK_OK(uni20_stream_create_automatic(&stream, test_device()));
    check_refused_on(form, from, stream, UNI20_ERROR_INVALID_ARGUMENT, "automatic");
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_OK(uni20_graph_begin(&graph, &stream, test_device()));
    check_refused_on(form, from, stream, UNI20_ERROR_CAPTURING, "records a graph");
    CHECK_OK(uni20_graph_destroy(graph));
    if (test_on_gpu())
        check_refused_on(form, from, test_other_host_stream(), UNI20_ERROR_WRONG_DEVICE,
                         "synchronize it");
}

TEST_FORMS(NULL, views_of_one_array_are_imported_apart_only_if_their_ranges_are)
{
    double *data = counting_memory(test_stream());
    uni20_tensor even = import(form, doubles(data, EXTENTS(4), INT64S(2)), NULL);
    check_refused(form, doubles(data + 1, EXTENTS(4), INT64S(2)), UNI20_ERROR_OVERLAP,
                  "import the whole array once");
    check_reads(form, doubles(data + 7, EXTENTS(2), NULL), NUMBERS(7, 8));
    deletions = 0;
    destroy_and_see_deleted(&even);
    check_reads(form, doubles(data + 1, EXTENTS(2), INT64S(2)), NUMBERS(1, 3));
}

TEST_FORMS(NULL, our_own_export_is_refused_with_advice_and_stays_good)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2));
    uni20_tensor again = UNI20_EMPTY;
    parcel lent;
    CHECK_OK(parcel_export(&lent, form, x, stream, true));
    CHECK_FAILS(parcel_import(&again, test_device(), lent, stream), UNI20_ERROR_OVERLAP,
                "source of an export");
    parcel_delete(lent);
    CHECK(view_holds(stream, x, NUMBERS(0, 1)));
}

TEST_FORMS(NULL, an_import_that_is_exported_is_deleted_after_the_export)
{
    uni20_tensor x = import(form, doubles(test_memory(64), EXTENTS(2), NULL), NULL);
    parcel lent;
    CHECK_OK(parcel_export(&lent, form, x, NULL, false));
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(deletions, 0);
    parcel_delete(lent);
    destroy_and_see_deleted(&x);
}

TEST_FORMS(NULL, null_arguments_are_refused)
{
    uni20_tensor x;
    const parcel given = parcel_make(form, doubles(test_memory(64), 0, NULL, NULL), NULL);
    CHECK_NULL(parcel_import(NULL, test_device(), given, NULL), "tensor");
    CHECK_NULL(parcel_import(&x, NULL, given, NULL), "device");
    CHECK_NULL(form == VERSIONED ? uni20_dlpack_import_versioned(&x, test_device(), NULL, NULL)
                                 : uni20_dlpack_import(&x, test_device(), NULL, NULL),
               "managed");
    parcel_delete(given);
}

#if UNI20_WITH_DLPACK_VERSIONED
TEST(only_the_read_only_flag_forbids_writing)
{
    uni20_stream *stream = test_stream();
    const uint64_t read_only = DLPACK_FLAG_BITMASK_READ_ONLY;
    const uint64_t flags[] = {0, DLPACK_FLAG_BITMASK_IS_COPIED, read_only, UINT64_MAX};
    const parcel given = parcel_make(VERSIONED, doubles(test_memory(8), 0, NULL, NULL), NULL);
    for (int i = 0; i < COUNT_OF(flags); ++i) {
        uni20_tensor x = UNI20_EMPTY;
        given.versioned->flags = flags[i];
        CHECK_OK(parcel_import(&x, test_device(), given, NULL));
        CHECK_STATUS(uni20_fill(stream, x, &(double){4}),
                     flags[i] & read_only ? UNI20_ERROR_READ_ONLY : UNI20_OK);
        CHECK(view_holds(stream, x, NUMBERS(4)));
        CHECK_OK(uni20_tensor_destroy(&x));
        CHECK_OK(uni20_device_synchronize(test_device()));
    }
    parcel_delete(given);
}

TEST(a_later_minor_version_is_taken)
{
    uni20_tensor x = UNI20_EMPTY;
    deletions = 0;
    const parcel given = parcel_make(VERSIONED, doubles(test_memory(8), 0, NULL, NULL), &deletions);
    given.versioned->version.minor = 999;
    CHECK_OK(parcel_import(&x, test_device(), given, NULL));
    destroy_and_see_deleted(&x);
}

TEST(of_another_major_version_nothing_else_is_read)
{
    uni20_tensor x = UNI20_EMPTY;
    DLPackVersion *alone = test_allocate(sizeof *alone);
    *alone = (DLPackVersion){2, 5};
    CHECK_FAILS(uni20_dlpack_import_versioned(&x, test_device(), (void *)alone, NULL),
                UNI20_ERROR_UNSUPPORTED, "DLPack 2.5; call its deleter");
    free(alone);
}
#endif
