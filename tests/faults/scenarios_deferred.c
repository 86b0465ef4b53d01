/* Scenarios for deferred streams, whose events are recorded by whoever needs them. */
#include "sweep.h"

static uni20_stream **deferred_stream(void)
{
    uni20_device *device = device_of(HOME);
    uni20_stream **stream = stream_slot();
    CHECK_OK(uni20_stream_create_deferred(stream, device));
    return stream;
}

/* A subject with a write that no event stands for yet. */
static subject *written_on(uni20_stream *deferred)
{
    subject *x = busy_subject(HOME);
    lease_and_work(deferred, x->tensor.buffer, true);
    return x;
}

static void destroy_stream(uni20_stream **stream)
{
    CHECK_OK(uni20_stream_destroy(*stream));
    *stream = NULL;
}

static void attempt_read(const subject *x, uni20_stream *stream)
{
    uni20_access *access = access_slot();
    const uni20_status status =
        stream ? ATTEMPT(uni20_acquire_read_access_async(access, x->tensor, stream))
               : ATTEMPT(uni20_acquire_read_access_sync(access, x->tensor));
    CHECK_OUTPUT(status, uni20_access_is_live(access));
    work_under(access, false);
}

SCENARIO(uni20_stream_create_deferred, one)
{
    uni20_device *device = device_of(HOME);
    uni20_stream **stream = stream_slot();
    uni20_status status = ATTEMPT(uni20_stream_create_deferred(stream, device));
    CHECK_OUTPUT(status, *stream);
}

SCENARIO(uni20_release, on_a_deferred_stream)
{
    uni20_access *access = access_slot();
    uni20_stream *deferred = *deferred_stream();
    /* This makes the stream's last completion wanted, so that the release must record it. */
    CHECK_OK(uni20_tensor_destroy(&written_on(deferred)->tensor));
    CHECK_OK(uni20_acquire_write_access_async(access, busy_subject(HOME)->tensor, deferred));
    work_under(access, true);
    ATTEMPT(uni20_release(access));
    CHECK(!uni20_access_is_live(access));
}

SCENARIO(uni20_fill, on_a_deferred_stream)
{
    uni20_stream *deferred = *deferred_stream();
    subject *x = busy_subject(HOME);
    x->if_written = -1;
    ATTEMPT(uni20_fill(deferred, x->tensor, &x->if_written));
}

SCENARIO(uni20_acquire_read_access_async, after_a_deferred_write)
{
    attempt_read(written_on(*deferred_stream()), main_stream());
}

SCENARIO(uni20_acquire_read_access_async, after_a_write_on_a_destroyed_deferred_stream)
{
    uni20_stream **deferred = deferred_stream();
    const subject *x = written_on(*deferred);
    destroy_stream(deferred);
    attempt_read(x, main_stream());
}

SCENARIO(uni20_acquire_read_access_sync, after_a_deferred_write)
{
    attempt_read(written_on(*deferred_stream()), NULL);
}

SCENARIO(uni20_stream_synchronize, of_a_deferred_stream)
{
    uni20_stream *deferred = *deferred_stream();
    const void *memory = address_of(written_on(deferred));
    if (ATTEMPT(uni20_stream_synchronize(deferred)) == UNI20_OK)
        host_reuses(memory);
}

SCENARIO(uni20_tensor_destroy, after_a_deferred_write)
{
    subject *x = written_on(*deferred_stream());
    ATTEMPT(uni20_tensor_destroy(&x->tensor), .never_fails = true);
}

/* The stream outlives the buffer's device, so that close has to wait for it in some way. */
SCENARIO_IF(needs_peer, uni20_device_close, with_a_peers_deferred_work_left)
{
    uni20_stream *deferred = NULL;
    uni20_device *device = device_of(HOME);
    CHECK_OK(uni20_stream_create_deferred(&deferred, device_of(PEER)));
    (void)written_on(deferred);
    world_destroy_objects();
    *device_slot(HOME) = NULL;
    ATTEMPT(uni20_device_close(device), .never_fails = true);
    CHECK_OK(uni20_stream_destroy(deferred));
}
