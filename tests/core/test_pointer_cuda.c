/* Inspecting and wrapping each kind of memory that CUDA knows. */
#include <stdlib.h>

#include <uni20/pointer.h>

#include "tests/support/cuda_checks.h"
#include "tests/support/support.h"

enum {
    BYTES = 1 << 16,
    PAGE = 4096
};

/* The runtime's context is the device's primary one. */
static struct CUctx_st *current_context(void)
{
    union {
        void *address;
        int (*call)(struct CUctx_st **);
    } get = {NULL};
#if CUDART_VERSION >= 12050
    CHECK_CUDA(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &get.address, 12000,
                                                cudaEnableDefault, NULL));
#else
    CHECK_CUDA(cudaGetDriverEntryPoint("cuCtxGetCurrent", &get.address, cudaEnableDefault, NULL));
#endif
    struct CUctx_st *context = NULL;
    CHECK(get.address && get.call(&context) == 0 && context);
    return context;
}

static uni20_pointer inspect(const void *address)
{
    uni20_pointer pointer = {.struct_size = sizeof pointer};
    CHECK_OK(uni20_pointer_wrap(&pointer, address));
    return pointer;
}

/* A pool may report a larger range than the allocation that was asked of it. */
static bool range_holds(const uni20_pointer *pointer, const void *allocation)
{
    uintptr_t start = (uintptr_t)pointer->range_start, wanted = (uintptr_t)allocation;
    return start && start <= wanted && wanted + BYTES <= start + (uintptr_t)pointer->range_bytes;
}

static void check_address(char *address, const char *start, uni20_memory_type expected)
{
    uni20_memory_type type = UNI20_MEMORY_NON_CUDA;
    struct CUctx_st *context = NULL;
    int ordinal = -2;
    struct cudaPointerAttributes attributes = {0};
    CHECK_CUDA(cudaGetDevice(&ordinal));
    CHECK_CUDA(cudaPointerGetAttributes(&attributes, address));
    CHECK_OK(uni20_pointer_type_of(&type, address));
    CHECK_OK(uni20_pointer_context_of(&context, address));
    CHECK_EQ(type, expected);
    CHECK_PTR(context, current_context());

    uni20_pointer pointer = inspect(address);
    CHECK_PTR(pointer.address, address);
    CHECK_EQ(pointer.type, expected);
    CHECK_EQ(pointer.device, ordinal);
    CHECK_PTR(pointer.context, context);
    CHECK_PTR(pointer.host_alias, expected == UNI20_MEMORY_DEVICE ? NULL : address);
    CHECK_PTR(pointer.device_alias, attributes.devicePointer);
    CHECK(range_holds(&pointer, start));
}

static void check_allocation(void *start, uni20_memory_type expected)
{
    check_address(start, start, expected);
    check_address((char *)start + 1001, start, expected);
    check_address((char *)start + BYTES - 1, start, expected);
}

/* A GPU wraps it and works on it; the host wraps it unless it is the GPU's own. */
static void check_wraps(void *memory, uni20_memory_type type)
{
    uni20_stream *stream = test_stream();
    uni20_device *host = uni20_stream_device(test_other_host_stream());
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_wrap(&buffer, test_device(), memory, BYTES / 4, 4, NULL));
    leased_set(stream, buffer, 7);
    CHECK(buffer_holds(buffer, 7));
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_device_synchronize(test_device()));

    uni20_status status = uni20_buffer_wrap(&buffer, host, memory, BYTES / 4, 4, NULL);
    CHECK_STATUS(status, type == UNI20_MEMORY_DEVICE ? UNI20_ERROR_WRONG_DEVICE : UNI20_OK);
    CHECK_OK(uni20_buffer_destroy(&buffer));
}

static void check_memory(void *memory, uni20_memory_type type)
{
    check_allocation(memory, type);
    check_wraps(memory, type);
}

TEST_IF(needs_gpu, memory_from_cuda_malloc_is_device_memory_until_it_is_freed)
{
    void *memory = NULL;
    if (!CHECK_CUDA(cudaMalloc(&memory, BYTES)))
        return;
    check_memory(memory, UNI20_MEMORY_DEVICE);
    CHECK_PTR(inspect((char *)memory + 1001).range_start, memory);
    CHECK_EQ(inspect(memory).range_bytes, BYTES);
    CHECK_CUDA(cudaFree(memory));
    CHECK_EQ(inspect(memory).type, UNI20_MEMORY_NON_CUDA);
}

TEST_IF(needs_gpu, pool_memory_is_device_memory_of_the_primary_context)
{
    cudaStream_t stream = uni20_stream_native(test_stream());
    void *memory = NULL;
    if (!CHECK_CUDA(cudaMallocAsync(&memory, BYTES, stream)))
        return;
    CHECK_CUDA(cudaStreamSynchronize(stream));
    check_memory(memory, UNI20_MEMORY_DEVICE);
    CHECK_CUDA(cudaFreeAsync(memory, stream));
    CHECK_CUDA(cudaStreamSynchronize(stream));
}

TEST_IF(needs_gpu, a_buffer_is_device_memory_of_the_primary_context)
{
    uni20_access access;
    if (CHECK_OK(uni20_acquire_buffer_read_access_sync(&access, test_buffer(BYTES / 4, 0))))
        check_allocation(access.span.data, UNI20_MEMORY_DEVICE);
    CHECK_OK(uni20_release(&access));
}

TEST_IF(needs_gpu, managed_memory_is_told_from_device_memory)
{
    void *memory = NULL;
    if (!CHECK_CUDA(cudaMallocManaged(&memory, BYTES, cudaMemAttachGlobal)))
        return;
    check_memory(memory, UNI20_MEMORY_MANAGED);
    CHECK_EQ(inspect(memory).type, UNI20_MEMORY_UNIFIED);
    CHECK_CUDA(cudaFree(memory));
}

TEST_IF(needs_gpu, pinned_memory_is_host_memory)
{
    void *memory = NULL;
    if (!CHECK_CUDA(cudaHostAlloc(&memory, BYTES, cudaHostAllocDefault)))
        return;
    check_memory(memory, UNI20_MEMORY_HOST);
    CHECK_CUDA(cudaFreeHost(memory));
}

TEST_IF(needs_gpu, plain_memory_is_host_memory_while_it_is_registered)
{
    void *memory = aligned_alloc(PAGE, BYTES);
    if (CHECK_CUDA(cudaHostRegister(memory, BYTES, cudaHostRegisterDefault))) {
        check_memory(memory, UNI20_MEMORY_HOST);
        CHECK_CUDA(cudaHostUnregister(memory));
        CHECK_EQ(inspect(memory).type, UNI20_MEMORY_NON_CUDA);
    }
    free(memory);
}

static void inspect_without_a_context(int index, void *memory)
{
    (void)index;
    uni20_pointer pointer = inspect(memory);
    CHECK_EQ(pointer.type, UNI20_MEMORY_DEVICE);
    CHECK_PTR(pointer.device_alias, memory);
    CHECK(range_holds(&pointer, memory));
    CHECK(pointer.context != NULL);
}

TEST_IF(needs_gpu, a_thread_that_has_made_no_cuda_call_gets_the_same_answers)
{
    uni20_access access;
    test_threads(1, inspect_without_a_context, test_memory(BYTES));
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&access, test_buffer(BYTES / 4, 0)));
    test_threads(1, inspect_without_a_context, access.span.data);
    CHECK_OK(uni20_release(&access));
}

TEST_IF(needs_gpu, a_gpu_does_not_wrap_plain_memory)
{
    uint32_t words[4] = {0};
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_FAILS(uni20_buffer_wrap(&buffer, test_device(), words, 4, 4, NULL),
                UNI20_ERROR_WRONG_DEVICE, "data");
    CHECK_EQ(buffer.id, 0);
    CHECK_CUDA(cudaGetLastError());
}

TEST_IF(needs_gpu, a_wrapped_range_may_reach_the_end_of_its_allocation_and_no_further)
{
    char *memory = test_memory(BYTES);
    int64_t rest = inspect(memory).range_bytes - 256;
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_FAILS(uni20_buffer_wrap(&buffer, test_device(), memory + 256, rest + 1, 1, NULL),
                UNI20_ERROR_OUT_OF_BOUNDS, "allocation");
    CHECK_OK(uni20_buffer_wrap(&buffer, test_device(), memory + 256, rest, 1, NULL));
    CHECK_OK(uni20_buffer_destroy(&buffer));
}
