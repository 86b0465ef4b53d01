/* Plans of sums: each output block is a sum of coefficients times blocks of any strides. Such a
 * plan's `detail` is its uni20__sums_table. */
#ifndef UNI20_RAGGED_SUMS_SUMS_H
#define UNI20_RAGGED_SUMS_SUMS_H

#include "ragged/plan.h"
#include "ragged/sums/params.h"

extern const uni20__plan_kind uni20__sums_plans;

#endif
