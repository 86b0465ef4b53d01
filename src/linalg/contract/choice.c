/* Chooses a contraction's method, by the estimated time of each and by the memory that it takes. */
#include <math.h>

#include "linalg/contract/contraction.h"

enum {
    /* A small result has at most so many elements, and its temporaries may be so many times as
     * large, or else have so many bytes. */
    SMALL_RESULT = 1 << 14,
    SMALL_RATIO = 64,
    SMALL_BYTES = 1 << 20,
    FEW_SUMS = 1 << 10,
    LONG_SUM = 1 << 16,
    FEW_TERMS = 1 << 14
};

/* The elements of c. The reductions and the elementwise kernels take a complex number whole. */
static int64_t whole_numbers(const uni20__contraction *work)
{
    return uni20__operand_size(work, UNI20__C) / (uni20__parts_mode(work) ? 2 : 1);
}

/* With rows or columns it is an outer product, where the other kernels read an element only once.
 */
static void offer_elementwise(uni20__contraction_choice *choice, const uni20__contraction *work)
{
    const bool applies = !work->scales && !work->reads_c && !work->overlapping &&
                         !work->must_pack &&
                         uni20__kind_size(work, UNI20__BATCH) == whole_numbers(work) &&
                         uni20__kind_size(work, UNI20__DEPTH) == 1;
    choice->packed = work->lone & UNI20__DEPTH;
    choice->cost = applies ? (work->on_gpu ? 2500 : 0) + 1.05 * uni20__moving_cost(work) : INFINITY;
}

static void offer_dot(uni20__contraction_choice *choice, const uni20__contraction *work)
{
    const bool applies = whole_numbers(work) == 1 && !work->lone &&
                         uni20__kind_size(work, UNI20__DEPTH) > UNI20__FUSED_DEPTH;
    choice->packed = UNI20__IN_C;
    choice->cost = applies ? (work->on_gpu ? 4000 : 0) + uni20__moving_cost(work) : INFINITY;
}

void uni20__contraction_offer(uni20__contraction_choice *choice, uni20__contraction *work,
                              uni20__contraction_method method)
{
    *choice = (uni20__contraction_choice){.method = method};
    if (method == UNI20__ELEMENTWISE)
        offer_elementwise(choice, work);
    else if (method == UNI20__DOT)
        offer_dot(choice, work);
    else if (method == UNI20__FUSED)
        uni20__fused_offer(choice, work);
    else if (method == UNI20__BLAS)
        uni20__blas_offer(choice, work);
    else
        uni20__gather_offer(choice, work);
    choice->cost += uni20__packing_cost(work, choice->packed);
}

/* Whether a small result would take much memory: copies of its inputs, other than sums over their
 * lone modes; or for a few long sums cuBLAS's workspace. The slices add those more accurately too.
 */
static bool is_wasteful(const uni20__contraction *work, const uni20__contraction_choice *choice)
{
    if (work->on_gpu && uni20__operand_size(work, UNI20__C) <= FEW_SUMS &&
        uni20__kind_size(work, UNI20__DEPTH) >= LONG_SUM)
        return true;
    double packed = 0;
    for (int k = UNI20__A; k <= UNI20__B; ++k)
        packed += (choice->packed & ~work->lone) >> k & 1 ? uni20__operand_bytes(work, k) : 0;
    return uni20__operand_size(work, UNI20__C) <= SMALL_RESULT && packed > SMALL_BYTES &&
           packed > SMALL_RATIO * uni20__operand_bytes(work, UNI20__C);
}

static double terms_of(const uni20__contraction *work)
{
    return (double)uni20__operand_size(work, UNI20__C) *
           (double)uni20__kind_size(work, UNI20__DEPTH);
}

/* No gathering contraction is estimated to be faster than this. The search for one takes longer
 * than a small contraction, so it is left out where it cannot gain. */
static double best_hope(const uni20__contraction *work)
{
    return 16000 + fmax(1.05 * uni20__moving_cost(work),
                        1.5 * terms_of(work) / fmax(work->rates.terms, work->rates.tensor_terms));
}

/* What a gathering contraction must beat. The estimates are rough, and the search favours the
 * shapes that they flatter, so a method that takes the operands as they lie has the benefit of the
 * doubt. */
static double cost_to_beat(const uni20__contraction *work, const uni20__contraction_choice *choice)
{
    if (is_wasteful(work, choice))
        return INFINITY;
    return choice->cost * (choice->packed ? 0.92 : choice->method == UNI20__BLAS ? 0.8 : 0.88);
}

/* A dot, an elementwise product and a gate in place need no comparison. Nor does a contraction that
 * takes no longer than its launch: the estimates are fitted to large ones, and cuBLAS would cost a
 * handle and a workspace. */
void uni20__contraction_choose(uni20__contraction_choice *choice, uni20__contraction *work)
{
    uni20__contraction_offer(choice, work, UNI20__DOT);
    if (!isfinite(choice->cost))
        uni20__contraction_offer(choice, work, UNI20__ELEMENTWISE);
    if (isfinite(choice->cost))
        return;
    uni20__contraction_offer(choice, work, UNI20__FUSED);
    if (isfinite(choice->cost) && uni20__is_gate_in_place(work) &&
        !(work->identical & choice->packed))
        return;
    if (isfinite(choice->cost) && work->on_gpu && !choice->packed && terms_of(work) <= FEW_TERMS)
        return;
    uni20__contraction_choice other;
    uni20__contraction_offer(&other, work, UNI20__BLAS);
    if (other.cost < choice->cost)
        *choice = other;
    const double bar = cost_to_beat(work, choice);
    if (bar <= best_hope(work))
        return;
    uni20__contraction_offer(&other, work, UNI20__GATHER);
    if (other.cost < bar)
        *choice = other;
}
