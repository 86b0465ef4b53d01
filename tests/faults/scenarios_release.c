/* Scenarios for ending leases. A release fails only by losing the device, and ends the lease even
 * then; where it cannot record or remember a completion, it waits instead. */
#include "sweep.h"

enum {
    GROUP = 3
};

static uni20_access *lease_with_work(uni20_buffer buffer, uni20_stream *stream, bool write)
{
    uni20_request request = {.access = access_slot(), .buffer = buffer, .write = write};
    CHECK_OK(uni20_acquire_all_async(1, &request, stream));
    work_under(request.access, write);
    return request.access;
}

static uni20_access *a_writer(void)
{
    return lease_with_work(busy_subject(HOME)->tensor.buffer, main_stream(), true);
}

static void check_ended(uni20_status status, const uni20_access *access)
{
    CHECK(status == UNI20_OK || status == UNI20_ERROR_DEVICE_FAILED);
    CHECK(!uni20_access_is_live(access) && !access->span.data);
}

static void attempt_release(uni20_access *access)
{
    check_ended(ATTEMPT(uni20_release(access)), access);
}

/* A reader whose release finds the ledger full, at `entries`. */
static uni20_access *one_reader_too_many(int entries)
{
    uni20_buffer buffer = busy_subject(HOME)->tensor.buffer;
    for (int held = 2; held < entries; ++held)
        lease_and_work(new_stream(HOME), buffer, false);
    return lease_with_work(buffer, main_stream(), false);
}

SCENARIO(uni20_release, of_a_writer)
{
    attempt_release(a_writer());
}

SCENARIO(uni20_release, that_grows_the_ledger)
{
    attempt_release(one_reader_too_many(3));
}

SCENARIO(uni20_release, that_queries_a_long_ledger)
{
    attempt_release(one_reader_too_many(24));
}

SCENARIO(uni20_release, of_a_part)
{
    uni20_buffer part;
    CHECK_OK(uni20_buffer_partition(&part, busy_buffer(HOME)->plain, 1, NULL, &(int64_t){8}));
    attempt_release(lease_with_work(part, main_stream(), true));
}

SCENARIO(uni20_release, of_a_destroyed_buffer_and_stream)
{
    subject *x = busy_subject(HOME);
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_stream_create(&stream, device_of(HOME)));
    uni20_access *access = lease_with_work(x->tensor.buffer, stream, true);
    CHECK_OK(uni20_tensor_destroy(&x->tensor));
    CHECK_OK(uni20_stream_destroy(stream));
    check_ended(ATTEMPT(uni20_release(access)), access);
}

SCENARIO_IF(needs_peer, uni20_release, of_a_peers_buffer)
{
    attempt_release(lease_with_work(busy_subject(PEER)->tensor.buffer, main_stream(), true));
}

static void attempt_release_with(uni20_access *access, bool must_wait)
{
    uni20_completion **done = completion_slot();
    CHECK_OK(uni20_completion_record(done, main_stream()));
    check_ended(ATTEMPT(uni20_release_with_completion(access, *done), .has_no_fallback = must_wait),
                access);
}

SCENARIO(uni20_release_with_completion, that_grows_the_ledger)
{
    attempt_release_with(one_reader_too_many(3), false);
}

SCENARIO_IF(needs_cuda, uni20_release_with_completion, of_the_other_kind)
{
    uni20_buffer buffer = busy_subject(FOREIGN)->tensor.buffer;
    uni20_access *access = access_slot();
    CHECK_OK(uni20_acquire_buffer_write_access_sync(access, buffer));
    stream_writes(main_stream(), access->span.data);
    attempt_release_with(access, true);
}

SCENARIO(uni20_release_after_synchronization, beside_other_readers)
{
    uni20_access *access = one_reader_too_many(3);
    CHECK_OK(uni20_stream_synchronize(main_stream()));
    check_ended(ATTEMPT(uni20_release_after_synchronization(access)), access);
}

SCENARIO(uni20_access_completion_record, for_two_leases)
{
    uni20_access *accesses[] = {a_writer(), a_writer()};
    uni20_access_completion shared;
    uni20_status status = ATTEMPT(uni20_access_completion_record(&shared, main_stream()));
    for (int i = 0; i < COUNT_OF(accesses); ++i) {
        CHECK_STATUS(uni20_release_through(accesses[i], &shared), status);
        check_ended(status, accesses[i]);
    }
    uni20_access_completion_destroy(&shared);
}

static void attempt_release_through(uni20_access *access, uni20_access_completion *shared)
{
    check_ended(ATTEMPT(uni20_release_through(access, shared)), access);
    uni20_access_completion_destroy(shared);
}

SCENARIO(uni20_release_through, that_grows_the_ledger)
{
    uni20_access *access = one_reader_too_many(3);
    uni20_access_completion shared;
    CHECK_OK(uni20_access_completion_record(&shared, main_stream()));
    attempt_release_through(access, &shared);
}

SCENARIO(uni20_release_through, an_older_completion)
{
    uni20_access_completion shared;
    CHECK_OK(uni20_access_completion_record(&shared, main_stream()));
    attempt_release_through(a_writer(), &shared);
}

SCENARIO(uni20_release_all, on_two_streams)
{
    uni20_request requests[GROUP] = {{.access = a_writer()}, {.access = a_writer()}};
    requests[2].access = lease_with_work(busy_subject(HOME)->tensor.buffer, new_stream(HOME), true);
    uni20_status status = ATTEMPT(uni20_release_all(GROUP, requests));
    for (int i = 0; i < GROUP; ++i)
        check_ended(status, requests[i].access);
}

SCENARIO(uni20_access_move, onto_a_live_lease)
{
    uni20_access *to = a_writer(), *from = a_writer();
    const void *data = from->span.data;
    check_ended(ATTEMPT(uni20_access_move(to, from)), from);
    CHECK_PTR(uni20_access_data(to), data);
}
