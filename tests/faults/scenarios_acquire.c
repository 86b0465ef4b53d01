/* Scenarios for starting leases. */
#include "sweep.h"

enum {
    /* More than fit on the stack, and than a buffer has lease records for. */
    LARGE_GROUP = 20,
    GROUP_SUBJECTS = 3,
    PARTS = 3
};

/* A lease that is granted must follow all that conflicts with it. */
static void check_lease(uni20_status status, const uni20_access *access, bool write)
{
    CHECK_OUTPUT(status, uni20_access_is_live(access));
    CHECK_OUTPUT(status, access->span.data);
    work_under(access, write);
}

/* The arguments after the access may use `x`, a busy subject. */
#define ACQUIRE_SCENARIO(call, write, ...)                                                         \
    SCENARIO(call, of_a_busy_one)                                                                  \
    {                                                                                              \
        subject *x = busy_subject(HOME);                                                           \
        uni20_access *access = access_slot();                                                      \
        uni20_status status = ATTEMPT(call(access, __VA_ARGS__));                                  \
        check_lease(status, access, write);                                                        \
        CHECK(status == UNI20_OK || x->tensor.owner);                                              \
    }

ACQUIRE_SCENARIO(uni20_acquire_buffer_read_access_async, false, x->tensor.buffer, main_stream())
ACQUIRE_SCENARIO(uni20_acquire_buffer_write_access_async, true, x->tensor.buffer, main_stream())
ACQUIRE_SCENARIO(uni20_acquire_buffer_read_access_sync, false, x->tensor.buffer)
ACQUIRE_SCENARIO(uni20_acquire_buffer_write_access_sync, true, x->tensor.buffer)
ACQUIRE_SCENARIO(uni20_acquire_read_access_async, false, x->tensor, main_stream())
ACQUIRE_SCENARIO(uni20_acquire_write_access_async, true, x->tensor, main_stream())
ACQUIRE_SCENARIO(uni20_acquire_read_access_sync, false, x->tensor)
ACQUIRE_SCENARIO(uni20_acquire_write_access_sync, true, x->tensor)
ACQUIRE_SCENARIO(uni20_acquire_owning_read_access_async, false, &x->tensor, main_stream())
ACQUIRE_SCENARIO(uni20_acquire_owning_read_access_sync, false, &x->tensor)

static void attempt_write(uni20_buffer buffer, uni20_stream *stream)
{
    uni20_access *access = access_slot();
    check_lease(ATTEMPT(uni20_acquire_buffer_write_access_async(access, buffer, stream)), access,
                true);
}

SCENARIO(uni20_acquire_buffer_write_access_async, of_a_whole_with_busy_parts)
{
    subject *x = busy_buffer(HOME);
    const int64_t sizes[PARTS] = {8, 8, 8};
    uni20_buffer parts[PARTS];
    CHECK_OK(uni20_buffer_partition(parts, x->plain, PARTS, NULL, sizes));
    for (int i = 0; i < PARTS; ++i)
        lease_and_work(new_stream(HOME), parts[i], true);
    attempt_write(x->plain, main_stream());
}

SCENARIO_IF(needs_peer, uni20_acquire_buffer_write_access_async, of_a_peers_buffer)
{
    attempt_write(busy_subject(PEER)->tensor.buffer, main_stream());
}

SCENARIO_IF(needs_cuda, uni20_acquire_buffer_write_access_async, on_the_legacy_stream)
{
    uni20_stream **legacy = stream_slot();
    CHECK_OK(uni20_stream_adopt(legacy, device_of(HOME), NULL));
    attempt_write(busy_subject(HOME)->tensor.buffer, *legacy);
}

/* Names a few subjects over and over. Each has a reader of its own, so each needs a wait. */
static void make_group(uni20_request *requests, int count)
{
    for (int i = 0; i < count; ++i) {
        if (i < GROUP_SUBJECTS) {
            requests[i] = uni20_request_write(access_slot(), &busy_subject(HOME)->tensor);
            lease_and_work(new_stream(HOME), requests[i].tensor->buffer, false);
        } else {
            requests[i] = uni20_request_read(access_slot(), requests[i % GROUP_SUBJECTS].tensor);
        }
    }
}

static void check_group(uni20_status status, const uni20_request *requests, int count)
{
    for (int i = 0; i < count; ++i)
        check_lease(status, requests[i].access, requests[i].write);
}

#define GROUP_SCENARIO(call, variant, count, ...)                                                  \
    SCENARIO(call, variant)                                                                        \
    {                                                                                              \
        uni20_request requests[count];                                                             \
        make_group(requests, count);                                                               \
        check_group(ATTEMPT(call(count, __VA_ARGS__)), requests, count);                           \
    }

GROUP_SCENARIO(uni20_acquire_all_async, small, GROUP_SUBJECTS, requests, main_stream())
GROUP_SCENARIO(uni20_acquire_all_async, large, LARGE_GROUP, requests, main_stream())
GROUP_SCENARIO(uni20_acquire_all_sync, small, GROUP_SUBJECTS, requests)
GROUP_SCENARIO(uni20_acquire_all_sync, large, LARGE_GROUP, requests)
