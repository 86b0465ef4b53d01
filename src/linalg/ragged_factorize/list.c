/* A list of factorizations from end to end: check every job, solve the small ones together and the
 * rest in turn, and report. */
#include "linalg/ragged_factorize/list.h"

#include "base/memory.h"

static const char *const names[][UNI20__FACTOR_TENSORS] = {
    [UNI20__SVD] = {"u", "s", "vh", "a"},         [UNI20__SVD_TRUNCATED] = {"u", "s", "vh", "a"},
    [UNI20__SVD_VALUES] = {NULL, "s", NULL, "a"}, [UNI20__EIGH] = {"v", "w", NULL, "a"},
    [UNI20__QR] = {"q", NULL, "r", "a"},          [UNI20__LQ] = {"l", NULL, "q", "a"},
};

typedef struct progress {
    const uni20__factor_request *asked;
    uni20__factor_list list;
    uni20_truncation limits;
    double *spectra;
    uni20__small_plan small;
    uni20_tensor transposes[UNI20__FACTOR_TENSORS]; /* of an LQ's views */
} progress;

static uni20_status check_row(void *context, const uni20__placed *row, int64_t number)
{
    uni20__factor_list *list = context;
    uni20__factor_problem problem = {.kind = list->kind};
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t)
        problem.tensors[t] = row[t];
    const uni20_status status = uni20__factor_check(&problem);
    if (number == 0)
        list->dtype = problem.dtype;
    if (!status && problem.dtype != list->dtype)
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but a[0] has %s",
                           row[UNI20__INPUT].role, uni20_dtype_name(problem.dtype),
                           uni20_dtype_name(list->dtype));
    return status;
}

/* The LQ of one matrix is solved as the QR of the transposes, whose factors change places. */
static void turn_lq_into_qr(progress *work)
{
    uni20__blocks *blocks = &work->list.blocks;
    uni20__block *row = blocks->rows;
    const uni20__block l = row[UNI20__LEFT];
    row[UNI20__LEFT] = row[UNI20__RIGHT];
    row[UNI20__RIGHT] = l;
    blocks->lists[UNI20__LEFT].name = names[UNI20__LQ][UNI20__RIGHT];
    blocks->lists[UNI20__RIGHT].name = names[UNI20__LQ][UNI20__LEFT];
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t) {
        for (int axis = 0; axis < row[t].rank; ++axis) {
            work->transposes[t].extents[!axis] = row[t].extents[axis];
            work->transposes[t].strides[!axis] = row[t].strides[axis];
        }
        row[t].extents = work->transposes[t].extents;
        row[t].strides = work->transposes[t].strides;
    }
    work->list.kind = UNI20__QR;
}

static uni20_status check(progress *work)
{
    const uni20__factor_request *asked = work->asked;
    uni20__factor_list *list = &work->list;
    list->kind = asked->kind;
    list->blocks = (uni20__blocks){
        .count = asked->count, .list_count = UNI20__FACTOR_TENSORS, .lone = asked->lone};
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t)
        list->blocks.lists[t] =
            (uni20__list){names[asked->kind][t], asked->lists[t], t != UNI20__INPUT};
    uni20_status status = uni20__stream_check_eager(asked->stream, "a factorization");
    if (status || (status = uni20__blocks_read(&list->blocks, asked->stream, check_row, list)) ||
        (status = uni20__svd_driver_read(&list->driver, &list->op, asked->options)))
        return status;
    if (asked->kind == UNI20__LQ)
        turn_lq_into_qr(work);
    if (asked->kind != UNI20__SVD_TRUNCATED)
        return UNI20_OK;
    if (asked->count > 0 && !asked->ranks)
        return uni20__fail_null(asked->lone ? "rank" : "ranks");
    return uni20__truncation_read(&work->limits, asked->limits);
}

static uni20_status make_jobs(progress *work)
{
    uni20__factor_list *list = &work->list;
    const bool truncates = list->kind == UNI20__SVD_TRUNCATED;
    size_t values = 0;
    if (!(list->jobs = uni20__malloc((size_t)list->blocks.count, sizeof *list->jobs)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < list->blocks.count; ++i) {
        uni20__block *row = uni20__row(&list->blocks, i);
        const int64_t m = row[UNI20__INPUT].extents[0], n = row[UNI20__INPUT].extents[1],
                      k = m < n ? m : n;
        list->jobs[i] = (uni20__factor_job){row,
                                            m,
                                            n,
                                            k,
                                            truncates ? row[UNI20__VALUES].size : k,
                                            .status = k > 0 ? UNI20_PENDING : UNI20_OK};
        values += (size_t)k;
    }
    if (!truncates)
        return UNI20_OK;
    double *next = work->spectra = uni20__malloc(values, sizeof *next);
    for (int64_t i = 0; next && i < list->blocks.count; next += list->jobs[i++].k)
        list->jobs[i].spectrum = next;
    return next ? UNI20_OK : UNI20_ERROR_OUT_OF_MEMORY;
}

/* In a list, a failure that is the matrix's own becomes the job's status, and the call goes on. */
static uni20_status solve_alone(const uni20__factor_list *list, uni20__factor_job *job)
{
    uni20__own_view views[UNI20__FACTOR_TENSORS];
    uni20__factor_problem problem = {list->kind, list->driver, list->dtype, job->m,
                                     job->n,     job->k,       job->wanted, {{0}}};
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t) {
        if (!list->blocks.lists[t].name)
            continue;
        uni20__block_view(&views[t], &list->blocks, &job->tensors[t]);
        problem.tensors[t] = views[t].placed;
    }
    job->status = uni20__factor_solve(list->op.stream, &problem, job->spectrum);
    const bool own =
        job->status == UNI20_ERROR_NOT_FINITE || job->status == UNI20_ERROR_NOT_CONVERGED;
    return own && !list->blocks.lone ? UNI20_OK : job->status;
}

/* A lone matrix that has failed takes the general path too, which tells what is wrong with it. */
static uni20_status solve(progress *work)
{
    uni20__factor_list *list = &work->list;
    uni20_status status = uni20__small_choose(&work->small, list);
    if (!status && !(status = uni20__factor_isolate(list)))
        status = uni20__small_launch(&work->small, list);
    if (!(status = uni20__op_release(&list->op, status, NULL)))
        status = uni20__small_collect(&work->small, list);
    for (uni20__factor_job *job = list->jobs; job < list->jobs + list->blocks.count && !status;
         ++job)
        if (job->status == UNI20_PENDING || (job->status && list->blocks.lone))
            status = solve_alone(list, job);
    return status;
}

static uni20_status first_failure(const uni20__factor_list *list)
{
    for (const uni20__factor_job *job = list->jobs; job < list->jobs + list->blocks.count; ++job) {
        uni20__block_name name;
        if (job->status)
            return uni20__fail(
                job->status, "%s %s",
                uni20__block_name_set(&name, &list->blocks, &job->tensors[UNI20__INPUT]),
                job->status == UNI20_ERROR_NOT_FINITE
                    ? "holds a NaN or an infinity, or its factors would"
                    : "got accurate, orthonormal factors from no driver");
    }
    return UNI20_OK;
}

static uni20_status report(const progress *work)
{
    const uni20__factor_request *asked = work->asked;
    const uni20_status outcome = first_failure(&work->list);
    if (!outcome && asked->kind == UNI20__SVD_TRUNCATED) {
        const uni20_status status = uni20__factor_cut(asked->ranks, asked->discarded_weight,
                                                      &work->limits, work->list.jobs, asked->count);
        if (status)
            return status;
    }
    for (int64_t i = 0; asked->statuses && i < asked->count; ++i)
        asked->statuses[i] = work->list.jobs[i].status;
    return outcome;
}

uni20_status uni20__factorize(const char *call, const uni20__factor_request *request)
{
    progress work = {.asked = request};
    uni20_status status = uni20__linalg_begin(&work.list.op, call, request->stream);
    if (!status && !(status = check(&work)) && !(status = make_jobs(&work)) && request->count > 0)
        status = solve(&work);
    if (!(status = uni20__op_end(&work.list.op, status)))
        status = report(&work);
    uni20__free(work.small.entries);
    uni20__free(work.spectra);
    uni20__free(work.list.jobs);
    uni20__free(work.list.blocks.rows);
    return status;
}
