/* From the caller's views to the table of tasks. */
#include "base/memory.h"
#include "linalg/ragged_factorize/list.h"

typedef struct extents {
    int32_t m, n, wanted;
} extents;

/* An empty matrix may have any other extent, and counts as 0 x 0. */
static extents extents_of(const uni20__factor_list *list, int64_t number)
{
    const uni20__block *a = uni20__task_block(list, number, UNI20__INPUT);
    if (a->size == 0)
        return (extents){0, 0, 0};
    const int64_t m = a->extents[a->rank - 2], n = a->extents[a->rank - 1];
    const int64_t wanted = uni20__truncates(list)
                               ? uni20__task_block(list, number, UNI20__VALUES)->size
                           : m < n ? m
                                   : n;
    return (extents){(int32_t)m, (int32_t)n, (int32_t)wanted};
}

uni20_status uni20__factor_table(uni20__factor_list *list)
{
    uni20__factor_params *host = &list->host;
    for (int64_t i = 0; i < host->count; ++i) {
        const extents each = extents_of(list, i);
        list->value_count += each.m < each.n ? each.m : each.n;
    }
    const bool reorders = list->asked->call == UNI20__CALL_EIGH_TRUNCATED;
    const int64_t index = sizeof(int32_t);
    const int64_t small_tasks = host->count * (int64_t)sizeof *host->tasks;
    const int64_t order = small_tasks + host->count * index;
    const int64_t verdicts = uni20__task_padded(order + (reorders ? list->value_count * index : 0));
    const int64_t values =
        uni20__task_padded(verdicts + host->count * (int64_t)sizeof *host->verdicts);
    const int64_t end = uni20__task_padded(
        values + list->value_count * uni20__dtype_size(uni20_dtype_real(host->dtype)));
    char *table = host->workspace = uni20__calloc((size_t)end, 1);
    if (!table)
        return UNI20_ERROR_OUT_OF_MEMORY;
    host->tasks = (uni20__factor_task *)table;
    host->small_tasks = (int32_t *)(table + small_tasks);
    host->order = reorders ? (int32_t *)(table + order) : NULL;
    host->verdicts = (uni20__verdict *)(table + verdicts);
    host->values = table + values;
    host->gauges = (uni20__gauge *)(table + end);
    host->scale = 1;
    host->watched = !list->asked->async;
    return UNI20_OK;
}

/* Member `number` of a block's stack, which has the block's last `axes` axes. */
static uni20__strided member(const uni20__block *block, int64_t number, int axes, bool transposed)
{
    uni20__strided view = {0};
    if (block->size == 0)
        return view;
    const int leading = block->rank - axes;
    int64_t offset = 0;
    for (int axis = leading; axis--; number /= block->extents[axis])
        offset += number % block->extents[axis] * block->strides[axis];
    view.data = block->data + offset * uni20__dtype_size(block->dtype);
    for (int axis = 0; axis < axes; ++axis)
        view.strides[axis ^ transposed] = block->strides[leading + axis];
    return view;
}

static bool is_transposed(const uni20__factor_list *list, extents matrix)
{
    return list->host.method == UNI20__BY_SVD       ? matrix.m < matrix.n
           : list->host.method == UNI20__BY_DENSITY ? list->split.isometry == UNI20_RIGHT
                                                    : list->asked->call == UNI20__CALL_LQ;
}

static uni20__factor_task task_of(const uni20__factor_list *list, int64_t number)
{
    const uni20__block *row = uni20__task_block(list, number, 0);
    const extents matrix = extents_of(list, number);
    const bool transposed = is_transposed(list, matrix);
    const uni20__strided values = member(&row[UNI20__VALUES], number, 1, false);
    uni20__factor_task task = {
        .a = member(&row[UNI20__INPUT], number, 2, transposed),
        .values_output = values.data,
        .values_stride = values.strides[0],
        .rows = transposed ? matrix.n : matrix.m,
        .columns = transposed ? matrix.m : matrix.n,
        .wanted = matrix.wanted,
        /* Any eigenvector may turn out to be wanted. */
        .width = list->host.method == UNI20__BY_EIGH ? matrix.n
                 : row[UNI20__LEFT].size > 0         ? matrix.wanted
                                                     : 0,
        .transposed = transposed,
        .conjugate = row[UNI20__INPUT].conjugate,
    };
    task.outputs[transposed] = member(&row[UNI20__LEFT], number, 2, false);
    task.outputs[!transposed] = member(&row[UNI20__RIGHT], number, 2, true);
    if (list->statuses.view) {
        const uni20__block statuses = uni20__block_of(&list->statuses);
        task.status_output = member(&statuses, number, 0, false).data;
    }
    return task;
}

void uni20__factor_describe(uni20__factor_list *list)
{
    int64_t values = 0, teams = 0;
    for (int64_t i = 0; i < list->host.count; ++i) {
        uni20__factor_task *task = &list->host.tasks[i];
        *task = task_of(list, i);
        task->first_value = values;
        task->first_team = teams;
        values += uni20__task_rank(task);
        teams += uni20__factor_teams(task);
    }
    list->host.teams = teams;
}
