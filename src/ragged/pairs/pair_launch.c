/* Launches over a plan of pairs. */
#include "ops/map/map_host.h"
#include "ragged/pairs/pairs.h"

/* The line's operands are the first list, the second, and the first again. */
static void describe_block(uni20__map_work *work, const uni20__pair_params *params,
                           const uni20__pair_block *block)
{
    uni20__loop *loop = &work->loop;
    work->arguments = uni20__pair_arguments(params, block->number);
    loop->rank = block->rank;
    loop->operands = params->operands;
    loop->size = 1;
    const uni20__pair_axis *axes = params->table.axes + block->first_axis;
    for (int a = 0; a < block->rank; ++a) {
        loop->axes[a] = (uni20__loop_axis){
            axes[a].extent, {axes[a].strides[0], axes[a].strides[1], axes[a].strides[0]}};
        loop->size *= axes[a].extent;
    }
    for (int k = 0; k < loop->operands; ++k) {
        work->arguments.data[k] = loop->data[k] =
            params->arguments.data[k % 2] + block->offsets[k % 2];
        work->arguments.flips[k] = block->flips[k % 2];
        loop->element_sizes[k] = params->element_size;
    }
}

static void run_on_host(const void *argument)
{
    const uni20__pair_params *params = argument;
    uni20__reduce_progress progress = {0};
    uni20__map_work work = {.routine = params->line};
    for (uint32_t i = 0; i < params->table.block_count; ++i) {
        const uni20__pair_block *block = &params->table.blocks[i];
        describe_block(&work, params, block);
        if (params->finish) {
            work.arguments.data[UNI20__REDUCE_INPUTS] = (char *)&progress;
            for (int k = 0; k < UNI20__PAIR_LISTS; ++k)
                progress.conjugate[k] = block->flips[k];
        }
        uni20__map_host_launch(&work).routine(&work);
    }
    if (params->finish)
        params->finish(params->reduce.out, progress.total);
}

uni20__launch uni20__pair_launch(uni20__pair_params *params, const uni20__plan_run *run,
                                 const void *kernel, unsigned reads)
{
    const uni20__pair_plan *pairs = run->plan->detail;
    params->arguments = run->arguments;
    params->table = pairs->table;
    params->element_size = (int)uni20__dtype_size(run->plan->dtype);
    return (uni20__launch){
        .kernel = kernel,
        .routine = run_on_host,
        .params = params,
        .params_size = sizeof *params,
        .blocks = pairs->table.chunks + pairs->table.tiles,
        .threads = UNI20__TILE_THREADS,
        .shared_bytes = reads ? pairs->shared_bytes[!(reads & 1)] : 0,
        .list_ranges = uni20__run_list_ranges,
        .plan = run,
    };
}
