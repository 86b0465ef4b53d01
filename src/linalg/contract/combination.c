/* The elementwise pass that applies a contraction's scalars, where its product could not. */
#include "linalg/contract/contraction.h"
#include "ops/map/elementwise.h"

void uni20__combination_describe(uni20__combination *made, const uni20__placed *c,
                                 const uni20__placed *x, const uni20__contraction_operands *with)
{
    uni20__map_job *job = &made->job;
    const uni20_dtype dtype = c->view->dtype;
    *job = (uni20__map_job){.operation = &uni20__copy_operation, .tensors = {c, x}};
    const bool reads_c = !uni20__scalar_is_zero(&with->beta);
    if (!reads_c && uni20__scalar_is_one(&with->alpha) && x->view->dtype == dtype)
        return;
    job->operation = reads_c ? &uni20__axpby_operation : &uni20__scale_operation;
    job->tensors[2] = reads_c ? c : NULL;
    job->instance = (int)dtype - UNI20_F32;
    uni20__contraction_scalars(made->scalars, dtype, &with->alpha, &with->beta);
    job->scalars = made->scalars;
    if (with->alpha.on_device)
        job->tensors[UNI20__MAX_OPERANDS] = &with->tensors[UNI20__ALPHA];
    if (with->beta.on_device)
        job->tensors[UNI20__MAX_OPERANDS + 1] = &with->tensors[UNI20__BETA];
}
