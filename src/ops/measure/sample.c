/* Sampling indices by squared magnitude. sample.h describes the method. */
#include <uni20/measure.h>

#include <inttypes.h>

#include <uni20/config.h>

#include "base/memory.h"
#include "ops/measure/sample.h"
#include "ops/measure/search.h"

enum {
    LEAST_LEAF_ROWS = 4,
    MOST_BLOCKS = 1 << 16 /* beyond these, a warp takes several tasks */
};

/* Keeps the size of the draws and the tree within 64 bits. */
static const int64_t most_draws = INT64_MAX / 16;

/* Gives the number of nodes. */
static int64_t plan_tree(uni20__sampling *sampling)
{
    const int64_t rows = sampling->rows.count;
    const int64_t needed = uni20__divide_up(rows, UNI20__SAMPLE_MOST_LEAVES);
    sampling->leaf_rows = needed > LEAST_LEAF_ROWS ? needed : LEAST_LEAF_ROWS;
    int64_t count = uni20__divide_up(rows, sampling->leaf_rows), nodes = count;
    sampling->levels[0].count = (int)count;
    for (sampling->height = 0; count > 1; nodes += count) {
        count = uni20__divide_up(count, UNI20__SAMPLE_FAN);
        sampling->levels[++sampling->height].count = (int)count;
    }
    return nodes;
}

/* The draws come first, and then the levels. */
static void place(uni20__sampling *sampling, char *memory)
{
    sampling->draws = (int64_t *)memory;
    uni20__total *next = (uni20__total *)(sampling->draws + sampling->count);
    for (int level = 0; level <= sampling->height; ++level) {
        sampling->levels[level].nodes = next;
        next += sampling->levels[level].count;
    }
}

#if UNI20_WITH_CUDA
/* With a warp for each task. */
static uni20__launch kernel_launch(const void *kernel, const void *params, size_t size,
                                   int64_t tasks)
{
    const int64_t blocks = uni20__divide_up(tasks, UNI20__ROW_WARPS);
    return (uni20__launch){.kernel = kernel,
                           .params = params,
                           .params_size = size,
                           .blocks = blocks < MOST_BLOCKS ? (unsigned)blocks : MOST_BLOCKS,
                           .threads = UNI20__ROW_THREADS};
}

static uni20_status launch_kernels(const uni20__op *op, const uni20__sampling *sampling,
                                   const uni20__sample_kernels *kernels,
                                   const uni20__own_view *memory)
{
    const uni20__sample_level *levels = sampling->levels;
    uni20__launch launch =
        kernel_launch(kernels->weigh, sampling, sizeof *sampling, levels[0].count);
    uni20_status status = uni20__search_launch(op, launch, &sampling->rows, memory);
    for (int level = 0; level < sampling->height && !status; ++level) {
        launch = kernel_launch(kernels->join, &levels[level], 2 * sizeof *levels,
                               levels[level + 1].count);
        status = uni20__op_launch(op, &launch);
    }
    launch = kernel_launch(kernels->draw, sampling, sizeof *sampling, sampling->count);
    return status ? status : uni20__search_launch(op, launch, &sampling->rows, memory);
}
#endif

static uni20_status launch_steps(const uni20__op *op, const uni20__sampling *sampling,
                                 uni20_dtype dtype, const uni20__own_view *memory)
{
    const int instance = (int)dtype - UNI20_F32;
#if UNI20_WITH_CUDA
    if (uni20__op_on_gpu(op))
        return launch_kernels(op, sampling, &uni20__kernels_of_sample[instance], memory);
#endif
    const uni20__launch launch = {.routine = uni20__sample_routines[instance],
                                  .params = sampling,
                                  .params_size = sizeof *sampling};
    return uni20__search_launch(op, launch, &sampling->rows, memory);
}

/* Leaves `*draws` for the caller to free, even if it fails. */
static uni20_status draw(uni20__op *op, int64_t **draws, const uni20__placed *x, int64_t count,
                         uint64_t seed)
{
    uni20__op_reads(op, x);
    if (count == 0)
        return uni20__op_lease(op);
    if (!(*draws = uni20__calloc((size_t)count, sizeof **draws)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    uni20__sampling sampling = {.count = count, .seed = seed};
    uni20__rows_init(&sampling.rows, x);
    const int64_t draw_bytes = count * (int64_t)sizeof **draws;
    const int64_t tree_bytes = plan_tree(&sampling) * (int64_t)sizeof(uni20__total);
    uni20__own_view *memory = NULL;
    uni20_status status = uni20__op_memory(op, &memory, draw_bytes + tree_bytes);
    if (status || (status = uni20__op_lease(op)))
        return status;
    place(&sampling, memory->placed.data);
    status = launch_steps(op, &sampling, x->view->dtype, memory);
    if ((status = uni20__search_download(op, status, *draws, memory, draw_bytes)))
        return status;
    if (**draws == UNI20__SAMPLE_ALL_ZERO)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "every element of x is zero, so no index can be drawn");
    if (**draws == UNI20__SAMPLE_NOT_FINITE)
        return uni20__fail(UNI20_ERROR_NOT_FINITE, "x holds a NaN or an infinity");
    return UNI20_OK;
}

static uni20_status check_count(int64_t count)
{
    if (count < 0)
        return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT, "count is %" PRId64, count);
    if (count > most_draws)
        return uni20__fail(UNI20_ERROR_OVERFLOW, "count is %" PRId64 ": too many for any memory",
                           count);
    return UNI20_OK;
}

uni20_status uni20_sample(uni20_stream *stream, int64_t *indices, uni20_tensor x, int64_t count,
                          uint64_t seed)
{
    uni20__op op;
    uni20__placed placed;
    int64_t *draws = NULL;
    uni20_status status = uni20__op_begin(&op, __func__, stream);
    if (!status && !(status = check_count(count)) &&
        !(status = uni20__search_check(&placed, &op, &x, indices, count, "indices")))
        status = draw(&op, &draws, &placed, count, seed);
    if (!(status = uni20__op_end(&op, status)) && draws)
        memcpy(indices, draws, (size_t)count * sizeof *draws);
    uni20__free(draws);
    return status;
}
