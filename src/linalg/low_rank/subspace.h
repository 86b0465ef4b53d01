/* Subspace iteration for the leading singular triplets. Its steps are public calls, so they change
 * the name that messages begin with. */
#ifndef UNI20_LINALG_LOW_RANK_SUBSPACE_H
#define UNI20_LINALG_LOW_RANK_SUBSPACE_H

#include <uni20/low_rank.h>

#include "ops/common/op.h"

/* What the latest triplets are like. All but `rate` are relative to the largest value. */
typedef struct uni20__subspace_state {
    double residual;      /* of the wanted triplets */
    double next_residual; /* of the triplet after them */
    double gap;           /* between its value and the last wanted one */
    double rate;          /* the factor by which an iteration should shrink the residual */
} uni20__subspace_state;

/* The tensors are temporaries of `op`. */
typedef struct uni20__subspace {
    uni20__op *op;
    uni20_tensor a;
    int64_t wanted, width;
    uni20_tensor u, s, vh;  /* `width` triplets; between checks, u is only a basis */
    uni20_tensor projected; /* adjoint(u) a */
    uni20_tensor rows;      /* an orthonormal basis for the rows of `projected` */
    uni20_tensor image;     /* a adjoint(rows) */
    uni20_tensor small;     /* width x width */
    uni20_tensor figures;   /* `s`, and then two norms */
    uni20__subspace_state state;
    int64_t iterations;
} uni20__subspace;

/* Replaces the tensors by new ones of this width, which is more than `wanted`. The basis is
 * `start`, which may be NULL, and then random vectors. */
uni20_status uni20__subspace_begin(uni20__subspace *x, int64_t width, const uni20_tensor *start,
                                   uint64_t seed);

/* Iterates `count` times, which is at least once, and then finds the triplets and their state. */
uni20_status uni20__subspace_advance(uni20__subspace *x, int64_t count);

/* Finds the triplets and their residual by the whole SVD instead. */
uni20_status uni20__subspace_solve_whole(uni20__subspace *x);

/* Does all of the above, as the options say; none of them is left at a default of zero but
 * `max_iterations`. The caller sets `op`, `a` and `wanted`, and zeros the rest. */
uni20_status uni20__subspace_iterate(uni20__subspace *x, const uni20_low_rank_options *options);

/* The first `count` elements along an axis. */
static inline uni20_tensor uni20__subspace_front(uni20_tensor view, int axis, int64_t count)
{
    view.extents[axis] = count;
    return view;
}

#endif
