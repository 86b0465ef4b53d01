/* Launches the passes. */
#include "linalg/ragged_factorize/passes.h"

#include "linalg/ragged_factorize/list.h"

enum {
    MOST_TEAMS = 8192 /* of one task; they fill the largest GPU */
};

/* A team for each patch, or for each vector if those are more. */
int64_t uni20__factor_teams(const uni20__factor_task *task)
{
    const int64_t patches = uni20__divide_up(task->rows, UNI20__PATCH_ROWS) *
                            uni20__divide_up(task->columns, UNI20__PATCH_COLUMNS);
    const int64_t teams = patches > task->width ? patches : task->width;
    return teams < 1 ? 1 : teams < MOST_TEAMS ? teams : MOST_TEAMS;
}

static void run_on_host(const void *params)
{
    const uni20__factor_params *list = params;
    for (int64_t i = 0; i < list->count; ++i) {
        const uni20__share whole = {list, &list->tasks[i], &list->verdicts[i], {0, 1, 0}, 0, 1};
        uni20__pass_run((uni20__pass)list->pass, &whole);
    }
}

static void list_blocks(const uni20__factor_list *list, bool written, uni20__range_sink *sink)
{
    uni20__list_addresses(sink, list->workspace->placed.begin, list->workspace->placed.end, true);
    for (int64_t i = 0; i < list->blocks.count * UNI20__FACTOR_TENSORS; ++i)
        if ((i % UNI20__FACTOR_TENSORS != UNI20__INPUT) == written)
            uni20__list_addresses(sink, list->blocks.rows[i].begin, list->blocks.rows[i].end,
                                  written);
}

void uni20__factor_list_inputs(const void *list, uni20__range_sink *sink)
{
    list_blocks(list, false, sink);
}

static void list_outputs(const void *plan, uni20__range_sink *sink)
{
    const uni20__factor_list *list = plan;
    list_blocks(list, true, sink);
    uni20__list_addresses(sink, list->statuses.begin, list->statuses.end, true);
}

uni20_status uni20__factor_pass(const uni20__factor_list *list, int pass)
{
    uni20__factor_params params = list->device;
    params.pass = pass;
    const int64_t teams = pass == UNI20__CONCLUDE ? params.count : params.teams;
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .kernel = uni20__pass_kernels[pass],
#endif
        .routine = run_on_host,
        .params = &params,
        .params_size = sizeof params,
        .blocks = (unsigned)uni20__divide_up(teams, UNI20__PASS_THREADS / UNI20__PASS_LANES),
        .threads = UNI20__PASS_THREADS,
        .list_ranges = pass == UNI20__STORE  ? list_outputs
                       : pass <= UNI20__LOAD ? uni20__factor_list_inputs
                                             : NULL,
        .plan = list,
    };
    return uni20__op_launch(&list->op, &launch);
}
