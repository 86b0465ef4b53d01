/* Runs a plan of sums. */
#include <uni20/config.h>

#include "ragged/sums/sums.h"

static uni20_status launch(uni20__plan_run *run)
{
    const uni20__sums_table *table = run->plan->detail;
    const uni20_status status = uni20__run_lease(run);
    if (status || table->output_count == 0)
        return status;
    const uni20__sums_params params = {run->arguments, *table};
    const uni20__launch sums = {
#if UNI20_WITH_CUDA
        .kernel = uni20__sums_kernels[run->plan->dtype - UNI20_F32],
#endif
        .routine = uni20__sums_routines[run->plan->dtype - UNI20_F32],
        .params = &params,
        .params_size = sizeof params,
        .blocks = (unsigned)uni20__divide_up(table->shares, UNI20__SUMS_THREADS / 32),
        .threads = UNI20__SUMS_THREADS,
        .list_ranges = uni20__run_list_ranges,
        .plan = run,
    };
    return uni20__op_launch(&run->op, &sums);
}

uni20_status(uni20_batch_sum)(uni20_stream *stream, uni20_batch *batch, uni20_buffer y,
                              uni20_scalar alpha, uni20_buffer x, uni20_buffer weights,
                              uni20_scalar beta)
{
    const uni20__plan_kind *kind = &uni20__sums_plans;
    uni20__plan_run run;
    uni20_status status = uni20__op_begin(&run.op, __func__, stream);
    if (!status)
        status = uni20__run_bind(&run, batch, kind, batch ? batch->list_count : 0,
                                 (const uni20_buffer[]){y, x, weights}, kind->names);
    if (!status)
        status = uni20__run_bind_scalars(&run, &alpha, &beta);
    return uni20__op_end(&run.op, status ? status : launch(&run));
}
