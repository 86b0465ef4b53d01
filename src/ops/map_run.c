#include "ops/map_run.h"

#include <inttypes.h>

#include "ops/map_host.h"
#include "ops/touch.h"
#include "tensor/tile_shape.h"

/* A launch with its parameters. */
typedef struct map_launch {
    uni20__launch launch;
    union {
        uni20__map_line line;
        uni20__map_tiles tiles;
    } params;
} map_launch;

/* Selects the last word of an element, which holds the imaginary part's sign. */
static uint8_t conjugation_flips(const uni20_tensor *view, int element_size)
{
    const bool conjugate = view->conjugate && uni20_dtype_is_complex(view->dtype);
    return conjugate ? (uint8_t)(1U << (element_size / 4 - 1)) : 0;
}

static void describe(uni20__map_work *work, const uni20__map_operation *operation,
                     const uni20__operand *const *operands, const void *scalars)
{
    const uni20_tensor *out = operands[0]->view;
    uni20__loop_operand views[UNI20__MAX_OPERANDS];
    work->arguments = (uni20__map_arguments){0};
    for (int k = 0; k <= operation->inputs; ++k) {
        const uni20_tensor *view = operands[k]->view;
        const int size = (int)uni20_dtype_size(view->dtype);
        views[k] = (uni20__loop_operand){operands[k]->data, view->strides, size};
        work->arguments.flips[k] = conjugation_flips(view, size);
    }
    uni20__loop_init(&work->loop, out->rank, out->extents, views, operation->inputs + 1);
    memcpy(work->arguments.data, work->loop.data, (size_t)work->loop.operands * sizeof(char *));
    if (operation->scalars > 0)
        memcpy(work->arguments.scalars, scalars,
               (size_t)operation->scalars * (size_t)work->loop.element_sizes[0]);
}

/* Makes a bitwise operation's elements as wide as the layouts allow, by doubling each argument. */
static void widen(uni20__map_work *work, int scalars)
{
    uni20__map_arguments *arguments = &work->arguments;
    while (uni20__loop_widen(&work->loop)) {
        const size_t half = (size_t)work->loop.element_sizes[0] / 2;
        for (int k = 0; k < work->loop.operands; ++k)
            arguments->flips[k] |= (uint8_t)(arguments->flips[k] << half / 4);
        for (size_t i = 2 * (size_t)scalars; i-- > 1;)
            memcpy(arguments->scalars + i * half, arguments->scalars + i / 2 * half, half);
    }
}

static bool plan_line(map_launch *planned, const uni20__map_work *work, const void *kernel)
{
    const uni20__loop *loop = &work->loop;
    const int vector = UNI20__VECTOR_BYTES / uni20__loop_widest(loop);
    const int64_t blocks = uni20__divide_up(loop->size, (int64_t)vector * UNI20__LINE_THREADS);
    uni20__map_line *line = &planned->params.line;
    *line = (uni20__map_line){work->arguments, loop->axes[0], true};
    for (int k = 0; k < loop->operands; ++k)
        line->packed &= line->axis.strides[k] == loop->element_sizes[k] &&
                        uni20__loop_is_aligned(loop, k, 0, vector * loop->element_sizes[k]);
    planned->launch = (uni20__launch){.kernel = kernel,
                                      .params = line,
                                      .params_size = sizeof *line,
                                      .blocks = (unsigned)blocks,
                                      .threads = UNI20__LINE_THREADS};
    return blocks <= INT32_MAX;
}

static bool plan_tiles(map_launch *planned, const uni20__map_work *work, const void *kernel)
{
    uni20__map_tiles *tiles = &planned->params.tiles;
    if (!uni20__tile_plan_init(&tiles->plan, &work->loop))
        return false;
    tiles->arguments = work->arguments;
    const size_t walks_size = (size_t)work->loop.operands * sizeof *tiles->plan.walks;
    planned->launch = (uni20__launch){
        .kernel = kernel,
        .params = tiles,
        .params_size = offsetof(uni20__map_tiles, plan.walks) + walks_size,
        .blocks = tiles->plan.grid.tiles,
        .threads = tiles->plan.threads,
        .shared_bytes = tiles->plan.shared_bytes,
    };
    return true;
}

/* Gives false if the loop needs more blocks than a launch can have. */
static bool plan(map_launch *planned, uni20__map_work *work, const uni20__map_operation *operation,
                 const uni20__operand *out)
{
    if (operation->bitwise)
        widen(work, operation->scalars);
    const int instance =
        operation->bitwise ? work->loop.element_sizes[0] / 8 : (int)out->view->dtype - UNI20_F32;
    if (uni20__device_properties(out->device)->kind == UNI20_DEVICE_HOST) {
        work->routine = operation->routines[instance];
        planned->launch = uni20__map_host_launch(work);
        return true;
    }
    const uni20__map_kernels *kernels = &operation->kernels[instance];
    return work->loop.rank == 1 ? plan_line(planned, work, kernels->line)
                                : plan_tiles(planned, work, kernels->tiles);
}

/* With a NULL launch, this only takes its turn at the operands. */
static uni20_status submit(uni20_stream *stream, const uni20__operand *const *operands,
                           const uni20__loop *loop, const uni20__launch *launch)
{
    const int count = loop->operands;
    uni20__claim claims[UNI20__MAX_OPERANDS];
    for (int k = 0; k < count; ++k)
        claims[k] = (uni20__claim){
            .handle = operands[k]->view->buffer, .write = k == 0, .role = operands[k]->role};
    uni20__submission submission;
    uni20_status status = uni20__submission_begin(&submission, stream, claims, count);
    if (status != UNI20_OK)
        return status;
    if (launch && uni20__touch_hook)
        uni20__touch_loop(stream, loop);
    if (launch)
        status = uni20__submit_launch(&submission, launch);
    return uni20__submission_end(&submission, status, NULL);
}

uni20_status uni20__map_run(uni20_stream *stream, const uni20__map_operation *operation,
                            const uni20__operand *const *operands, const void *scalars)
{
    uni20__map_work work;
    describe(&work, operation, operands, scalars);
    const int64_t size = work.loop.size;
    if (size == 0)
        return submit(stream, operands, &work.loop, NULL);
    map_launch planned;
    if (!plan(&planned, &work, operation, operands[0]))
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "%s has %" PRId64 " elements: too many for a launch", operands[0]->role,
                           size);
    return submit(stream, operands, &work.loop, &planned.launch);
}
