/* A ragged plan, which is the public uni20_batch: lists of blocks that are checked once, and a
 * table on the device. Each list lies in one buffer, and offsets count from that buffer's start, so
 * a run may take other buffers. What the table says, and what a run launches, belongs to the plan's
 * kind. */
#ifndef UNI20_RAGGED_PLAN_H
#define UNI20_RAGGED_PLAN_H

#include <pthread.h>

#include <uni20/batch_table.h>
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
    const uni20_c128 *coefficients;         /* of the rows, or NULL */
    uni20__ragged_table table;
} uni20__draft;

static inline uni20_c128 uni20__draft_coefficient(const uni20__draft *draft, int64_t row)
{
    return draft->coefficients ? draft->coefficients[row] : (uni20_c128){1, 0};
}

/* The bytes from the start of a list's buffer to its block of this row. */
static inline int64_t uni20__draft_offset(const uni20__draft *draft, const uni20__block *row,
                                          int list)
{
    return (int64_t)((uintptr_t)row[list].data - draft->bases[list]);
}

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
    uni20_dtype dtype;        /* of its blocks */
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

/* Starts the public function `call`, which makes a plan with the kind's first `lists` lists. The
 * caller then sets the blocks, the wholes and the dtype. End the draft even if this fails. */
uni20_status uni20__draft_begin(uni20__draft *draft, const char *call, uni20_batch *const *result,
                                uni20_stream *stream, const uni20__plan_kind *kind, int64_t count,
                                int lists);

/* Notes the buffer that a list's first block lies in, or checks that a later one lies there too. */
uni20_status uni20__draft_find_whole(uni20__draft *draft, int list, const uni20__placed *block,
                                     bool first);

/* Surveys the blocks and builds the plan, if `status` allows. Frees the draft in any case. */
uni20_status uni20__draft_end(uni20__draft *draft, uni20_status status, uni20_batch **result);

/* The whole of the public function `call`, which takes views. `given` has a list for each of the
 * kind's names. */
uni20_status uni20__plan_create(const char *call, uni20_batch **plan, uni20_stream *stream,
                                int64_t count, const uni20_tensor *const *given,
                                const uni20__plan_kind *kind);

/* Sends the draft's table to the plan's storage. */
uni20_status uni20__draft_store(uni20__draft *draft);

/* rows.c */

/* The arguments of a call of batch_table.h. */
typedef struct uni20__rows {
    uni20_dtype dtype;
    int64_t count;
    int rank; /* a row's extents */
    const int64_t *extents;
    const uni20_c128 *coefficients;
    struct {
        const uni20_block_table *table;
        const char *axes; /* a digit for each, which picks one of the row's extents; NULL for all */
        bool real;        /* whatever the plan's dtype; only the inputs of sums may be so */
    } lists[UNI20__MOST_LISTS];
} uni20__rows;

/* The whole of the public function `call`, which takes a table. The inputs of a row whose
 * coefficient is zero get the size 0. */
uni20_status uni20__plan_from_rows(const char *call, uni20_batch **plan, uni20_stream *stream,
                                   const uni20__rows *rows, const uni20__plan_kind *kind);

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

/* Checks and binds an alpha and a beta of one element each, as scalars 0 and 1. */
uni20_status uni20__run_bind_scalars(uni20__plan_run *run, const uni20_scalar *alpha,
                                     const uni20_scalar *beta);

/* Leases, and fills the copies. */
uni20_status uni20__run_lease(uni20__plan_run *run);

/* A launch's `list_ranges`, for a run. */
void uni20__run_list_ranges(const void *run, uni20__range_sink *sink);

#endif
