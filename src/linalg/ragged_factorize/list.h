/* A list of factorizations, and the steps that it takes over all of them. One matrix is a list of
 * one. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_LIST_H
#define UNI20_LINALG_RAGGED_FACTORIZE_LIST_H

#include "linalg/factorize/problem.h"
#include "ragged/blocks.h"

/* One factorization. */
typedef struct uni20__factor_job {
    uni20__block *tensors;     /* its row, in the order of a problem's */
    int64_t m, n, k, wanted;   /* as in a problem */
    int64_t staged_strides[2]; /* where the input's descriptor points, if a copy stands in for it */
    double *spectrum;          /* NULL, or room for all the singular values */
    uni20_status status;       /* UNI20_PENDING until it is solved or has failed */
} uni20__factor_job;

typedef struct uni20__factor_list {
    uni20__op op;
    uni20__factor_kind kind;
    uni20_svd_driver driver;
    uni20_dtype dtype;
    uni20__blocks blocks;
    uni20__factor_job *jobs; /* one for each row */
} uni20__factor_list;

/* list.c */

/* A public call's arguments. The kind says which lists there are, and what they are called. */
typedef struct uni20__factor_request {
    uni20_stream *stream;
    uni20__factor_kind kind;
    int64_t count;
    const uni20_tensor *lists[UNI20__FACTOR_TENSORS];
    bool lone; /* the call takes one matrix */
    uni20_status *statuses;
    const uni20_svd_options *options;
    int64_t *ranks;
    double *discarded_weight;
    const uni20_truncation *limits;
} uni20__factor_request;

/* The whole of the public function `call`. */
uni20_status uni20__factorize(const char *call, const uni20__factor_request *request);

/* isolate.c */

/* Refuses outputs that overlap, and leases every block. Then stages each input that another job's
 * outputs may overlap, so that jobs can be solved in any order. */
uni20_status uni20__factor_isolate(uni20__factor_list *list);

/* small.c */

/* The jobs that a GPU solves with a CUDA block each. All zero is empty. */
typedef struct uni20__small_plan {
    struct uni20__small_entry *entries; /* for uni20__free() */
    int64_t count, report_words;
    uni20__own_view *table; /* the jobs, and then their reports */
} uni20__small_plan;

/* Takes the pending jobs that suit the kernels. */
uni20_status uni20__small_choose(uni20__small_plan *plan, uni20__factor_list *list);

/* Under the list's lease. */
uni20_status uni20__small_launch(const uni20__small_plan *plan, const uni20__factor_list *list);

/* Waits for the reports, with no lease held. Jobs that did not converge stay pending. */
uni20_status uni20__small_collect(const uni20__small_plan *plan, const uni20__factor_list *list);

/* cut.c */

/* Cuts the jobs' spectra as one, and sets each job's share of the rank. `discarded_weight` may be
 * NULL. */
uni20_status uni20__factor_cut(int64_t *ranks, double *discarded_weight,
                               const uni20_truncation *limits, const uni20__factor_job *jobs,
                               int64_t count);

#endif
