/** @file
 * Operations on symmetric tensors. symmetric.h says how results are assigned, and lists the
 * statuses that every call here may return.
 *
 *     uni20_sym_contract(stream, &rho, a, a, "lsr,lsq*->rq");
 *
 * A string of labels has an ASCII letter for each leg of each tensor, and its spaces are ignored.
 * - A `*` after an input's labels conjugates it, as uni20_sym_conjugate() would, at no cost.
 * - A `|` within a result's labels ends the rows of its matrices. Without one, the first half of
 *   its legs are the rows, rounded up. This changes the layout and the speed, but no value.
 *
 * A call's inputs have one precision, and may mix real and complex. The result is complex if an
 * input is.
 *
 * A call returns UNI20_ERROR_INVALID_ARGUMENT if its string is malformed, or if a label is not
 * where the call needs it. Two legs that are joined must have opposite directions, and the same
 * extent for each charge that both have. A sector that one of them lacks counts as zero.
 */
#ifndef UNI20_SYMMETRIC_OPERATIONS_H
#define UNI20_SYMMETRIC_OPERATIONS_H

#include <uni20/symmetric.h>

UNI20__BEGIN_DECLS

/** An operand with integers as labels. */
typedef struct uni20_sym_operand {
    uni20_sym_tensor tensor;    /**< A tensor or a view. */
    int labels[UNI20_MAX_LEGS]; /**< One for each leg. Any integers may be used. */
    bool conjugate;             /**< If true, it acts as a `*` in a string does. */
} uni20_sym_operand;

/** A result's integer labels, and its layout. */
typedef struct uni20_sym_labels {
    int rank;                   /**< The number of legs. */
    int labels[UNI20_MAX_LEGS]; /**< One for each leg. */
    bool has_rows; /**< If false, the rows are the first half of the legs, rounded up. */
    int rows;      /**< How many legs are rows, if `has_rows` is set. */
} uni20_sym_labels;

/** Copies a tensor, with its layout. As in uni20_copy(), `a` may be on another device than the
 * stream, and the calling thread waits only for a copy between the host device and a GPU. */
uni20_status uni20_sym_copy(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a);

/** Conjugates a tensor's elements, reverses its legs' directions, and negates its total charge. The
 * legs keep their places. A block with n odd legs also gets the sign of reversing those, which is
 * -1 to the power n (n - 1) / 2. */
uni20_status uni20_sym_conjugate(uni20_stream *stream, uni20_sym_tensor *result,
                                 uni20_sym_tensor a);

/** Reorders a tensor's legs, with labels such as "ijk->kij". A block changes sign for each pair of
 * odd legs that pass each other. */
uni20_status uni20_sym_permute(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                               const char *labels);

/** Joins each pair of legs that share a label, and reorders the others, with labels such as
 * "ijik->kj". The signs are those of a contraction, so an odd sector counts negatively if its
 * outgoing leg comes first. */
uni20_status uni20_sym_trace(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                             const char *labels);

/** Contracts two tensors, with labels such as "ijk,kl->ijl". Each label is in both inputs, or in
 * one input and the result. The result's total charge is the sum of the inputs'. If one input is
 * small, a zero in it may hide a NaN or an infinity in the other.
 *
 * Also returns UNI20_ERROR_UNSUPPORTED if the stream is on the host device, the build has no
 * LAPACK, and the contraction needs matrix products. */
uni20_status uni20_sym_contract(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                                uni20_sym_tensor b, const char *labels);

/** Contracts 1 to UNI20_MAX_EINSUM_OPERANDS tensors, with labels such as "ab,bc,cd*->ad". Each
 * label names two legs of the operands, or one and a leg of the result. The order of the steps is
 * the one that uni20_einsum() would take for the dense forms. The signs are those of contracting
 * from left to right.
 *
 * Returns the statuses of uni20_sym_contract(), UNI20_ERROR_INVALID_ARGUMENT if `count` is out of
 * range, and UNI20_ERROR_RANK if an intermediate result would have too many legs. */
uni20_status uni20_sym_einsum(uni20_stream *stream, uni20_sym_tensor *result, const char *labels,
                              int count, const uni20_sym_tensor *operands);

/** Contracts as uni20_sym_einsum() does, with integers as labels. `labels` has the result's. Also
 * returns UNI20_ERROR_RANK if its `rank` or `rows` is out of range. */
uni20_status uni20_sym_einsum_arrays(uni20_stream *stream, uni20_sym_tensor *result,
                                     uni20_sym_labels labels, int count,
                                     const uni20_sym_operand *operands);

/** Multiplies a tensor along one leg by `diagonal`, a rank-1 view with an element for each index of
 * that leg. The result has the layout of `a`.
 *
 * Also returns UNI20_ERROR_OUT_OF_BOUNDS for a leg that `a` lacks. */
uni20_status uni20_sym_scale_leg(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                                 int axis, uni20_tensor diagonal);

/** Replaces a number of neighbouring `legs`, from `first` on, by one leg. It has the direction of
 * the first, and its sectors are in ascending order of charge. Fusing the duals of those legs in
 * another tensor gives its dual, and contracting the two is contracting their parts.
 *
 * Also returns UNI20_ERROR_OUT_OF_BOUNDS unless those are one or more legs of `a`. */
uni20_status uni20_sym_fuse(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                            int first, int legs);

/** Undoes uni20_sym_fuse(): splits leg `axis` into the `count` legs that were fused into it. The
 * leg may lack some of the sectors of their fusion.
 *
 * Also returns UNI20_ERROR_OUT_OF_BOUNDS for a leg that `a` lacks. */
uni20_status uni20_sym_unfuse(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                              int axis, int count, const uni20_leg *legs);

UNI20__END_DECLS

#endif
