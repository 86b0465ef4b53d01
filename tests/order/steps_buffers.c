/* Steps that destroy, make and split buffers, while their work and their leases go on. */
#include <stdlib.h>

#include "world.h"

/* A deleter's context. */
typedef struct wrap {
    slot *place;
    double *data;
    int64_t size;
    order_history *history; /* set when the region is wrapped again */
} wrap;

slot *take_slot(actor *self)
{
    slot *place = pick_slot(self);
    return atomic_exchange(&place->taken, true) ? NULL : place;
}

void slot_set(slot *place, target whole)
{
    pthread_mutex_lock(&place->lock);
    place->whole = whole;
    place->part_count = 0;
    pthread_mutex_unlock(&place->lock);
}

/* The handle stays on show until afterwards, so other threads race with the destroy. */
void slot_destroy_buffer(slot *place)
{
    uni20_buffer handle = place->whole.handle;
    order_call_begin("destroy", NULL, 0);
    watch_set_destroying(true);
    CHECK_OK(place->tensor.owner ? uni20_tensor_destroy(&place->tensor)
                                 : uni20_buffer_destroy(&handle));
    watch_set_destroying(false);
    order_call_end();
    slot_set(place, (target){0});
}

/* Sizes are close, so that an allocation can often take a destroyed buffer's memory. */
static target plan_buffer(actor *self)
{
    const uint64_t id = ++self->world->last_id;
    target made = {.lease = {id, id, ORDER_WHOLE, true}};
    made.device = pick(self, WATCH_DEVICES);
    made.size = LEAST_BUFFER + pick(self, PART_ROOM);
    return made;
}

static bool allocate(actor *self, slot *place)
{
    target made = plan_buffer(self);
    uni20_stream *stream = pick_stream_on(self, made.device);
    order_call_begin(self->step_name, &made.lease, 1);
    uni20_status status;
    if (one_in(self, 2)) {
        status = uni20_buffer_create(&made.handle, stream, made.size, sizeof(double));
    } else {
        status =
            uni20_tensor_create(&place->tensor, stream, UNI20_F64, 1, &made.size, UNI20_ROW_MAJOR);
        made.handle = place->tensor.buffer;
    }
    slot_set(place, made);
    return finish_call(status);
}

static size_t bytes_of(const wrap *of)
{
    return (size_t)of->size * sizeof *of->data;
}

/* With the slot locked. Later accesses to the range are not this wrap's. */
static void close_history(wrap *of)
{
    of->history = order_history_of(of->data, bytes_of(of));
    of->place->last_wrap = NULL;
}

static void delete_wrap(void *context)
{
    wrap *deleted = context;
    slot *place = deleted->place;
    pthread_mutex_lock(&place->lock);
    if (!deleted->history)
        close_history(deleted);
    order_deleter_runs(deleted->history);
    --place->wraps;
    pthread_mutex_unlock(&place->lock);
    free(deleted);
}

static void enrol_wrap(wrap *made)
{
    slot *place = made->place;
    pthread_mutex_lock(&place->lock);
    if (place->last_wrap)
        close_history(place->last_wrap);
    place->last_wrap = made;
    ++place->wraps;
    pthread_mutex_unlock(&place->lock);
}

/* Writes the memory with no lease, if every deleter has given it back. */
static marker write_before_wrapping(actor *self, const wrap *planned, order_lease lease)
{
    pthread_mutex_lock(&planned->place->lock);
    const bool ours = planned->place->wraps == 0;
    pthread_mutex_unlock(&planned->place->lock);
    if (!ours || one_in(self, 2))
        return (marker){0};
    uni20_stream *stream = pick_stream(self);
    order_call_begin(self->step_name, NULL, 0);
    order_access(watch_name_of(stream), planned->data, bytes_of(planned), true, "the program");
    order_call_end();
    const marker ready = marker_record(self, stream);
    order_lease_ends_at(ready.point, lease);
    return ready;
}

static uni20_status call_wrap(actor *self, target *made, wrap *context, uni20_completion *ready)
{
    const uni20_wrap_options options = {
        .struct_size = sizeof options, .deleter = delete_wrap, .context = context, .ready = ready};
    uni20_device *device = self->world->devices[made->device];
    if (one_in(self, 2))
        return uni20_buffer_wrap(&made->handle, device, context->data, made->size, sizeof(double),
                                 &options);
    uni20_tensor *tensor = &context->place->tensor;
    const uni20_status status = uni20_tensor_wrap(tensor, device, context->data, UNI20_F64, 1,
                                                  &made->size, (const int64_t[]){1}, &options);
    made->handle = tensor->buffer;
    return status;
}

/* Every range holds the middle of the region, so the wrap is refused while a lease keeps the one
 * before. It may cover more or less than that one, and be on another device. */
static bool wrap_region(actor *self, slot *place)
{
    target made = plan_buffer(self);
    made.lease.memory = (uintptr_t)place->region;
    wrap *context = malloc(sizeof *context);
    if (!context)
        tap_bail_out("out of memory");
    const int before_middle = one_in(self, 2) ? LEAST_BUFFER / 2 : pick(self, LEAST_BUFFER);
    *context = (wrap){place, place->region + REGION_SIZE / 2 - before_middle, made.size, NULL};
    marker ready = write_before_wrapping(self, context, made.lease);
    order_call_begin(self->step_name, NULL, 0);
    const uni20_status status = call_wrap(self, &made, context, ready.completion);
    marker_drop(&ready);
    if (!finish_call(status == UNI20_ERROR_OVERLAP ? UNI20_ERROR_BUSY : status)) {
        free(context);
        return false;
    }
    enrol_wrap(context);
    slot_set(place, made);
    return true;
}

static bool replace_buffer(actor *self, bool (*make)(actor *, slot *))
{
    slot *place = take_slot(self);
    if (!place)
        return false;
    slot_destroy_buffer(place);
    const bool made = make(self, place);
    place->taken = false;
    return made;
}

bool step_allocate(actor *self)
{
    return replace_buffer(self, allocate);
}

bool step_wrap(actor *self)
{
    return replace_buffer(self, wrap_region);
}

/* Parts touch or leave gaps. */
static bool partition(actor *self, slot *place)
{
    const int count = 2 + pick(self, MAX_PARTS - 1);
    int64_t offsets[MAX_PARTS], sizes[MAX_PARTS];
    uni20_buffer parts[MAX_PARTS];
    for (int i = 0; i < count; ++i) {
        offsets[i] = i * PART_ROOM;
        sizes[i] = one_in(self, 2) ? PART_ROOM : LEAST_PART;
    }
    order_call_begin(self->step_name, NULL, 0);
    if (!finish_call(uni20_buffer_partition(parts, place->whole.handle, count, offsets, sizes)))
        return false;
    pthread_mutex_lock(&place->lock);
    for (int i = 0; i < count; ++i) {
        place->parts[i] = (target){parts[i], place->whole.device, sizes[i], place->whole.lease};
        place->parts[i].lease.part = i;
    }
    place->part_count = count;
    pthread_mutex_unlock(&place->lock);
    return true;
}

bool step_partition(actor *self)
{
    slot *place = take_slot(self);
    if (!place)
        return false;
    const bool split = place->whole.handle.id && !place->part_count && partition(self, place);
    place->taken = false;
    return split;
}
