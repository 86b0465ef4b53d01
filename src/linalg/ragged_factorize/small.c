/* Factorizes small matrices on a GPU, a CUDA block each: sends a table of jobs, launches, and
 * downloads the reports that follow the table. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/ragged_factorize/list.h"
#include "linalg/ragged_factorize/params.h"
#include "ops/copy/transfer.h"
#include "ragged/table.h"

enum {
    PLAIN_SHARED_BYTES = 48 * 1024, /* what a kernel has without being prepared */
    /* Several tiny jobs share a multiprocessor, if they have a launch of their own. */
    TINY_COLUMNS = 16,
    TINY_SHARED_BYTES = 12 * 1024,
    TINY_THREADS = TINY_COLUMNS / 2 * UNI20__SMALL_TEAM,
    FEW_JOBS_A_PROCESSOR = 4,
    /* With no other matrix to run beside it, cuSOLVER is faster on a larger one. */
    LONE_EIGH_EXTENT = 48,
    JOB_WORDS = sizeof(uni20__small_job) / sizeof(double)
};

typedef struct uni20__small_entry {
    uni20__factor_job *job;
    int64_t rows, columns, shared_bytes;
    int64_t report; /* where it begins among the reports */
} entry;

static const void *kernel_for(const uni20__factor_list *list)
{
#if UNI20_WITH_CUDA
    const void *const *kernels = uni20__is_svd(list->kind)   ? uni20__small_svd_kernels
                                 : list->kind == UNI20__EIGH ? uni20__small_eigh_kernels
                                                             : uni20__small_qr_kernels;
    return kernels[list->dtype - UNI20_F32];
#else
    (void)list;
    return NULL;
#endif
}

/* False if the job does not suit a kernel. */
static bool describe(entry *made, const uni20__factor_list *list, uni20__factor_job *job)
{
    const int64_t shared_bytes = uni20__device_properties(list->blocks.device)->shared_bytes;
    if (job->status != UNI20_PENDING || job->m > shared_bytes || job->n > shared_bytes ||
        (list->blocks.count == 1 && list->kind == UNI20__EIGH && job->n > LONE_EIGH_EXTENT))
        return false;
    const int64_t columns = uni20__is_svd(list->kind) ? job->k : job->n,
                  rows = job->m + job->n - columns;
    const int64_t elements = uni20__small_elements(rows, columns, list->kind != UNI20__QR);
    *made = (entry){job, rows, columns, elements * uni20__dtype_size(list->dtype), 0};
    return made->shared_bytes <= shared_bytes;
}

static bool is_tiny(const entry *job)
{
    return job->columns <= TINY_COLUMNS && job->shared_bytes <= TINY_SHARED_BYTES;
}

/* The longest jobs start first, and the tiny ones come last. */
static int by_cost(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (is_tiny(a) != is_tiny(b))
        return is_tiny(a) ? 1 : -1;
    const int64_t first = a->shared_bytes * a->columns, second = b->shared_bytes * b->columns;
    return (first < second) - (first > second);
}

uni20_status uni20__small_choose(uni20__small_plan *plan, uni20__factor_list *list)
{
    if (!uni20__op_on_gpu(&list->op) ||
        (list->driver != UNI20_SVD_AUTO && list->driver != UNI20_SVD_JACOBI))
        return UNI20_OK;
    if (!(plan->entries = uni20__malloc((size_t)list->blocks.count, sizeof(entry))))
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < list->blocks.count; ++i) {
        entry *next = &plan->entries[plan->count];
        if (!describe(next, list, &list->jobs[i]))
            continue;
        next->report = plan->report_words;
        plan->report_words += 1 + (uni20__is_svd(list->kind) ? next->columns : 0);
        ++plan->count;
    }
    qsort(plan->entries, (size_t)plan->count, sizeof(entry), by_cost);
    const int64_t words = plan->count * JOB_WORDS + plan->report_words;
    return words > 0 ? uni20__op_memory(&list->op, &plan->table, words * (int64_t)sizeof(double))
                     : UNI20_OK;
}

static uni20__small_view view_of(const uni20__block *block, bool transposed)
{
    uni20__small_view view = {block->data, {0, 0}};
    for (int axis = 0; axis < block->rank; ++axis)
        view.strides[axis ^ transposed] = block->strides[axis];
    return view;
}

/* A wide SVD is that of the transpose, whose factors change places. */
static uni20__small_job job_of(const uni20__small_plan *plan, const entry *each)
{
    const uni20__block *tensors = each->job->tensors;
    const bool wide = each->rows != each->job->m;
    return (uni20__small_job){
        .a = view_of(&tensors[UNI20__INPUT], wide),
        .left = view_of(&tensors[wide ? UNI20__RIGHT : UNI20__LEFT], wide),
        .values = view_of(&tensors[UNI20__VALUES], false),
        .right = view_of(&tensors[wide ? UNI20__LEFT : UNI20__RIGHT], wide),
        .report = (double *)plan->table->placed.data + plan->count * JOB_WORDS + each->report,
        .rows = (int32_t)each->rows,
        .columns = (int32_t)each->columns,
        .kept = (int32_t)each->job->wanted,
        .conjugate = tensors[UNI20__INPUT].conjugate,
        .vectors = tensors[UNI20__LEFT].size > 0,
    };
}

static uni20_status send_jobs(const uni20__small_plan *plan, const uni20__op *op)
{
    uni20__small_job *jobs = uni20__malloc((size_t)plan->count, sizeof *jobs);
    if (!jobs)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < plan->count; ++i)
        jobs[i] = job_of(plan, &plan->entries[i]);
    const uni20_status status =
        uni20__ragged_send(op, plan->table->placed.data, jobs, (size_t)plan->count * sizeof *jobs);
    uni20__free(jobs);
    return status;
}

/* The entries of one launch. */
typedef struct wave {
    const uni20__small_plan *plan;
    const entry *begin, *end;
} wave;

static void list_ranges(const void *plan, uni20__range_sink *sink)
{
    const wave *jobs = plan;
    for (const entry *each = jobs->begin; each < jobs->end; ++each)
        for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t)
            uni20__list_addresses(sink, each->job->tensors[t].begin, each->job->tensors[t].end,
                                  t != UNI20__INPUT);
    uni20__list_addresses(sink, jobs->plan->table->placed.begin, jobs->plan->table->placed.end,
                          true);
}

static uni20_status launch(const uni20__factor_list *list, wave jobs)
{
    if (jobs.begin == jobs.end)
        return UNI20_OK;
    const uni20__small_params params = {(const uni20__small_job *)jobs.plan->table->placed.data +
                                        (jobs.begin - jobs.plan->entries)};
    uni20__launch made = {
        .kernel = kernel_for(list),
        .params = &params,
        .params_size = sizeof params,
        .blocks = (unsigned)(jobs.end - jobs.begin),
        .threads = is_tiny(jobs.begin) ? TINY_THREADS : UNI20__SMALL_MOST_THREADS,
        .list_ranges = list_ranges,
        .plan = &jobs,
    };
    for (const entry *each = jobs.begin; each < jobs.end; ++each)
        if ((size_t)each->shared_bytes > made.shared_bytes)
            made.shared_bytes = (size_t)each->shared_bytes;
    int resident = 0;
    const uni20_status status = made.shared_bytes > PLAIN_SHARED_BYTES
                                    ? uni20__kernel_prepare(&resident, list->blocks.device, &made)
                                    : UNI20_OK;
    return status ? status : uni20__op_launch(&list->op, &made);
}

/* Launches follow one another, so a few tiny jobs had better run beside the others. */
uni20_status uni20__small_launch(const uni20__small_plan *plan, const uni20__factor_list *list)
{
    if (plan->count == 0)
        return UNI20_OK;
    const int64_t processors = uni20__device_properties(list->blocks.device)->processors;
    const entry *end = plan->entries + plan->count, *split = end;
    if (plan->count > FEW_JOBS_A_PROCESSOR * processors)
        while (split > plan->entries && is_tiny(split - 1))
            --split;
    uni20_status status = send_jobs(plan, &list->op);
    if (!status)
        status = launch(list, (wave){plan, plan->entries, split});
    return status ? status : launch(list, (wave){plan, split, end});
}

static void read_report(const entry *each, const double *report)
{
    if (report[0] == 0 || report[0] == UNI20_ERROR_NOT_FINITE)
        each->job->status = (uni20_status)report[0];
    if (!each->job->status && each->job->spectrum)
        memcpy(each->job->spectrum, report + 1, (size_t)each->columns * sizeof *report);
}

uni20_status uni20__small_collect(const uni20__small_plan *plan, const uni20__factor_list *list)
{
    if (plan->count == 0)
        return UNI20_OK;
    double *reports = uni20__malloc((size_t)plan->report_words, sizeof *reports);
    uni20_tensor part = plan->table->tensor;
    part.offset = plan->count * JOB_WORDS;
    part.extents[0] = plan->report_words;
    const uni20_status status =
        reports
            ? uni20__transfer_run(list->op.stream,
                                  &(uni20__transfer){.tensor = &part, .array = reports}, "a table")
            : UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < plan->count && !status; ++i)
        read_report(&plan->entries[i], reports + plan->entries[i].report);
    uni20__free(reports);
    return status;
}
