/* The random choices that steps share. */
#include <uni20/view.h>

#include "world.h"

int pick(actor *self, int count)
{
    return (int)rng_between(&self->random, 0, count - 1);
}

bool one_in(actor *self, int n)
{
    return rng_one_in(&self->random, n);
}

/* Low slots are used most, so that some buffers are fought over while others rest. */
slot *pick_slot(actor *self)
{
    return &self->world->slots[pick(self, 1 + pick(self, self->world->plan->buffers))];
}

uni20_stream *pick_stream_on(actor *self, int device)
{
    const int index = pick(self, OWN_STREAMS + 1);
    return index < OWN_STREAMS ? self->streams[device][index] : self->world->shared_streams[device];
}

uni20_stream *pick_operation_stream(actor *self, int device)
{
    return one_in(self, 4) ? self->world->automatic[device] : pick_stream_on(self, device);
}

uni20_stream *pick_stream(actor *self)
{
    return pick_stream_on(self, pick(self, WATCH_DEVICES));
}

bool pick_target(target *picked, actor *self, bool write)
{
    slot *place = pick_slot(self);
    pthread_mutex_lock(&place->lock);
    const int index = pick(self, place->part_count + 1);
    *picked = index < place->part_count ? place->parts[index] : place->whole;
    pthread_mutex_unlock(&place->lock);
    picked->lease.write = write;
    return picked->handle.id != 0;
}

uni20_tensor pick_view(actor *self, const target *in, const int64_t extents[2])
{
    const int fast = one_in(self, 3) ? 0 : 1, slow = 1 - fast;
    int64_t strides[2];
    strides[fast] = 1;
    strides[slow] = extents[fast] + one_in(self, 3);
    const int64_t reach = (extents[slow] - 1) * strides[slow] + extents[fast];
    const int64_t offset = pick(self, (int)((one_in(self, 2) ? LEAST_PART : in->size) - reach) + 1);
    const uni20_tensor view = uni20_view(in->handle, UNI20_F64, offset, 2, extents, strides);
    return one_in(self, 4) ? uni20_reverse(view, slow) : view;
}

uni20_tensor pick_element(actor *self, const target *in)
{
    return uni20_select(uni20_select(pick_view(self, in, (const int64_t[]){1, 1}), 0, 0), 0, 0);
}

bool finish_call(uni20_status status)
{
    order_call_end();
    if (status != UNI20_OK && status != UNI20_ERROR_BUSY && status != UNI20_ERROR_STALE)
        FAIL("a step got %s: %s", uni20_status_name(status), uni20_last_error());
    return status == UNI20_OK;
}
