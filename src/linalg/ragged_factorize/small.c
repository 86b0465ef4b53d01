/* Factorizes small matrices on a GPU, a CUDA block each: uploads a table of jobs, launches, and
 * downloads the reports that follow the table. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/ragged_factorize/params.h"
#include "linalg/ragged_factorize/sector.h"
#include "ops/common/touch.h"
#include "ops/copy/transfer.h"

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

typedef struct entry {
    uni20__sector *sector;
    int64_t rows, columns, shared_bytes;
    int64_t report; /* where it begins among the reports */
} entry;

typedef struct plan {
    uni20_stream *stream;
    entry *entries;
    int64_t count, report_words;
    uni20__temporary table; /* of doubles */
} plan;

static const void *kernel_for(const uni20__factor_problem *problem)
{
#if UNI20_WITH_CUDA
    const void *const *kernels = uni20__is_svd(problem)         ? uni20__small_svd_kernels
                                 : problem->kind == UNI20__EIGH ? uni20__small_eigh_kernels
                                                                : uni20__small_qr_kernels;
    return kernels[problem->dtype - UNI20_F32];
#else
    (void)problem;
    return NULL;
#endif
}

/* False if the sector does not suit a kernel. */
static bool describe(entry *made, uni20__sector *sector, int64_t shared_bytes)
{
    const uni20__factor_problem *p = &sector->problem;
    if (sector->status != UNI20_PENDING || p->k == 0 || p->m > shared_bytes ||
        p->n > shared_bytes || (p->driver != UNI20_SVD_AUTO && p->driver != UNI20_SVD_JACOBI))
        return false;
    const int64_t columns = uni20__is_svd(p) ? p->k : p->n, rows = p->m + p->n - columns;
    const int64_t elements = uni20__small_elements(rows, columns, p->kind != UNI20__QR);
    *made = (entry){sector, rows, columns, elements * uni20__dtype_size(p->dtype), 0};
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

static void choose(plan *work, uni20__sector *sectors, int64_t count)
{
    const int64_t shared_bytes =
        uni20__device_properties(uni20_stream_device(work->stream))->shared_bytes;
    for (int64_t i = 0; i < count; ++i) {
        entry *next = &work->entries[work->count];
        if (!describe(next, &sectors[i], shared_bytes))
            continue;
        next->report = work->report_words;
        work->report_words += 1 + (uni20__is_svd(&sectors[i].problem) ? next->columns : 0);
        ++work->count;
    }
    qsort(work->entries, (size_t)work->count, sizeof(entry), by_cost);
}

static uni20__small_view view_of(const uni20__placed *placed, bool transposed)
{
    uni20__small_view view = {placed->data, {0, 0}};
    for (int axis = 0; placed->view && axis < placed->view->rank; ++axis)
        view.strides[axis ^ transposed] = placed->view->strides[axis];
    return view;
}

static double *reports_of(const plan *work)
{
    return (double *)work->table.placed.data + work->count * JOB_WORDS;
}

/* A wide SVD is that of the transpose, whose factors change places. */
static uni20__small_job job_of(const plan *work, const entry *job)
{
    const uni20__factor_problem *problem = &job->sector->problem;
    const uni20__placed *tensors = problem->tensors;
    const bool wide = job->rows != problem->m;
    return (uni20__small_job){
        .a = view_of(&tensors[UNI20__INPUT], wide),
        .left = view_of(&tensors[wide ? UNI20__RIGHT : UNI20__LEFT], wide),
        .values = view_of(&tensors[UNI20__VALUES], false),
        .right = view_of(&tensors[wide ? UNI20__LEFT : UNI20__RIGHT], wide),
        .report = reports_of(work) + job->report,
        .rows = (int32_t)job->rows,
        .columns = (int32_t)job->columns,
        .kept = (int32_t)problem->wanted,
        .conjugate = tensors[UNI20__INPUT].view->conjugate,
        .vectors = tensors[UNI20__LEFT].size > 0,
    };
}

static uni20_status transfer(const plan *work, void *array, int64_t first, int64_t words,
                             bool upload)
{
    uni20_tensor part = work->table.tensor;
    part.offset = first;
    part.extents[0] = words;
    const uni20__transfer request = {.tensor = &part, .array = array, .upload = upload};
    return uni20__transfer_run(work->stream, &request, "a table");
}

static uni20_status upload_jobs(const plan *work)
{
    uni20__small_job *jobs = uni20__malloc((size_t)work->count, sizeof *jobs);
    if (!jobs)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < work->count; ++i)
        jobs[i] = job_of(work, &work->entries[i]);
    const uni20_status status = transfer(work, jobs, 0, work->count * JOB_WORDS, true);
    uni20__free(jobs);
    return status;
}

static void touch(uni20_stream *stream, const uni20__placed *placed, bool write)
{
    if (placed->size > 0)
        uni20__touch_hook(stream, placed->data - ((uintptr_t)placed->data - placed->begin),
                          placed->end - placed->begin, write);
}

static uni20_status launch(const plan *work, const uni20__submission *submission, int64_t begin,
                           int64_t end)
{
    if (begin == end)
        return UNI20_OK;
    const entry *entries = work->entries;
    const uni20__small_params params = {(const uni20__small_job *)work->table.placed.data + begin};
    uni20__launch made = {
        .kernel = kernel_for(&entries->sector->problem),
        .params = &params,
        .params_size = sizeof params,
        .blocks = (unsigned)(end - begin),
        .threads = is_tiny(&entries[begin]) ? TINY_THREADS : UNI20__SMALL_MOST_THREADS,
    };
    for (const entry *job = entries + begin; job < entries + end; ++job) {
        if ((size_t)job->shared_bytes > made.shared_bytes)
            made.shared_bytes = (size_t)job->shared_bytes;
        for (int t = 0; uni20__touch_hook && t < UNI20__FACTOR_TENSORS; ++t)
            touch(submission->stream, &job->sector->problem.tensors[t], t != UNI20__INPUT);
    }
    if (uni20__touch_hook)
        touch(submission->stream, &work->table.placed, true);
    int resident = 0;
    const uni20_status status =
        made.shared_bytes > PLAIN_SHARED_BYTES
            ? uni20__kernel_prepare(&resident, uni20_stream_device(work->stream), &made)
            : UNI20_OK;
    return status ? status : uni20__submit_launch(submission, &made);
}

/* Launches follow one another, so a few tiny jobs had better run beside the others. */
static uni20_status launch_all(const plan *work, const uni20__submission *submission)
{
    const int64_t processors =
        uni20__device_properties(uni20_stream_device(work->stream))->processors;
    int64_t split = work->count;
    if (work->count > FEW_JOBS_A_PROCESSOR * processors)
        while (split > 0 && is_tiny(&work->entries[split - 1]))
            --split;
    const uni20_status status = launch(work, submission, 0, split);
    return status ? status : launch(work, submission, split, work->count);
}

static uni20_status submit(const plan *work)
{
    uni20__claim *claims =
        uni20__malloc((size_t)work->count * UNI20__FACTOR_TENSORS + 1, sizeof *claims);
    if (!claims)
        return UNI20_ERROR_OUT_OF_MEMORY;
    int64_t used = 0;
    claims[used++] = uni20__claim_of(&work->table.placed, true);
    for (int64_t i = 0; i < work->count; ++i)
        used += uni20__sector_claims(claims + used, work->entries[i].sector,
                                     i > 0 ? work->entries[i - 1].sector : NULL);
    uni20__submission submission;
    uni20_status status = uni20__submission_begin(&submission, work->stream, claims, used);
    if (!status)
        status = uni20__submission_end(&submission, launch_all(work, &submission), NULL);
    uni20__free(claims);
    return status;
}

static void read_report(const entry *job, const double *report)
{
    uni20__sector *sector = job->sector;
    if (report[0] == UNI20_ERROR_NOT_FINITE)
        sector->status = UNI20_ERROR_NOT_FINITE;
    if (report[0])
        return;
    sector->status = UNI20_OK;
    if (sector->spectrum && uni20__is_svd(&sector->problem))
        memcpy(sector->spectrum, report + 1, (size_t)job->columns * sizeof *report);
}

static uni20_status run(const plan *work)
{
    double *reports = uni20__malloc((size_t)work->report_words, sizeof *reports);
    uni20_status status = reports ? upload_jobs(work) : UNI20_ERROR_OUT_OF_MEMORY;
    if (!status)
        status = submit(work);
    if (!status)
        status = transfer(work, reports, work->count * JOB_WORDS, work->report_words, false);
    for (int64_t i = 0; i < work->count && !status; ++i)
        read_report(&work->entries[i], reports + work->entries[i].report);
    uni20__free(reports);
    return status;
}

static uni20_status run_with_table(plan *work)
{
    const uni20_tensor shape = {
        .dtype = UNI20_F64, .rank = 1, .extents = {work->count * JOB_WORDS + work->report_words}};
    const uni20_status status = uni20__temporary_create(
        &work->table, work->stream, &(uni20__placed){.view = &shape}, &(int64_t){1});
    return status ? status : uni20__temporary_destroy(&work->table, run(work));
}

uni20_status uni20__sectors_solve_small(uni20_stream *stream, uni20__sector *sectors, int64_t count)
{
    if (!uni20__linalg_on_gpu(stream))
        return UNI20_OK;
    plan work = {.stream = stream, .entries = uni20__malloc((size_t)count, sizeof(entry))};
    if (!work.entries)
        return UNI20_ERROR_OUT_OF_MEMORY;
    choose(&work, sectors, count);
    const uni20_status status = work.count > 0 ? run_with_table(&work) : UNI20_OK;
    uni20__free(work.entries);
    return status;
}

/* A failure is left to the general path too, which tells what is wrong. */
uni20_status uni20__factor_solve_small(bool *solved, uni20_stream *stream,
                                       const uni20__factor_problem *problem, double *spectrum)
{
    uni20__sector sector = {.problem = *problem, .status = UNI20_PENDING};
    sector.spectrum = spectrum;
    const uni20_status status = problem->kind == UNI20__EIGH && problem->n > LONE_EIGH_EXTENT
                                    ? UNI20_OK
                                    : uni20__sectors_solve_small(stream, &sector, 1);
    *solved = !sector.status;
    return status;
}
