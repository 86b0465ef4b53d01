/** @file
 * Matrix products and contractions of any views. docs/linear-algebra.md has the rules.
 *
 * The three tensors have one dtype; conjugation comes from the views. `c` may overlap `a` and `b`.
 * If beta is zero, what `c` held is not used. A call leases its tensors itself. It does not block,
 * except that cuBLAS may when a stream first needs it, and when it loads a kernel.
 *
 * A call returns UNI20_ERROR_DTYPE, UNI20_ERROR_RANK, UNI20_ERROR_SHAPE, UNI20_ERROR_WRONG_DEVICE,
 * UNI20_ERROR_READ_ONLY for a conjugated or read-only `c`, UNI20_ERROR_OVERLAP if `c` overlaps
 * itself, UNI20_ERROR_BUSY if a caller holds a conflicting lease, and UNI20_ERROR_UNSUPPORTED on
 * the host device of a build without LAPACK.
 */
#ifndef UNI20_CONTRACT_H
#define UNI20_CONTRACT_H

#include <uni20/scalar.h>

UNI20__BEGIN_DECLS

/** `c[i, j] = alpha * (sum over k of a[i, k] * b[k, j]) + beta * c[i, j]`. Blocks only while cuBLAS
 * starts up. Returns the statuses of contract.h. */
uni20_status uni20_gemm(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha, uni20_tensor a,
                        uni20_tensor b, uni20_scalar beta);

/** `c = alpha * einsum(labels, a, b) + beta * c`, where `labels` is like "ik,kj->ij": a letter for
 * each axis of `a`, `b` and `c`. Spaces are ignored.
 *
 * Labels that `c` lacks are summed over. One that is repeated in `a` or `b` takes a diagonal. All
 * axes with one label have one extent. Blocks only while cuBLAS starts up. Besides the statuses of
 * contract.h, returns UNI20_ERROR_INVALID_ARGUMENT for a malformed string, and for a label of `c`
 * that is repeated or that both inputs lack. */
uni20_status uni20_contract(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                            uni20_tensor a, uni20_tensor b, uni20_scalar beta, const char *labels);

/** uni20_contract() with any integers as labels, one for each axis. The arrays come in the order of
 * the tensors, and one may be NULL at rank 0. */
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
