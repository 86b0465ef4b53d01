/* Steps that take leases. Most are released at once; the rest stay while other steps run. */
#include <uni20/view.h>

#include "world.h"

void held_work(const held *group, const uni20_stream *stream)
{
    if (group->idle)
        return;
    order_call_begin("work under a lease", NULL, 0);
    for (int i = 0; i < group->count; ++i) {
        const uni20_access *access = &group->accesses[i];
        order_access(watch_name_of(stream), access->span.data,
                     (size_t)uni20_access_size_bytes(access), group->leases[i].write,
                     "the program");
    }
    order_call_end();
}

held *take_group(actor *self)
{
    held *group = &self->world->groups[pick(self, self->world->plan->threads + 2)];
    return atomic_exchange(&group->taken, true) ? NULL : group;
}

static uni20_status acquire_buffer(const uni20_request *one, uni20_stream *stream)
{
    if (!stream)
        return one->write ? uni20_acquire_buffer_write_access_sync(one->access, one->buffer)
                          : uni20_acquire_buffer_read_access_sync(one->access, one->buffer);
    return one->write ? uni20_acquire_buffer_write_access_async(one->access, one->buffer, stream)
                      : uni20_acquire_buffer_read_access_async(one->access, one->buffer, stream);
}

static uni20_status acquire_tensor(const uni20_request *one, uni20_stream *stream)
{
    if (!stream)
        return one->write ? uni20_acquire_write_access_sync(one->access, *one->tensor)
                          : uni20_acquire_read_access_sync(one->access, *one->tensor);
    return one->write ? uni20_acquire_write_access_async(one->access, *one->tensor, stream)
                      : uni20_acquire_read_access_async(one->access, *one->tensor, stream);
}

/* Asks for a target, or for a dense view that is kept in `view`. */
static bool pick_request(actor *self, held *group, int index, uni20_tensor *view)
{
    target picked;
    if (!pick_target(&picked, self, one_in(self, 3)))
        return false;
    uni20_access *access = &group->accesses[index];
    const bool write = picked.lease.write;
    group->leases[index] = picked.lease;
    if (one_in(self, 2)) {
        group->requests[index] = write ? uni20_request_buffer_write(access, picked.handle)
                                       : uni20_request_buffer_read(access, picked.handle);
        return true;
    }
    const int64_t offset = pick(self, LEAST_PART), size = picked.size - offset;
    *view = uni20_view(picked.handle, UNI20_F64, offset, 1, &size, (const int64_t[]){1});
    group->requests[index] =
        write ? uni20_request_write(access, view) : uni20_request_read(access, view);
    return true;
}

/* Each way to acquire gives how many leases it took. */

static int acquire_one(actor *self, held *group)
{
    uni20_tensor view;
    if (!pick_request(self, group, 0, &view))
        return 0;
    const uni20_request *one = group->requests;
    order_call_begin(self->step_name, group->leases, 1);
    return finish_call((one->tensor ? acquire_tensor : acquire_buffer)(one, group->stream));
}

/* It may name a buffer twice, or with its parts. */
static int acquire_group(actor *self, held *group)
{
    uni20_tensor views[MAX_GROUP];
    int count = 0;
    for (int tries = 2 + pick(self, MAX_GROUP - 1); tries > 0; --tries)
        count += pick_request(self, group, count, &views[count]);
    order_call_begin(self->step_name, group->leases, count);
    const uni20_status status = group->stream
                                    ? uni20_acquire_all_async(count, group->requests, group->stream)
                                    : uni20_acquire_all_sync(count, group->requests);
    return finish_call(status) ? count : 0;
}

static bool take_over(actor *self, held *group, slot *place)
{
    uni20_access *access = group->accesses;
    group->requests[0] = uni20_request_buffer_read(access, place->whole.handle);
    group->leases[0] = place->whole.lease;
    group->leases[0].write = false;
    order_call_begin(self->step_name, group->leases, 1);
    return finish_call(
        group->stream
            ? uni20_acquire_owning_read_access_async(access, &place->tensor, group->stream)
            : uni20_acquire_owning_read_access_sync(access, &place->tensor));
}

static int acquire_owning(actor *self, held *group)
{
    slot *place = take_slot(self);
    if (!place)
        return 0;
    const bool taken_over = place->tensor.owner && take_over(self, group, place);
    if (taken_over)
        slot_set(place, (target){0});
    place->taken = false;
    return taken_over;
}

static bool lease(actor *self, int (*acquire)(actor *, held *), uni20_stream *stream)
{
    held *group = take_group(self);
    if (!group)
        return false;
    held_release(self, group);
    group->stream = stream;
    group->idle = one_in(self, 8);
    if (stream && one_in(self, 8))
        CHECK_OK(uni20_access_completion_record(&group->shared, stream));
    const int count = group->count = acquire(self, group);
    held_work(group, group->stream);
    if (!count || !one_in(self, 4))
        held_release(self, group);
    group->taken = false;
    return count > 0;
}

bool step_lease_async(actor *self)
{
    return lease(self, acquire_one, pick_stream(self));
}

bool step_lease_sync(actor *self)
{
    return lease(self, acquire_one, NULL);
}

bool step_group_async(actor *self)
{
    return lease(self, acquire_group, pick_stream(self));
}

/* The work and the release go to the stream that was chosen. */
static int acquire_automatic(actor *self, held *group)
{
    group->stream = self->world->automatic[pick(self, WATCH_DEVICES)];
    const int count = acquire_group(self, group);
    group->stream = count ? uni20_access_stream(group->accesses) : NULL;
    return count;
}

bool step_group_automatic(actor *self)
{
    return lease(self, acquire_automatic, NULL);
}

bool step_group_sync(actor *self)
{
    return lease(self, acquire_group, NULL);
}

bool step_owning_async(actor *self)
{
    return lease(self, acquire_owning, pick_stream(self));
}

bool step_owning_sync(actor *self)
{
    return lease(self, acquire_owning, NULL);
}
