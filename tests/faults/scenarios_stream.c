/* Scenarios for streams and completions. */
#include "sweep.h"

enum {
    /* Enough that a stream asks which of its events are free before it makes another. */
    MANY_EVENTS = 64
};

/* Gives the stream a pending write of a new subject. */
static subject *keep_busy(uni20_stream *stream)
{
    subject *x = busy_subject(HOME);
    lease_and_work(stream, x->tensor.buffer, true);
    return x;
}

static uni20_completion *tail_of(uni20_stream *stream)
{
    uni20_completion **tail = completion_slot();
    CHECK_OK(uni20_completion_record(tail, stream));
    return *tail;
}

/* Fills the pool with one stream that nobody holds, and whose work is pending. */
static subject *fill_the_pool(void)
{
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_device_set_stream_pool_size(device_of(HOME), 1));
    CHECK_OK(uni20_stream_try_take(&stream, device_of(HOME)));
    subject *x = keep_busy(stream);
    CHECK_OK(uni20_stream_destroy(stream));
    return x;
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

SCENARIO(uni20_stream_create, one)
{
    uni20_device *device = device_of(HOME);
    uni20_stream **stream = stream_slot();
    uni20_status status = ATTEMPT(uni20_stream_create(stream, device));
    CHECK_OUTPUT(status, *stream);
}

SCENARIO_IF(needs_cuda, uni20_stream_adopt, the_legacy_stream)
{
    uni20_device *device = device_of(HOME);
    uni20_stream **stream = stream_slot();
    uni20_status status = ATTEMPT(uni20_stream_adopt(stream, device, NULL));
    CHECK_OUTPUT(status, *stream);
}

SCENARIO(uni20_stream_try_take, a_new_one)
{
    uni20_device *device = device_of(HOME);
    uni20_stream **stream = stream_slot();
    uni20_status status = ATTEMPT(uni20_stream_try_take(stream, device));
    CHECK_OUTPUT(status, *stream);
}

SCENARIO(uni20_stream_try_take, from_a_busy_pool)
{
    fill_the_pool();
    uni20_stream **stream = stream_slot();
    ATTEMPT(uni20_stream_try_take(stream, device_of(HOME)),
            .unfaulted = UNI20_ERROR_POOL_EXHAUSTED);
    CHECK(!*stream);
}

SCENARIO(uni20_stream_take, one_that_has_gone_idle)
{
    fill_the_pool();
    CHECK_OK(uni20_device_synchronize(device_of(HOME)));
    uni20_stream **stream = stream_slot();
    /* A limit, so that a call which polls a stream that it cannot query ends, as a timeout. */
    uni20_status status = ATTEMPT(uni20_stream_take(stream, device_of(HOME), 2000000000));
    CHECK_OUTPUT(status, *stream);
}

SCENARIO(uni20_stream_destroy, with_work_left)
{
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_stream_create(&stream, device_of(HOME)));
    keep_busy(stream);
    ATTEMPT(uni20_stream_destroy(stream), .never_fails = true);
}

SCENARIO(uni20_stream_destroy, when_idle)
{
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_stream_create(&stream, device_of(HOME)));
    keep_busy(stream);
    CHECK_OK(uni20_stream_synchronize(stream));
    ATTEMPT(uni20_stream_destroy(stream), .never_fails = true);
}

SCENARIO(uni20_stream_set_name, one)
{
    uni20_stream *stream = main_stream();
    ATTEMPT(uni20_stream_set_name(stream, "solver"), .never_fails = true);
}

SCENARIO(uni20_stream_call, one)
{
    int calls = 0;
    uni20_stream *stream = main_stream();
    uni20_status status = ATTEMPT(uni20_stream_call(stream, count_call, &calls));
    CHECK_OUTPUT(status, calls);
}

SCENARIO(uni20_stream_wait, for_another_stream)
{
    uni20_stream *other = new_stream(HOME);
    const void *memory = address_of(keep_busy(other));
    uni20_completion *tail = tail_of(other);
    if (ATTEMPT(uni20_stream_wait(main_stream(), tail)) == UNI20_OK &&
        uni20_stream_synchronize(main_stream()) == UNI20_OK)
        host_reuses(memory);
}

SCENARIO(uni20_stream_synchronize, with_a_destroyed_buffer)
{
    subject *x = keep_busy(main_stream());
    const void *memory = address_of(keep_busy(main_stream()));
    CHECK_OK(uni20_tensor_destroy(&x->tensor));
    if (ATTEMPT(uni20_stream_synchronize(main_stream())) == UNI20_OK)
        host_reuses(memory);
}

static void attempt_record(const void *memory)
{
    uni20_completion **tail = completion_slot();
    uni20_status status = ATTEMPT(uni20_completion_record(tail, main_stream()));
    CHECK_OUTPUT(status, *tail);
    if (*tail && uni20_completion_wait(*tail, UNI20_FOREVER) == UNI20_OK)
        host_reuses(memory);
}

SCENARIO(uni20_completion_record, with_a_new_event)
{
    attempt_record(address_of(keep_busy(main_stream())));
}

SCENARIO(uni20_completion_record, with_many_events_in_flight)
{
    const void *memory = address_of(keep_busy(main_stream()));
    for (int i = 0; i < MANY_EVENTS; ++i)
        tail_of(main_stream());
    attempt_record(memory);
}

SCENARIO(uni20_completion_query, while_pending)
{
    keep_busy(main_stream());
    uni20_completion *tail = tail_of(main_stream());
    ATTEMPT(uni20_completion_query(tail), .unfaulted = UNI20_PENDING);
}

SCENARIO(uni20_completion_wait, while_pending)
{
    const void *memory = address_of(keep_busy(main_stream()));
    uni20_completion *tail = tail_of(main_stream());
    if (ATTEMPT(uni20_completion_wait(tail, UNI20_FOREVER)) == UNI20_OK)
        host_reuses(memory);
}
