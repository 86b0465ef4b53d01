/* What the fused and the gathering kernels both take at each launch. */
#include "linalg/contract/contraction.h"

uni20__map_arguments uni20__contraction_arguments(const uni20__contraction *work,
                                                  const uni20__contraction_operands *used)
{
    const uni20__placed *wide = &used->tensors[work->choice.wide],
                        *other = &used->tensors[uni20__other_input(work->choice.wide)];
    /* conj(x) y = conj(x conj(y)), so that nothing waits for the wide input as it is loaded. */
    uni20__map_arguments arguments = {
        .data = {used->tensors[UNI20__C].data, wide->data, other->data},
        .flips = {uni20__map_flips(work->dtype, wide->view->conjugate), 0,
                  uni20__map_flips(work->dtype, wide->view->conjugate != other->view->conjugate)}};
    uni20__contraction_scalars(arguments.scalars, work->dtype, &used->alpha, &used->beta);
    for (int k = UNI20__ALPHA; k <= UNI20__BETA; ++k)
        if (used->tensors[k].view)
            uni20__map_set_source(&arguments, k - UNI20__ALPHA, &used->tensors[k]);
    return arguments;
}

void uni20__list_scalars(uni20__range_sink *sink, const uni20__contraction_operands *used)
{
    for (int k = UNI20__ALPHA; k <= UNI20__BETA; ++k)
        if (used->tensors[k].view)
            uni20__list_addresses(sink, used->tensors[k].begin, used->tensors[k].end, false);
}
