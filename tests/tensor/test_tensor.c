/* Making, describing and destroying tensors. */
#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

TEST(dtypes_describe_themselves)
{
    const char *const names[] = {"unknown", "f32", "f64", "c64", "c128", "unknown"};
    const int64_t sizes[] = {0, 4, 8, 8, 16, 0};
    for (int i = 0; i < COUNT_OF(names); ++i) {
        const uni20_dtype dtype = (uni20_dtype)i;
        CHECK_STR(uni20_dtype_name(dtype), names[i]);
        CHECK_EQ(uni20_dtype_size(dtype), sizes[i]);
        CHECK_EQ(uni20_dtype_is_complex(dtype), names[i][0] == 'c');
        CHECK_EQ(uni20_dtype_real(dtype), names[i][0] == 'c' ? i - 2 : i);
    }
}

TEST(dense_tensors_have_the_strides_of_their_order)
{
    const int64_t want[2][3] = {{12, 4, 1}, {1, 2, 6}};
    for (uni20_order order = UNI20_ROW_MAJOR; order <= UNI20_COLUMN_MAJOR; ++order) {
        uni20_tensor x = UNI20_EMPTY;
        CHECK_OK(uni20_tensor_create(&x, test_stream(), UNI20_C64, EXTENTS(2, 3, 4), order));
        for (int axis = 0; axis < 3; ++axis)
            CHECK_EQ(x.strides[axis], want[order][axis]);
        CHECK_EQ(uni20_tensor_size(x), 24);
        CHECK(uni20_tensor_is_dense(x, order));
        CHECK(!uni20_tensor_is_dense(uni20_transpose(x), order));
        CHECK(!uni20_tensor_is_dense(uni20_slice(x, 1, 0, 2, 1), order));
        CHECK(uni20_tensor_is_dense(uni20_slice(x, 1, 0, 0, 1), order));
        CHECK_OK(uni20_tensor_destroy(&x));
    }
}

static void check_storage(uni20_tensor *x, int64_t size, int64_t storage)
{
    uni20_buffer_properties buffer = {.struct_size = sizeof buffer};
    CHECK_OK(uni20_buffer_get_properties(&buffer, x->buffer));
    CHECK_EQ(buffer.size, storage);
    CHECK_EQ(uni20_tensor_size(*x), size);
    CHECK_OK(uni20_fill(test_stream(), *x, 1.0));
    CHECK_OK(uni20_tensor_destroy(x));
}

TEST(storage_spans_just_what_the_strides_reach)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create_strided(&x, stream, UNI20_F64, EXTENTS(3, 2), INT64S(-10, 3)));
    CHECK_EQ(x.offset, 20);
    check_storage(&x, 6, 24);
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F64, 0, NULL, UNI20_ROW_MAJOR));
    check_storage(&x, 1, 1);
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F64, EXTENTS(5, 0), UNI20_ROW_MAJOR));
    check_storage(&x, 0, 0);
    int64_t extents[UNI20_MAX_RANK];
    for (int axis = 0; axis < UNI20_MAX_RANK; ++axis)
        extents[axis] = axis % 21 == 0 ? 2 : 1;
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F64, UNI20_MAX_RANK, extents, UNI20_ROW_MAJOR));
    check_storage(&x, 16, 16);
}

TEST(a_refused_creation_changes_nothing)
{
    uni20_stream *s = test_stream();
    uni20_tensor x = {.rank = 7};
    const uni20_dtype f32 = UNI20_F32;
    const uni20_order rows = UNI20_ROW_MAJOR;
    const int64_t big = INT64_C(1) << 31;
    CHECK_FAILS(uni20_tensor_create(NULL, s, f32, 0, NULL, rows), UNI20_ERROR_NULL_ARGUMENT,
                "tensor");
    CHECK_FAILS(uni20_tensor_create(&x, NULL, f32, 0, NULL, rows), UNI20_ERROR_NULL_ARGUMENT,
                "stream");
    CHECK_FAILS(uni20_tensor_create(&x, s, f32, 1, NULL, rows), UNI20_ERROR_NULL_ARGUMENT,
                "extents");
    CHECK_FAILS(uni20_tensor_create(&x, s, 0, 0, NULL, rows), UNI20_ERROR_DTYPE, "dtype 0");
    CHECK_FAILS(uni20_tensor_create(&x, s, f32, 65, &big, rows), UNI20_ERROR_RANK, "65");
    CHECK_FAILS(uni20_tensor_create(&x, s, f32, -1, &big, rows), UNI20_ERROR_RANK, "-1");
    CHECK_FAILS(uni20_tensor_create(&x, s, f32, EXTENTS(0, -3), rows), UNI20_ERROR_NEGATIVE_EXTENT,
                "-3");
    CHECK_FAILS(uni20_tensor_create(&x, s, f32, EXTENTS(big, big), rows), UNI20_ERROR_OVERFLOW,
                "(2147483648, 2147483648)");
    CHECK_STATUS(uni20_tensor_create(&x, s, f32, EXTENTS(big, 0, big, big), rows),
                 UNI20_ERROR_OVERFLOW);
    CHECK_FAILS(uni20_tensor_create(&x, s, f32, 0, NULL, 5), UNI20_ERROR_INVALID_ARGUMENT,
                "order is 5");
    CHECK_STATUS(uni20_tensor_create(&x, s, f32, EXTENTS(big, big / 64), rows),
                 UNI20_ERROR_OUT_OF_MEMORY);
    CHECK_FAILS(uni20_tensor_create_strided(&x, s, f32, 1, &big, NULL), UNI20_ERROR_NULL_ARGUMENT,
                "strides");
    CHECK_FAILS(uni20_tensor_create_strided(&x, s, f32, 1, &big, &big), UNI20_ERROR_OVERFLOW,
                "reach");
    CHECK_FAILS(uni20_dense_strides(NULL, 1, &big, rows), UNI20_ERROR_NULL_ARGUMENT, "strides");
    CHECK_EQ(x.rank, 7);
    CHECK_EQ(test_counters().buffers_live, 0);
}

TEST(only_the_owner_destroys_and_its_views_go_stale)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F32, EXTENTS(4), UNI20_ROW_MAJOR));
    uni20_tensor view = uni20_conj(x), twin = x, invalid = uni20_reverse(x, 1);
    CHECK_FAILS(uni20_tensor_destroy(&view), UNI20_ERROR_NOT_OWNER, "view");
    CHECK_FAILS(uni20_tensor_destroy(&invalid), UNI20_ERROR_OUT_OF_BOUNDS, "uni20_reverse");
    CHECK_STATUS(uni20_buffer_destroy(&view.buffer), UNI20_ERROR_NOT_OWNER);
    CHECK_FAILS(uni20_tensor_destroy(NULL), UNI20_ERROR_NULL_ARGUMENT, "tensor");
    CHECK_OK(uni20_tensor_check(view));

    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_EQ(x.buffer.id, 0);
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_FAILS(uni20_fill(stream, view, 1.0F), UNI20_ERROR_STALE, "dst");
    CHECK_STATUS(uni20_tensor_destroy(&twin), UNI20_ERROR_STALE);
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

TEST(a_wrapped_tensor_is_the_memory_around_its_pointer)
{
    uni20_stream *stream = test_stream();
    float *memory = test_memory(4 * sizeof(float)), held[4];
    int deleted = 0;
    const uni20_wrap_options options = {
        .struct_size = sizeof options, .deleter = count_call, .context = &deleted};
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_wrap(&x, test_device(), memory + 2, UNI20_F32, EXTENTS(2, 2),
                               INT64S(-2, 1), &options));
    CHECK_OK(uni20_upload(stream, x, (float[]){1, 2, 3, 4}));
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(uni20_device_synchronize(test_device()));
    memory_peek(held, memory, sizeof held);
    CHECK(held[0] == 3 && held[1] == 4 && held[2] == 1 && held[3] == 2);
    CHECK_EQ(deleted, 1);
}

TEST(a_wrap_checks_its_pointer_and_may_be_read_only)
{
    char *memory = test_memory(256);
    uni20_device *device = test_device();
    const uni20_wrap_options options = {
        .struct_size = sizeof options, .alignment = 1, .read_only = true};
    const int64_t two = 2, one = 1, far_below = -(INT64_C(1) << 58);
    uni20_tensor x = UNI20_EMPTY;
    CHECK_FAILS(uni20_tensor_wrap(NULL, device, memory, UNI20_F32, 1, &two, &one, NULL),
                UNI20_ERROR_NULL_ARGUMENT, "tensor");
    CHECK_FAILS(uni20_tensor_wrap(&x, device, NULL, UNI20_F32, 1, &two, &one, NULL),
                UNI20_ERROR_NULL_ARGUMENT, "data");
    CHECK_FAILS(uni20_tensor_wrap(&x, device, memory + 8, UNI20_C128, 1, &two, &one, &options),
                UNI20_ERROR_MISALIGNED, "multiple of 16");
    CHECK_FAILS(uni20_tensor_wrap(&x, device, memory, UNI20_F32, 1, &two, &far_below, NULL),
                UNI20_ERROR_OUT_OF_BOUNDS, "below");
    CHECK_OK(uni20_tensor_wrap(&x, device, memory, UNI20_F32, 1, &two, &one, &options));
    CHECK_FAILS(uni20_fill(test_stream(), x, 1.0F), UNI20_ERROR_READ_ONLY, "dst is read-only");
    CHECK_OK(uni20_tensor_destroy(&x));
}
