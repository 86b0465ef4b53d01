/* A copy of more than 2^32 elements, written and checked by kernels that know only its indices. */
#include <uni20/uni20.h>

#include "tests/support/cuda_checks.h"
#include "tests/support/support.h"

static const int64_t ROWS = 65537, COLUMNS = 65539, SIZE = ROWS * COLUMNS;
static const int BLOCKS = 4096, THREADS = 256;

/* Depends on the high bits too, so an index that wraps at 2^32 shows. */
static __device__ float value_at(int64_t n)
{
    return (float)((uint64_t)n * 0x9e3779b97f4a7c15U >> 40);
}

static __global__ void write_values(float *x)
{
    for (int64_t n = blockIdx.x * THREADS + threadIdx.x; n < SIZE; n += BLOCKS * THREADS)
        x[n] = value_at(n);
}

static __global__ void flag_errors(float *wrong, const float *transposed)
{
    for (int64_t n = blockIdx.x * THREADS + threadIdx.x; n < SIZE; n += BLOCKS * THREADS)
        if (transposed[n] != value_at(n % ROWS * COLUMNS + n / ROWS))
            *wrong = 1;
}

static void check_transpose(uni20_stream *stream, uni20_tensor y, uni20_tensor x,
                            uni20_tensor wrong)
{
    uni20_write_access_f32 w;
    uni20_read_access_f32 r;
    if (!CHECK_OK(uni20_acquire_write_access_async(&w, x, stream)))
        return;
    write_values<<<BLOCKS, THREADS, 0, uni20_stream_native(stream)>>>(w.span.data);
    CHECK_OK(uni20_release(&w));
    CHECK_OK(uni20_fill(stream, y, -1.0F));
    CHECK_OK(uni20_fill(stream, wrong, 0.0F));
    CHECK_OK(uni20_copy(stream, y, uni20_transpose(x)));

    const uni20_request requests[] = {uni20_request_write(&w, &wrong), uni20_request_read(&r, &y)};
    if (!CHECK_OK(uni20_acquire_all_async(2, requests, stream)))
        return;
    flag_errors<<<BLOCKS, THREADS, 0, uni20_stream_native(stream)>>>(w.span.data, r.span.data);
    CHECK_CUDA(cudaGetLastError());
    CHECK_OK(uni20_release_all(2, requests));
    float flag = -1;
    CHECK_OK(uni20_download(stream, &flag, wrong));
    CHECK_EQ(flag, 0);
}

TEST_IF(needs_gpu, a_transpose_of_more_than_2_to_the_32_elements_is_exact)
{
    uni20_stream *stream = test_stream();
    const int64_t extents[] = {ROWS, COLUMNS, ROWS};
    uni20_tensor x = UNI20_EMPTY, y = UNI20_EMPTY, wrong = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create(&wrong, stream, UNI20_F32, 0, NULL, UNI20_ROW_MAJOR));
    uni20_status status = uni20_tensor_create(&x, stream, UNI20_F32, 2, extents, UNI20_ROW_MAJOR);
    if (status == UNI20_OK)
        status = uni20_tensor_create(&y, stream, UNI20_F32, 2, extents + 1, UNI20_ROW_MAJOR);
    if (status == UNI20_ERROR_OUT_OF_MEMORY)
        tap_skip("needs 32 GiB of free GPU memory");
    else if (CHECK_OK(status))
        check_transpose(stream, y, x, wrong);
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(uni20_tensor_destroy(&y));
    CHECK_OK(uni20_tensor_destroy(&wrong));
}
