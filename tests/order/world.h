/* The objects that a program's threads share, and what its steps are written with.
 *
 * Threads use one another's buffers with no agreement, so any call may find one busy or destroyed.
 * A step wraps each library call in order_call_begin() and finish_call(). */
#ifndef TESTS_ORDER_WORLD_H
#define TESTS_ORDER_WORLD_H

#include <pthread.h>
#include <stdatomic.h>

#include <uni20/graph.h>
#include <uni20/tensor_access.h>

#include "program.h"
#include "tests/support/tap.h"

/* Sizes are in elements, which are doubles. */
enum {
    MAX_BUFFERS = 64,
    MAX_PARTS = 4,
    PART_ROOM = 16,
    LEAST_PART = 12,
    LEAST_BUFFER = MAX_PARTS * PART_ROOM,
    REGION_SIZE = 3 * LEAST_BUFFER,
    MAX_EXTENT = 3,
    MAX_GROUP = 4,
    MAX_HELD = MAX_ACTORS + 2,
    OWN_STREAMS = 2, /* of an actor, on each device */
    AUTOMATIC_LANES = 3,
    MAX_GRAPH_LEASES = 11,
    KEPT_POINTS = 4
};

/* A buffer or a part, as a step sees it. */
typedef struct target {
    uni20_buffer handle;
    int device;
    int64_t size;
    order_lease lease;
} target;

/* A place for one buffer after another. */
typedef struct slot {
    pthread_mutex_t lock; /* guards the next five; never held across a library call */
    target whole;         /* its handle is null if there is no buffer */
    target parts[MAX_PARTS];
    int part_count;
    struct wrap *last_wrap; /* of the region, until its deleter runs */
    int wraps;              /* whose deleters have not run */

    atomic_bool taken;   /* by a thread that makes, splits or destroys the buffer */
    uni20_tensor tensor; /* the owner, unless the handle is */
    double *region;      /* the program's memory, which the slot's wraps cover parts of */
} slot;

/* A group of live leases, which any thread may release. */
typedef struct held {
    atomic_bool taken;
    int count;
    uni20_stream *stream;           /* NULL for sync leases */
    bool idle;                      /* no work is done under them */
    uni20_access_completion shared; /* sometimes recorded too early, before the acquire */
    uni20_access accesses[MAX_GROUP];
    uni20_request requests[MAX_GROUP];
    order_lease leases[MAX_GROUP];
} held;

typedef struct marker {
    uni20_completion *completion;
    order_point *point;
} marker;

/* A graph, and the leases that its replays should take. */
typedef struct kept_graph {
    uni20_graph *handle;
    int device, lease_count;
    order_lease leases[MAX_GRAPH_LEASES];
} kept_graph;

typedef struct world {
    const program *plan;
    uni20_device *devices[WATCH_DEVICES];
    uni20_stream *shared_streams[WATCH_DEVICES], *automatic[WATCH_DEVICES];
    slot slots[MAX_BUFFERS];
    held groups[MAX_HELD];
    _Atomic uint64_t last_id;
} world;

struct actor {
    world *world;
    rng random;
    const char *step_name;
    uni20_stream *streams[WATCH_DEVICES][OWN_STREAMS];
    marker kept[KEPT_POINTS];
    kept_graph graph;
    double *pinned;
    uni20_completion *transfer; /* that last used `pinned` */
    double pageable[MAX_EXTENT * MAX_EXTENT];
    int64_t done[MAX_STEP_KINDS];
};

/* choices.c */

int pick(actor *self, int count); /* from 0 to count - 1 */
bool one_in(actor *self, int n);
slot *pick_slot(actor *self);
uni20_stream *pick_stream_on(actor *self, int device);
uni20_stream *pick_stream(actor *self);

/* For a call that can take the automatic stream too. */
uni20_stream *pick_operation_stream(actor *self, int device);

/* False if the slot that it tried is empty. */
bool pick_target(target *picked, actor *self, bool write);

/* A matrix somewhere in the target, with any layout. No extent is above MAX_EXTENT. */
uni20_tensor pick_view(actor *self, const target *in, const int64_t extents[2]);

/* A view of rank 0. */
uni20_tensor pick_element(actor *self, const target *in);

/* Ends the checker's call, and gives whether the library's succeeded. Any failure but a busy or
 * destroyed buffer fails the test. */
bool finish_call(uni20_status status);

/* steps_streams.c */

marker marker_record(actor *self, uni20_stream *stream);
void marker_await(actor *self, uni20_stream *stream, marker awaited);
void marker_drop(marker *dropped);
uni20_status create_deferred(uni20_stream **stream, uni20_device *device);
void synchronize(actor *self, uni20_stream *stream);

bool step_record(actor *self);
bool step_stream_wait(actor *self);
bool step_query(actor *self);
bool step_host_wait(actor *self);
bool step_stream_synchronize(actor *self);
bool step_device_synchronize(actor *self);
bool step_trim(actor *self);
bool step_create_stream(actor *self);
bool step_create_deferred_stream(actor *self);
bool step_take_stream(actor *self);

/* steps_buffers.c */

/* A slot that no other thread is changing, or NULL. Clear its `taken` afterwards. */
slot *take_slot(actor *self);
void slot_set(slot *place, target whole);
void slot_destroy_buffer(slot *place);

bool step_allocate(actor *self);
bool step_wrap(actor *self);
bool step_partition(actor *self);

/* steps_acquire.c */

/* The caller's work under the leases, on a stream or the host. Only the checker sees it. */
void held_work(const held *group, const uni20_stream *stream);

/* A group that no other thread is using, or NULL. Clear its `taken` afterwards. */
held *take_group(actor *self);

bool step_lease_async(actor *self);
bool step_lease_sync(actor *self);
bool step_group_async(actor *self);
bool step_group_automatic(actor *self);
bool step_group_sync(actor *self);
bool step_owning_async(actor *self);
bool step_owning_sync(actor *self);

/* steps_dlpack.c */

bool step_export(actor *self);

/* steps_random.c */

bool step_random_fill(actor *self);

/* steps_release.c */

/* Releases the leases, if there are any, in one of the ways that there are. */
void held_release(actor *self, held *group);

bool step_release(actor *self);

/* steps_operations.c */

/* A view of any shape, and a stream on its device. */
typedef struct operand {
    uni20_tensor view;
    order_lease lease;
    uni20_stream *stream;
} operand;

bool pick_operand(operand *picked, actor *self, bool write);

/* Waits for the actor's asynchronous transfer, if there is one. */
void finish_transfer(actor *self);

bool step_fill(actor *self);
bool step_copy(actor *self);
bool step_copy_overlapping(actor *self);
bool step_copy_across(actor *self);
bool step_upload(actor *self);
bool step_download(actor *self);
bool step_upload_async(actor *self);
bool step_download_async(actor *self);

/* steps_ragged_factorize.c */

bool step_ragged_qr(actor *self);

/* steps_batching.c */

/* Destroys the actor's graph, if there is one. */
void finish_graph(actor *self);

bool step_batch(actor *self);
bool step_batch_dot(actor *self);
bool step_batch_norm(actor *self);
bool step_batch_gemm(actor *self);
bool step_record_graph(actor *self);
bool step_replay(actor *self);

/* steps_elementwise.c */

bool step_add(actor *self);
bool step_axpby(actor *self);
bool step_identity(actor *self);
bool step_contract(actor *self);

/* steps_factorize.c */

bool step_factorize(actor *self);

/* steps_symmetric.c */

bool step_symmetric(actor *self);

/* steps_reduce.c */

bool step_reduce(actor *self);
bool step_sum_axes(actor *self);
bool step_reduce_to_host(actor *self);

#endif
