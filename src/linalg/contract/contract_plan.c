/* Chooses how a contraction will run. */
#include "linalg/contract/contraction.h"
#include "tensor/overlap.h"

/* Without terms alpha is never read. */
static void describe(uni20__contraction *work, const uni20__placed *tensors, bool terms)
{
    const uni20__placed *c = &tensors[UNI20__C];
    work->dtype = c->view->dtype;
    work->on_gpu = uni20__device_properties(c->device)->kind == UNI20_DEVICE_CUDA;
    work->conjugated = work->on_device = work->overlapping = work->identical = work->packed =
        work->lone = 0;
    memset(work->offsets, 0, sizeof work->offsets);
    for (int k = UNI20__A; k < UNI20__CONTRACTION_TENSORS; ++k) {
        if (!tensors[k].view || (k == UNI20__ALPHA && !terms))
            continue;
        work->conjugated |= (unsigned)tensors[k].view->conjugate << k;
        work->on_device |= (unsigned)(k >= UNI20__ALPHA) << k;
        if (uni20__overlap_of(c, &tensors[k]) != UNI20__DISJOINT) {
            work->overlapping |= 1U << k;
            work->identical |= (unsigned)!uni20__needs_staging(c, &tensors[k]) << k;
        }
    }
}

void uni20__contraction_plan(uni20__contraction *work, const uni20__contraction_operands *operands)
{
    const uni20__placed *tensors = operands->tensors;
    const bool terms = tensors[UNI20__A].size > 0 && tensors[UNI20__B].size > 0 &&
                       !uni20__scalar_is_zero(&operands->alpha);
    describe(work, tensors, terms);
    work->method = UNI20__NOTHING;
    if (tensors[UNI20__C].size == 0 || (!terms && uni20__scalar_is_one(&operands->beta)))
        return;
    if (!terms)
        uni20__modes_drop_inputs(work);
    uni20__modes_simplify(work);
    if (terms && tensors[UNI20__C].size == 1 && !work->lone &&
        uni20__kind_size(work, UNI20__DEPTH) > UNI20__FUSED_DEPTH) {
        work->method = UNI20__DOT;
        uni20__modes_reset(work, UNI20__IN_C | (work->overlapping & work->on_device));
        return;
    }
    uni20__fused_choice choice = {.wide = UNI20__A, .pointwise = true};
    const unsigned blas_packed = terms ? uni20__blas_packing(work) : 0;
    work->method = !terms                                            ? UNI20__SCALING
                   : uni20__fused_choose(&choice, work, blas_packed) ? UNI20__FUSED
                                                                     : UNI20__BLAS;
    if (work->method == UNI20__BLAS)
        uni20__blas_plan(work, blas_packed);
    else
        uni20__fused_plan(work, choice);
    work->packed |= work->overlapping & work->on_device;
}
