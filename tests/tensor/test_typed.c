/* The typed layer, from C. */
#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

#if defined(I) || defined(complex)
#error "the public headers leak <complex.h>"
#endif

typedef struct particle {
    double position[2];
    int charge;
} particle;

UNI20_DECLARE_ELEMENT(particle, particle);

typedef int64_t indices[UNI20_MAX_RANK];

#define HAS_TYPE(value, type) _Generic((value), type : true, default : false)

TEST(spans_and_accessors_work_in_host_code)
{
    uni20_stream *stream = test_other_host_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_C128, EXTENTS(2, 3));
    const uni20_tensor y = counting_tensor(stream, UNI20_C128, EXTENTS(3, 2));
    const uni20_tensor adjoint = uni20_adjoint(x);
    uni20_read_access_c128 r;
    uni20_write_access_c128 w;
    const uni20_request requests[] = {uni20_request_read(&r, &adjoint),
                                      uni20_request_write(&w, &y)};
    if (!CHECK_OK(uni20_acquire_all_sync(2, requests)))
        return;
    _Static_assert(HAS_TYPE(&uni20_accessor_access(r.span.data, 0), const uni20_c128 *), "const");
    _Static_assert(HAS_TYPE(&uni20_accessor_access(w.span.data, 0), uni20_c128 *), "writable");
    CHECK_EQ(uni20_accessor_access(uni20_accessor_offset(r.span.data, 1), 2).im, 7);
    CHECK_EQ(uni20_conj_accessor_access(r.span.data, 3).im, -7);
    CHECK_EQ(uni20_read_at_c128(&r.span, (indices){2, 1})->re, 10);
    for (int64_t n = 0; n < w.span.mapping.size; ++n)
        uni20_accessor_access(w.span.data, uni20_mapping_nth(&w.span.mapping, n)) =
            uni20_span_get(&r.span, uni20_mapping_nth(&r.span.mapping, n));
    uni20_write_at_c128(&w.span, (indices){0, 1})->re = 99;
    CHECK_OK(uni20_release_all(2, requests));
    CHECK(view_holds(stream, y, NUMBERS(0, -1, 99, -7, 2, -3, 8, -9, 4, -5, 10, -11)));
}

TEST(the_conjugate_accessor_is_the_identity_on_real_types)
{
    const uni20_tensor x = counting_tensor(test_other_host_stream(), UNI20_F32, EXTENTS(3));
    UNI20_SCOPED uni20_read_access_f32 r = UNI20_EMPTY;
    if (CHECK_OK(uni20_acquire_read_access_sync(&r, uni20_conj(x)))) {
        CHECK_EQ(uni20_conj_accessor_access(r.span.data, 2), 2);
        CHECK_EQ(uni20_span_get(&r.span, 1), 1);
    }
}

/* A typed call takes its own dtype, and refuses the others. */
static void check_typed(uni20_status status, uni20_access *access, bool matches)
{
    CHECK_STATUS(status, matches ? UNI20_OK : UNI20_ERROR_DTYPE);
    if (access) {
        CHECK_EQ(uni20_access_is_live(access), matches);
        CHECK_OK(uni20_release(access));
    }
}

TEST(typed_leases_check_the_dtype)
{
    uni20_stream *s = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor x = counting_tensor(s, dtype, EXTENTS(2));
        const int64_t size = uni20_dtype_size(dtype);
        uni20_read_access_f32 f32;
        uni20_write_access_f64 f64;
        uni20_read_access_c64 c64;
        uni20_write_access_c128 c128;
        check_typed(uni20_acquire_read_access_async(&f32, x, s), &f32.any, dtype == UNI20_F32);
        check_typed(uni20_acquire_write_access_async(&f64, x, s), &f64.any, dtype == UNI20_F64);
        check_typed(uni20_acquire_read_access_sync(&c64, x), &c64.any, dtype == UNI20_C64);
        check_typed(uni20_acquire_write_access_sync(&c128, x), &c128.any, dtype == UNI20_C128);
        check_typed(uni20_acquire_buffer_read_access_async(&f32, x.buffer, s), &f32.any, size == 4);
        check_typed(uni20_acquire_buffer_write_access_async(&f64, x.buffer, s), &f64.any,
                    size == 8);
        check_typed(uni20_acquire_buffer_read_access_sync(&c64, x.buffer), &c64.any, size == 8);
        check_typed(uni20_acquire_buffer_write_access_sync(&c128, x.buffer), &c128.any, size == 16);
    }
}

TEST(a_typed_owning_read_of_another_dtype_leaves_the_tensor)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x = UNI20_EMPTY;
    uni20_read_access_c64 wrong;
    uni20_read_access_f64 right, moved = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F64, EXTENTS(4), UNI20_ROW_MAJOR));
    CHECK_FAILS(uni20_acquire_owning_read_access_sync(&wrong, &x), UNI20_ERROR_DTYPE,
                "tensor has dtype f64, but c64 is needed");
    CHECK_OK(uni20_acquire_owning_read_access_async(&right, &x, stream));
    CHECK_OK(uni20_access_move(&moved, &right));
    CHECK_EQ(uni20_access_size_bytes(&moved), 32);
    CHECK_OK(uni20_release(&moved));
}

TEST(typed_host_values_check_the_dtype_and_void_pointers_do_not)
{
    uni20_stream *s = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor x = counting_tensor(s, dtype, 0, NULL);
        const uni20_tensor none = counting_tensor(s, dtype, EXTENTS(0));
        float f32 = 0;
        const double f64 = 0;
        float _Complex c64 = 0;
        uni20_c128 c128 = {0, 0};
        check_typed(uni20_download(s, &f32, x), NULL, dtype == UNI20_F32);
        check_typed(uni20_upload(s, x, &f64), NULL, dtype == UNI20_F64);
        check_typed(uni20_download(s, &c64, x), NULL, dtype == UNI20_C64);
        check_typed(uni20_upload(s, x, &c128), NULL, dtype == UNI20_C128);
        check_typed(uni20_upload_async(s, none, &f32, NULL), NULL, dtype == UNI20_F32);
        check_typed(uni20_download_async(s, &c128, none, NULL), NULL, dtype == UNI20_C128);
        check_typed(uni20_fill(s, x, &f64), NULL, dtype == UNI20_F64);
        check_typed(uni20_fill(s, x, &c64), NULL, dtype == UNI20_C64);
        CHECK_OK(uni20_download(s, (void *)&c128, x));
    }
}

TEST(an_array_of_any_depth_is_checked_by_its_element_type)
{
    uni20_stream *s = test_stream();
    const double doubles[2][2] = {{0, 1}, {2, 3}};
    float floats[2][2], deep[1][2][1][1][1][1][2][1];
    uni20_c128 wide[2][1][2];
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor x = counting_tensor(s, dtype, EXTENTS(2, 2));
        const uni20_tensor none = counting_tensor(s, dtype, EXTENTS(0));
        float rows[4][dtype]; /* of variable length */
        check_typed(uni20_upload(s, x, doubles), NULL, dtype == UNI20_F64);
        check_typed(uni20_upload(s, x, &doubles), NULL, dtype == UNI20_F64);
        check_typed(uni20_download(s, floats, x), NULL, dtype == UNI20_F32);
        check_typed(uni20_download(s, deep, x), NULL, dtype == UNI20_F32);
        check_typed(uni20_download(s, wide, x), NULL, dtype == UNI20_C128);
        if (dtype != UNI20_C64)
            check_typed(uni20_download(s, rows, x), NULL, dtype == UNI20_F32);
        check_typed(uni20_download_async(s, deep, none, NULL), NULL, dtype == UNI20_F32);
        check_typed(uni20_upload_async(s, none, wide, NULL), NULL, dtype == UNI20_C128);
        check_typed(uni20_sum_to_host(s, wide, x), NULL, dtype == UNI20_C128);
    }
    CHECK(floats[1][0] == 2 && deep[0][1][0][0][0][0][1][0] == 3 && wide[1][0][0].im == 5);
}

TEST(rows_of_two_reals_may_be_complex_numbers)
{
    uni20_stream *s = test_stream();
    const uni20_tensor z = counting_tensor(s, UNI20_C128, EXTENTS(3));
    double pairs[3][2], sum[2];
    CHECK_OK(uni20_download(s, pairs, z));
    CHECK_OK(uni20_sum_to_host(s, &sum, z));
    CHECK(pairs[2][0] == 4 && pairs[2][1] == 5 && sum[0] == 6 && sum[1] == 9);
}

TEST(values_that_no_dtype_has_are_refused_but_bytes_are_not)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_F32, EXTENTS(4));
    int ints[4] = {0};
    int64_t longs[2][2] = {{0}};
    long double longest[4];
    unsigned char bytes[4][sizeof(float)];
    const char *const why = "not float, double or complex";
    CHECK_FAILS(uni20_upload(s, x, ints), UNI20_ERROR_DTYPE, why);
    CHECK_FAILS(uni20_upload_async(s, x, longs, NULL), UNI20_ERROR_DTYPE, why);
    CHECK_FAILS(uni20_download(s, longest, x), UNI20_ERROR_DTYPE, why);
    CHECK_FAILS(uni20_download_async(s, ints, x, NULL), UNI20_ERROR_DTYPE, why);
    CHECK_FAILS(uni20_norm_to_host(s, ints, x), UNI20_ERROR_DTYPE, why);
    CHECK_FAILS(uni20_fill(s, x, ints), UNI20_ERROR_DTYPE, why);
    CHECK_FAILS(uni20_fill(s, x, &x), UNI20_ERROR_DTYPE, why);
    CHECK_FAILS(uni20_upload(s, x, 0), UNI20_ERROR_NULL_ARGUMENT, "array");
    CHECK_OK(uni20_download(s, bytes, x));
    CHECK_OK(uni20_upload(s, x, &bytes[0][0]));
    CHECK(ints[0] == 0 && view_holds(s, x, NUMBERS(0, 1, 2, 3)));
}

TEST(a_fill_takes_any_number_for_any_dtype)
{
    uni20_stream *s = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor x = counting_tensor(s, dtype, EXTENTS(5)), one = uni20_select(x, 0, 1);
        CHECK_OK(uni20_fill(s, x, 0));
        CHECK_OK(uni20_fill(s, one, 1));
        CHECK_OK(uni20_fill(s, uni20_select(x, 0, 2), 2.0));
        CHECK_OK(uni20_fill(s, uni20_select(x, 0, 3), -3.0F));
        CHECK_OK(uni20_fill(s, uni20_select(x, 0, 4), (uni20_c64){4, 0}));
        CHECK_FAILS(uni20_fill(s, x, uni20_device_scalar(&one)), UNI20_ERROR_INVALID_ARGUMENT,
                    "on the device");
        CHECK(view_holds(s, uni20_real(x), NUMBERS(0, 1, 2, -3, 4)));
        if (uni20_dtype_is_complex(dtype))
            CHECK(view_holds(s, uni20_imag(x), NUMBERS(0, 0, 0, 0, 0)));
        check_typed(uni20_fill(s, x, (uni20_c128){1, 2}), NULL, uni20_dtype_is_complex(dtype));
    }
}

TEST(arguments_may_be_compound_literals_and_are_evaluated_once)
{
    uni20_stream *s = test_stream();
    const uni20_tensor z = counting_tensor(s, UNI20_C128, EXTENTS(3));
    const double parts[] = {5, 6};
    const double _Complex *next = (const void *)parts;
    CHECK_OK(uni20_fill(s, z, (uni20_c128){1, 2}));
    CHECK_OK(uni20_upload(s, uni20_select(z, 0, 1), (uni20_c128[]){{3, 4}}));
    CHECK_OK(uni20_fill(s, uni20_select(z, 0, 2), next++));
    CHECK_PTR(next, parts + 2);
    CHECK(view_holds(s, z, NUMBERS(1, 2, 3, 4, 5, 6)));
}

TEST(a_callers_own_element_type_is_leased_as_itself)
{
    uni20_stream *stream = test_other_host_stream();
    uni20_buffer buffer = UNI20_EMPTY;
    uni20_write_access_particle w;
    uni20_read_access_particle r;
    CHECK_OK(uni20_buffer_create(&buffer, stream, 3, sizeof(particle)));
    test_own_buffer(buffer);
    if (!CHECK_OK(uni20_acquire_buffer_write_access_sync_particle(&w, buffer)))
        return;
    uni20_accessor_access(w.span.data, 2) = (particle){{1, 2}, -1};
    CHECK_EQ(uni20_access_size(&w), 3);
    CHECK_OK(uni20_release(&w));
    if (CHECK_OK(uni20_acquire_buffer_read_access_async_particle(&r, buffer, stream)))
        CHECK_EQ(uni20_read_at_particle(&r.span, (indices){2})->charge, -1);
    CHECK_OK(uni20_release(&r));
}

TEST(a_callers_own_element_type_needs_its_size_and_alignment)
{
    uni20_read_access_particle r;
    CHECK_FAILS(uni20_acquire_buffer_read_access_sync_particle(&r, test_buffer(6, 0)),
                UNI20_ERROR_DTYPE, "elements of 4 bytes, but 24");
    const uni20_wrap_options options = {.struct_size = sizeof options, .alignment = 4};
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_wrap(&buffer, test_device(), (char *)test_memory(256) + 4, 2,
                               sizeof(particle), &options));
    CHECK_FAILS(uni20_acquire_buffer_read_access_sync_particle(&r, buffer), UNI20_ERROR_MISALIGNED,
                "multiple of 8");
    CHECK_OK(uni20_buffer_destroy(&buffer));
}
