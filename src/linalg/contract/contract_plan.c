/* From a contraction's modes and operands to its plan. */
#include "linalg/contract/contraction.h"
#include "tensor/overlap.h"

/* Without terms alpha is never read. */
static void describe(uni20__contraction *work, const uni20__contraction_operands *operands,
                     bool terms)
{
    const uni20__placed *tensors = operands->tensors, *c = &tensors[UNI20__C];
    work->dtype = c->view->dtype;
    work->machine = uni20__machine_of(uni20__device_properties(c->device));
    work->rates = uni20__rates_of(&work->machine, work->dtype);
    work->on_gpu = work->machine.processors > 0;
    work->reads_c = !uni20__scalar_is_zero(&operands->beta);
    work->scales = !uni20__scalar_is_one(&operands->alpha);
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
    describe(work, operands, terms);
    work->choice = (uni20__contraction_choice){.method = UNI20__NOTHING};
    if (tensors[UNI20__C].size == 0 || (!terms && uni20__scalar_is_one(&operands->beta)))
        return;
    if (!terms)
        uni20__modes_drop_inputs(work);
    uni20__modes_simplify(work);
    if (terms)
        uni20__contraction_choose(&work->choice, work);
    else
        work->choice = (uni20__contraction_choice){
            .method = UNI20__SCALING, .wide = UNI20__A, .pointwise = true};
    switch (work->choice.method) {
    case UNI20__BLAS:
        uni20__blas_plan(work);
        break;
    case UNI20__GATHER:
        uni20__gather_plan(work);
        break;
    case UNI20__SCALING:
    case UNI20__FUSED:
        uni20__fused_plan(work);
        break;
    default:
        uni20__modes_pack_in_order(work, work->choice.packed);
    }
    work->packed |= work->overlapping & work->on_device;
}
