/* Scenarios for devices, pinned memory and pointers. */
#include "sweep.h"

static uni20_device_kind home_kind(void)
{
    return needs_cuda() ? UNI20_DEVICE_HOST : UNI20_DEVICE_CUDA;
}

/* Leaves destroyed buffers and a destroyed stream that still have work. */
static void leave_work_behind(void)
{
    CHECK_OK(uni20_tensor_destroy(&busy_subject(HOME)->tensor));
    subject *x = busy_subject(HOME);
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_stream_create(&stream, device_of(HOME)));
    lease_and_work(stream, x->tensor.buffer, false);
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_OK(uni20_tensor_destroy(&x->tensor));
}

SCENARIO(uni20_device_count, of_this_kind)
{
    int count = 0;
    uni20_status status = ATTEMPT(uni20_device_count(&count, home_kind()), .has_no_device = true);
    CHECK_OUTPUT(status, count);
}

SCENARIO(uni20_device_describe, the_first)
{
    uni20_device_properties found = {.struct_size = sizeof found};
    uni20_status status =
        ATTEMPT(uni20_device_describe(&found, home_kind(), 0), .has_no_device = true);
    CHECK_OUTPUT(status, found.kind);
}

SCENARIO(uni20_device_open, for_the_first_time)
{
    uni20_device **device = device_slot(HOME);
    uni20_status status =
        ATTEMPT(uni20_device_open(device, device_name_of(HOME)), .has_no_device = true);
    CHECK_OUTPUT(status, *device);
}

SCENARIO(uni20_device_close, with_work_left)
{
    leave_work_behind();
    uni20_device *device = device_of(HOME);
    world_destroy_objects();
    *device_slot(HOME) = NULL;
    ATTEMPT(uni20_device_close(device), .never_fails = true);
}

SCENARIO(uni20_device_get_properties, of_an_open_one)
{
    uni20_device_properties found = {.struct_size = sizeof found};
    uni20_device *device = device_of(HOME);
    ATTEMPT(uni20_device_get_properties(&found, device), .never_fails = true);
}

SCENARIO(uni20_device_get_counters, with_work_left)
{
    uni20_device_counters found = {.struct_size = sizeof found};
    leave_work_behind();
    ATTEMPT(uni20_device_get_counters(&found, device_of(HOME)), .never_fails = true);
}

SCENARIO(uni20_device_synchronize, with_work_left)
{
    leave_work_behind();
    const void *memory = address_of(busy_subject(HOME));
    if (ATTEMPT(uni20_device_synchronize(device_of(HOME))) == UNI20_OK)
        host_reuses(memory);
}

SCENARIO(uni20_device_trim, with_work_left)
{
    leave_work_behind();
    ATTEMPT(uni20_device_trim(device_of(HOME)));
}

SCENARIO_IF(needs_peer, uni20_device_enable_peer_access, to_a_peer)
{
    uni20_device *device = device_of(HOME), *owner = device_of(PEER);
    ATTEMPT(uni20_device_enable_peer_access(device, owner));
}

SCENARIO(uni20_device_set_stream_pool_size, larger)
{
    uni20_device *device = device_of(HOME);
    ATTEMPT(uni20_device_set_stream_pool_size(device, 20), .never_fails = true);
}

SCENARIO(uni20_pinned_allocate, one_block)
{
    uni20_device *device = device_of(HOME);
    void **memory = pinned_slot();
    uni20_status status = ATTEMPT(uni20_pinned_allocate(memory, device, SUBJECT_BYTES));
    CHECK_OUTPUT(status, *memory);
}

SCENARIO(uni20_pinned_free, one_block)
{
    void *memory = NULL;
    CHECK_OK(uni20_pinned_allocate(&memory, device_of(HOME), SUBJECT_BYTES));
    ATTEMPT(uni20_pinned_free(device_of(HOME), memory), .never_fails = true);
}

SCENARIO(uni20_pointer_type_of, a_buffer)
{
    const void *memory = address_of(busy_subject(HOME));
    uni20_memory_type type = UNI20_MEMORY_ARRAY;
    uni20_status status = ATTEMPT(uni20_pointer_type_of(&type, memory), .has_no_device = true);
    CHECK_OUTPUT(status, type != UNI20_MEMORY_ARRAY);
}

SCENARIO_IF(needs_cuda, uni20_pointer_context_of, a_buffer)
{
    const void *memory = address_of(busy_subject(HOME));
    struct CUctx_st *context = NULL;
    uni20_status status =
        ATTEMPT(uni20_pointer_context_of(&context, memory), .has_no_device = true);
    CHECK_OUTPUT(status, context);
}

SCENARIO(uni20_pointer_wrap, pinned_memory)
{
    const void *memory = pinned_array();
    uni20_pointer found = {.struct_size = sizeof found};
    uni20_status status = ATTEMPT(uni20_pointer_wrap(&found, memory), .has_no_device = true);
    CHECK_OUTPUT(status, found.address);
}
