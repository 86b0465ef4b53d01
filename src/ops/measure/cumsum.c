/* Cumulative sums along an axis. cumsum.h describes the plan. */
#include <uni20/measure.h>

#include <stdlib.h>

#include <uni20/config.h>

#include "ops/map/elementwise.h"
#include "ops/measure/cumsum.h"

enum {
    AMPLE_BYTES = 1 << 15, /* groups times an element's size: so many keep any GPU's memory busy */
    MOST_SEGMENTS = 1 << 15, /* of all groups together */
    LEAST_TURNS = 8,         /* of a segment, each a batch */
    MOST_PASSES = 4,         /* since a segment has 64 elements or more */
    MOST_BLOCKS = 1 << 16    /* beyond these, a warp takes several tasks */
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* A warp's bits follow the output's memory order, so that it writes neighbours. */
static void share_warp(uni20__cumsum_pass *pass)
{
    int64_t faster = 1;
    for (int a = 0; a < pass->rank && pass->axes[a].to < llabs(pass->step.to); ++a)
        faster *= (int64_t)pass->axes[a].extent.value;
    const int pair_bits = (int)uni20__bits_below((uint64_t)uni20__divide_up(pass->length, 2));
    pass->line_bits = (int)smaller(uni20__bits_below((uint64_t)faster), UNI20__SUM_WARP_BITS);
    pass->position_bits = (int)smaller(pair_bits, UNI20__SUM_WARP_BITS - pass->line_bits);
    pass->depth = (int)smaller(pair_bits - pass->position_bits, UNI20__CUMSUM_DEPTHS - 1);
    const int group = (UNI20__CUMSUM_BATCH / (2 << pass->depth))
                      << (UNI20__SUM_WARP_BITS - pass->position_bits);
    pass->groups = uni20__divisor64_of((uint64_t)uni20__divide_up(pass->lines, group));
}

/* x has elements. The pass has one segment. */
static void plan(uni20__cumsum_pass *pass, const uni20__placed *out, const uni20__placed *x,
                 int axis)
{
    const uni20_tensor *view = x->view;
    const int64_t length = view->extents[axis], size = uni20__dtype_size(view->dtype);
    *pass = (uni20__cumsum_pass){.dtype = view->dtype,
                                 .conjugate = view->conjugate,
                                 .length = length,
                                 .segments = 1,
                                 .segment_length = length};
    if (length > 1)
        pass->step =
            (uni20__sum_offsets){view->strides[axis] * size, out->view->strides[axis] * size};
    uni20_tensor others = *view;
    others.extents[axis] = 1;
    const uni20__loop_operand operands[] = {{out->data, out->view->strides, (int)size},
                                            {x->data, view->strides, (int)size}};
    uni20__loop loop;
    uni20__loop_init(&loop, view->rank, others.extents, operands, 2);
    pass->to = loop.data[0];
    pass->from = loop.data[1];
    pass->lines = loop.size;
    pass->rank = loop.rank;
    for (int a = 0; a < loop.rank; ++a)
        pass->axes[a] = (uni20__sum_axis){uni20__divisor64_of((uint64_t)loop.axes[a].extent),
                                          loop.axes[a].strides[1], loop.axes[a].strides[0]};
    share_warp(pass);
}

/* Cuts the lines into segments, if they are long and too few for a GPU. Tells whether it did. */
static bool cut(uni20__cumsum_pass *pass)
{
    const int64_t groups = (int64_t)pass->groups.value;
    const int64_t turn = (int64_t)UNI20__CUMSUM_BATCH << pass->position_bits;
    const int64_t turns = uni20__divide_up(pass->length, turn);
    const int64_t wanted = smaller(MOST_SEGMENTS / groups, turns / LEAST_TURNS);
    if (wanted < 2 || groups >= AMPLE_BYTES / uni20__dtype_size(pass->dtype))
        return false;
    pass->segment_length = uni20__divide_up(turns, wanted) * turn;
    pass->segments = uni20__divide_up(pass->length, pass->segment_length);
    return true;
}

static uni20_dtype total_dtype(const uni20__cumsum_pass *pass)
{
    return uni20_dtype_is_complex(pass->dtype) ? UNI20_C128 : UNI20_F64;
}

/* Gives a pass with segments its totals, and plans the next pass, which sums them in place. */
static uni20_status plan_totals(uni20__op *op, uni20__cumsum_pass *pass, uni20__cumsum_pass *next)
{
    const uni20_tensor like = {.dtype = total_dtype(pass),
                               .rank = 2,
                               .extents = {pass->segments, pass->lines},
                               .strides = {pass->lines, 1}};
    uni20__own_view *totals = NULL;
    const uni20_status status = uni20__op_temporary(op, &totals, &like, like.strides);
    if (status)
        return status;
    pass->totals = (double *)totals->placed.data;
    plan(next, &totals->placed, &totals->placed, 0);
    return UNI20_OK;
}

static void list_ranges(const uni20__cumsum_pass *pass, uni20__range_sink *sink, bool totals_only)
{
    const int size = (int)uni20__dtype_size(pass->dtype);
    uni20__loop loop = {.rank = pass->rank + 1,
                        .operands = 2,
                        .data = {totals_only ? (char *)pass->from : pass->to, (char *)pass->from},
                        .element_sizes = {size, size}};
    for (int a = 0; a <= pass->rank; ++a) {
        const uni20__sum_axis axis =
            a < pass->rank ? pass->axes[a]
                           : (uni20__sum_axis){
                                 {.value = (uint64_t)pass->length}, pass->step.from, pass->step.to};
        loop.axes[a] = (uni20__loop_axis){(int64_t)axis.extent.value,
                                          {totals_only ? axis.from : axis.to, axis.from}};
    }
    uni20__list_loop(sink, &loop, !totals_only);
    if (pass->totals)
        sink(pass->totals,
             (size_t)(pass->segments * pass->lines * uni20__dtype_size(total_dtype(pass))),
             totals_only);
}

static void list_totals_ranges(const void *pass, uni20__range_sink *sink)
{
    list_ranges(pass, sink, true);
}

static void list_sums_ranges(const void *pass, uni20__range_sink *sink)
{
    list_ranges(pass, sink, false);
}

static uni20_status launch_pass(const uni20__op *op, const uni20__cumsum_pass *pass,
                                bool totals_only)
{
    const int instance = (int)pass->dtype - UNI20_F32;
    const int64_t tasks = (int64_t)pass->groups.value * pass->segments;
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .kernel = totals_only ? uni20__kernels_of_cumsum[instance].totals
                              : uni20__kernels_of_cumsum[instance].sums[pass->depth],
#endif
        .routine = uni20__cumsum_routines[instance],
        .params = pass,
        .params_size = sizeof *pass,
        .blocks = (unsigned)smaller(uni20__divide_up(tasks, UNI20__CUMSUM_WARPS), MOST_BLOCKS),
        .threads = UNI20__CUMSUM_THREADS,
        .list_ranges = totals_only ? list_totals_ranges : list_sums_ranges,
        .plan = pass,
    };
    return uni20__op_launch(op, &launch);
}

static uni20_status accumulate(uni20__op *op, const uni20__placed *out, const uni20__placed *x,
                               int axis)
{
    uni20__op_writes(op, out);
    uni20__op_reads(op, x);
    if (out->size == 0)
        return uni20__op_lease(op);
    uni20__own_view *staged = NULL;
    uni20_status status = UNI20_OK;
    if (uni20__needs_staging(out, x)) {
        int64_t strides[UNI20_MAX_RANK];
        uni20__packed_strides(strides, out->view);
        if ((status = uni20__op_temporary(op, &staged, out->view, strides)))
            return status;
    }
    const uni20__placed *sums = staged ? &staged->placed : out;
    uni20__cumsum_pass passes[MOST_PASSES];
    int last = 0;
    plan(&passes[0], sums, x, axis);
    for (; uni20__op_on_gpu(op) && last + 1 < MOST_PASSES && cut(&passes[last]); ++last)
        if ((status = plan_totals(op, &passes[last], &passes[last + 1])))
            return status;
    status = uni20__op_lease(op);
    for (int i = 0; i < last && !status; ++i)
        status = launch_pass(op, &passes[i], true);
    for (int i = last; i >= 0 && !status; --i)
        status = launch_pass(op, &passes[i], false);
    return status || !staged ? status : uni20__map_copy(op, out, sums);
}

uni20_status uni20_cumsum(uni20_stream *stream, uni20_tensor out, uni20_tensor x, int axis)
{
    uni20__op op;
    uni20__placed output, input;
    uni20_status status = uni20__op_begin(&op, __func__, stream);
    if (!status)
        status = uni20__operand_check(&output, stream, &out, true, 0, "out");
    if (!status)
        status = uni20__operand_check(&input, stream, &x, false, 0, "x");
    if (!status && (axis < 0 || axis >= x.rank))
        status =
            uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS, "axis is %d, but x has rank %d", axis, x.rank);
    if (!status)
        status = uni20__operands_match(&output, &input);
    return uni20__op_end(&op, status ? status : accumulate(&op, &output, &input, axis));
}
