/* Sums, and other reductions, over chosen axes. */
#include "ops/reduce/sum_axes.h"

#include "ops/map/elementwise.h"
#include "tensor/overlap.h"

/* A checked call. */
typedef struct job {
    const uni20__axes_reduction *reduction;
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
    uni20_tensor kept = {.dtype = work->reduction->real ? uni20_dtype_real(x->dtype) : x->dtype};
    for (int axis = 0; axis < x->rank; ++axis)
        if (!(work->summed >> axis & 1))
            kept.extents[kept.rank++] = x->extents[axis];
    return uni20__operands_match(&work->out,
                                 &(uni20__placed){.view = &kept, .role = work->reduction->result});
}

/* The output has elements. If x has none, each output gets a sum of no terms. */
static void plan(uni20__sum_pass *pass, const uni20__axes_reduction *reduction,
                 const uni20__placed *out, const uni20__placed *input, uint64_t axes)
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
    const uni20__loop_operand views[] = {
        {input->data, empty ? no_strides : x->strides, (int)uni20__dtype_size(x->dtype)},
        {out->data, strides, (int)uni20__dtype_size(out->view->dtype)}};
    uni20__loop loop;
    uni20__loop_init(&loop, x->rank, extents, views, 2);
    *pass = (uni20__sum_pass){
        .reduction = reduction, .instance = (int)x->dtype - UNI20_F32, .conjugate = x->conjugate};
    uni20__sum_pass_init(pass, &loop);
    if (empty)
        pass->run_length = 0;
}

static void list_ranges(const void *plan, uni20__range_sink *sink)
{
    const uni20__sum_pass *pass = plan;
    const bool reads = pass->run_length > 0;
    uni20__loop loop = {
        .rank = pass->rank + 2,
        .operands = reads ? 2 : 1,
        .data = {pass->to, (char *)pass->from},
        .element_sizes = {pass->to_size, pass->from_size},
    };
    for (int a = 0; a < pass->rank; ++a)
        loop.axes[a] = (uni20__loop_axis){(int64_t)pass->axes[a].extent.value,
                                          {pass->axes[a].to, pass->axes[a].from}};
    loop.axes[pass->rank] = (uni20__loop_axis){pass->splits, {pass->split_stride}};
    loop.axes[pass->rank + 1] =
        (uni20__loop_axis){2, {0, reads ? pass->run[pass->run_length - 1] : 0}};
    uni20__list_loop(sink, &loop, 1);
}

static const void *kernel_of(const uni20__sum_pass *pass, bool joins)
{
    if (!pass->reduction->kernels)
        return NULL;
    const uni20__axes_kernels *kernels = &pass->reduction->kernels[pass->instance];
    if (joins)
        return kernels->totals;
    if (uni20__sum_pass_is_short(pass))
        return kernels->short_sums;
    return pass->run_length > 1 ? kernels->runs : kernels->terms;
}

/* A pass that `joins` reads the totals of another. */
static uni20_status launch_pass(const uni20__op *op, const uni20__sum_pass *pass, bool joins)
{
    const uni20__launch launch = {
        .kernel = kernel_of(pass, joins),
        .routine = pass->reduction->routines[pass->instance],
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
    plan(pass, &uni20__sum_axes_reduction, out, x, axes);
    return splits_of(pass, out) > 1;
}

uni20_status uni20__sum_axes_launch(const uni20__op *op, uni20__sum_pass *pass,
                                    const uni20__placed *out)
{
    const unsigned splits = splits_of(pass, out);
    if (splits == 1)
        return launch_pass(op, pass, false);
    uni20__sum_pass second;
    uni20__sum_pass_split(pass, &second, splits, op->scratch);
    const uni20_status status = launch_pass(op, pass, false);
    return status ? status : launch_pass(op, &second, true);
}

/* Where the two overlap, the output goes through a temporary, since it is never the larger. */
static uni20_status reduce(uni20__op *op, const job *work)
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
    plan(&pass, work->reduction, sums, &work->x, work->summed);
    op->wants_scratch = splits_of(&pass, sums) > 1;
    if (!(status = uni20__op_lease(op)))
        status = uni20__sum_axes_launch(op, &pass, sums);
    return status || !staged ? status : uni20__map_copy(op, &work->out, sums);
}

uni20_status uni20__reduce_axes(const char *name, const uni20__axes_reduction *reduction,
                                uni20_stream *stream, const uni20_tensor *out,
                                const uni20_tensor *x, int count, const int *axes)
{
    uni20__op op;
    job work = {.reduction = reduction};
    uni20_status status = uni20__op_begin(&op, name, stream);
    if (!status)
        status = uni20__operand_check(&work.out, stream, out, true, 0, "out");
    if (!status)
        status = uni20__operand_check(&work.x, stream, x, false, 0, "x");
    if (!status)
        status = check_axes(&work, count, axes);
    if (!status)
        status = check_output(&work);
    return uni20__op_end(&op, status ? status : reduce(&op, &work));
}
