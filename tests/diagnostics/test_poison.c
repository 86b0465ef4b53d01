/* UNI20_POISON. */
#include <math.h>
#include <stdlib.h>

#include <uni20/uni20.h>

#include "driver/driver.h"
#include "tests/support/support.h"

static void forget_variable(void)
{
    unsetenv("UNI20_POISON");
}

/* False, with the test skipped, if there is an obstacle. TEST_IF would open the device too soon. */
static bool set_poison(const char *value, const char *(*obstacle)(void))
{
    setenv("UNI20_POISON", value, 1);
    tap_after_test(forget_variable);
    const char *reason = obstacle ? obstacle() : NULL;
    if (reason)
        tap_skip(reason);
    return !reason;
}

TEST(new_memory_is_nan_in_every_precision)
{
    set_poison("1", NULL);
    uni20_stream *stream = test_stream();
    uni20_tensor single, twice;
    float floats[33];
    double doubles[33];
    CHECK_OK(uni20_tensor_create(&single, stream, UNI20_F32, 1, (int64_t[]){33}, UNI20_ROW_MAJOR));
    CHECK_OK(uni20_tensor_create(&twice, stream, UNI20_F64, 1, (int64_t[]){33}, UNI20_ROW_MAJOR));
    CHECK_OK(uni20_download(test_stream(), floats, single));
    CHECK_OK(uni20_download(test_stream(), doubles, twice));
    for (int i = 0; i < 33; ++i)
        CHECK(isnan(floats[i]) && isnan(doubles[i]));
    CHECK_OK(uni20_tensor_destroy(&single));
    CHECK_OK(uni20_tensor_destroy(&twice));
}

static void *address_of(uni20_buffer buffer, uni20_stream *stream)
{
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_read_access_async(&access, buffer, stream));
    void *data = access.span.data;
    CHECK_OK(uni20_release(&access));
    return data;
}

/* A buffer whose memory held 7s until it was handed on, with its work still pending. */
static uni20_buffer reused_buffer(void)
{
    uni20_stream *stream = test_stream();
    uni20_buffer old = test_buffer(TEST_WORDS, 7), next = UNI20_EMPTY;
    gate *shut = gate_shut(stream);
    void *data = address_of(old, stream);
    CHECK_OK(uni20_buffer_destroy(&old));
    CHECK_OK(uni20_buffer_create(&next, stream, TEST_WORDS, sizeof(uint32_t)));
    test_own_buffer(next);
    CHECK_PTR(address_of(next, stream), data);
    gate_open(shut);
    return next;
}

TEST(reused_memory_is_poisoned_again)
{
    if (!set_poison("1", needs_gates))
        return;
    CHECK(buffer_holds(reused_buffer(), UINT32_MAX));
}

TEST(zero_switches_poison_off)
{
    if (!set_poison("0", needs_gates))
        return;
    CHECK(buffer_holds(reused_buffer(), 7));
}

TEST(wrapped_memory_is_never_poisoned)
{
    set_poison("1", NULL);
    uni20_stream *stream = test_stream();
    void *memory = test_memory(TEST_BYTES);
    work_set_memory(stream, memory, TEST_WORDS, 5);
    CHECK_OK(uni20_stream_synchronize(stream));
    uni20_buffer buffer;
    CHECK_OK(uni20_buffer_wrap(&buffer, test_device(), memory, TEST_WORDS, 4, NULL));
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK(memory_holds(memory, TEST_WORDS, 5));
}

/* The watched block is kept from free(), so that it can be read afterwards. */
static void *_Atomic watched;
void __real_free(void *memory);
void __wrap_free(void *memory);
void __wrap_free(void *memory)
{
    if (memory != watched)
        __real_free(memory);
}

TEST(freed_host_memory_is_poisoned)
{
    if (!set_poison("1", needs_host))
        return;
    uni20_buffer buffer = test_buffer(TEST_WORDS, 7);
    watched = address_of(buffer, test_stream());
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_device_synchronize(test_device()));
    void *block = watched;
    watched = NULL;
    CHECK(memory_holds(block, TEST_WORDS, UINT32_MAX));
    free(block);
}

static void *gpu_context;

static uni20_status note_context(void **context, int ordinal)
{
    uni20_status status = uni20__cuda_driver.device_open(context, ordinal);
    gpu_context = *context;
    return status;
}

/* The driver's own allocation shows what the pool holds, since only the core poisons new memory. */
TEST(freed_gpu_memory_is_poisoned)
{
    static uni20__driver spy;
    spy = uni20__cuda_driver;
    spy.device_open = note_context;
    uni20__drivers[UNI20_DEVICE_CUDA] = &spy;
    bool runs = set_poison("1", needs_gpu);
    uni20__drivers[UNI20_DEVICE_CUDA] = &uni20__cuda_driver;
    if (!runs)
        return;
    uni20_stream *stream = test_stream();
    /* Keeps the pool's block mapped through the trim, which waits for the free. */
    test_buffer(TEST_WORDS, 1);
    uni20_buffer buffer = test_buffer(TEST_WORDS, 7);
    void *data = address_of(buffer, stream), *again = NULL;
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_OK(uni20_device_trim(test_device()));
    if (!CHECK(gpu_context != NULL) ||
        !CHECK_OK(
            spy.memory_allocate(gpu_context, &again, TEST_BYTES, uni20_stream_native(stream))))
        return;
    CHECK_OK(uni20_stream_synchronize(stream));
    if (again == data)
        CHECK(memory_holds(again, TEST_WORDS, UINT32_MAX));
    else
        tap_skip("the pool did not give the same memory again");
    spy.memory_free(gpu_context, again, TEST_BYTES, false);
}
