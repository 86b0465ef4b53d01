/* Whether views share memory. The exact question is NP-hard, so the search for an answer is
 * bounded; the views that slicing and permuting make of a dense tensor take a few steps. */
#ifndef UNI20_TENSOR_OVERLAP_H
#define UNI20_TENSOR_OVERLAP_H

#include "tensor/check.h"

typedef enum uni20__overlap {
    UNI20__DISJOINT,
    UNI20__OVERLAPPING,
    UNI20__UNDECIDED
} uni20__overlap;

/* Whether two indices of a checked view, which has elements, give one element. */
uni20__overlap uni20__self_overlap(const uni20_tensor *view);

/* Whether two views, of any dtypes, share a byte. */
uni20__overlap uni20__overlap_of(const uni20__placed *a, const uni20__placed *b);

#endif
