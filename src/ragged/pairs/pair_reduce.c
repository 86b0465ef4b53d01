/* Dot and norm over all of a plan's blocks. The items that a CUDA block takes depend on the plan
 * alone, so every run gives the same bits. */
#include "ops/reduce/reduce.h"
#include "ragged/pairs/pairs.h"

static uni20_status check_out(uni20__placed *placed, const uni20__plan_run *run,
                              const uni20_tensor *out, bool real)
{
    const uni20_dtype dtype = run->plan->dtype;
    const uni20_status status = uni20__operand_check(
        placed, run->op.stream, out, true, dtype && real ? uni20_dtype_real(dtype) : dtype, "out");
    if (status)
        return status;
    if (out->rank != 0)
        return uni20__fail(UNI20_ERROR_RANK, "out has rank %d, but must have rank 0", out->rank);
    if (real && uni20_dtype_is_complex(out->dtype))
        return uni20__fail(UNI20_ERROR_DTYPE, "out has dtype %s, but must be real",
                           uni20_dtype_name(out->dtype));
    return UNI20_OK;
}

static uni20_status launch(uni20__plan_run *run, const uni20__placed *out,
                           const uni20__reduction *reduction, const void *const *kernels)
{
    const int instance = (int)(run->plan->dtype ? run->plan->dtype : out->view->dtype) - UNI20_F32;
    uni20__pair_params params = {.reduce.out = out->data,
                                 .line = reduction->routines[instance].line,
                                 .finish = reduction->routines[instance].finish,
                                 .operands = reduction->inputs};
    uni20__reduce_passes passes = {
        .first = uni20__pair_launch(&params, run, kernels ? kernels[instance] : NULL,
                                    reduction->inputs > 1 ? 3 : 1),
        .arguments = &params.reduce,
        .totals_kernel = kernels ? reduction->kernels[instance].totals : NULL,
        .out_size = (int)uni20__placed_bytes(out),
    };
    const unsigned items = passes.first.blocks;
    passes.first.blocks = params.reduce.blocks = items < 1 ? 1
                                                 : items < UNI20__REDUCE_MOST_BLOCKS
                                                     ? items
                                                     : UNI20__REDUCE_MOST_BLOCKS;
    uni20__op_writes(&run->op, out);
    return uni20__reduce_launch(&run->op, &passes);
}

static uni20_status reduce(const char *call, uni20_stream *stream, uni20_batch *plan,
                           const uni20_tensor *out, const uni20_buffer *inputs,
                           const uni20__reduction *reduction, const void *const *kernels)
{
    static const char *const roles[] = {"x", "y"};
    uni20__plan_run run;
    uni20__placed placed;
    uni20_status status = uni20__op_begin(&run.op, call, stream);
    if (!status)
        status = uni20__run_bind(&run, plan, &uni20__read_pairs, reduction->inputs, inputs, roles);
    if (!status)
        status = check_out(&placed, &run, out, reduction->real);
    return uni20__op_end(&run.op, status ? status : launch(&run, &placed, reduction, kernels));
}

uni20_status uni20_batch_dot(uni20_stream *stream, uni20_batch *batch, uni20_tensor out,
                             uni20_buffer x, uni20_buffer y)
{
    return reduce(__func__, stream, batch, &out, (const uni20_buffer[]){x, y},
                  &uni20__dot_reduction, UNI20__PAIR_KERNELS(dot));
}

uni20_status uni20_batch_norm(uni20_stream *stream, uni20_batch *batch, uni20_tensor out,
                              uni20_buffer x)
{
    return reduce(__func__, stream, batch, &out, &x, &uni20__norm_reduction,
                  UNI20__PAIR_KERNELS(norm));
}
