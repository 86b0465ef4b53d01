/* What a GPU's pool really holds, and managed memory on the host. */
#include <inttypes.h>

#include <uni20/uni20.h>

#include "core/device/device.h"
#include "driver/cuda/cuda_gpu.h"
#include "tests/support/support.h"

enum {
    MIB = 1024 * 1024
};

static int64_t pool_bytes(void)
{
    uint64_t bytes = 0;
    const gpu *device = test_device()->context;
    CHECK_EQ(cudaMemPoolGetAttribute(device->pool, cudaMemPoolAttrReservedMemCurrent, &bytes), 0);
    return (int64_t)bytes;
}

/* The pool grows in steps of up to 32 MiB, which the bound cannot split. While the blocks are about
 * one step long, each of the five that may be in use or on their way back can pin two. */
TEST_IF(needs_gpu, the_pool_stays_within_the_bound_while_sizes_grow)
{
    uni20_stream *writer = test_stream(), *reader = test_stream();
    int64_t most = 0;
    for (int64_t i = 0; i < 5000 && !tap_failed(); ++i) {
        uni20_buffer vector = UNI20_EMPTY;
        CHECK_OK(uni20_buffer_create(&vector, writer, 8 * MIB + 5000 * i, 4));
        leased_set(writer, vector, 1);
        leased_read(reader, vector);
        CHECK_OK(uni20_buffer_destroy(&vector));
        if (i / 500 % 2)
            CHECK_OK(uni20_device_synchronize(test_device()));
        const int64_t now = pool_bytes();
        most = now > most ? now : most;
        CHECK(now <= 5 * test_counters().bytes_peak + 32 * MIB || now <= 5 * 2 * 32 * MIB);
    }
    tap_note("the pool held %" PRId64 " bytes at most, for a peak of %" PRId64, most,
             test_counters().bytes_peak);
}

TEST_IF(needs_gpu, preventing_a_shortage_empties_the_pool_only_if_too_little_is_free)
{
    uni20_buffer large = test_buffer(64 * MIB, 0);
    CHECK_OK(uni20_buffer_destroy(&large));
    CHECK_OK(uni20__shortage_prevent(test_device(), 1));
    CHECK(pool_bytes() >= 256 * MIB);
    CHECK_OK(uni20__shortage_prevent(test_device(), INT64_MAX));
    CHECK(pool_bytes() < 256 * MIB);
}

/* The linker sends these two calls here, so that any machine can play one with managed memory. */
static double pretended[4];
static int pretended_concurrency = -1;

uni20_status __real_uni20__cuda_inspect_pointer(uni20_pointer *pointer, const void *address);
uni20_status __wrap_uni20__cuda_inspect_pointer(uni20_pointer *pointer, const void *address);
cudaError_t __real_cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int ordinal);
cudaError_t __wrap_cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int ordinal);

uni20_status __wrap_uni20__cuda_inspect_pointer(uni20_pointer *pointer, const void *address)
{
    if (address != pretended)
        return __real_uni20__cuda_inspect_pointer(pointer, address);
    *pointer = (uni20_pointer){.address = address, .type = UNI20_MEMORY_MANAGED};
    return UNI20_OK;
}

cudaError_t __wrap_cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int ordinal)
{
    if (attribute != cudaDevAttrConcurrentManagedAccess || pretended_concurrency < 0)
        return __real_cudaDeviceGetAttribute(value, attribute, ordinal);
    *value = pretended_concurrency;
    return cudaSuccess;
}

TEST(the_host_device_takes_managed_memory_only_with_concurrent_access)
{
    uni20_stream *stream = test_other_host_stream();
    uni20_device *host = uni20_stream_device(stream);
    uni20_buffer buffer = UNI20_EMPTY;
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F64, 1, (int64_t[]){4}, UNI20_ROW_MAJOR));
    pretended_concurrency = 0;
    CHECK_FAILS(uni20_buffer_wrap(&buffer, host, pretended, 4, 8, NULL), UNI20_ERROR_WRONG_DEVICE,
                "no concurrent managed access");
    CHECK_FAILS(uni20_upload(stream, x, pretended), UNI20_ERROR_WRONG_DEVICE, "is managed memory");
    pretended_concurrency = 1;
    CHECK_OK(uni20_upload(stream, x, pretended));
    CHECK_OK(uni20_buffer_wrap(&buffer, host, pretended, 4, 8, NULL));
    pretended_concurrency = -1;
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_tensor_destroy(&x));
}
