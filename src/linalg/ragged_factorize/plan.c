/* Chooses who solves each task, and divides the workspace. */
#include "linalg/ragged_factorize/list.h"

enum {
    ALIGNMENT = 256,
    /* The workspace stays within this many times the inputs, plus the spare bytes. */
    MEMORY_FACTOR = 8,
    SPARE_BYTES = 60 << 20,
    /* The sides up to which a call that is not to wait never does. */
    ENQUEUED_SIDE = 1100,
    HOST_ENQUEUED_SIDE = 64,
    HOST_STAGED_SIDE = 24, /* beyond it LAPACK is the faster, for all its waits */
    TINY_SIDE = 8,
    MANY_TINY = 64
};

static int longer_side(const uni20__factor_task *task)
{
    return task->rows > task->columns ? task->rows : task->columns;
}

static int64_t input_bytes(const uni20__factor_list *list, const uni20__factor_task *task)
{
    return (int64_t)task->rows * task->columns * uni20__dtype_size(list->host.dtype);
}

/* The stages' time goes with the longest chain of reflectors. An SVD has two for each value, so a
 * density matrix that is much larger than the rank gains nothing. */
static bool density_pays(const uni20__factor_list *list)
{
    int64_t side = 0, rank = 0, squares = 0, areas = 0;
    for (int64_t i = 0; i < list->host.count; ++i) {
        const uni20__factor_task *task = &list->host.tasks[i];
        side = task->rows > side ? task->rows : side;
        rank = uni20__task_rank(task) > rank ? uni20__task_rank(task) : rank;
        squares += (int64_t)task->rows * task->rows;
        areas += (int64_t)task->rows * task->columns;
    }
    /* An element of a density matrix takes up to 20 more bytes in divide and conquer. */
    const int64_t size = uni20__dtype_size(list->host.dtype);
    return side < 2 * rank &&
           squares * (size + 20) <= (MEMORY_FACTOR - 1) * areas * size + SPARE_BYTES / 2;
}

/* An estimate of cuSOLVER's time with our checks, fitted on an H100. */
static double vendor_microseconds(const uni20__factor_list *list, const uni20__factor_task *task)
{
    static const struct {
        double per_value, per_cube;
    } costs[] = {[UNI20__BY_SVD] = {35, 2.6e-6},
                 [UNI20__BY_DENSITY] = {35, 2.6e-6},
                 [UNI20__BY_EIGH] = {9.5, 1.35e-6},
                 [UNI20__BY_QR] = {5, 2.4e-7}};
    const double k = uni20__task_rank(task), excess = longer_side(task) - k;
    const bool is_complex = uni20_dtype_is_complex(list->host.dtype);
    const double bulk =
        costs[list->host.method].per_cube * k * k * k + excess * (2e-3 + k * (4e-4 + 6e-7 * k));
    return 300 + costs[list->host.method].per_value * k * (is_complex ? 1.2 : 1) +
           bulk * (is_complex ? 2.4 : 1);
}

static bool suits_the_stages(const uni20__factor_list *list, const uni20__factor_task *task)
{
    const int side = longer_side(task);
    if (!uni20__op_on_gpu(&list->op))
        return list->asked->async
                   ? side <= HOST_ENQUEUED_SIDE
                   : side <= HOST_STAGED_SIDE &&
                         (list->host.count > 1 || list->host.method == UNI20__BY_DENSITY);
    if (side <= ENQUEUED_SIDE)
        return true;
    /* An SVD keeps two matrices of reflectors, and has 40 bytes a square of the rank in divide and
     * conquer. That can pass the bound in single precision alone. */
    const int64_t k = uni20__task_rank(task), size = uni20__dtype_size(list->host.dtype);
    if (list->host.method == UNI20__BY_SVD &&
        k * k * (size + 40) > (MEMORY_FACTOR - 1) * input_bytes(list, task) + SPARE_BYTES)
        return false;
    return uni20__stages_microseconds(list, task) < vendor_microseconds(list, task);
}

/* The largest rank that goes to the kernels for small matrices. They run after the stages, which
 * take a few more matrices at no cost, so they get either the whole list or a crowd of tiny ones.
 */
static int small_rank(const uni20__factor_list *list)
{
    static const int whole_list[] = {
        [UNI20__BY_SVD] = 16, [UNI20__BY_DENSITY] = 16, [UNI20__BY_EIGH] = 12, [UNI20__BY_QR] = 24};
    if (!uni20__op_on_gpu(&list->op))
        return 0;
    int64_t tiny = 0;
    bool all = true;
    for (int64_t i = 0; i < list->host.count; ++i) {
        const uni20__factor_task *task = &list->host.tasks[i];
        const bool fits = uni20__small_fits(list, task);
        all &= fits && uni20__task_rank(task) <= whole_list[list->host.method];
        tiny += fits && uni20__task_rank(task) <= TINY_SIDE;
    }
    return all ? INT32_MAX : tiny >= MANY_TINY ? TINY_SIDE : 0;
}

static uni20__route route_of(const uni20__factor_list *list, const uni20__factor_task *task,
                             int small)
{
    const bool on_gpu = uni20__op_on_gpu(&list->op);
    if (uni20__task_rank(task) == 0)
        return UNI20__NO_ROUTE;
    switch (list->driver) {
    case UNI20_SVD_AUTO:
        return uni20__task_rank(task) <= small && uni20__small_fits(list, task) ? UNI20__SMALL
               : suits_the_stages(list, task)                                   ? UNI20__STAGES
                                                                                : UNI20__VENDOR;
    case UNI20_SVD_JACOBI:
        return on_gpu && uni20__small_fits(list, task) ? UNI20__SMALL : UNI20__VENDOR;
    case UNI20_SVD_DIVIDE:
        return on_gpu ? UNI20__STAGES : UNI20__VENDOR;
    default:
        return UNI20__VENDOR;
    }
}

/* The kernels for small matrices know no density matrix. */
static void choose_routes(uni20__factor_list *list)
{
    uni20__factor_params *host = &list->host;
    uni20__factor_describe(list);
    int small = small_rank(list);
    if (host->method == UNI20__BY_DENSITY && (small == INT32_MAX || !density_pays(list))) {
        host->method = UNI20__BY_SVD;
        uni20__factor_describe(list);
        small = small_rank(list);
    }
    for (int64_t i = 0; i < host->count; ++i) {
        uni20__factor_task *task = &host->tasks[i];
        const uni20__route route =
            route_of(list, task, host->method == UNI20__BY_DENSITY ? 0 : small);
        task->route = (uint8_t)route;
        ++list->counts[route];
        host->verdicts[i] = (uni20__verdict){route == UNI20__NO_ROUTE ? UNI20_OK : UNI20_PENDING,
                                             task->width, route == UNI20__STAGES};
    }
}

static int64_t aligned(int64_t bytes)
{
    return uni20__divide_up(bytes, ALIGNMENT) * ALIGNMENT;
}

/* Places each task's staging and factors. Gives the most bytes that the workspace should have. */
static int64_t place_tasks(uni20__factor_list *list)
{
    const uni20__factor_params *host = &list->host;
    const int64_t size = uni20__dtype_size(host->dtype);
    const bool gauged = host->method != UNI20__BY_QR, two = host->method != UNI20__BY_EIGH;
    int64_t next = (char *)host->gauges - host->workspace, inputs = 0;
    next += gauged ? uni20__task_padded(list->value_count * (int64_t)sizeof(uni20__gauge)) : 0;
    for (uni20__factor_task *task = host->tasks; task < host->tasks + host->count; ++task) {
        inputs += input_bytes(list, task);
        if (task->route != UNI20__STAGES)
            continue;
        task->staging = next;
        const uni20__staging staging = uni20__task_staging(host, task);
        next += uni20__task_padded(staging.end - staging.work);
    }
    next = list->shared = aligned(next);
    for (uni20__factor_task *task = host->tasks; task < host->tasks + host->count; ++task) {
        task->factors = next += uni20__task_peak_bytes(task);
        list->has_long_vectors |= uni20__task_stretches(task) > 1;
        next += uni20__task_padded(size * task->rows * task->width) +
                uni20__task_padded(size * task->columns * task->width * two);
    }
    list->factor_bytes = aligned(next) - list->shared;
    return MEMORY_FACTOR * inputs + SPARE_BYTES;
}

static void *on_device(const uni20__factor_list *list, const void *in_table)
{
    return in_table ? list->device.workspace + ((const char *)in_table - list->host.workspace)
                    : NULL;
}

static uni20_status allocate(uni20__factor_list *list)
{
    const uni20_status status =
        uni20__op_memory(&list->op, &list->workspace, list->shared + list->shared_bytes);
    if (status)
        return status;
    const uni20__factor_params *host = &list->host;
    uni20__factor_params *device = &list->device;
    *device = *host;
    device->workspace = list->workspace->placed.data;
    device->tasks = on_device(list, host->tasks);
    device->small_tasks = on_device(list, host->small_tasks);
    device->verdicts = on_device(list, host->verdicts);
    device->values = on_device(list, host->values);
    device->order = on_device(list, host->order);
    device->gauges = on_device(list, host->gauges);
    return UNI20_OK;
}

static int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

uni20_status uni20__factor_plan(uni20__factor_list *list)
{
    uni20_status status = uni20__factor_table(list);
    if (status)
        return status;
    choose_routes(list);
    const int64_t bound = place_tasks(list), allowed = bound - list->shared;
    uni20__stage_room room;
    if ((list->counts[UNI20__VENDOR] > 0 &&
         (status = uni20__stream_check_eager(list->op.stream, "a factorization this large"))) ||
        (status = uni20__small_sort(list)) || (status = uni20__stages_room(&room, list)))
        return status;
    list->shared_bytes = most(most(room.least, room.enough < allowed ? room.enough : allowed),
                              list->factor_bytes + room.vectors);
    return allocate(list);
}
