/* Factorizes small matrices on a GPU, a CUDA block each. */
#include "linalg/ragged_factorize/small.h"

#include <stdlib.h>

#include "base/memory.h"
#include "linalg/ragged_factorize/list.h"

enum {
    PLAIN_SHARED_BYTES = 48 * 1024, /* what a kernel has without being prepared */
    /* Several tiny tasks share a multiprocessor, if they have a launch of their own. */
    TINY_COLUMNS = 16,
    TINY_SHARED_BYTES = 12 * 1024,
    TINY_THREADS = TINY_COLUMNS / 2 * UNI20__SMALL_TEAM,
    FEW_TASKS_A_PROCESSOR = 4
};

static const void *kernel_for(const uni20__factor_params *list)
{
#if UNI20_WITH_CUDA
    const void *const *kernels = list->method == UNI20__BY_SVD    ? uni20__small_svd_kernels
                                 : list->method == UNI20__BY_EIGH ? uni20__small_eigh_kernels
                                                                  : uni20__small_qr_kernels;
    return kernels[list->dtype - UNI20_F32];
#else
    (void)list;
    return NULL;
#endif
}

static int64_t shared_bytes(const uni20__factor_params *list, const uni20__factor_task *task)
{
    return uni20__small_elements(task->rows, task->columns, list->method != UNI20__BY_QR) *
           uni20__dtype_size(list->dtype);
}

bool uni20__small_fits(const uni20__factor_list *list, const uni20__factor_task *task)
{
    const int64_t most = uni20__device_properties(list->blocks.device)->shared_bytes;
    return task->columns <= most && shared_bytes(&list->host, task) <= most;
}

static bool is_tiny(const uni20__factor_params *list, int32_t number)
{
    const uni20__factor_task *task = &list->tasks[number];
    return task->columns <= TINY_COLUMNS && shared_bytes(list, task) <= TINY_SHARED_BYTES;
}

typedef struct entry {
    int64_t cost;
    int32_t number;
} entry;

static int costliest_first(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    return (a->cost < b->cost) - (a->cost > b->cost);
}

/* The longest tasks start first, and the tiny ones come last, in any order. */
uni20_status uni20__small_sort(const uni20__factor_list *list)
{
    const uni20__factor_params *host = &list->host;
    int64_t count = 0, tiny = list->counts[UNI20__SMALL];
    if (tiny == 0)
        return UNI20_OK;
    entry *entries = uni20__malloc((size_t)tiny, sizeof *entries);
    if (!entries)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int32_t i = 0; i < host->count; ++i) {
        const uni20__factor_task *task = &host->tasks[i];
        if (task->route == UNI20__SMALL && is_tiny(host, i))
            host->small_tasks[--tiny] = i;
        else if (task->route == UNI20__SMALL)
            entries[count++] = (entry){shared_bytes(host, task) * task->columns, i};
    }
    qsort(entries, (size_t)count, sizeof *entries, costliest_first);
    for (int64_t i = 0; i < count; ++i)
        host->small_tasks[i] = entries[i].number;
    uni20__free(entries);
    return UNI20_OK;
}

static uni20_status launch(const uni20__factor_list *list, int64_t begin, int64_t end)
{
    if (begin == end)
        return UNI20_OK;
    const uni20__factor_params *host = &list->host;
    uni20__factor_params params = list->device;
    params.small_tasks += begin;
    uni20__launch made = {
        .kernel = kernel_for(host),
        .params = &params,
        .params_size = sizeof params,
        .blocks = (unsigned)(end - begin),
        .threads =
            is_tiny(host, host->small_tasks[begin]) ? TINY_THREADS : UNI20__SMALL_MOST_THREADS,
        .list_ranges = uni20__factor_list_inputs,
        .plan = list,
    };
    for (int64_t i = begin; i < end; ++i) {
        const size_t bytes = (size_t)shared_bytes(host, &host->tasks[host->small_tasks[i]]);
        made.shared_bytes = bytes > made.shared_bytes ? bytes : made.shared_bytes;
    }
    int resident = 0;
    const uni20_status status = made.shared_bytes > PLAIN_SHARED_BYTES
                                    ? uni20__kernel_prepare(&resident, list->blocks.device, &made)
                                    : UNI20_OK;
    return status ? status : uni20__op_launch(&list->op, &made);
}

/* Launches follow one another, so a few tiny tasks had better run beside the others. */
uni20_status uni20__small_launch(const uni20__factor_list *list)
{
    const int64_t processors = uni20__device_properties(list->blocks.device)->processors;
    const int64_t count = list->counts[UNI20__SMALL];
    int64_t split = count;
    if (count > FEW_TASKS_A_PROCESSOR * processors)
        while (split > 0 && is_tiny(&list->host, list->host.small_tasks[split - 1]))
            --split;
    const uni20_status status = launch(list, 0, split);
    return status ? status : launch(list, split, count);
}
