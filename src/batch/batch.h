/* A plan, and the steps that its runs share. */
#ifndef UNI20_BATCH_BATCH_H
#define UNI20_BATCH_BATCH_H

#include <pthread.h>

#include <uni20/batch.h>
#include <uni20/config.h>

#include "batch/params.h"
#include "ops/operand.h"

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
    UNI20__BATCH_COVERS = 16 /* enough for the vectors that a Krylov solver goes back to */
};

typedef struct uni20__batch_list {
    uni20__stretch *stretches; /* what the blocks reach, in order and apart */
    int64_t stretch_count;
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
    bool works_in_place; /* in one buffer, an input overlaps no output but its very own */
    uni20__batch_list lists[UNI20__BATCH_LISTS];
    uni20_tensor storage; /* of the table */
    uni20__batch_table table;
    uint32_t shared_bytes[UNI20__BATCH_LISTS]; /* for a kernel that stages each list */
};

/* A caller's list, checked. */
typedef struct uni20__batch_views {
    const char *name;
    uni20__placed *placed;
    uintptr_t base; /* the address of the buffer that they lie in */
} uni20__batch_views;

/* batch_overlap.c */

/* Sets the list's stretches. With `written`, refuses blocks that overlap. */
uni20_status uni20__batch_survey(uni20__batch_list *list, const uni20__batch_views *views,
                                 int64_t count, bool written);

/* For `works_in_place`. It may be false where the blocks only interleave. */
bool uni20__batch_works_in_place(const uni20_batch *batch, const uni20__batch_views *views);

/* batch_table.c */

/* Builds the table and uploads it. */
uni20_status uni20__batch_build_table(uni20_batch *batch, uni20_stream *stream,
                                      const uni20__batch_views *views);

/* batch_run.c */

enum {
    UNI20__BATCH_CLAIMS = 8 /* a run's, besides those for parts */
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

/* Enters the call, and checks the stream and that the plan has `lists`. Finish the run whatever
 * this gives. */
uni20_status uni20__batch_start(uni20__batch_run *run, const char *call, uni20_stream *stream,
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
