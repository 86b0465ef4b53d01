/** @file
 * Factorizations of symmetric tensors, by labels:
 *
 *     uni20_sym_qr(stream, &q, &r, a, "lsr->lsm,mr");
 *
 * Each label of `a` goes to one of the two results, and both have one more label, for the new leg.
 * symmetric_operations.h describes the strings. The first result is an isometry of total charge
 * zero, in which the new leg is incoming. To get an isometry on other legs, name those first, as in
 * "lsr->srm,lm". Contracting the results over the new leg gives `a`, fermion signs included.
 *
 * The new leg's sectors are in ascending order of charge. `*spectrum` is assigned a real, rank-1
 * tensor with the singular value or eigenvalue of each index of that leg, which you own until
 * uni20_tensor_destroy(). Like the other results, it must be empty or an owner, whose old tensor is
 * destroyed. `spectrum` and `discarded_weight` may be NULL.
 *
 * A call that truncates treats all the sectors together, by the rules of uni20_truncation. The
 * calling thread waits once, to learn the new leg's extents. Any other call follows
 * uni20_svd_async(): it does not wait, and the factors of a sector that fails are NaNs.
 *
 * Every call here may return the statuses listed in symmetric.h and factorize.h, and these:
 * - UNI20_ERROR_INVALID_ARGUMENT: the labels or the limits are bad.
 * - UNI20_ERROR_NOT_OWNER: a result is a view.
 */
#ifndef UNI20_SYMMETRIC_FACTORIZE_H
#define UNI20_SYMMETRIC_FACTORIZE_H

#include <uni20/factorize.h>
#include <uni20/symmetric.h>

UNI20__BEGIN_DECLS

/** Computes the SVD `a = u diag(spectrum) vh`. Each sector's values are in descending order. The
 * call truncates unless `limits` is NULL. */
uni20_status uni20_sym_svd(uni20_stream *stream, uni20_sym_tensor *u, uni20_tensor *spectrum,
                           uni20_sym_tensor *vh, double *discarded_weight, uni20_sym_tensor a,
                           const char *labels, const uni20_truncation *limits);

/** Splits `a` into an isometry and the remainder, which carries the singular values, as
 * uni20_split() does. The call always truncates: with NULL for `limits`, it drops zero values. */
uni20_status uni20_sym_split(uni20_stream *stream, uni20_sym_tensor *isometry,
                             uni20_tensor *spectrum, uni20_sym_tensor *remainder,
                             double *discarded_weight, uni20_sym_tensor a, const char *labels,
                             const uni20_truncation *limits, uni20_split_method method);

/** Computes the eigendecomposition `a = v diag(spectrum) conjugate(v)` of a Hermitian tensor, with
 * labels such as "ijkl->ijm". The legs that `v` lacks must be the duals of those that it has, in
 * the same order in `a`.
 *
 * With NULL for `limits`, each sector's values are in ascending order. Otherwise the call truncates
 * as uni20_eigh_truncated() does, and they are in descending order of magnitude. */
uni20_status uni20_sym_eigh(uni20_stream *stream, uni20_tensor *spectrum, uni20_sym_tensor *v,
                            double *discarded_weight, uni20_sym_tensor a, const char *labels,
                            const uni20_truncation *limits);

/** Computes the thin QR factorization `a = q r`. */
uni20_status uni20_sym_qr(uni20_stream *stream, uni20_sym_tensor *q, uni20_sym_tensor *r,
                          uni20_sym_tensor a, const char *labels);

UNI20__END_DECLS

#endif
