#include <uni20/random.h>

#include <string.h>

#include <uni20/config.h>

#include "ops/common/op.h"
#include "ops/random/random_params.h"

/* The row-major index joins the loop as a second operand, of one byte an element, so that it is
 * turned and merged along with the output. It lies over the output, and is never read. */
static void plan(uni20__random_strided *fill, uni20__loop *loop, const uni20__placed *out)
{
    const uni20_tensor *view = out->view;
    int64_t row_major[UNI20_MAX_RANK];
    uni20__dense_strides(row_major, view->rank, view->extents, UNI20_ROW_MAJOR);
    char *lowest = out->data - ((uintptr_t)out->data - out->begin);
    const uni20__loop_operand operands[] = {
        {out->data, view->strides, (int)uni20__dtype_size(view->dtype)}, {lowest, row_major, 1}};
    uni20__loop_init(loop, view->rank, view->extents, operands, 2);
    fill->whole.data = loop->data[0];
    fill->whole.size = loop->size;
    fill->first_index = loop->data[1] - lowest;
    fill->dtype = view->dtype;
    fill->rank = loop->rank;
    for (int a = 0; a < loop->rank; ++a) {
        const uni20__loop_axis *axis = &loop->axes[a];
        fill->axes[a] = (uni20__random_axis){axis->extent, {axis->strides[0], axis->strides[1]}};
    }
    loop->operands = 1;
}

static void run_on_host(const void *params)
{
    const uni20__random_strided *fill = params;
    const uni20__random_axis line = fill->axes[0];
    const uint64_t size = (uint64_t)uni20__dtype_size(fill->dtype);
    uni20__random_group group = {0};
    uint64_t drawn = UINT64_MAX;
    for (int64_t n = 0; n < fill->whole.size; n += line.extent) {
        const uni20__random_spot start = uni20__random_locate(fill, (uint64_t)n);
        for (int64_t i = 0; i < line.extent; ++i) {
            const uint64_t byte = (uint64_t)(start.index + i * line.step.index) * size;
            if (drawn != byte / sizeof group) {
                drawn = byte / sizeof group;
                group = uni20__random_group_at(drawn, fill->whole.seed, fill->distribution,
                                               fill->dtype);
            }
            memcpy(fill->whole.data + start.offset + i * line.step.offset,
                   (const char *)&group + byte % sizeof group, size);
        }
    }
}

#if UNI20_WITH_CUDA
static uni20__launch kernel_launch(const uni20__random_strided *fill)
{
    const uni20__random_kernels *kernels =
        &uni20__kernels_of_random[fill->distribution][fill->dtype - UNI20_F32];
    const int64_t size = uni20__dtype_size(fill->dtype), group = sizeof(uni20__random_group);
    const uni20__random_spot step = fill->axes[0].step;
    const bool dense = fill->rank == 1 && step.offset == size && step.index == 1 &&
                       (uintptr_t)fill->whole.data % sizeof(uni20__random_group) == 0;
    const int64_t blocks =
        uni20__divide_up(fill->whole.size, (dense ? group / size : 1) * UNI20__RANDOM_THREADS);
    return (uni20__launch){.kernel = dense ? kernels->dense : kernels->strided,
                           .params = fill,
                           .params_size = dense ? sizeof fill->whole : sizeof *fill,
                           .blocks = (unsigned)(blocks < INT32_MAX ? blocks : INT32_MAX),
                           .threads = UNI20__RANDOM_THREADS};
}
#endif

static void list_ranges(const void *loop, uni20__range_sink *sink)
{
    uni20__list_loop(sink, loop, 1);
}

static uni20_status fill_randomly(uni20__op *op, const uni20_tensor *out,
                                  uni20__random_strided *fill)
{
    uni20__placed placed;
    uni20_status status = uni20__operand_check(&placed, op->stream, out, true, 0, "out");
    if (status)
        return status;
    uni20__op_writes(op, &placed);
    if ((status = uni20__op_lease(op)) || placed.size == 0)
        return status;
    uni20__loop loop;
    plan(fill, &loop, &placed);
    uni20__launch launch = {.routine = run_on_host, .params = fill, .params_size = sizeof *fill};
#if UNI20_WITH_CUDA
    if (uni20__op_on_gpu(op))
        launch = kernel_launch(fill);
#endif
    launch.list_ranges = list_ranges;
    launch.plan = &loop;
    return uni20__op_launch(op, &launch);
}

static uni20_status run(const char *call, uni20_stream *stream, const uni20_tensor *out,
                        uint64_t seed, uni20__distribution distribution)
{
    uni20__op op;
    uni20__random_strided fill = {.whole.seed = seed, .distribution = distribution};
    const uni20_status status = uni20__op_begin(&op, call, stream);
    return uni20__op_end(&op, status ? status : fill_randomly(&op, out, &fill));
}

uni20_status uni20_random_uniform(uni20_stream *stream, uni20_tensor out, uint64_t seed)
{
    return run(__func__, stream, &out, seed, UNI20__UNIFORM);
}

uni20_status uni20_random_normal(uni20_stream *stream, uni20_tensor out, uint64_t seed)
{
    return run(__func__, stream, &out, seed, UNI20__NORMAL);
}
