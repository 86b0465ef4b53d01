/* Plans and launches a reduction to one element. Nothing but the layouts decides which elements
 * meet in which order, so every run gives the same bits. */
#include "ops/reduce/reduce.h"

#include <inttypes.h>

#include "ops/common/operand.h"
#include "ops/map/map_host.h"

enum {
    LONE_BLOCK_TURNS = 2 /* one block does these sooner than a second launch starts */
};

_Static_assert(UNI20__REDUCE_MOST_BLOCKS * sizeof(uni20__total) <= UNI20__SCRATCH_BYTES,
               "the totals must fit");

typedef struct host_params {
    uni20__reduce_routines routines;
    uni20__reduce_arguments arguments;
    uni20__loop loop; /* last, so that a launch copies only the axes in use */
} host_params;

typedef struct plan {
    host_params host; /* a GPU's plan starts from its arguments and loop too */
    union {
        uni20__reduce_line line;
        uni20__reduce_tiles tiles;
    } gpu;
    uni20__reduce_passes passes;
} plan;

/* Goes through the inputs as an elementwise operation does. */
static void run_on_host(const void *argument)
{
    const host_params *params = argument;
    const uni20__loop *loop = &params->loop;
    uni20__reduce_progress progress = {0};
    memcpy(progress.conjugate, params->arguments.conjugate, sizeof progress.conjugate);
    uni20__map_work work = {.routine = params->routines.line};
    memcpy(&work.loop, loop, offsetof(uni20__loop, axes) + (size_t)loop->rank * sizeof *loop->axes);
    memcpy(work.arguments.data, params->arguments.data, sizeof params->arguments.data);
    work.arguments.data[UNI20__REDUCE_INPUTS] = (char *)&progress;
    if (loop->size > 0)
        uni20__map_host_launch(&work).routine(&work);
    params->routines.finish(params->arguments.out, progress.total);
}

static void describe(host_params *params, int count, const uni20__placed *out,
                     const uni20__placed *inputs)
{
    const uni20_tensor *x = inputs[0].view;
    uni20__loop_operand views[UNI20__REDUCE_INPUTS];
    params->arguments = (uni20__reduce_arguments){.blocks = 1, .out = out->data};
    for (int k = 0; k < count; ++k) {
        views[k] = (uni20__loop_operand){inputs[k].data, inputs[k].view->strides,
                                         (int)uni20__dtype_size(inputs[k].view->dtype)};
        params->arguments.conjugate[k] = inputs[k].view->conjugate;
    }
    uni20__loop_init(&params->loop, x->rank, x->extents, views, count);
    memcpy(params->arguments.data, params->loop.data, (size_t)count * sizeof(char *));
}

static void plan_host(plan *made, const uni20__reduce_routines *routines)
{
    const size_t axes_size = (size_t)made->host.loop.rank * sizeof *made->host.loop.axes;
    made->host.routines = *routines;
    made->passes.arguments = &made->host.arguments;
    made->passes.first =
        (uni20__launch){.routine = run_on_host,
                        .params = &made->host,
                        .params_size = offsetof(host_params, loop.axes) + axes_size};
}

/* Shares `turns` among the blocks. `arguments` start the kernel's parameters. */
static void plan_launch(plan *made, const void *kernel, uni20__reduce_arguments *arguments,
                        size_t size, int64_t turns)
{
    const int64_t blocks =
        turns <= LONE_BLOCK_TURNS
            ? 1
            : uni20__divide_up(turns, uni20__divide_up(turns, UNI20__REDUCE_MOST_BLOCKS));
    *arguments = made->host.arguments;
    arguments->blocks = (unsigned)blocks;
    made->passes.arguments = arguments;
    made->passes.first = (uni20__launch){.kernel = kernel,
                                         .params = arguments,
                                         .params_size = size,
                                         .blocks = arguments->blocks,
                                         .threads = UNI20__REDUCE_THREADS};
}

static void plan_line(plan *made, const void *kernel)
{
    const uni20__loop *loop = &made->host.loop;
    uni20__reduce_line *line = &made->gpu.line;
    line->axis = loop->axes[0];
    line->packed = true;
    for (int k = 0; k < loop->operands; ++k)
        line->packed &= line->axis.strides[k] == loop->element_sizes[k] &&
                        uni20__loop_is_aligned(loop, k, 0, UNI20__VECTOR_BYTES);
    const int turn =
        UNI20__REDUCE_THREADS * UNI20__REDUCE_BATCH * UNI20__VECTOR_BYTES / loop->element_sizes[0];
    plan_launch(made, kernel, &line->arguments, sizeof *line, uni20__divide_up(loop->size, turn));
}

static bool plan_tiles(plan *made, const void *kernel)
{
    uni20__tile_plan tiling;
    if (!uni20__tile_plan_init(&tiling, &made->host.loop))
        return false;
    uni20__reduce_tiles *tiles = &made->gpu.tiles;
    tiles->grid = tiling.grid;
    memcpy(tiles->walks, tiling.walks, (size_t)made->host.loop.operands * sizeof *tiles->walks);
    plan_launch(made, kernel, &tiles->arguments, sizeof *tiles, tiling.grid.tiles);
    made->passes.first.shared_bytes = tiling.shared_bytes;
    return true;
}

static uni20_status make_plan(plan *made, const uni20__reduction *reduction,
                              const uni20__placed *out, const uni20__placed *inputs)
{
    const uni20_dtype dtype = inputs[0].view->dtype;
    const bool mixed = inputs[reduction->inputs - 1].view->dtype != dtype;
    const int instance = (int)dtype - UNI20_F32 + (mixed ? UNI20_C128 - UNI20_F64 : 0);
    describe(&made->host, reduction->inputs, out, inputs);
    made->passes.out_size = (int)uni20__placed_bytes(out);
    if (uni20__device_properties(out->device)->kind == UNI20_DEVICE_HOST) {
        plan_host(made, &reduction->routines[instance]);
        return UNI20_OK;
    }
    const uni20__reduce_kernels *kernels = &reduction->kernels[instance];
    made->passes.totals_kernel = kernels->totals;
    if (made->host.loop.rank == 1)
        plan_line(made, kernels->line);
    else if (!plan_tiles(made, kernels->tiles))
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "x has %" PRId64 " elements: too many for a launch", inputs[0].size);
    return UNI20_OK;
}

static void list_inputs(const void *subject, uni20__range_sink *sink)
{
    const uni20__loop *loop = subject;
    if (loop->size > 0)
        uni20__list_loop(sink, loop, 0);
}

static void list_last_pass(const void *subject, uni20__range_sink *sink)
{
    const uni20__reduce_passes *passes = subject;
    const uni20__reduce_arguments *arguments = passes->arguments;
    sink(arguments->out, (size_t)passes->out_size, true);
    if (arguments->totals)
        sink(arguments->totals, arguments->blocks * sizeof *arguments->totals, false);
}

static void list_first_pass(const void *subject, uni20__range_sink *sink)
{
    const uni20__reduce_passes *passes = subject;
    const uni20__reduce_arguments *arguments = passes->arguments;
    if (arguments->totals)
        sink(arguments->totals, arguments->blocks * sizeof *arguments->totals, true);
    else
        list_last_pass(subject, sink);
    passes->first.list_ranges(passes->first.plan, sink);
}

uni20_status uni20__reduce_launch(uni20__op *op, const uni20__reduce_passes *passes)
{
    const bool joins = passes->arguments->blocks > 1;
    op->wants_scratch |= joins;
    uni20_status status = op->leased ? UNI20_OK : uni20__op_lease(op);
    if (status)
        return status;
    passes->arguments->totals = joins ? (uni20__total *)op->scratch : NULL;
    uni20__launch first = passes->first;
    first.list_ranges = list_first_pass;
    first.plan = passes;
    if ((status = uni20__op_launch(op, &first)) || !joins)
        return status;
    const uni20__launch last = {.kernel = passes->totals_kernel,
                                .params = passes->arguments,
                                .params_size = sizeof *passes->arguments,
                                .blocks = 1,
                                .threads = UNI20__REDUCE_THREADS,
                                .list_ranges = list_last_pass,
                                .plan = passes};
    return uni20__op_launch(op, &last);
}

/* The output is written after the last read, so it may overlap an input. */
uni20_status uni20__reduce(uni20__op *op, const uni20__reduction *reduction,
                           const uni20__placed *out, const uni20__placed *inputs)
{
    plan made;
    const uni20_status status = make_plan(&made, reduction, out, inputs);
    if (status)
        return status;
    made.passes.first.list_ranges = list_inputs;
    made.passes.first.plan = &made.host.loop;
    if (!op->leased)
        uni20__op_writes(op, out);
    for (int k = 0; k < reduction->inputs && !op->leased; ++k)
        uni20__op_reads(op, &inputs[k]);
    return uni20__reduce_launch(op, &made.passes);
}
