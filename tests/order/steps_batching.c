/* Steps for ragged batches and graphs. The automatic stream takes part in the other steps. */
#include <stdatomic.h>

#include <uni20/uni20.h>

#include "world.h"

enum {
    MAX_TRIES = 8,
    GRAPH_OPERATIONS = 5,
    GRAPH_STREAMS = 2
};

static bool pick_target_on(target *picked, actor *self, int device, bool write)
{
    for (int tries = 0; tries < MAX_TRIES; ++tries)
        if (pick_target(picked, self, write) && picked->device == device)
            return true;
    return false;
}

/* A list of blocks, and the leases that a run should take for it. */
typedef struct list {
    uni20_buffer whole;
    int device;
    uni20_tensor views[2];
    order_lease leases[2];
} list;

/* Two blocks, in one part or in two if the buffer has parts. Should another thread partition the
 * buffer meanwhile, the run takes less than the whole, and that may always be waited for. */
static bool pick_list(list *picked, actor *self, bool write)
{
    slot *place = pick_slot(self);
    target in[2];
    pthread_mutex_lock(&place->lock);
    const target whole = place->whole;
    const int part_count = place->part_count;
    for (int i = 0; i < 2; ++i)
        in[i] = part_count ? place->parts[pick(self, part_count)] : whole;
    pthread_mutex_unlock(&place->lock);
    *picked = (list){.whole = whole.handle, .device = whole.device};
    /* A run that reaches every part leases the whole. */
    const bool all = part_count == 1 + (in[0].handle.id != in[1].handle.id);
    for (int64_t i = 0; i < 2; ++i) {
        picked->views[i] = uni20_view(in[i].handle, UNI20_F64, 4 * i + pick(self, 2), 1,
                                      (const int64_t[]){2 + i}, (const int64_t[]){1});
        picked->leases[i] = all ? whole.lease : in[i].lease;
        picked->leases[i].write = write;
    }
    return whole.handle.id != 0;
}

/* The lease of this thread's latest plan's table, which planning writes and every run reads. */
static _Thread_local order_lease table;

static void begin_planning(const char *name)
{
    static _Atomic uint64_t plans;
    table = (order_lease){.memory = UINT64_MAX - ++plans, .part = ORDER_WHOLE, .write = true};
    order_call_begin(name, &table, 1);
}

static bool finish_planning(uni20_status status)
{
    const bool planned = finish_call(status);
    table.write = false;
    return planned;
}

/* Picks two lists on one device, and plans for them. NULL if it cannot. */
static uni20_batch *plan_lists(actor *self, list *first, list *second, bool write_first)
{
    bool found = false;
    for (int tries = 0; tries < MAX_TRIES && !found; ++tries)
        found = pick_list(first, self, write_first) && pick_list(second, self, false) &&
                first->device == second->device;
    if (!found)
        return NULL;
    uni20_batch *batch = NULL;
    uni20_stream *stream = pick_stream_on(self, first->device);
    begin_planning("plan a batch");
    finish_planning((write_first ? uni20_batch_create : uni20_batch_create_read_only)(
        &batch, stream, COUNT_OF(first->views), first->views, second->views));
    return batch;
}

bool step_batch(actor *self)
{
    list to, from;
    uni20_batch *batch = plan_lists(self, &to, &from, true);
    if (!batch)
        return false;
    order_lease leases[] = {table, to.leases[0], to.leases[1], from.leases[0], from.leases[1]};
    /* A run within one buffer may stage its inputs, under a lease of the whole. */
    if (to.whole.id == from.whole.id)
        leases[3].part = ORDER_WHOLE;
    bool ran = false;
    for (int run = 0; run < 3; ++run) {
        uni20_stream *stream = pick_operation_stream(self, to.device);
        order_call_begin(self->step_name, leases, run ? COUNT_OF(leases) : 3);
        ran |= finish_call(run == 0 ? uni20_batch_fill(stream, batch, to.whole, 1)
                           : run == 1
                               ? uni20_batch_copy(stream, batch, to.whole, from.whole)
                               : uni20_batch_axpby(stream, batch, to.whole, 0.5, from.whole, 0.5));
    }
    CHECK_OK(uni20_batch_destroy(batch));
    return ran;
}

/* Each product is a block of the second list, as a column, times an element of the third. */
bool step_batch_gemm(actor *self)
{
    list lists[3];
    uni20_tensor views[3][2];
    order_lease leases[3 * 2 + 1];
    for (int k = 0; k < 3; ++k) {
        bool found = false;
        for (int tries = 0; tries < MAX_TRIES && !found; ++tries)
            found = pick_list(&lists[k], self, k == 0) && lists[k].device == lists[0].device;
        if (!found)
            return false;
        for (int i = 0; i < 2; ++i) {
            const uni20_tensor block = lists[k].views[i];
            views[k][i] = uni20_reshape(k < 2 ? block : uni20_select(block, 0, 0), 2,
                                        (const int64_t[]){k < 2 ? 2 + i : 1, 1}, UNI20_ROW_MAJOR);
            leases[2 * k + i] = lists[k].leases[i];
            if (k > 0 && lists[k].whole.id == lists[0].whole.id)
                leases[2 * k + i].part = ORDER_WHOLE; /* as in step_batch() */
        }
    }
    uni20_batch *batch = NULL;
    begin_planning("plan products");
    if (!finish_planning(uni20_batch_create_gemm(&batch, pick_stream_on(self, lists[0].device), 2,
                                                 views[0], views[1], views[2])))
        return false;
    leases[COUNT_OF(leases) - 1] = table;
    uni20_stream *stream = pick_operation_stream(self, lists[0].device);
    order_call_begin(self->step_name, leases, COUNT_OF(leases));
    const bool ran = finish_call(
        uni20_batch_gemm(stream, batch, lists[0].whole, 0.5, lists[1].whole, lists[2].whole, 0.5));
    CHECK_OK(uni20_batch_destroy(batch));
    return ran;
}

static bool reduce_lists(actor *self, uni20_batch *batch, const list *x, const list *y, bool dot)
{
    target to;
    if (!pick_target_on(&to, self, x->device, true))
        return false;
    const uni20_tensor out = pick_element(self, &to);
    const order_lease leases[] = {table,        to.lease,     x->leases[0],
                                  x->leases[1], y->leases[0], y->leases[1]};
    uni20_stream *stream = pick_operation_stream(self, x->device);
    order_call_begin(self->step_name, leases, dot ? COUNT_OF(leases) : 2 + COUNT_OF(x->leases));
    return finish_call(dot ? uni20_batch_dot(stream, batch, out, x->whole, y->whole)
                           : uni20_batch_norm(stream, batch, out, x->whole));
}

static bool reduce_batch(actor *self, bool dot)
{
    list x, y;
    uni20_batch *batch = plan_lists(self, &x, &y, false);
    const bool ran = batch && reduce_lists(self, batch, &x, &y, dot);
    CHECK_OK(uni20_batch_destroy(batch));
    return ran;
}

bool step_batch_dot(actor *self)
{
    return reduce_batch(self, true);
}

bool step_batch_norm(actor *self)
{
    return reduce_batch(self, false);
}

/* Gives how many leases it added. */
static int record_copy(actor *self, order_lease *leases, uni20_stream *recorder, int device)
{
    target to, from;
    if (!pick_target_on(&to, self, device, true) || !pick_target_on(&from, self, device, false))
        return 0;
    const int64_t extents[] = {MAX_EXTENT, MAX_EXTENT};
    leases[0] = to.lease;
    leases[1] = from.lease;
    /* A replay waits for a temporary's allocation, even one that a refused copy left for the next.
     */
    order_lease named[] = {self->graph.leases[0], to.lease, from.lease};
    named[0].write = false;
    order_call_begin("record a copy", named, COUNT_OF(named));
    return 2 * finish_call(uni20_copy(recorder, pick_view(self, &to, extents),
                                      pick_view(self, &from, extents)));
}

void finish_graph(actor *self)
{
    order_call_begin("destroy a graph", NULL, 0);
    finish_call(uni20_graph_destroy(self->graph.handle));
    self->graph.handle = NULL;
}

/* Replaces the actor's graph, or sometimes abandons the recording. */
bool step_record_graph(actor *self)
{
    finish_graph(self);
    kept_graph *made = &self->graph;
    uni20_stream *recorders[GRAPH_STREAMS];
    made->device = pick(self, WATCH_DEVICES);
    order_call_begin(self->step_name, NULL, 0);
    CHECK_OK(uni20_graph_begin(&made->handle, recorders, self->world->devices[made->device]));
    for (int i = 1; i < GRAPH_STREAMS; ++i)
        CHECK_OK(uni20_graph_add_stream(&recorders[i], made->handle));
    order_call_end();

    /* Replays conflict with each other, as if they all wrote one more buffer. */
    const uint64_t id = ++self->world->last_id;
    made->leases[0] = (order_lease){id, id, ORDER_WHOLE, true};
    made->lease_count = 1;
    _Static_assert(1 + 2 * GRAPH_OPERATIONS <= MAX_GRAPH_LEASES, "the leases must fit");
    for (int i = 0; i < GRAPH_OPERATIONS; ++i)
        made->lease_count += record_copy(self, made->leases + made->lease_count,
                                         recorders[pick(self, GRAPH_STREAMS)], made->device);
    if (one_in(self, 4)) {
        finish_graph(self);
        return true;
    }
    order_call_begin(self->step_name, NULL, 0);
    return finish_call(uni20_graph_end(made->handle));
}

/* By now other steps may have destroyed the graph's buffers. */
bool step_replay(actor *self)
{
    const kept_graph *graph = &self->graph;
    if (!graph->handle)
        return false;
    uni20_stream *stream = pick_operation_stream(self, graph->device);
    order_call_begin(self->step_name, graph->leases, graph->lease_count);
    return finish_call(uni20_graph_replay(stream, graph->handle));
}
