/** @file
 * Matrix products and tensor contractions.
 *
 *     uni20_gemm(stream, c, 1, a, uni20_adjoint(b), 0);      // c = a b^H
 *     uni20_contract(stream, c, 1, a, b, 0, "ijk,kl->ijl");
 *
 * The three operands may be any views of one precision. If `c` is complex, either input may be
 * real, and is not converted. To conjugate an input, pass a conjugated view. `c` may overlap `a`
 * and `b`. If beta is zero, the previous contents of `c` are ignored. docs/linear-algebra.md has
 * the rules.
 *
 * Each call leases its operands itself. The calling thread does not wait for the result, but cuBLAS
 * may make it wait when a stream first uses cuBLAS, and when cuBLAS loads a kernel.
 *
 * Every call here may return these statuses:
 * - UNI20_ERROR_DTYPE, UNI20_ERROR_RANK or UNI20_ERROR_SHAPE: the operands and scalars do not fit
 *   together.
 * - UNI20_ERROR_WRONG_DEVICE: an operand is not on the stream's device.
 * - UNI20_ERROR_READ_ONLY: `c` is conjugated or read-only.
 * - UNI20_ERROR_OVERLAP: `c` overlaps itself.
 * - UNI20_ERROR_BUSY: a caller holds a conflicting lease.
 * - UNI20_ERROR_UNSUPPORTED: the stream is on the host device, and the build has no LAPACK.
 */
#ifndef UNI20_CONTRACT_H
#define UNI20_CONTRACT_H

#include <uni20/scalar.h>

UNI20__BEGIN_DECLS

/** Computes the matrix product `c = alpha * a b + beta * c`, where `a` is (m, k), `b` is (k, n) and
 * `c` is (m, n). The calling thread waits only while cuBLAS starts up. Returns the statuses listed
 * in contract.h. */
uni20_status uni20_gemm(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha, uni20_tensor a,
                        uni20_tensor b, uni20_scalar beta);

/** Computes `c = alpha * einsum(labels, a, b) + beta * c`. For example, the labels "ik,kj->ij" give
 * a matrix product. The string has one label for each axis of `a`, `b` and `c`, in that order, in
 * NumPy's grammar. A label is a letter, or any character outside ASCII in UTF-8. Spaces are
 * ignored.
 * `...` stands for a tensor's other axes. Without "->", `c` has those axes, and then the labels
 * that occur once, sorted by code point.
 *
 * A label that `c` lacks is summed over. A label that is repeated within `a` or `b` takes that
 * input's diagonal. All the axes with one label must have the same extent, except that an input's
 * extent of 1 is broadcast to the other's. The calling thread waits only while cuBLAS starts up.
 *
 * Returns the statuses listed in contract.h. Returns UNI20_ERROR_INVALID_ARGUMENT if the string is
 * malformed, or if a label of `c` is repeated or is in neither input. */
uni20_status uni20_contract(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                            uni20_tensor a, uni20_tensor b, uni20_scalar beta, const char *labels);

/** Contracts as uni20_contract() does, with integers as labels. Each array has one label for each
 * axis of its tensor, and may be NULL if that tensor has rank 0. Any integers may be used. An
 * extent of 1 is not broadcast. */
uni20_status uni20_contract_arrays(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                                   uni20_tensor a, uni20_tensor b, uni20_scalar beta,
                                   const int *c_labels, const int *a_labels, const int *b_labels);

UNI20__END_DECLS

/** @cond */
#ifdef __cplusplus
extern "C++" {

inline uni20_status uni20_gemm(uni20_stream *stream, uni20_tensor c, uni20__any_scalar alpha,
                               uni20_tensor a, uni20_tensor b, uni20__any_scalar beta)
{
    return uni20_gemm(stream, c, alpha.value, a, b, beta.value);
}

inline uni20_status uni20_contract(uni20_stream *stream, uni20_tensor c, uni20__any_scalar alpha,
                                   uni20_tensor a, uni20_tensor b, uni20__any_scalar beta,
                                   const char *labels)
{
    return uni20_contract(stream, c, alpha.value, a, b, beta.value, labels);
}

inline uni20_status uni20_contract_arrays(uni20_stream *stream, uni20_tensor c,
                                          uni20__any_scalar alpha, uni20_tensor a, uni20_tensor b,
                                          uni20__any_scalar beta, const int *c_labels,
                                          const int *a_labels, const int *b_labels)
{
    return uni20_contract_arrays(stream, c, alpha.value, a, b, beta.value, c_labels, a_labels,
                                 b_labels);
}
}
#else
#define uni20_gemm(stream, c, alpha, a, b, beta)                                                   \
    uni20_gemm(stream, c, UNI20__SCALAR(alpha), a, b, UNI20__SCALAR(beta))
#define uni20_contract(stream, c, alpha, a, b, beta, labels)                                       \
    uni20_contract(stream, c, UNI20__SCALAR(alpha), a, b, UNI20__SCALAR(beta), labels)
#define uni20_contract_arrays(stream, c, alpha, a, b, beta, ...)                                   \
    uni20_contract_arrays(stream, c, UNI20__SCALAR(alpha), a, b, UNI20__SCALAR(beta), __VA_ARGS__)
#endif
/** @endcond */

#endif
