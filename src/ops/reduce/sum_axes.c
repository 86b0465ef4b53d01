/* Sums over chosen axes. */
#include <uni20/reduce.h>

#include <uni20/config.h>

#include "ops/common/staging.h"
#include "ops/common/touch.h"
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

static void report_touches(uni20_stream *stream, const uni20__sum_pass *pass)
{
    uni20__loop loop = {
        .rank = pass->rank + 1,
        .operands = pass->terms > 0 ? 2 : 1,
        .data = {pass->to, (char *)pass->from},
        .element_sizes = {(int)uni20__dtype_size(pass->to_dtype),
                          (int)uni20__dtype_size(pass->from_dtype)},
    };
    for (int a = 0; a < pass->rank; ++a)
        loop.axes[a] =
            (uni20__loop_axis){pass->axes[a].extent, {pass->axes[a].to, pass->axes[a].from}};
    loop.axes[pass->rank] = (uni20__loop_axis){pass->splits, {pass->split_stride}};
    uni20__touch_loop(stream, &loop);
}

static uni20_status launch_pass(const uni20__submission *submission, const uni20__sum_pass *pass)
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
    };
    if (uni20__touch_hook)
        report_touches(submission->stream, pass);
    return uni20__submit_launch(submission, &launch);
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

uni20_status uni20__sum_axes_submit(const uni20__submission *submission, uni20__sum_pass *pass,
                                    const uni20__placed *out, char *scratch)
{
    const unsigned splits = splits_of(pass, out);
    if (splits == 1)
        return launch_pass(submission, pass);
    uni20__sum_pass second;
    uni20__sum_pass_split(pass, &second, splits, scratch);
    const uni20_status status = launch_pass(submission, pass);
    return status ? status : launch_pass(submission, &second);
}

/* `sums` is the output, or a temporary that is then copied to it. */
static uni20_status submit(uni20_stream *stream, const job *work, const uni20__placed *sums)
{
    uni20__claim claims[4] = {uni20__claim_of(&work->out, true), uni20__claim_of(&work->x, false)};
    int count = 2;
    if (sums != &work->out)
        claims[count++] = uni20__claim_of(sums, true);
    uni20__sum_pass pass;
    char *scratch = NULL;
    uni20__submission submission;
    uni20_status status = uni20__sum_axes_plan(&pass, sums, &work->x, work->summed)
                              ? uni20__scratch_claim(claims, count++, &scratch, &stream)
                              : UNI20_OK;
    if (!status)
        status = uni20__submission_begin(&submission, stream, claims, count);
    if (status)
        return status;
    status = uni20__sum_axes_submit(&submission, &pass, sums, scratch);
    if (!status && sums != &work->out)
        status = uni20__map_copy(&submission, &work->out, sums);
    return uni20__submission_end(&submission, status, NULL);
}

/* The output is never the larger of the two, so it is the one to go through a temporary. */
static uni20_status submit_staged(uni20_stream *stream, const job *work)
{
    int64_t strides[UNI20_MAX_RANK];
    uni20__packed_strides(strides, work->out.view);
    uni20__temporary sums;
    const uni20_status status = uni20__temporary_create(&sums, stream, &work->out, strides);
    return status ? status : uni20__temporary_destroy(&sums, submit(stream, work, &sums.placed));
}

uni20_status uni20_sum_axes(uni20_stream *stream, uni20_tensor out, uni20_tensor x, int count,
                            const int *axes)
{
    job work;
    uni20_status status = uni20__operation_begin(__func__, stream);
    if (!status)
        status = uni20__operand_check(&work.out, stream, &out, true, 0, "out");
    if (!status)
        status = uni20__operand_check(&work.x, stream, &x, false, 0, "x");
    if (!status)
        status = check_axes(&work, count, axes);
    if (!status)
        status = check_output(&work);
    if (status)
        return status;
    if (work.out.size == 0)
        return uni20__take_turn(stream, &work.out, &work.x, NULL);
    return uni20__overlap_of(&work.out, &work.x) == UNI20__DISJOINT
               ? submit(stream, &work, &work.out)
               : submit_staged(stream, &work);
}
