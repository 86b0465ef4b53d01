#include "ops/map.h"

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
                     const uni20__placed *const *operands, const void *scalars)
{
    const uni20_tensor *out = operands[0]->view;
    uni20__loop_operand views[UNI20__MAX_OPERANDS];
    work->arguments = (uni20__map_arguments){0};
    for (int k = 0; k <= operation->inputs; ++k) {
        const uni20_tensor *view = operands[k]->view;
        const int size = (int)uni20__dtype_size(view->dtype);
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
                 const uni20__placed *out)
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

uni20_status uni20__map(const uni20__submission *submission, const uni20__map_operation *operation,
                        const uni20__placed *const *operands, const void *scalars)
{
    const uni20__placed *out = operands[0];
    if (out->size == 0)
        return UNI20_OK;
    uni20__map_work work;
    map_launch planned;
    describe(&work, operation, operands, scalars);
    if (!plan(&planned, &work, operation, out))
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "%s has %" PRId64 " elements: too many for a launch", out->role,
                           out->size);
    if (uni20__touch_hook)
        uni20__touch_loop(submission->stream, &work.loop);
    return uni20__submit_launch(submission, &planned.launch);
}
