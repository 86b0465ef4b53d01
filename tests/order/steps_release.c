/* Every way to end a lease, each used as the manual allows. */
#include "world.h"

static void release_each(held *group, const char *name, uni20_status (*release)(uni20_access *))
{
    for (int i = 0; i < group->count; ++i) {
        order_call_begin(name, &group->leases[i], 1);
        CHECK_OK(release(&group->accesses[i]));
        order_call_end();
    }
}

static void release_with(held *group, marker end)
{
    order_call_begin("release with a completion", NULL, 0);
    for (int i = 0; i < group->count; ++i) {
        order_lease_ends_at(end.point, group->leases[i]);
        CHECK_OK(uni20_release_with_completion(&group->accesses[i], end.completion));
    }
    order_call_end();
}

static uni20_status move_and_leave_scope(uni20_access *access)
{
    UNI20_SCOPED uni20_access moved = UNI20_EMPTY;
    return uni20_access_move(&moved, access);
}

static void one_by_one(actor *self, held *group)
{
    release_each(group, "release", one_in(self, 4) ? move_and_leave_scope : uni20_release);
}

static void all_at_once(actor *self, held *group)
{
    (void)self;
    order_call_begin("release all", group->leases, group->count);
    CHECK_OK(uni20_release_all(group->count, group->requests));
    order_call_end();
}

/* The shared completion is the right one, another stream's, or older than the lease. */
static void through_shared(actor *self, held *group)
{
    uni20_stream *stream = group->stream && !one_in(self, 4) ? group->stream : pick_stream(self);
    const bool fits = stream == group->stream;
    if (!group->shared.completion) {
        order_call_begin("shared completion", group->leases, fits ? group->count : 0);
        CHECK_OK(uni20_access_completion_record(&group->shared, stream));
        order_call_end();
    }
    for (int i = 0; i < group->count; ++i) {
        order_call_begin("release through", &group->leases[i], 1);
        CHECK_OK(uni20_release_through(&group->accesses[i], &group->shared));
        order_call_end();
    }
}

/* The work goes on in the lease's stream or in another, whose completion ends the lease. */
static void with_later_completion(actor *self, held *group)
{
    uni20_stream *last = group->stream && one_in(self, 2) ? group->stream : pick_stream(self);
    if (group->stream && !group->idle) {
        marker so_far = marker_record(self, group->stream);
        marker_await(self, last, so_far);
        marker_drop(&so_far);
    }
    held_work(group, last);
    marker end = marker_record(self, last);
    release_with(group, end);
    marker_drop(&end);
}

/* Any completion follows work that is over or was never done. The work that the lease waited for
 * may still be running, and must not be forgotten. */
static void with_old_completion(actor *self, held *group)
{
    if (group->stream && !group->idle)
        synchronize(self, group->stream);
    release_with(group, self->kept[pick(self, KEPT_POINTS)]);
}

static void after_synchronization(actor *self, held *group)
{
    if (group->stream)
        synchronize(self, group->stream);
    release_each(group, "release after synchronization", uni20_release_after_synchronization);
}

static void (*pick_way(actor *self, const held *group))(actor *, held *)
{
    static void (*const ways[])(actor *, held *) = {one_by_one, all_at_once, through_shared,
                                                    with_later_completion};
    if (group->idle && one_in(self, 2))
        return with_old_completion;
    if (one_in(self, 100))
        return one_in(self, 2) ? with_old_completion : after_synchronization;
    return ways[pick(self, COUNT_OF(ways))];
}

void held_release(actor *self, held *group)
{
    if (group->count) {
        held_work(group, group->stream);
        pick_way(self, group)(self, group);
    }
    uni20_access_completion_destroy(&group->shared);
    group->count = 0;
}

bool step_release(actor *self)
{
    held *group = take_group(self);
    if (!group)
        return false;
    const bool live = group->count > 0;
    held_release(self, group);
    group->taken = false;
    return live;
}
