/* Sums over chosen axes. */
#include <uni20/reduce.h>

#include <uni20/config.h>

#include "ops/map/elementwise.h"
#include "ops/reduce/sum_axes.h"
#include "ops/reduce/sum_axes_plan.h"
#include "tensor/overlap.h"

/* A checked call. */
typedef struct job {
    uni20__placed out, x;
    uint64_t summed; /* a bit for each axis of x */
} job;

static uni20_status check_axes(job *work, int count, const int *axes)
{
    const int rank = work->x.view->rank;
    if (count < 0 || count > rank)
        return uni20__fail(UNI20_ERROR_RANK, "count is %d, but x has rank %d", count, rank);
    if (count > 0 && !axes)
        return uni20__fail_null("axes");
    work->summed = 0;
    for (int i = 0; i < count; ++i) {
        if (axes[i] < 0 || axes[i] >= rank)
            return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS, "axes[%d] is %d, but x has rank %d", i,
                               axes[i], rank);
        if (work->summed >> axes[i] & 1)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "axes[%d] names axis %d again", i,
                               axes[i]);
        work->summed |= UINT64_C(1) << axes[i];
    }
    return UNI20_OK;
}

static uni20_status check_output(const job *work)
{
    const uni20_tensor *x = work->x.view;
    uni20_tensor kept = {.dtype = x->dtype};
    for (int axis = 0; axis < x->rank; ++axis)
        if (!(work->summed >> axis & 1))
            kept.extents[kept.rank++] = x->extents[axis];
    return uni20__operands_match(&work->out,
                                 &(uni20__placed){.view = &kept, .role = "the sum of x"});
}

/* The output has elements. If x has none, each output gets a sum of no terms. */
static void plan(uni20__sum_pass *pass, const uni20__placed *out, const uni20__placed *input,
                 uint64_t axes)
{
    static const int64_t no_strides[UNI20_MAX_RANK];
    const uni20_tensor *x = input->view;
    const bool empty = input->size == 0;
    int64_t extents[UNI20_MAX_RANK], strides[UNI20_MAX_RANK];
    for (int axis = 0, kept = 0; axis < x->rank; ++axis) {
        const bool summed = axes >> axis & 1;
        extents[axis] = summed && empty ? 1 : x->extents[axis];
        strides[axis] = summed ? 0 : out->view->strides[kept++];
    }
    const int size = (int)uni20__dtype_size(x->dtype);
    const uni20__loop_operand views[] = {{input->data, empty ? no_strides : x->strides, size},
                                         {out->data, strides, size}};
    uni20__loop loop;
    uni20__loop_init(&loop, x->rank, extents, views, 2);
    *pass =
        (uni20__sum_pass){.from_dtype = x->dtype, .to_dtype = x->dtype, .conjugate = x->conjugate};
    uni20__sum_pass_init(pass, &loop);
    if (empty)
        pass->terms = 0;
}

static void list_ranges(const void *plan, uni20__range_sink *sink)
{
    const uni20__sum_pass *pass = plan;
    uni20__loop loop = {
        .rank = pass->rank + 1,
        .operands = pass->terms > 0 ? 2 : 1,
        .data = {pass->to, (char *)pass->from},
        .element_sizes = {(int)uni20__dtype_size(pass->to_dtype),
                          (int)uni20__dtype_size(pass->from_dtype)},
    };
    for (int a = 0; a < pass->rank; ++a)
        loop.axes[a] = (uni20__loop_axis){(int64_t)pass->axes[a].extent.value,
                                          {pass->axes[a].to, pass->axes[a].from}};
    loop.axes[pass->rank] = (uni20__loop_axis){pass->splits, {pass->split_stride}};
    uni20__list_loop(sink, &loop, 1);
}

static uni20_status launch_pass(const uni20__op *op, const uni20__sum_pass *pass)
{
    const int instance = (int)pass->from_dtype - UNI20_F32;
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .kernel = uni20__sum_axes_kernels[instance],
#endif
        .routine = uni20__sum_axes_routines[instance],
        .params = pass,
        .params_size = sizeof *pass,
        .blocks = pass->blocks,
        .threads = UNI20__SUM_THREADS,
        .list_ranges = list_ranges,
        .plan = pass,
    };
    return uni20__op_launch(op, &launch);
}

static unsigned splits_of(const uni20__sum_pass *pass, const uni20__placed *out)
{
    const bool on_gpu = uni20__device_properties(out->device)->kind == UNI20_DEVICE_CUDA;
    return on_gpu ? uni20__sum_pass_splits(pass, UNI20__SCRATCH_BYTES) : 1;
}

bool uni20__sum_axes_plan(uni20__sum_pass *pass, const uni20__placed *out, const uni20__placed *x,
                          uint64_t axes)
{
    plan(pass, out, x, axes);
    return splits_of(pass, out) > 1;
}

uni20_status uni20__sum_axes_launch(const uni20__op *op, uni20__sum_pass *pass,
                                    const uni20__placed *out)
{
    const unsigned splits = splits_of(pass, out);
    if (splits == 1)
        return launch_pass(op, pass);
    uni20__sum_pass second;
    uni20__sum_pass_split(pass, &second, splits, op->scratch);
    const uni20_status status = launch_pass(op, pass);
    return status ? status : launch_pass(op, &second);
}

/* Where the two overlap, the output goes through a temporary, since it is never the larger. */
static uni20_status sum(uni20__op *op, const job *work)
{
    uni20__op_writes(op, &work->out);
    uni20__op_reads(op, &work->x);
    if (work->out.size == 0)
        return uni20__op_lease(op);
    uni20__own_view *staged = NULL;
    uni20_status status = UNI20_OK;
    if (uni20__overlap_of(&work->out, &work->x) != UNI20__DISJOINT) {
        int64_t strides[UNI20_MAX_RANK];
        uni20__packed_strides(strides, work->out.view);
        if ((status = uni20__op_temporary(op, &staged, work->out.view, strides)))
            return status;
    }
    const uni20__placed *sums = staged ? &staged->placed : &work->out;
    uni20__sum_pass pass;
    op->wants_scratch = uni20__sum_axes_plan(&pass, sums, &work->x, work->summed);
    if (!(status = uni20__op_lease(op)))
        status = uni20__sum_axes_launch(op, &pass, sums);
    return status || !staged ? status : uni20__map_copy(op, &work->out, sums);
}

uni20_status uni20_sum_axes(uni20_stream *stream, uni20_tensor out, uni20_tensor x, int count,
                            const int *axes)
{
    uni20__op op;
    job work;
    uni20_status status = uni20__op_begin(&op, __func__, stream);
    if (!status)
        status = uni20__operand_check(&work.out, stream, &out, true, 0, "out");
    if (!status)
        status = uni20__operand_check(&work.x, stream, &x, false, 0, "x");
    if (!status)
        status = check_axes(&work, count, axes);
    if (!status)
        status = check_output(&work);
    return uni20__op_end(&op, status ? status : sum(&op, &work));
}
