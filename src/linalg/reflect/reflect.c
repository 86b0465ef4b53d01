#include "linalg/reflect/reflect.h"

#include <stdlib.h>

#include <uni20/config.h>

#include "linalg/reflect/params.h"
#include "ragged/table.h"

/* The arrays of the table, which follows the parts of sums and the triangular factors in the
 * workspace. */
enum {
    ENTRIES,
    PANELS,
    SLABS
};

enum {
    ROWS_PER_WARP = 16 /* a shorter share is not worth a warp */,
    /* Sharing rows costs a launch for each panel. It pays from this mean length of a reflector on,
     * and if there is room for this many sharers. Each sharer adds up the parts of all. */
    TALL = 1024,
    LEAST_SHARERS = 3,
    MOST_SHARERS = 64,
    ROWS_PER_SHARER = 256,
    SHARERS_PER_PROCESSOR = 2
};

static int64_t count_parts(int64_t extent, int64_t part)
{
    return (extent + part - 1) / part;
}

static int64_t aligned(int64_t bytes)
{
    return count_parts(bytes, UNI20__VECTOR_BYTES) * UNI20__VECTOR_BYTES;
}

static int64_t panel_width(uni20_dtype dtype)
{
    return UNI20__REFLECT_PANEL_BYTES /
           (int64_t)(uni20_dtype_is_complex(dtype) ? sizeof(uni20_c128) : sizeof(double));
}

static int64_t factor_bytes(uni20_dtype dtype, int64_t reflectors)
{
    const int64_t width = panel_width(dtype);
    return aligned(uni20_dtype_size(dtype) * (reflectors / width * uni20__reflect_triangle(width) +
                                              uni20__reflect_triangle(reflectors % width)));
}

static int64_t count_tasks(const uni20__reflect_job *job, uni20_dtype dtype, int kind)
{
    return kind == PANELS ? count_parts(job->count, panel_width(dtype))
                          : count_parts(job->columns, UNI20__REFLECT_SLAB);
}

static int64_t most_sharers(const uni20__reflect_job *job)
{
    return job->rows / ROWS_PER_SHARER < MOST_SHARERS ? job->rows / ROWS_PER_SHARER : MOST_SHARERS;
}

/* How many CUDA blocks of one launch may share rows. */
static int64_t sharers_room(const uni20_device *device, uni20_dtype dtype,
                            const uni20__reflect_job *jobs, int64_t count)
{
    const uni20_device_properties *properties = uni20__device_properties(device);
    const int64_t most = properties->kind == UNI20_DEVICE_CUDA
                             ? (int64_t)SHARERS_PER_PROCESSOR * properties->processors
                             : 0;
    int64_t wanted = 0;
    for (const uni20__reflect_job *job = jobs; job < jobs + count && wanted < most; ++job)
        if (job->rows >= TALL)
            wanted += most_sharers(job) *
                      (count_tasks(job, dtype, PANELS) + count_tasks(job, dtype, SLABS));
    return wanted < most ? wanted : most;
}

int64_t uni20__reflect_room(const uni20_device *device, uni20_dtype dtype,
                            const uni20__reflect_job *jobs, int64_t count)
{
    const int64_t sharers = sharers_room(device, dtype, jobs, count);
    int64_t factors = 0, tasks = 2 * sharers;
    for (int64_t i = 0; i < count; ++i) {
        factors += factor_bytes(dtype, jobs[i].count);
        tasks += count_tasks(&jobs[i], dtype, PANELS) + count_tasks(&jobs[i], dtype, SLABS);
    }
    return sharers * UNI20__REFLECT_PART_BYTES + factors +
           aligned(count * (int64_t)sizeof(uni20__reflect_entry)) +
           tasks * (int64_t)sizeof(uni20__reflect_task);
}

/* A launch should not end with its longest task. */
static int longest_first(const void *left, const void *right)
{
    const uni20__reflect_job *a = left, *b = right;
    const double difference =
        (double)a->rows * (double)a->count - (double)b->rows * (double)b->count;
    return (difference < 0) - (difference > 0);
}

typedef struct plan {
    uni20_dtype dtype;
    uni20__ragged_table table;
    const uni20__reflect_entry *entries;
    uint32_t count;
    int64_t most_rows, sharers_room;
    /* By kind of task: the CUDA blocks that share rows, and the further launches that they need. */
    struct {
        unsigned blocks;
        int64_t launches;
    } shared[SLABS + 1];
} plan;

static bool is_tall(const uni20__reflect_job *job)
{
    return job->count > 0 && job->rows - job->count / 2 >= TALL;
}

/* How many CUDA blocks share the rows of each of a job's tasks, if `room` of them may. */
static uint32_t count_sharers(const uni20__reflect_job *job, int64_t room)
{
    if (!is_tall(job) || room < LEAST_SHARERS)
        return 1;
    return (uint32_t)(room < most_sharers(job) ? room : most_sharers(job));
}

/* Fitted on an H100. Shared rows take two passes more. */
double uni20__reflect_tall_microseconds(const uni20_device *device, uni20_dtype dtype,
                                        const uni20__reflect_job *job)
{
    const int64_t slabs = count_tasks(job, dtype, SLABS), panels = count_tasks(job, dtype, PANELS);
    const uint32_t sharers =
        slabs > 0 ? count_sharers(job, sharers_room(device, dtype, job, 1) / slabs) : 1;
    const double pass = 0.028 * (double)(job->rows - job->count) / sharers;
    return sharers > 1 ? (double)(panels + 2) * (pass + 8) : (double)panels * pass;
}

/* The last slabs of the identity meet the most reflectors, so they go first. */
static void append_job(plan *made, int kind, uint32_t entry, uint32_t sharers)
{
    const uni20__reflect_job *job = &made->entries[entry].job;
    const uint32_t count = (uint32_t)count_tasks(job, made->dtype, kind);
    uni20__reflect_task *tasks =
        uni20__ragged_extend(&made->table, kind, (size_t)count * sharers * sizeof *tasks);
    for (uint32_t i = 0; tasks && i < count * sharers; ++i)
        tasks[i] = (uni20__reflect_task){entry, count - 1 - i / sharers, i % sharers, sharers};
    if (sharers == 1)
        return;
    const int64_t launches = kind == PANELS ? 1 : count_tasks(job, made->dtype, PANELS);
    made->shared[kind].blocks += count * sharers;
    if (launches > made->shared[kind].launches)
        made->shared[kind].launches = launches;
}

static void append_tasks(plan *made, int kind)
{
    int64_t tall_tasks = 0;
    for (uint32_t i = 0; i < made->count; ++i)
        if (is_tall(&made->entries[i].job))
            tall_tasks += count_tasks(&made->entries[i].job, made->dtype, kind);
    const int64_t room = tall_tasks > 0 ? made->sharers_room / tall_tasks : 0;
    for (int alone = 0; alone < 2; ++alone)
        for (uint32_t i = 0; i < made->count; ++i) {
            const uint32_t sharers = count_sharers(&made->entries[i].job, room);
            if ((sharers == 1) == alone)
                append_job(made, kind, i, sharers);
        }
}

static uni20_status launch_tasks(const uni20__op *op, const plan *made, int kind,
                                 uni20__reflect_params params)
{
    const int64_t wanted = count_parts(made->most_rows, ROWS_PER_WARP);
    const unsigned warps =
        wanted < UNI20__REFLECT_MOST_WARPS ? (unsigned)wanted : UNI20__REFLECT_MOST_WARPS;
    params.tasks = made->table.arrays[kind].stored;
    uni20__launch launch = {
#if UNI20_WITH_CUDA
        .kernel = (kind == PANELS ? uni20__reflect_factor_kernels
                                  : uni20__reflect_apply_kernels)[made->dtype - UNI20_F32],
#endif
        .routine = uni20__reflect_routines[made->dtype - UNI20_F32],
        .params = &params,
        .params_size = sizeof params,
        .blocks = (unsigned)(made->table.arrays[kind].used / sizeof *params.tasks),
        .threads = 32 * warps,
        .shared_bytes = (size_t)warps * UNI20__REFLECT_WARP_BYTES
    };
    uni20_status status = UNI20_OK;
    for (; launch.blocks > 0 && params.step <= made->shared[kind].launches && !status;
         ++params.step) {
        status = uni20__op_launch(op, &launch);
        launch.blocks = made->shared[kind].blocks;
    }
    return status;
}

static void append_entries(plan *made, const uni20__reflect_job *jobs, int64_t count,
                           char **workspace)
{
    for (const uni20__reflect_job *job = jobs; count-- > 0; ++job) {
        if (job->rows == 0 || job->columns == 0)
            continue;
        uni20__ragged_append(&made->table, ENTRIES, &(uni20__reflect_entry){*job, *workspace},
                             sizeof(uni20__reflect_entry));
        *workspace += factor_bytes(made->dtype, job->count);
        made->most_rows = job->rows > made->most_rows ? job->rows : made->most_rows;
    }
    uni20__reflect_entry *entries = (uni20__reflect_entry *)made->table.arrays[ENTRIES].bytes;
    made->entries = entries;
    made->count = (uint32_t)(made->table.arrays[ENTRIES].used / sizeof *entries);
    if (entries)
        qsort(entries, made->count, sizeof *entries, longest_first);
}

/* The host loop needs no factors. */
uni20_status uni20__reflect(uni20__op *op, uni20_dtype dtype, const uni20__reflect_job *jobs,
                            int64_t count, char *workspace)
{
    plan made = {.dtype = dtype,
                 .sharers_room = sharers_room(uni20__op_device(op), dtype, jobs, count)};
    uni20__reflect_params params = {.parts = workspace};
    workspace += made.sharers_room * UNI20__REFLECT_PART_BYTES;
    append_entries(&made, jobs, count, &workspace);
    if (uni20__op_on_gpu(op))
        append_tasks(&made, PANELS);
    append_tasks(&made, SLABS);
    uni20_status status = uni20__ragged_store(op, workspace, &made.table);
    params.entries = made.table.arrays[ENTRIES].stored;
    params.count = made.count;
    for (int kind = PANELS; kind <= SLABS && !status; ++kind)
        status = launch_tasks(op, &made, kind, params);
    uni20__ragged_free(&made.table);
    return status;
}
