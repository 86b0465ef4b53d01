/* Starting a caller's leases. */
#include "core/lease/lease.h"
#include "core/lease/route.h"

/* With the group locked. */
static uni20_status reserve_holds(const uni20__claim *group)
{
    for (const uni20__claim *claim = group; claim; claim = claim->next) {
        if ((claim->access->lease.slot = uni20__holds_take(&claim->buffer->holds)) >= 0)
            continue;
        for (; group != claim; group = group->next)
            uni20__holds_give_back(&group->buffer->holds, (int32_t)group->access->lease.slot);
        return UNI20_ERROR_OUT_OF_MEMORY;
    }
    return UNI20_OK;
}

static void fill_access(const uni20__claim *claim)
{
    const uni20__buffer_facts *facts = &claim->buffer->facts;
    uni20_access *access = claim->access;
    access->lease.buffer = claim->handle.id;
    access->lease.ticket = claim->stamp;
    access->lease.element_size = facts->element_size;
    access->span.data = facts->data;
    access->span.conjugate = false;
    uni20_mapping *mapping = &access->span.mapping;
    mapping->rank = 1;
    mapping->size = mapping->extents[0] = claim->buffer->size;
    mapping->strides[0] = 1;
}

static void grant(uni20__group *group, int64_t count, uni20_stream *stream)
{
    /* The stream stays locked until its waits are issued, so any later point follows them. */
    uint64_t sequence = stream ? stream->sequence : 0;
    if (stream)
        atomic_fetch_add_explicit(&stream->users, count, memory_order_relaxed);
    uni20__group_grant(group, UNI20__CALLER);
    uint64_t thread = uni20__thread_serial();
    for (const uni20__claim *claim = group->first; claim; claim = claim->next) {
        claim->buffer->holds.records[claim->access->lease.slot] =
            (uni20__hold){claim->stamp, stream, sequence, thread, .write = claim->write};
        fill_access(claim);
    }
}

/* Work that the claim conflicts with and that is not known to be over, retained; or NULL. */
static uni20_completion *next_to_wait_for(const uni20__claim *claim)
{
    uni20__buffer *buffer = claim->buffer;
    uni20_completion *latest = NULL;
    uni20__take_lock(&claim->whole->slot.lock);
    uni20__buffer_tidy(buffer, claim->write, false);
    for (const uni20__buffer *each = buffer; each;
         each = uni20__next_related(buffer, each, claim->write))
        for (int i = 0; i < each->ledger.count; ++i)
            if (claim->write || each->ledger.entries[i].write)
                latest = uni20__later_of(latest, each->ledger.entries[i].completion);
    if (latest)
        uni20__completion_retain(latest);
    uni20__unlock(&claim->whole->slot.lock);
    return latest;
}

/* The leases are held already, so no conflicting work can join the ledgers meanwhile. */
static __attribute__((noinline)) uni20_status wait_on_host(const uni20__claim *group)
{
    uni20_status status = UNI20_OK;
    for (const uni20__claim *claim = group; claim && !status; claim = claim->next) {
        for (uni20_completion *work; !status && (work = next_to_wait_for(claim));) {
            status = uni20__completion_poll(work, UNI20_FOREVER);
            uni20__completion_release(work);
        }
    }
    return status;
}

static uni20_status take_leases(uni20__claim *claims, int64_t count, uni20_stream *stream,
                                bool consume)
{
    uni20__group group;
    group.kept = false;
    uni20_buffer consumed = consume ? claims->handle : (uni20_buffer){0};
    uni20_status status = stream ? uni20__route(&stream, claims, count) : UNI20_OK;
    if (status || (status = uni20__group_lock(&group, claims, count, stream)))
        return status;
    if (consume)
        status = uni20__buffer_check_owner(claims->buffer, UNI20__OWNED_BY_TENSOR);
    if (status || (status = reserve_holds(group.first))) {
        (void)uni20__group_unlock(&group);
        return status;
    }
    grant(&group, count, stream);
    status = uni20__group_unlock(&group);
    if (!stream)
        status = wait_on_host(group.first);
    for (int64_t i = 0; status && i < count; ++i)
        uni20__abandon(claims[i].access);
    /* The lease, or its graph, keeps the buffer. This fails only if another thread was first. */
    if (!status && consume)
        (void)uni20__buffer_destroy(consumed, UNI20__OWNED_BY_TENSOR);
    return status;
}

uni20_status uni20__acquire(uni20__claim *claims, int64_t count, uni20_stream *stream, bool consume)
{
    uni20_status status = take_leases(claims, count, stream, consume);
    for (int64_t i = 0; status && i < count; ++i)
        uni20__access_clear(claims[i].access);
    return status;
}

static uni20_status acquire_buffer(const char *call, uni20_access *access, uni20_buffer buffer,
                                   bool write, uni20_stream *stream, bool async)
{
    uni20_status status = uni20__enter(call);
    if (!access)
        return uni20__fail_null("access");
    if (!status && async && !stream)
        status = uni20__fail_null("stream");
    if (status) {
        uni20__access_clear(access);
        return status;
    }
    uni20__claim claim = {.handle = buffer, .write = write, .role = "buffer", .access = access};
    return uni20__acquire(&claim, 1, stream, false);
}

uni20_status uni20_acquire_buffer_read_access_async(uni20_access *access, uni20_buffer buffer,
                                                    uni20_stream *stream)
{
    return acquire_buffer(__func__, access, buffer, false, stream, true);
}

uni20_status uni20_acquire_buffer_write_access_async(uni20_access *access, uni20_buffer buffer,
                                                     uni20_stream *stream)
{
    return acquire_buffer(__func__, access, buffer, true, stream, true);
}

uni20_status uni20_acquire_buffer_read_access_sync(uni20_access *access, uni20_buffer buffer)
{
    return acquire_buffer(__func__, access, buffer, false, NULL, false);
}

uni20_status uni20_acquire_buffer_write_access_sync(uni20_access *access, uni20_buffer buffer)
{
    return acquire_buffer(__func__, access, buffer, true, NULL, false);
}
