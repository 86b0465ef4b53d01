/* A list of factorizations from end to end. Under one lease, the library's own kernels solve their
 * tasks into the workspace. The host then waits once, for the verdicts and the values, gives what
 * is left to cuSOLVER or LAPACK, and cuts the spectrum. Under a second lease the outputs are
 * written. A call that is not to wait does both under one lease, if it can. */
#include "linalg/ragged_factorize/list.h"

#include "base/memory.h"
#include "linalg/ragged_factorize/passes.h"
#include "ops/copy/transfer.h"
#include "ragged/table.h"

static bool vectors_follow_the_cut(const uni20__factor_list *list)
{
    return list->asked->call >= UNI20__CALL_SPLIT;
}

/* Sends the host's table from `first` to the end of the verdicts. */
static uni20_status send(const uni20__factor_list *list, const void *first)
{
    const char *begin = first;
    return uni20__ragged_send(&list->op, list->device.workspace + (begin - list->host.workspace),
                              begin, (size_t)(list->host.values - begin));
}

/* Waits for the device's table, from `first` to the end of what the host needs. */
static uni20_status fetch(const uni20__factor_list *list, void *first)
{
    const uni20__factor_params *host = &list->host;
    const char *end = uni20__truncates(list) ? (const char *)host->gauges : host->values;
    uni20_tensor part = list->workspace->tensor;
    part.offset = ((char *)first - host->workspace) / (int64_t)sizeof(double);
    part.extents[0] = (end - (char *)first) / (int64_t)sizeof(double);
    return uni20__transfer_run(list->op.stream, &(uni20__transfer){.tensor = &part, .array = first},
                               "a table");
}

/* The small tasks come after divide and conquer, whose room their factors take. */
static uni20_status solve_own(uni20__factor_list *list)
{
    uni20_status status = uni20__blocks_lease(&list->op, &list->blocks);
    if (status || (status = send(list, list->host.tasks)) || (status = uni20__stages_solve(list)) ||
        (status = uni20__small_launch(list)))
        return status;
    return vectors_follow_the_cut(list) ? UNI20_OK : uni20__stages_vectors(list);
}

/* A matrix's own failure becomes its verdict, unless the call has no other way to report it. Such a
 * call also hands over a matrix that is not finite, to learn what is wrong with it. */
static uni20_status solve_rest(const uni20__factor_list *list, bool *changed)
{
    const bool reports = list->asked->async || !list->asked->lone;
    for (int64_t i = 0; i < list->host.count; ++i) {
        uni20__verdict *verdict = &list->host.verdicts[i];
        if (!verdict->status || (verdict->status == UNI20_ERROR_NOT_FINITE && reports))
            continue;
        const uni20_status status = uni20__vendor_solve(list, i);
        if (status &&
            !(reports && (status == UNI20_ERROR_NOT_FINITE || status == UNI20_ERROR_NOT_CONVERGED)))
            return status;
        verdict->status = (int32_t)status;
        verdict->staged = false;
        *changed = true;
    }
    return UNI20_OK;
}

static uni20_status truncate_all(uni20__factor_list *list, uni20__cut *cut)
{
    const uni20_status status = uni20__factor_cut(cut, list);
    list->device.scale = cut->scale;
    for (int64_t i = 0; !status && vectors_follow_the_cut(list) && i < list->host.count; ++i)
        list->host.verdicts[i].kept = (int32_t)cut->ranks[i];
    return status;
}

/* All that the host does between the two leases, and the start of the second. */
static uni20_status review(uni20__factor_list *list, uni20__cut *cut)
{
    const uni20__factor_params *host = &list->host;
    bool changed = false;
    uni20_status status = uni20__op_release(&list->op, UNI20_OK, NULL);
    if (!status && list->counts[UNI20__SMALL] + list->counts[UNI20__STAGES] > 0)
        status = fetch(list, host->verdicts);
    if (!status)
        status = solve_rest(list, &changed);
    if (!status && changed && uni20__truncates(list))
        status = fetch(list, host->values);
    if (!status && uni20__truncates(list))
        status = truncate_all(list, cut);
    if (status || (status = uni20__blocks_lease(&list->op, &list->blocks)))
        return status;
    if (changed || vectors_follow_the_cut(list))
        status = send(list, host->order ? (const void *)host->order : host->verdicts);
    return status || !vectors_follow_the_cut(list) ? status : uni20__stages_vectors(list);
}

/* A QR's gauge is read off R's diagonal as the outputs are written. */
static uni20_status choose_gauges(const uni20__factor_list *list)
{
    if (list->host.method == UNI20__BY_QR || list->asked->call == UNI20__CALL_SVD_VALUES)
        return UNI20_OK;
    const uni20_status status =
        list->has_long_vectors ? uni20__factor_pass(list, UNI20__SURVEY) : UNI20_OK;
    return status ? status : uni20__factor_pass(list, UNI20__GAUGE);
}

static uni20_status solve(uni20__factor_list *list, uni20__cut *cut)
{
    uni20_status status = uni20__factor_plan(list);
    if (!status)
        status = solve_own(list);
    if (!status && (!list->asked->async || list->counts[UNI20__VENDOR] > 0))
        status = review(list, cut);
    if (!status)
        status = choose_gauges(list);
    return status ? status : uni20__factor_pass(list, UNI20__STORE);
}

static uni20_status first_failure(const uni20__factor_list *list)
{
    for (int64_t i = 0; i < list->host.count; ++i) {
        const uni20_status status = (uni20_status)list->host.verdicts[i].status;
        uni20__block_name name;
        if (status)
            return uni20__fail(status, "%s %s",
                               uni20__block_name_set(&name, &list->blocks,
                                                     uni20__task_block(list, i, UNI20__INPUT)),
                               status == UNI20_ERROR_NOT_FINITE
                                   ? "holds a NaN or an infinity, or its factors would"
                                   : "got accurate, orthonormal factors from no driver");
    }
    return UNI20_OK;
}

static uni20_status report(const uni20__factor_list *list, const uni20__cut *cut)
{
    const uni20__factor_request *asked = list->asked;
    const uni20_status outcome = first_failure(list);
    for (int64_t i = 0; i < list->host.count; ++i) {
        if (asked->statuses)
            asked->statuses[i] = (uni20_status)list->host.verdicts[i].status;
        if (cut->ranks && !outcome)
            asked->ranks[i] = cut->ranks[i];
    }
    if (asked->discarded_weight && !outcome)
        *asked->discarded_weight = cut->discarded_weight;
    return outcome;
}

uni20_status uni20__factorize(const char *call, const uni20__factor_request *request)
{
    uni20__factor_list list = {.asked = request};
    uni20__cut cut = {0};
    uni20_status status = uni20__linalg_begin(&list.op, call, request->stream);
    if (!status && !(status = uni20__factor_check(&list)) && list.host.count > 0)
        status = solve(&list, &cut);
    if (!(status = uni20__op_end(&list.op, status)) && !request->async)
        status = report(&list, &cut);
    uni20__free(cut.ranks);
    uni20__free(list.jobs);
    uni20__free(list.host.workspace);
    uni20__free(list.blocks.rows);
    return status;
}
