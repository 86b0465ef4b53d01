/* The typed layer, from C++ and in a caller's kernels. */
#include <complex>
#include <type_traits>

#include <uni20/uni20.h>

#include "tests/support/cuda_checks.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

template <class A, class B> struct pair_of {
    A first;
    B second;
};

UNI20_DECLARE_ELEMENT(pair, pair_of<int, float>);

template <class Access, class = void> struct can_write : std::false_type {
};
template <class Access>
struct can_write<Access,
                 decltype(void(uni20_acquire_write_access_sync((Access *)0, uni20_tensor())))>
    : std::true_type {
};

template <class Access, class = void> struct can_read : std::false_type {
};
template <class Access>
struct can_read<Access, decltype(void(uni20_request_read((Access *)0, NULL)))> : std::true_type {
};

static_assert(can_write<uni20_write_access_f32>() && !can_write<uni20_read_access_f32>(), "mode");
static_assert(can_read<uni20_read_access_c64>() && !can_read<uni20_write_access_c64>(), "mode");

static const int64_t MATRIX[] = {2, 3};

template <class Write, class Read>
static __host__ __device__ void copy_element(const Write &to, const Read &from, int64_t n)
{
    uni20_accessor_access(to.data, uni20_mapping_nth(&to.mapping, n)) =
        uni20_span_get(&from, uni20_mapping_nth(&from.mapping, n));
}

template <class Write, class Read> static __global__ void copy_kernel(Write to, Read from)
{
    copy_element(to, from, threadIdx.x);
}

/* Copies an adjoint with the accessors, and compares with the plain loop. */
template <class WriteAccess, class ReadAccess>
static void check_accessors(uni20_stream *stream, uni20_dtype dtype)
{
    rng random = rng_start();
    const shape of = shape_of(2, MATRIX);
    arena to, from;
    const uni20_tensor dst = uni20_transpose(random_view(&to, &random, stream, dtype, &of, false));
    uni20_tensor src = random_view(&from, &random, stream, dtype, &of, false);
    src = uni20_adjoint(src);
    WriteAccess w;
    ReadAccess r;
    if (CHECK_OK(uni20_acquire_write_access_async(&w, dst, stream)) &&
        CHECK_OK(uni20_acquire_read_access_async(&r, src, stream))) {
        if (uni20_device_kind_of(uni20_stream_device(stream)) == UNI20_DEVICE_CUDA) {
            copy_kernel<<<1, 6, 0, uni20_stream_native(stream)>>>(w.span, r.span);
            CHECK_CUDA(cudaGetLastError());
        } else {
            for (int64_t n = 0; n < 6; ++n)
                copy_element(w.span, r.span, n);
        }
        CHECK_OK(uni20_release(&r));
    }
    CHECK_OK(uni20_release(&w));
    mirror_copy(&to, &dst, &from, &src);
    CHECK(arena_matches(&to));
    arena_destroy(&to);
    arena_destroy(&from);
}

static void check_accessors_of_each_type(uni20_stream *stream)
{
    check_accessors<uni20_write_access_f32, uni20_read_access_f32>(stream, UNI20_F32);
    check_accessors<uni20_write_access_f64, uni20_read_access_f64>(stream, UNI20_F64);
    check_accessors<uni20_write_access_c64, uni20_read_access_c64>(stream, UNI20_C64);
    check_accessors<uni20_write_access_c128, uni20_read_access_c128>(stream, UNI20_C128);
}

TEST(accessors_work_in_host_code)
{
    check_accessors_of_each_type(test_other_host_stream());
}

TEST_IF(needs_gpu, accessors_work_in_a_kernel)
{
    check_accessors_of_each_type(test_stream());
}

static __global__ void conjugate_into_pairs(uni20_write_span_pair to, uni20_read_span_c64 from)
{
    const int64_t i = threadIdx.x;
    uni20_write_at_pair(&to, &i)->first = (int)uni20_read_at_c64(&from, &i)->im;
    uni20_accessor_access(to.data, i).second = uni20_conj_accessor_access(from.data, i).im;
}

TEST_IF(needs_gpu, a_callers_own_element_type_works_in_a_kernel)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor z = counting_tensor(stream, UNI20_C64, 1, MATRIX);
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_create(&buffer, stream, 2, sizeof(uni20_element_pair)));
    test_own_buffer(buffer);
    UNI20_SCOPED uni20_write_access_pair w = UNI20_EMPTY;
    UNI20_SCOPED uni20_read_access_c64 r = UNI20_EMPTY;
    const uni20_request requests[] = {uni20_request_buffer_write_pair(&w, buffer),
                                      uni20_request_read(&r, &z)};
    if (!CHECK_OK(uni20_acquire_all_async(2, requests, stream)))
        return;
    conjugate_into_pairs<<<1, 2, 0, uni20_stream_native(stream)>>>(w.span, r.span);
    CHECK_CUDA(cudaGetLastError());
    CHECK_OK(uni20_stream_synchronize(stream));
    uni20_element_pair held[2];
    memory_peek(held, w.span.data, sizeof held);
    CHECK(held[0].first == 1 && held[0].second == -1 && held[1].first == 3 && held[1].second == -3);
}

TEST(overloads_check_the_dtype_of_host_values)
{
    uni20_stream *s = test_stream();
    const uni20_tensor z = counting_tensor(s, UNI20_C128, 1, MATRIX);
    std::complex<double> values[2];
    std::complex<float> narrow[2];
    double reals[2];
    CHECK_OK(uni20_fill(s, uni20_select(z, 0, 0), std::complex<double>(8, 9)));
    CHECK_OK(uni20_download(s, values, uni20_conj(z)));
    CHECK(values[0] == std::complex<double>(8, -9) && values[1] == std::complex<double>(2, -3));
    CHECK_OK(uni20_upload(s, z, values));
    CHECK_OK(uni20_download(s, reals, uni20_imag(z)));
    CHECK(reals[0] == -9 && reals[1] == -3);
    CHECK_FAILS(uni20_upload(s, z, narrow), UNI20_ERROR_DTYPE, "c64 is needed");
    CHECK_FAILS(uni20_download(s, reals, z), UNI20_ERROR_DTYPE, "f64 is needed");
    CHECK_FAILS(uni20_fill(s, z, reals), UNI20_ERROR_DTYPE, "f64 is needed");
    CHECK_OK(uni20_download(s, (void *)values, z));
}

TEST(overloads_check_arrays_of_any_depth)
{
    uni20_stream *s = test_stream();
    const int64_t square[] = {2, 2};
    const uni20_tensor x = counting_tensor(s, UNI20_F32, 2, square);
    const uni20_tensor z = counting_tensor(s, UNI20_C128, 2, square);
    const double doubles[2][2] = {};
    double pairs[2][2][2];
    float floats[2][1][2];
    std::complex<double> values[2][2];
    int ints[4] = {};
    CHECK_FAILS(uni20_upload(s, x, doubles), UNI20_ERROR_DTYPE, "f64 is needed");
    CHECK_FAILS(uni20_upload(s, z, doubles), UNI20_ERROR_DTYPE, "f64 is needed");
    CHECK_FAILS(uni20_download(s, floats, z), UNI20_ERROR_DTYPE, "f32 is needed");
    CHECK_FAILS(uni20_download_async(s, values, x, NULL), UNI20_ERROR_DTYPE, "c128 is needed");
    CHECK_FAILS(uni20_upload(s, x, ints), UNI20_ERROR_DTYPE, "not float, double or complex");
    CHECK_FAILS(uni20_sum_to_host(s, &ints[0], x), UNI20_ERROR_DTYPE, "not float");
    CHECK_OK(uni20_download(s, floats, x));
    CHECK_OK(uni20_download(s, values, z));
    CHECK_OK(uni20_download(s, pairs, z));
    CHECK(floats[1][0][1] == 3 && values[1][0].imag() == 5 && pairs[1][1][0] == 6);
}

TEST(overloads_fill_with_any_number)
{
    uni20_stream *s = test_stream();
    const uni20_tensor z = counting_tensor(s, UNI20_C128, 1, &MATRIX[1]);
    std::complex<double> values[3];
    CHECK_OK(uni20_fill(s, z, 0));
    CHECK_OK(uni20_fill(s, uni20_select(z, 0, 1), 1.5F));
    CHECK_OK(uni20_fill(s, uni20_select(z, 0, 2), std::complex<float>(2, 3)));
    CHECK_OK(uni20_download(s, values, z));
    CHECK(values[0] == 0.0 && values[1] == 1.5 && values[2] == std::complex<double>(2, 3));
}
