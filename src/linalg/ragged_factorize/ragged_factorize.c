/* A ragged factorization: check every block, solve the small ones together and the rest in turn,
 * and report. */
#include <uni20/ragged_factorize.h>

#include <inttypes.h>

#include "base/memory.h"
#include "linalg/ragged_factorize/sector.h"

/* A call's arguments. A list that the kind lacks has no name. */
typedef struct request {
    uni20_stream *stream;
    uni20__factor_kind kind;
    int64_t count;
    const uni20_tensor *lists[UNI20__FACTOR_TENSORS];
    const char *names[UNI20__FACTOR_TENSORS];
    uni20_status *statuses;
    const uni20_svd_options *options;
    int64_t *ranks;
    double *discarded_weight;
    const uni20_truncation *limits;
} request;

typedef struct batch {
    const request *asked;
    uni20_svd_driver driver;
    uni20_truncation limits;
    uni20__sector *sectors;
    double *spectra;
} batch;

static uni20_status check_request(batch *work)
{
    const request *asked = work->asked;
    if (asked->count < 0)
        return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT,
                           "count is %" PRId64 ", but must not be negative", asked->count);
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t)
        if (asked->count > 0 && asked->names[t] && !asked->lists[t])
            return uni20__fail_null(asked->names[t]);
    const uni20_status status =
        uni20__svd_driver_read(&work->driver, asked->stream, asked->options);
    if (status || asked->kind != UNI20__SVD_TRUNCATED)
        return status;
    if (asked->count > 0 && !asked->ranks)
        return uni20__fail_null("ranks");
    return uni20__truncation_read(&work->limits, asked->limits);
}

static uni20_status check_views(uni20__factor_problem *problem, const request *asked, int64_t i,
                                const char *const *roles)
{
    const uni20_tensor *views[UNI20__FACTOR_TENSORS];
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t)
        views[t] = asked->names[t] ? &asked->lists[t][i] : NULL;
    return uni20__factor_check(problem, asked->stream, asked->kind, views, roles);
}

/* Formatting an index takes longer than the check, so only a block that has failed gets one. */
static void name_refused_block(const request *asked, int64_t i)
{
    uni20__sector_role named[UNI20__FACTOR_TENSORS];
    const char *roles[UNI20__FACTOR_TENSORS];
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t)
        roles[t] = asked->names[t] ? uni20__sector_role_set(&named[t], asked->names[t], i) : NULL;
    uni20__factor_problem problem;
    (void)check_views(&problem, asked, i, roles);
}

static uni20_status check_block(const batch *work, int64_t i)
{
    uni20__factor_problem *problem = &work->sectors[i].problem;
    const uni20_status status = check_views(problem, work->asked, i, work->asked->names);
    if (status) {
        name_refused_block(work->asked, i);
        return status;
    }
    const uni20_dtype dtype = work->sectors[0].problem.dtype;
    if (problem->dtype != dtype)
        return uni20__fail(UNI20_ERROR_DTYPE, "a[%" PRId64 "] has dtype %s, but a[0] has %s", i,
                           uni20_dtype_name(problem->dtype), uni20_dtype_name(dtype));
    problem->driver = work->driver;
    work->sectors[i].status = problem->k > 0 ? UNI20_PENDING : UNI20_OK;
    return UNI20_OK;
}

static uni20_status make_spectra(batch *work)
{
    size_t total = 0;
    for (int64_t i = 0; i < work->asked->count; ++i)
        total += (size_t)work->sectors[i].problem.k;
    double *next = work->spectra = uni20__malloc(total, sizeof *next);
    for (int64_t i = 0; next && i < work->asked->count; ++i) {
        work->sectors[i].spectrum = next;
        next += work->sectors[i].problem.k;
    }
    return next ? UNI20_OK : UNI20_ERROR_OUT_OF_MEMORY;
}

/* A failure that is the matrix's own becomes the sector's status, and the call goes on. */
static uni20_status solve_alone(uni20_stream *stream, uni20__sector *sector)
{
    sector->status = uni20__factor_solve(stream, &sector->problem, sector->spectrum);
    const bool own =
        sector->status == UNI20_ERROR_NOT_FINITE || sector->status == UNI20_ERROR_NOT_CONVERGED;
    return own ? UNI20_OK : sector->status;
}

static uni20_status solve(const batch *work)
{
    uni20_stream *stream = work->asked->stream;
    const int64_t count = work->asked->count;
    uni20_status status = uni20__sectors_isolate(stream, work->sectors, count);
    if (!status)
        status = uni20__sectors_solve_small(stream, work->sectors, count);
    for (int64_t i = 0; i < count && !status; ++i)
        if (work->sectors[i].status == UNI20_PENDING)
            status = solve_alone(stream, &work->sectors[i]);
    return uni20__sectors_unstage(work->sectors, count, status);
}

static uni20_status first_failure(const batch *work)
{
    for (int64_t i = 0; i < work->asked->count; ++i) {
        const uni20_status status = work->sectors[i].status;
        if (status)
            return uni20__fail(status, "a[%" PRId64 "] %s", i,
                               status == UNI20_ERROR_NOT_FINITE
                                   ? "holds a NaN or an infinity, or its factors would"
                                   : "got accurate, orthonormal factors from no driver");
    }
    return UNI20_OK;
}

static uni20_status report(const batch *work)
{
    const request *asked = work->asked;
    const uni20_status outcome = first_failure(work);
    if (!outcome && asked->kind == UNI20__SVD_TRUNCATED) {
        const uni20_status status = uni20__sectors_truncate(
            asked->ranks, asked->discarded_weight, &work->limits, work->sectors, asked->count);
        if (status)
            return status;
    }
    for (int64_t i = 0; asked->statuses && i < asked->count; ++i)
        asked->statuses[i] = work->sectors[i].status;
    return outcome;
}

static uni20_status factorize(const char *call, const request *asked)
{
    batch work = {.asked = asked};
    uni20_status status = uni20__factor_begin(call, asked->stream);
    if (!status)
        status = check_request(&work);
    if (status)
        return status;
    work.sectors = uni20__calloc((size_t)asked->count, sizeof *work.sectors);
    if (!work.sectors)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < asked->count && !status; ++i)
        status = check_block(&work, i);
    if (!status && asked->kind == UNI20__SVD_TRUNCATED)
        status = make_spectra(&work);
    if (!status && asked->count > 0)
        status = solve(&work);
    if (!status)
        status = report(&work);
    uni20__free(work.spectra);
    uni20__free(work.sectors);
    return status;
}

/* NOLINTBEGIN(readability-non-const-parameter): the request's pointers are written through. */

uni20_status uni20_ragged_svd(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                              const uni20_tensor *s, const uni20_tensor *vh, uni20_status *statuses,
                              const uni20_tensor *a, const uni20_svd_options *options)
{
    const request asked = {stream,
                           UNI20__SVD,
                           count,
                           {u, s, vh, a},
                           {"u", "s", "vh", "a"},
                           .statuses = statuses,
                           .options = options};
    return factorize(__func__, &asked);
}

uni20_status uni20_ragged_svd_truncated(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                                        const uni20_tensor *s, const uni20_tensor *vh,
                                        int64_t *ranks, double *discarded_weight,
                                        uni20_status *statuses, const uni20_tensor *a,
                                        const uni20_truncation *limits,
                                        const uni20_svd_options *options)
{
    const request asked = {stream,
                           UNI20__SVD_TRUNCATED,
                           count,
                           {u, s, vh, a},
                           {"u", "s", "vh", "a"},
                           statuses,
                           options,
                           ranks,
                           discarded_weight,
                           limits};
    return factorize(__func__, &asked);
}

uni20_status uni20_ragged_eigh(uni20_stream *stream, int64_t count, const uni20_tensor *w,
                               const uni20_tensor *v, uni20_status *statuses, const uni20_tensor *a)
{
    const request asked = {stream,          UNI20__EIGH,           count,
                           {v, w, NULL, a}, {"v", "w", NULL, "a"}, .statuses = statuses};
    return factorize(__func__, &asked);
}

uni20_status uni20_ragged_qr(uni20_stream *stream, int64_t count, const uni20_tensor *q,
                             const uni20_tensor *r, uni20_status *statuses, const uni20_tensor *a)
{
    const request asked = {
        stream, UNI20__QR, count, {q, NULL, r, a}, {"q", NULL, "r", "a"}, .statuses = statuses};
    return factorize(__func__, &asked);
}

/* NOLINTEND(readability-non-const-parameter) */
