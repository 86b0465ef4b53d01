/* A ragged plan, which is the public uni20_batch: lists of blocks that are checked once, and a
 * table on the device. Each list lies in one buffer, and offsets count from that buffer's start, so
 * a run may take other buffers. What the table says, and what a run launches, belongs to the plan's
 * kind. */
#ifndef UNI20_RAGGED_PLAN_H
#define UNI20_RAGGED_PLAN_H

#include <pthread.h>

#include <uni20/batch.h>
#include <uni20/kernel/map_params.h>

#include "ragged/blocks.h"
#include "ragged/table.h"

enum {
    UNI20__PLAN_SCALARS = 2,
    UNI20__PLAN_COVERS = 16 /* enough for the vectors that a Krylov solver goes back to */
};

/* A plan while it is made. */
typedef struct uni20__draft {
    uni20__op op;
    uni20_batch *plan;
    uni20__blocks blocks;
    uni20_buffer wholes[UNI20__MOST_LISTS]; /* the buffer that each list lies in, */
    uintptr_t bases[UNI20__MOST_LISTS];     /* and its address */
    uni20__ragged_table table;
} uni20__draft;

typedef struct uni20__plan_kind {
    const char *purpose, *creator; /* for messages; a run takes any plan of its purpose */
    const char *names[UNI20__MOST_LISTS];
    int lists, required;       /* the lists after the required ones may be NULL */
    uni20__sharing first_list; /* it is written, unless its blocks may overlap */
    bool in_place;             /* a block that is read may be the very one that its row writes */
    uni20_status (*match)(
        const uni20__placed *row); /* checks its shapes, if there are several lists */
    /* Fills the draft's table, calls uni20__draft_store(), and sets the plan's `detail`. */
    uni20_status (*build)(uni20__draft *draft);
} uni20__plan_kind;

/* The parts of one partitioned buffer that a list reaches. */
typedef struct uni20__plan_cover {
    uni20_buffer whole;
    uni20_buffer *parts; /* NULL where the whole is leased */
    int64_t count;
} uni20__plan_cover;

typedef struct uni20__plan_list {
    uni20__footprint footprint;
    uni20_dtype buffer_dtype; /* the elements of the buffer that it was planned on */
    bool needs_staging; /* in the outputs' buffer, a run could overwrite it before reading it */
    uni20__plan_cover covers[UNI20__PLAN_COVERS]; /* guarded by the plan's lock */
    unsigned next_cover;
} uni20__plan_list;

struct uni20_batch {
    pthread_mutex_t lock; /* taken before a buffer's */
    const uni20__plan_kind *kind;
    uni20_device *device;
    uni20_dtype dtype; /* 0 if there are no blocks */
    int64_t count;
    int list_count;
    uni20__plan_list lists[UNI20__MOST_LISTS];
    uni20_buffer storage; /* of the table */
    uni20__buffer_facts stored;
    void *detail; /* the kind's own, for uni20__free() */
};

/* plan.c */

/* The whole of the public function `call`. `given` has a list for each of the kind's names. */
uni20_status uni20__plan_create(const char *call, uni20_batch **plan, uni20_stream *stream,
                                int64_t count, const uni20_tensor *const *given,
                                const uni20__plan_kind *kind);

/* Sends the draft's table to the plan's storage. */
uni20_status uni20__draft_store(uni20__draft *draft);

/* run.c */

/* One run, which works as if it read everything before it wrote its first list: what it could
 * overwrite too soon, it reads from a copy. */
typedef struct uni20__plan_run {
    uni20__op op;
    uni20_batch *plan;
    bool writes;
    int bound;                      /* lists */
    uni20__map_arguments arguments; /* `data` has each list's buffer */
    uni20_buffer outputs;
    int64_t source_bytes[UNI20__PLAN_SCALARS];      /* that a scalar on the device reaches, */
    const char *source_starts[UNI20__PLAN_SCALARS]; /* from here on */
    int copy_count;
    uni20__copy copies[UNI20__MOST_LISTS + UNI20__PLAN_SCALARS];
} uni20__plan_run;

/* Starts a run whose op has begun. Checks that the plan suits a call of this kind, and claims what
 * the first `count` lists reach of their buffers. `roles` names those. */
uni20_status uni20__run_bind(uni20__plan_run *run, uni20_batch *plan, const uni20__plan_kind *kind,
                             int count, const uni20_buffer *buffers, const char *const *roles);

/* Makes scalar `index` a multiple of a checked tensor's elements, and claims them. */
uni20_status uni20__run_bind_source(uni20__plan_run *run, int index, const uni20__placed *source);

/* Leases, and fills the copies. */
uni20_status uni20__run_lease(uni20__plan_run *run);

/* A launch's `list_ranges`, for a run. */
void uni20__run_list_ranges(const void *run, uni20__range_sink *sink);

#endif
