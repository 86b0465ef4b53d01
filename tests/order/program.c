/* Sets a program's world up, runs its threads, and takes the world down, all under the checker. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/fixture.h"
#include "world.h"

typedef struct run {
    world world;
    actor actors[MAX_ACTORS];
    double *pinned; /* the slots' regions, and then the actors' arrays */
} run;

/* On a GPU the first is an adopted stream. The second is a deferred one. */
static uni20_stream *make_shared_stream(uni20_device *device, int index)
{
    uni20_stream *stream = NULL;
    if (index == 0 && watch_device_kind() == UNI20_DEVICE_CUDA)
        CHECK_OK(uni20_stream_adopt(&stream, device, NULL));
    else
        CHECK_OK((index == 1 ? create_deferred : uni20_stream_create)(&stream, device));
    return stream;
}

/* The pool's size at that moment is its number of lanes. */
static uni20_stream *make_automatic_stream(uni20_device *device)
{
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_device_set_stream_pool_size(device, AUTOMATIC_LANES));
    CHECK_OK(uni20_stream_create_automatic(&stream, device));
    CHECK_OK(uni20_device_set_stream_pool_size(device, MAX_ACTORS));
    return stream;
}

/* Pinned memory can be wrapped on every device. */
static void set_up_world(run *all)
{
    world *shared = &all->world;
    for (int device = 0; device < WATCH_DEVICES; ++device) {
        shared->devices[device] = watch_open_device(device);
        shared->shared_streams[device] = make_shared_stream(shared->devices[device], device);
        shared->automatic[device] = make_automatic_stream(shared->devices[device]);
    }
    const size_t bytes = (MAX_BUFFERS + MAX_ACTORS) * REGION_SIZE * sizeof(double);
    void *pinned;
    if (uni20_pinned_allocate(&pinned, shared->devices[0], (int64_t)bytes) != UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    all->pinned = memset(pinned, 0, bytes);
    for (int i = 0; i < MAX_BUFFERS; ++i) {
        pthread_mutex_init(&shared->slots[i].lock, NULL);
        shared->slots[i].region = all->pinned + i * REGION_SIZE;
    }
}

static void set_up_actor(run *all, int index, rng random)
{
    actor *self = &all->actors[index];
    self->world = &all->world;
    self->random = random;
    self->step_name = "set-up";
    self->pinned = all->pinned + (MAX_BUFFERS + index) * REGION_SIZE;
    for (int device = 0; device < WATCH_DEVICES; ++device)
        for (int i = 0; i < OWN_STREAMS; ++i)
            CHECK_OK(uni20_stream_create(&self->streams[device][i], all->world.devices[device]));
    for (int i = 0; i < KEPT_POINTS; ++i)
        self->kept[i] = marker_record(self, pick_stream(self));
}

static void take_down_actor(actor *self)
{
    finish_transfer(self);
    finish_graph(self);
    for (int i = 0; i < KEPT_POINTS; ++i)
        marker_drop(&self->kept[i]);
    for (int device = 0; device < WATCH_DEVICES; ++device)
        for (int i = 0; i < OWN_STREAMS; ++i)
            CHECK_OK(uni20_stream_destroy(self->streams[device][i]));
}

/* Once the other devices are closed, only the first can have work on it. */
static void free_pinned(run *all)
{
    CHECK_OK(uni20_device_synchronize(all->world.devices[0]));
    CHECK_OK(uni20_pinned_free(all->world.devices[0], all->pinned));
}

/* Work is still pending, so closing a device has to wait before it frees. */
static void take_down(run *all)
{
    world *shared = &all->world;
    for (int i = 0; i < MAX_HELD; ++i)
        held_release(all->actors, &shared->groups[i]);
    for (int i = 0; i < MAX_BUFFERS; ++i)
        slot_destroy_buffer(&shared->slots[i]);
    for (int i = 0; i < shared->plan->threads; ++i)
        take_down_actor(&all->actors[i]);
    order_call_begin("close", NULL, 0);
    for (int device = WATCH_DEVICES - 1; device >= 0; --device) {
        if (device == 0)
            free_pinned(all);
        CHECK_OK(uni20_stream_destroy(shared->shared_streams[device]));
        CHECK_OK(uni20_stream_destroy(shared->automatic[device]));
        CHECK_OK(uni20_device_close(shared->devices[device]));
    }
    order_call_end();
    for (int i = 0; i < MAX_BUFFERS; ++i) {
        CHECK_EQ(shared->slots[i].wraps, 0);
        pthread_mutex_destroy(&shared->slots[i].lock);
    }
}

/* The faulty step comes after the mix. */
static const step *step_at(const program *plan, int index)
{
    return index < mix_count ? &mix[index] : plan->faulty_step;
}

static int total_weight(const program *plan)
{
    int total = plan->faulty_step ? plan->faulty_step->weight : 0;
    for (int i = 0; i < mix_count; ++i)
        total += mix[i].weight;
    return total;
}

static void act(int index, void *argument)
{
    actor *self = &((run *)argument)->actors[index];
    const program *plan = self->world->plan;
    const int weight = total_weight(plan);
    int64_t left = (plan->operations + plan->threads - 1) / plan->threads;
    watch_seed_thread(rng_split(&self->random));
    while (left > 0 && !(order_faults() & plan->stop_at) && !tap_failed()) {
        int kind = 0;
        for (int ticket = pick(self, weight); (ticket -= step_at(plan, kind)->weight) >= 0;)
            ++kind;
        self->step_name = step_at(plan, kind)->name;
        const bool did = step_at(plan, kind)->run(self);
        self->done[kind] += did;
        left -= did;
    }
}

void program_run(const program *plan, int64_t *done)
{
    run *all = calloc(1, sizeof *all);
    if (!all || plan->threads > MAX_ACTORS || plan->buffers > MAX_BUFFERS)
        tap_bail_out("no room for %d threads and %d buffers", plan->threads, plan->buffers);
    all->world.plan = plan;
    rng random = {plan->seed};
    watch_start((watch_options){.mutation = plan->mutation,
                                .replayable = plan->threads == 1,
                                .lockstep = plan->mutation || plan->faulty_step});
    watch_seed_thread(rng_split(&random));
    set_up_world(all);
    for (int i = 0; i < plan->threads; ++i)
        set_up_actor(all, i, rng_split(&random));
    test_threads(plan->threads, act, all);
    take_down(all);
    for (int i = 0; done && i < plan->threads; ++i)
        for (int kind = 0; kind < mix_count; ++kind)
            done[kind] += all->actors[i].done[kind];
    free(all);
}
