/* Inspecting addresses that CUDA does not know. */
#include <stdlib.h>
#include <string.h>

#include <uni20/pointer.h>

#include "tests/support/support.h"

static void check_non_cuda(const void *address)
{
    uni20_memory_type type = UNI20_MEMORY_DEVICE;
    CHECK_OK(uni20_pointer_type_of(&type, address));
    CHECK_EQ(type, UNI20_MEMORY_NON_CUDA);

    struct CUctx_st *context = (struct CUctx_st *)&type;
    CHECK_OK(uni20_pointer_context_of(&context, address));
    CHECK_PTR(context, NULL);

    uni20_pointer pointer;
    memset(&pointer, 0xa5, sizeof pointer);
    pointer.struct_size = sizeof pointer;
    CHECK_OK(uni20_pointer_wrap(&pointer, address));
    CHECK_EQ(pointer.struct_size, sizeof pointer);
    CHECK_PTR(pointer.address, address);
    CHECK_EQ(pointer.type, UNI20_MEMORY_NON_CUDA);
    CHECK_EQ(pointer.device, -1);
    CHECK_PTR(pointer.context, NULL);
    CHECK_PTR(pointer.host_alias, address);
    CHECK_PTR(pointer.device_alias, NULL);
    CHECK_PTR(pointer.range_start, NULL);
    CHECK_EQ(pointer.range_bytes, 0);
}

static void check_plain_memory(void)
{
    static int in_data;
    int on_stack = 0;
    void *on_heap = calloc(1, 100);
    check_non_cuda(NULL);
    check_non_cuda(&in_data);
    check_non_cuda(&on_stack);
    check_non_cuda(on_heap);
    free(on_heap);
}

TEST(plain_memory_and_null_are_non_cuda_before_any_device_is_open)
{
    check_plain_memory();
}

TEST(plain_memory_and_null_are_non_cuda_while_a_device_works)
{
    uni20_buffer buffer = test_buffer(TEST_WORDS, 1);
    check_plain_memory();
    leased_add(test_stream(), buffer, 1);
    CHECK(buffer_holds(buffer, 2));
}

TEST(a_host_devices_buffer_is_non_cuda)
{
    uni20_buffer buffer = UNI20_EMPTY;
    uni20_access access;
    CHECK_OK(uni20_buffer_create(&buffer, test_other_host_stream(), TEST_WORDS, 4));
    test_own_buffer(buffer);
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&access, buffer));
    check_non_cuda(uni20_access_data(&access));
    CHECK_OK(uni20_release(&access));
}

TEST(a_null_output_or_an_unset_struct_size_is_refused)
{
    uni20_pointer pointer = {0};
    CHECK_NULL(uni20_pointer_type_of(NULL, &pointer), "type");
    CHECK_NULL(uni20_pointer_context_of(NULL, &pointer), "context");
    CHECK_NULL(uni20_pointer_wrap(NULL, &pointer), "pointer");
    CHECK_FAILS(uni20_pointer_wrap(&pointer, &pointer), UNI20_ERROR_INVALID_ARGUMENT,
                "struct_size");
    CHECK_PTR(pointer.address, NULL);
}
