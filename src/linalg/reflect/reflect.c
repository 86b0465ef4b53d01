#include "linalg/reflect/reflect.h"

#include <stdlib.h>

#include <uni20/config.h>

#include "linalg/reflect/params.h"
#include "ragged/table.h"

/* The arrays of the table, which follows the triangular factors in the workspace. */
enum {
    ENTRIES,
    PANELS,
    SLABS
};

enum {
    ROWS_PER_WARP = 16 /* a shorter share is not worth a warp */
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
           (uni20_dtype_is_complex(dtype) ? sizeof(uni20_c128) : sizeof(double));
}

static int64_t factor_bytes(uni20_dtype dtype, int64_t reflectors)
{
    const int64_t width = panel_width(dtype);
    return aligned(uni20_dtype_size(dtype) * (reflectors / width * uni20__reflect_triangle(width) +
                                              uni20__reflect_triangle(reflectors % width)));
}

int64_t uni20__reflect_room(const uni20_device *device, uni20_dtype dtype,
                            const uni20__reflect_job *jobs, int64_t count)
{
    (void)device;
    int64_t factors = 0, panels = 0, slabs = 0;
    for (int64_t i = 0; i < count; ++i) {
        factors += factor_bytes(dtype, jobs[i].count);
        panels += count_parts(jobs[i].count, panel_width(dtype));
        slabs += count_parts(jobs[i].columns, UNI20__REFLECT_SLAB);
    }
    const int64_t task = sizeof(uni20__reflect_task), entry = sizeof(uni20__reflect_entry);
    return factors + aligned(count * entry) + aligned(panels * task) + aligned(slabs * task);
}

/* A launch should not end with its longest task. */
static int longest_first(const void *left, const void *right)
{
    const uni20__reflect_job *a = left, *b = right;
    const double difference =
        (double)a->rows * (double)a->count - (double)b->rows * (double)b->count;
    return (difference < 0) - (difference > 0);
}

/* The last slabs of the identity meet the most reflectors, so they go first. */
static void append_tasks(uni20__ragged_table *table, uni20_dtype dtype,
                         const uni20__reflect_job *job, uint32_t entry)
{
    for (uint32_t i = 0; i * panel_width(dtype) < job->count; ++i)
        uni20__ragged_append(table, PANELS, &(uni20__reflect_task){entry, i},
                             sizeof(uni20__reflect_task));
    for (uint32_t i = (uint32_t)count_parts(job->columns, UNI20__REFLECT_SLAB); i-- > 0;)
        uni20__ragged_append(table, SLABS, &(uni20__reflect_task){entry, i},
                             sizeof(uni20__reflect_task));
}

static uni20_status launch_all(const uni20__op *op, uni20_dtype dtype,
                               const uni20__ragged_table *table, int64_t most_rows)
{
    const int64_t wanted = count_parts(most_rows, ROWS_PER_WARP);
    const unsigned warps =
        wanted < UNI20__REFLECT_MOST_WARPS ? (unsigned)wanted : UNI20__REFLECT_MOST_WARPS;
    uni20__reflect_params params = {
        .entries = table->arrays[ENTRIES].stored,
        .count = (int64_t)(table->arrays[ENTRIES].used / sizeof *params.entries)};
    uni20__launch launch = {.routine = uni20__reflect_routines[dtype - UNI20_F32],
                            .params = &params,
                            .params_size = sizeof params,
                            .threads = 32 * warps,
                            .shared_bytes = (size_t)warps * UNI20__REFLECT_WARP_BYTES};
    /* The host loop needs no factors. */
    const bool factors = uni20__op_on_gpu(op) && table->arrays[PANELS].used > 0;
    uni20_status status = UNI20_OK;
    for (int tasks = factors ? PANELS : SLABS; tasks <= SLABS && !status; ++tasks) {
#if UNI20_WITH_CUDA
        launch.kernel = (tasks == PANELS ? uni20__reflect_factor_kernels
                                         : uni20__reflect_apply_kernels)[dtype - UNI20_F32];
#endif
        params.tasks = table->arrays[tasks].stored;
        launch.blocks = (unsigned)(table->arrays[tasks].used / sizeof *params.tasks);
        status = uni20__op_launch(op, &launch);
    }
    return status;
}

uni20_status uni20__reflect(uni20__op *op, uni20_dtype dtype, const uni20__reflect_job *jobs,
                            int64_t count, char *workspace)
{
    uni20__ragged_table table = {0};
    int64_t most_rows = 0;
    for (const uni20__reflect_job *job = jobs; count-- > 0; ++job) {
        if (job->rows == 0 || job->columns == 0)
            continue;
        uni20__ragged_append(&table, ENTRIES, &(uni20__reflect_entry){*job, workspace},
                             sizeof(uni20__reflect_entry));
        workspace += factor_bytes(dtype, job->count);
        most_rows = job->rows > most_rows ? job->rows : most_rows;
    }
    uni20__reflect_entry *entries = (uni20__reflect_entry *)table.arrays[ENTRIES].bytes;
    if (!entries)
        return table.status;
    const size_t used = table.arrays[ENTRIES].used / sizeof *entries;
    qsort(entries, used, sizeof *entries, longest_first);
    for (uint32_t i = 0; i < used; ++i)
        append_tasks(&table, dtype, &entries[i].job, i);
    uni20_status status = table.status ? table.status : uni20__ragged_store(op, workspace, &table);
    if (!status)
        status = launch_all(op, dtype, &table, most_rows);
    uni20__ragged_free(&table);
    return status;
}
