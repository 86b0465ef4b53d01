/* From a contraction's modes and operands to its plan. */
#include "linalg/contract/contraction.h"
#include "tensor/overlap.h"

static bool is_complex_scalar(const uni20_scalar *scalar, const uni20__placed *source)
{
    return scalar->im != 0 || (source->view && uni20_dtype_is_complex(source->view->dtype));
}

/* Has a complex c, and its complex input if it has one, seen as real numbers. */
static void take_apart(uni20__contraction *work, const uni20__contraction_operands *operands)
{
    const uni20__placed *tensors = operands->tensors;
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k)
        work->in_parts |= (unsigned)(tensors[k].view->dtype == work->dtype) << k;
    work->dtype = uni20_dtype_real(work->dtype);
    uni20__modes_take_apart(work);
    const bool has_parts = uni20__parts_mode(work);
    work->unfinished = !has_parts || work->conjugated & work->in_parts ||
                       is_complex_scalar(&operands->alpha, &tensors[UNI20__ALPHA]) ||
                       is_complex_scalar(&operands->beta, &tensors[UNI20__BETA]);
    if (!work->unfinished)
        return;
    work->must_pack = work->reads_c || !has_parts ? UNI20__IN_C : 0;
    work->reads_c = work->scales = false;
}

/* Without terms alpha is never read. */
static void describe(uni20__contraction *work, const uni20__contraction_operands *operands,
                     bool terms)
{
    const uni20__placed *tensors = operands->tensors, *c = &tensors[UNI20__C];
    work->dtype = c->view->dtype;
    work->machine = uni20__machine_of(uni20__device_properties(c->device));
    work->on_gpu = work->machine.processors > 0;
    work->reads_c = !uni20__scalar_is_zero(&operands->beta);
    work->scales = !uni20__scalar_is_one(&operands->alpha);
    work->conjugated = work->on_device = work->overlapping = work->identical = work->packed =
        work->lone = work->in_parts = work->must_pack = 0;
    work->unfinished = false;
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
    if (terms && (tensors[UNI20__A].view->dtype != work->dtype ||
                  tensors[UNI20__B].view->dtype != work->dtype))
        take_apart(work, operands);
    work->rates = uni20__rates_of(&work->machine, work->dtype);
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
