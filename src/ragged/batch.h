/* A plan, and the steps that its runs share. */
#ifndef UNI20_BATCH_BATCH_H
#define UNI20_BATCH_BATCH_H

#include <pthread.h>

#include <uni20/batch.h>
#include <uni20/config.h>

#include "ops/common/operand.h"
#include "ragged/params.h"

#if UNI20_WITH_CUDA
#define UNI20__BATCH_KERNELS(name) uni20__batch_##name##_kernels
#else
#define UNI20__BATCH_KERNELS(name) NULL
#endif

/* The parts of one partitioned buffer that a list reaches. */
typedef struct uni20__batch_cover {
    uni20_buffer whole;
    uni20_buffer *parts; /* NULL where the whole is leased */
    int64_t count;
} uni20__batch_cover;

enum {
    UNI20__BATCH_PRODUCT_LISTS = 3, /* the most; no other kind of plan has as many */
    UNI20__BATCH_COVERS = 16        /* enough for the vectors that a Krylov solver goes back to */
};

typedef struct uni20__batch_list {
    uni20__stretch *stretches; /* what the blocks reach, in order and apart */
    int64_t stretch_count;
    bool needs_staging; /* in the outputs' buffer, a run could overwrite it before reading it */
    uni20__batch_cover covers[UNI20__BATCH_COVERS]; /* guarded by the plan's lock */
    unsigned next_cover;
} uni20__batch_list;

struct uni20_batch {
    pthread_mutex_t lock; /* taken before a buffer's */
    uni20_device *device;
    uni20_dtype dtype; /* 0 for an empty list */
    int64_t count;
    int list_count;
    bool writes;
    uni20__batch_list lists[UNI20__BATCH_PRODUCT_LISTS];
    uni20_tensor storage; /* of the table */
    const char *storage_data;
    /* A plan of pairs has these. */
    uni20__batch_table table;
    uint32_t shared_bytes[UNI20__BATCH_LISTS]; /* for a kernel that stages each list */
    struct uni20__batch_products *products;    /* a plan of products has this: one allocation */
};

/* A caller's list, checked. */
typedef struct uni20__batch_views {
    const char *name; /* NULL if each view's role names its list */
    uni20__placed *placed;
    int other_lists; /* how many more are interleaved with the first, block by block */
    uintptr_t base;  /* the address of the buffer that they lie in */
} uni20__batch_views;

/* What sets a kind of plan apart. Each function gets the views of every list. */
typedef struct uni20__batch_kind {
    const char *names[UNI20__BATCH_PRODUCT_LISTS];
    bool writes; /* the first list */
    /* Every list is required, outputs may repeat, and no input may be read in place. */
    bool products;
    /* Checks the shapes of block `i`, if there are several lists. */
    uni20_status (*match)(const uni20__batch_views *views, int64_t i);
    /* Builds the table and stores it. */
    uni20_status (*build)(uni20_batch *batch, uni20_stream *stream,
                          const uni20__batch_views *views);
} uni20__batch_kind;

/* batch_plan.c */

/* The whole of a planning call but for entering it. `given` has a list for each name. */
uni20_status uni20__batch_plan(uni20_batch **batch, uni20_stream *stream, int64_t count,
                               const uni20_tensor *const *given, const uni20__batch_kind *kind);

typedef struct uni20__batch_array {
    char *bytes;
    size_t used, capacity;
    const void *stored; /* its address on the device */
} uni20__batch_array;

/* Uploads the arrays as the plan's storage, and sets where each is `stored`. */
uni20_status uni20__batch_store(uni20_batch *batch, uni20_stream *stream,
                                uni20__batch_array *arrays, int count);

/* batch_overlap.c */

/* The `*used` blocks that have elements, by address and then by number. For uni20__free(). */
const uni20__placed **uni20__batch_sort(int64_t *used, const uni20__batch_views *views,
                                        int64_t count);

/* Sets the list's stretches. With `written`, refuses blocks that overlap, unless they are the very
 * same and `may_repeat`. */
uni20_status uni20__batch_survey_list(uni20__batch_list *list, const uni20__batch_views *views,
                                      int64_t count, bool written, bool may_repeat);

/* Fills in the plan's lists, and refuses outputs that overlap. */
uni20_status uni20__batch_survey(uni20_batch *batch, const uni20__batch_views *views,
                                 const uni20__batch_kind *kind);

/* batch_run.c */

enum {
    /* A run's, besides those for parts: the table, the outputs, two inputs and two scalars with a
     * copy of each, and the stream's scratch or workspace. */
    UNI20__BATCH_CLAIMS = 11
};

/* One run. It points into itself, so it must not be moved. */
typedef struct uni20__batch_run {
    uni20_stream *stream;
    uni20_batch *batch;
    uni20__batch_params params;
    uni20__claim *claims;
    int64_t claim_count;
    uni20__claim local_claims[UNI20__BATCH_CLAIMS];
} uni20__batch_run;

/* Checks that the plan suits a call that takes `lists`, if `entered`, the outcome of entering that
 * call, allows. Finish the run whatever this gives. */
uni20_status uni20__batch_start(uni20__batch_run *run, uni20_status entered, uni20_stream *stream,
                                uni20_batch *batch, int lists, bool writes);

/* Checks a buffer for a list, and claims what that reaches of it; with `whole`, all of it. */
uni20_status uni20__batch_bind(uni20__batch_run *run, int list, uni20_buffer buffer, bool write,
                               bool whole, const char *role);

/* Tells the test hook of the table, and of a list. */
void uni20__batch_touch(const uni20__batch_run *run, uni20_stream *stream, int list, bool write);

/* Gives `status` back. */
uni20_status uni20__batch_finish(uni20__batch_run *run, uni20_status status);

/* The kernel's launch, with a CUDA block for each item. Bit k of `reads` stages list k. */
uni20__launch uni20__batch_launch(const uni20__batch_run *run, const void *kernel, unsigned reads);

/* The same for the host device, which runs `line` over each block, and then `finish` if set. */
uni20__launch uni20__batch_host_launch(const uni20__batch_run *run);

#endif
