/* A list of factorizations, and the steps that it takes over all of them. One matrix is a list of
 * one, and a stack is the list of its matrices. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_LIST_H
#define UNI20_LINALG_RAGGED_FACTORIZE_LIST_H

#include "linalg/factorize/problem.h"
#include "linalg/ragged_factorize/task.h"
#include "ragged/blocks.h"

/* The public calls, apart from whether they take lists and whether they wait. */
typedef enum uni20__factor_call {
    UNI20__CALL_SVD,
    UNI20__CALL_SVD_VALUES,
    UNI20__CALL_EIGH,
    UNI20__CALL_QR,
    UNI20__CALL_LQ,
    UNI20__CALL_SVD_TRUNCATED, /* from here on they truncate */
    UNI20__CALL_SPLIT,         /* from here on they compute only the vectors that they keep */
    UNI20__CALL_EIGH_TRUNCATED
} uni20__factor_call;

/* A public call's arguments. */
typedef struct uni20__factor_request {
    uni20_stream *stream;
    uni20__factor_call call;
    int64_t count;
    const uni20_tensor *lists[UNI20__FACTOR_TENSORS];
    bool lone; /* the call takes one matrix or stack */
    bool async;
    uni20_status *statuses;
    const uni20_tensor *device_statuses;
    const uni20_svd_options *options;
    const uni20_split_options *split;
    int64_t *ranks;
    double *discarded_weight;
    const uni20_truncation *limits;
} uni20__factor_request;

typedef struct uni20__factor_list {
    uni20__op op;
    const uni20__factor_request *asked;

    /* From the request. */
    uni20__blocks blocks;
    uni20__placed statuses; /* all zero unless they go to the device */
    uni20_svd_driver driver;
    uni20_truncation limits;
    uni20_split_options split;

    /* The workspace begins with a table: the tasks, the small tasks' numbers, the order, the
     * verdicts and the values. `host` points into the host's copy of that, for uni20__free(). */
    uni20__factor_params host, device;
    int64_t value_count;
    int64_t counts[UNI20__VENDOR + 1]; /* of tasks, by route */
    bool has_long_vectors;             /* of several stretches */
    uni20__own_view *workspace;
    /* The rest of the workspace holds each task's staging, and then a shared part. The stages use
     * all of that until the values are known. Then it holds the factors, and the stages the rest.
     */
    int64_t shared, shared_bytes, factor_bytes;
    void *jobs; /* room to describe the tasks to a stage, for uni20__free() */
} uni20__factor_list;

static inline bool uni20__truncates(const uni20__factor_list *list)
{
    return list->asked->call >= UNI20__CALL_SVD_TRUNCATED;
}

/* The block of the caller's that holds one of a task's tensors. */
static inline const uni20__block *uni20__task_block(const uni20__factor_list *list, int64_t task,
                                                    int tensor)
{
    return &uni20__row(&list->blocks, list->blocks.lone ? 0 : task)[tensor];
}

/* list.c: the whole of the public function `call`. */
uni20_status uni20__factorize(const char *call, const uni20__factor_request *request);

/* check.c: reads the request, and sets the method, the dtype and the count of `host`. */
uni20_status uni20__factor_check(uni20__factor_list *list);

/* tasks.c */

/* Allocates the host's table. */
uni20_status uni20__factor_table(uni20__factor_list *list);

/* Describes the tasks, as the method wants them. */
void uni20__factor_describe(uni20__factor_list *list);

/* plan.c: chooses each task's route, and allocates and divides the workspace. */
uni20_status uni20__factor_plan(uni20__factor_list *list);

/* passes.c */

/* Launches a uni20__pass. */
uni20_status uni20__factor_pass(const uni20__factor_list *list, int pass);

/* How many teams a task has in a pass. */
int64_t uni20__factor_teams(const uni20__factor_task *task);

/* Lists the workspace and the inputs of a list, for a launch. */
void uni20__factor_list_inputs(const void *list, uni20__range_sink *sink);

/* small.c */

/* Whether a task fits in the shared memory of one CUDA block. */
bool uni20__small_fits(const uni20__factor_list *list, const uni20__factor_task *task);

/* Lists the tasks that go that way. */
uni20_status uni20__small_sort(const uni20__factor_list *list);

uni20_status uni20__small_launch(const uni20__factor_list *list);

/* stages.c */

/* The bytes that the stages need beside the tasks' own. */
typedef struct uni20__stage_room {
    int64_t least;   /* up to the values, with divide and conquer taking one task at a time */
    int64_t enough;  /* the same, with all at once */
    int64_t vectors; /* from there on */
} uni20__stage_room;

uni20_status uni20__stages_room(uni20__stage_room *room, uni20__factor_list *list);

/* An estimate of the stages' time on one task alone. */
double uni20__stages_microseconds(const uni20__factor_list *list, const uni20__factor_task *task);

/* From the inputs to the values and the verdicts. */
uni20_status uni20__stages_solve(uni20__factor_list *list);

/* From there to the kept columns of the factors. */
uni20_status uni20__stages_vectors(uni20__factor_list *list);

/* vendor.c: solves a task by cuSOLVER or LAPACK, into the workspace, with no lease held. */
uni20_status uni20__vendor_solve(const uni20__factor_list *list, int64_t number);

/* cut.c */

/* Copies the caller's limits, which may be NULL. Refuses one that is negative or NaN. */
uni20_status uni20__truncation_read(uni20_truncation *read, const uni20_truncation *limits);

/* What a truncation leaves. */
typedef struct uni20__cut {
    int64_t *ranks; /* for uni20__free() */
    double discarded_weight;
    double scale; /* which renormalizes the values, or else 1 */
} uni20__cut;

/* Cuts the values of the tasks that have succeeded, as one spectrum, and sets their order. */
uni20_status uni20__factor_cut(uni20__cut *cut, const uni20__factor_list *list);

#endif
