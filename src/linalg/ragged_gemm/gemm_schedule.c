/* Decides which outputs go to BLAS, a call for each term, and which to our tiles. Only the shapes
 * and the device count, so a plan always adds in the same order. */
#include <math.h>

#include "base/memory.h"
#include "linalg/ragged_gemm/gemm_plan.h"
#include "ragged/sort.h"

enum {
    MOST_SINGLE_CALLS = 512
};

/* Rough costs in microseconds. */
typedef struct costs {
    double call;         /* of BLAS, whatever the size */
    double tiled, blas;  /* of a real multiply-add, while the device is full */
    double idle;         /* elements of c that a call wastes, since it has the device to itself */
    double step;         /* of one step in depth, which a tile takes after the last */
    int64_t granularity; /* a tile costs as if its extents were multiples of this power of 2 */
} costs;

static const costs tensor_core_costs = {12, 4.2e-8, 3.4e-8, 1e6, 0.04, 16};
static const costs gpu_costs = {12, 1.6e-7, 4e-8, 2.5e5, 0.04, 16};
static const costs host_costs = {1, 6e-4, 1e-4, 0, 0, 1};

static const costs *costs_of(const uni20__op *op, uni20_dtype dtype)
{
    if (!uni20__op_on_gpu(op))
        return &host_costs;
    const int capability = uni20__device_properties(uni20__op_device(op))->compute_capability;
    return capability >= 80 && uni20_dtype_real(dtype) == UNI20_F64 ? &tensor_core_costs
                                                                    : &gpu_costs;
}

static double padded(int64_t extent, const costs *cost)
{
    return (double)((extent + cost->granularity - 1) & -cost->granularity);
}

/* Real multiply-adds for each element. */
static double steps_of(const uni20__gemm_output *output)
{
    return output->depth *
           (output->block->dtype == UNI20_C64 || output->block->dtype == UNI20_C128 ? 4 : 1);
}

static double tiled_time(const uni20__gemm_output *output, const costs *cost)
{
    const int64_t *extents = output->block->extents;
    return steps_of(output) * padded(extents[0], cost) * padded(extents[1], cost) * cost->tiled;
}

static double blas_time(const uni20__gemm_output *output, const costs *cost, double idle)
{
    return (double)output->term_count * cost->call +
           steps_of(output) * ((double)output->block->size + idle) * cost->blas;
}

/* BLAS rounds the output after each term, so it is not given very many in single precision. */
static bool fits(const uni20__gemm_output *output)
{
    if (output->term_count > MOST_SINGLE_CALLS &&
        uni20_dtype_real(output->block->dtype) == UNI20_F32)
        return false;
    for (uint32_t i = 0; i < output->term_count; ++i) {
        const uni20__product product = uni20__gemm_product_of(output->terms[i]);
        if (!uni20__gemm_fits(&product))
            return false;
    }
    return output->term_count > 0;
}

/* The bits of a positive double rise with it. */
static uint64_t shallowness(const void *output)
{
    uint64_t bits;
    memcpy(&bits, &((const uni20__gemm_output *)output)->depth, sizeof bits);
    return ~bits;
}

/* The launch lasts at least as long as its deepest tile, however small, whereas BLAS splits a long
 * sum. This gives how many of the sorted outputs are best left to BLAS for that reason. `tiles` is
 * the time of all the tiles together. */
static int64_t count_too_deep(uni20__gemm_output *const *outputs, int64_t count, const costs *cost,
                              double tiles)
{
    double calls = 0, least = INFINITY;
    int64_t best = 0;
    for (int64_t taken = 0;; ++taken) {
        const double deepest = taken < count ? outputs[taken]->depth * cost->step : 0;
        const double total = calls + (deepest > tiles ? deepest : tiles);
        if (total < least) {
            least = total;
            best = taken;
        }
        if (taken == count || deepest <= tiles || !fits(outputs[taken]))
            return best;
        calls += blas_time(outputs[taken], cost, 0);
        tiles -= tiled_time(outputs[taken], cost);
    }
}

/* An output whose tile takes less time than a call is not looked at. */
static uni20_status split_deepest(uni20__gemm_output *outputs, int64_t count, const costs *cost,
                                  double tiles)
{
    uni20__gemm_output **deep = uni20__malloc((size_t)count, sizeof(void *));
    if (!deep)
        return UNI20_ERROR_OUT_OF_MEMORY;
    int64_t found = 0;
    for (uni20__gemm_output *each = outputs; each < outputs + count; ++each)
        if (!each->by_blas && each->depth * cost->step > cost->call)
            deep[found++] = each;
    const uni20_status status = uni20__sort((const void **)deep, found, shallowness);
    for (int64_t i = status ? 0 : count_too_deep(deep, found, cost, tiles); i-- > 0;)
        deep[i]->by_blas = true;
    uni20__free((void *)deep);
    return status;
}

uni20_status uni20__gemm_schedule(uni20__gemm_output *outputs, int64_t count, const uni20__op *op)
{
    if (count == 0)
        return UNI20_OK;
    const costs *cost = costs_of(op, outputs->block->dtype);
    double tiles = 0;
    for (uni20__gemm_output *each = outputs; each < outputs + count; ++each) {
        const double tiled = tiled_time(each, cost);
        each->by_blas = blas_time(each, cost, cost->idle) < tiled && fits(each);
        tiles += each->by_blas ? 0 : tiled;
    }
    return split_deepest(outputs, count, cost, tiles);
}
