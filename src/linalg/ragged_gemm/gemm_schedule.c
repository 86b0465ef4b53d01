/* Decides which outputs go to BLAS, a call for each term, and how the others are tiled. Only the
 * shapes and the device count, so a plan always adds in the same order. */
#include <stdlib.h>

#include "linalg/ragged_gemm/gemm_plan.h"

/* Rough costs in microseconds. */
typedef struct costs {
    double call;         /* of BLAS, whatever the size */
    double tiled, blas;  /* of a real multiply-add, while the device is full */
    double step;         /* of one step in depth, which a tile takes after the last */
    int64_t granularity; /* a tile costs as if its extents were multiples of this */
} costs;

static const costs gpu_costs = {5, 1.6e-7, 4e-8, 0.04, UNI20__GEMM_EDGE};
static const costs host_costs = {1, 6e-4, 1e-4, 0, 1};

enum {
    TILES_PER_PROCESSOR = 4 /* fewer leave a GPU waiting for each tile's loads */
};

static double padded(int64_t extent, const costs *cost)
{
    return (double)uni20__divide_up(extent, cost->granularity) * (double)cost->granularity;
}

static bool is_large(const uni20__gemm_output *output, const costs *cost)
{
    const uni20__block *c = output->block;
    const double steps = output->depth * (uni20_dtype_is_complex(c->dtype) ? 4 : 1);
    return (double)output->term_count * cost->call +
               steps * (double)output->block->size * cost->blas <
           steps * padded(c->extents[0], cost) * padded(c->extents[1], cost) * cost->tiled;
}

static int by_schedule(const void *left, const void *right)
{
    const uni20__gemm_output *a = left, *b = right;
    if (a->by_blas != b->by_blas)
        return a->by_blas ? -1 : 1;
    if (a->depth != b->depth)
        return a->depth > b->depth ? -1 : 1;
    return (a->block > b->block) - (a->block < b->block);
}

/* The launch lasts as long as its deepest tile, however small. This gives how many of the sorted
 * outputs are best left to BLAS for that reason. */
static int64_t count_too_deep(const uni20__gemm_output *outputs, int64_t count, const costs *cost)
{
    int64_t best = 0;
    double calls = 0, least = count > 0 ? outputs[0].depth * cost->step : 0;
    for (int64_t taken = 1; taken <= count && outputs[taken - 1].fits; ++taken) {
        calls += (double)outputs[taken - 1].term_count * cost->call;
        const double total = calls + (taken < count ? outputs[taken].depth * cost->step : 0);
        if (total < least) {
            least = total;
            best = taken;
        }
    }
    return best;
}

void uni20__gemm_schedule(uni20__gemm_output *outputs, int64_t count, const uni20__op *op)
{
    const costs *cost = uni20__op_on_gpu(op) ? &gpu_costs : &host_costs;
    int64_t large = 0;
    for (int64_t i = 0; i < count; ++i) {
        outputs[i].by_blas = outputs[i].fits && is_large(&outputs[i], cost);
        large += outputs[i].by_blas;
    }
    qsort(outputs, (size_t)count, sizeof *outputs, by_schedule);
    for (int64_t i = count_too_deep(outputs + large, count - large, cost); i-- > 0;)
        outputs[large + i].by_blas = true;
}

int64_t uni20__gemm_count_tiles(const uni20__gemm_output *output, int edge)
{
    const int64_t *extents = output->block->extents;
    return uni20__divide_up(extents[0], edge) * uni20__divide_up(extents[1], edge);
}

int uni20__gemm_choose_edge(const uni20__gemm_output *outputs, int64_t count, const uni20__op *op)
{
    if (!uni20__op_on_gpu(op))
        return UNI20__GEMM_EDGE;
    const int processors = uni20__device_properties(uni20__op_device(op))->processors;
    int64_t missing = (int64_t)processors * TILES_PER_PROCESSOR;
    for (int64_t i = 0; i < count && missing > 0; ++i)
        missing -= uni20__gemm_count_tiles(&outputs[i], UNI20__GEMM_EDGE);
    return missing > 0 ? UNI20__GEMM_EDGE / 2 : UNI20__GEMM_EDGE;
}
