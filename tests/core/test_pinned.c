/* Pinned host allocations. */
#include <uni20/pointer.h>

#include <uni20/copy.h>

#include "core/core.h"
#include "tests/support/support.h"

static uint32_t *pinned_words(void)
{
    void *memory = NULL;
    CHECK_OK(uni20_pinned_allocate(&memory, test_device(), TEST_BYTES));
    return memory;
}

TEST(pinned_memory_is_aligned_and_known_to_a_gpu)
{
    const int64_t sizes[] = {1, 255, 257, 1 << 20};
    for (int i = 0; i < COUNT_OF(sizes); ++i) {
        void *memory = NULL;
        uni20_memory_type type = UNI20_MEMORY_ARRAY;
        if (!CHECK_OK(uni20_pinned_allocate(&memory, test_device(), sizes[i])))
            continue;
        ((char *)memory)[sizes[i] - 1] = 1;
        CHECK_EQ((uintptr_t)memory % 256, 0);
        CHECK_OK(uni20_pointer_type_of(&type, memory));
        CHECK_EQ(type, test_on_gpu() ? UNI20_MEMORY_HOST : UNI20_MEMORY_NON_CUDA);
        CHECK_OK(uni20_pinned_free(test_device(), memory));
    }
}

TEST(the_devices_work_and_the_host_share_pinned_memory)
{
    uni20_stream *stream = test_stream();
    uint32_t *words = pinned_words();
    if (!words)
        return;
    work_set_memory(stream, words, TEST_WORDS, 9);
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK(words[0] == 9 && words[TEST_WORDS - 1] == 9);
    CHECK_OK(uni20_pinned_free(test_device(), words));
}

TEST(zero_bytes_give_null_which_may_be_freed)
{
    void *memory = &memory;
    CHECK_OK(uni20_pinned_allocate(&memory, test_device(), 0));
    CHECK_PTR(memory, NULL);
    CHECK_OK(uni20_pinned_free(test_device(), NULL));
}

TEST(a_bad_allocation_is_refused_and_sets_nothing)
{
    void *memory = &memory;
    CHECK_FAILS(uni20_pinned_allocate(&memory, test_device(), -9), UNI20_ERROR_NEGATIVE_EXTENT,
                "-9");
    CHECK_FAILS(uni20_pinned_allocate(&memory, test_device(), INT64_C(1) << 60),
                UNI20_ERROR_OUT_OF_MEMORY, "1152921504606846976");
    CHECK_NULL(uni20_pinned_allocate(&memory, NULL, 8), "device");
    CHECK_NULL(uni20_pinned_allocate(NULL, test_device(), 8), "memory");
    CHECK_PTR(memory, &memory);
}

TEST(only_the_start_of_a_live_allocation_of_this_device_is_freed)
{
    uni20_device *other = uni20_stream_device(test_other_host_stream());
    uint32_t *words = pinned_words(), plain = 0;
    CHECK_FAILS(uni20_pinned_free(test_device(), &plain), UNI20_ERROR_INVALID_ARGUMENT, "memory");
    CHECK_STATUS(uni20_pinned_free(test_device(), words + 1), UNI20_ERROR_INVALID_ARGUMENT);
    CHECK_STATUS(uni20_pinned_free(other, words), UNI20_ERROR_INVALID_ARGUMENT);
    CHECK_NULL(uni20_pinned_free(NULL, words), "device");
    CHECK_OK(uni20_pinned_free(test_device(), words));
    CHECK_STATUS(uni20_pinned_free(test_device(), words), UNI20_ERROR_INVALID_ARGUMENT);
}

TEST_IF(needs_host, pinned_memory_serves_every_device_of_its_kind)
{
    uni20_stream *there = test_other_host_stream();
    uint32_t *words = pinned_words();
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create(&x, there, UNI20_F32, 1, (int64_t[]){1}, UNI20_ROW_MAJOR));
    words[0] = 7;
    words[1] = 0;
    CHECK_OK(uni20_upload_async(there, x, &words[0], NULL));
    CHECK_OK(uni20_download_async(there, &words[1], x, NULL));
    CHECK_OK(uni20_stream_synchronize(there));
    CHECK_EQ(words[1], 7);
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(uni20_pinned_free(test_device(), words));
}

TEST(a_device_with_pinned_memory_does_not_close)
{
    uint32_t *words = pinned_words();
    CHECK_FAILS(uni20_device_close(test_device()), UNI20_ERROR_IN_USE, "pinned");
    CHECK_OK(uni20_pinned_free(test_device(), words));
}

TEST(pinned_memory_is_not_freed_while_a_buffer_wraps_part_of_it)
{
    uni20_stream *stream = test_stream();
    uint32_t *words = pinned_words();
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_wrap(&buffer, test_device(), words + 10, 20, 4, NULL));
    CHECK_STATUS(uni20_pinned_free(test_device(), words), UNI20_ERROR_IN_USE);
    leased_set(stream, buffer, 5);
    CHECK(buffer_holds(buffer, 5));
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_pinned_free(test_device(), words));
}

static void check_free_waits_for_a_transfer(uni20_stream *stream, bool upload)
{
    uni20_stream *unrelated = test_stream();
    uint32_t *words = pinned_words();
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(
        uni20_tensor_create(&x, stream, UNI20_F32, 1, (int64_t[]){TEST_WORDS}, UNI20_ROW_MAJOR));
    for (int i = 0; i < TEST_WORDS; ++i)
        words[i] = 7;
    leased_set(stream, x.buffer, upload ? 0 : 7);
    /* Freeing pinned memory waits for a whole GPU. */
    if (!test_on_gpu())
        gate_shut(unrelated);
    gate *shut = gate_shut(stream);
    CHECK_OK(upload ? uni20_upload_async(stream, x, (float *)words, NULL)
                    : uni20_download_async(stream, (float *)words, x, NULL));
    gate_open_soon(shut);
    CHECK_OK(uni20_pinned_free(test_device(), words));
    CHECK(gate_is_open(shut));
    CHECK(buffer_holds(x.buffer, 7));
    CHECK_OK(uni20_tensor_destroy(&x));
}

TEST_IF(needs_gates, a_free_waits_for_a_pending_upload_and_no_other_work)
{
    check_free_waits_for_a_transfer(test_stream(), true);
}

TEST_IF(needs_gates, a_free_waits_for_a_pending_download)
{
    check_free_waits_for_a_transfer(test_stream(), false);
}

TEST_IF(needs_gates, a_free_waits_for_a_transfer_on_another_device)
{
    check_free_waits_for_a_transfer(test_other_host_stream(), true);
}

TEST_IF(needs_gates, a_free_waits_for_the_first_of_two_copies_in_one_submission)
{
    uni20_stream *stream = test_stream();
    uint32_t *first = pinned_words(), *second = pinned_words();
    void *from = test_memory(TEST_BYTES);
    uni20__submission work;
    uni20__claim claim = {test_buffer(1, 0), .role = "any"};
    gate *shut = gate_shut(stream);
    CHECK_OK(uni20__submission_begin(&work, stream, &claim, 1));
    CHECK_OK(uni20__submit_copy(&work, first, NULL, from, test_device(), TEST_BYTES));
    CHECK_OK(uni20__submit_copy(&work, second, NULL, from, test_device(), TEST_BYTES));
    CHECK_OK(uni20__submission_end(&work, UNI20_OK, NULL));
    gate_open_soon(shut);
    CHECK_OK(uni20_pinned_free(test_device(), first));
    CHECK(gate_is_open(shut));
    CHECK_OK(uni20_pinned_free(test_device(), second));
}
