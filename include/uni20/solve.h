/** @file
 * Linear systems, inverses, the Cholesky factor, the matrix exponential, and the eigenpairs of a
 * general matrix. docs/solving.md has the rules.
 *
 * The inputs are any views, and may be stacks of matrices, as in NumPy: the last two axes are a
 * matrix, and each output has the same leading axes. You allocate the outputs. They may have any
 * layout, and may overlap the inputs. They have the dtype of `a`, except in uni20_eig().
 *
 * Each call leases its tensors itself, and writes its outputs only if it succeeds for every matrix.
 * The calling thread waits until the result has been checked, so a graph cannot record these calls.
 *
 * Every call here may return these statuses:
 * - UNI20_ERROR_NOT_FINITE: an input holds a NaN or an infinity, or the result would.
 * - UNI20_ERROR_DTYPE, UNI20_ERROR_RANK or UNI20_ERROR_SHAPE: the tensors do not fit together.
 * - UNI20_ERROR_WRONG_DEVICE: a tensor is not on the stream's device.
 * - UNI20_ERROR_READ_ONLY: an output is conjugated or read-only.
 * - UNI20_ERROR_OVERLAP: an output overlaps itself or another output.
 * - UNI20_ERROR_BUSY: a caller holds a conflicting lease.
 * - UNI20_ERROR_OVERFLOW: a matrix is too large for LAPACK or cuSOLVER.
 * - UNI20_ERROR_UNSUPPORTED: the stream is on the host device, and the build has no LAPACK.
 */
#ifndef UNI20_SOLVE_H
#define UNI20_SOLVE_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** One half of a square matrix, with the diagonal. */
typedef enum uni20_triangle {
    UNI20_LOWER = 0, /**< The entries on and below the diagonal. */
    UNI20_UPPER = 1  /**< The entries on and above the diagonal. */
} uni20_triangle;

/** Solves `a x = b`, by LU factorization with partial pivoting. `a` is (n, n). `b` is a vector (n)
 * if it has rank 1, and otherwise a matrix (n, k); `x` is the same. The leading axes of `a` and `b`
 * broadcast against each other, and `x` has the result. The calling thread waits once.
 *
 * Returns the statuses listed in solve.h, and UNI20_ERROR_SINGULAR if a pivot is zero, or no larger
 * than its own rounding error. */
uni20_status uni20_solve(uni20_stream *stream, uni20_tensor x, uni20_tensor a, uni20_tensor b);

/** Solves `a x = b` for a triangular `a`, with the extents of uni20_solve(). Only that `triangle`
 * of `a` is used. The calling thread waits once.
 *
 * Returns the statuses listed in solve.h, UNI20_ERROR_SINGULAR if the diagonal has a zero, and
 * UNI20_ERROR_INVALID_ARGUMENT for an unknown triangle. */
uni20_status uni20_solve_triangular(uni20_stream *stream, uni20_tensor x, uni20_tensor a,
                                    uni20_tensor b, uni20_triangle triangle);

/** Computes the inverse of `a`, which is (n, n). The calling thread waits once. Returns the
 * statuses of uni20_solve(). */
uni20_status uni20_inv(uni20_stream *stream, uni20_tensor out, uni20_tensor a);

/** Computes the Moore-Penrose pseudo-inverse, from the SVD. `a` is (m, n) and `out` is (n, m).
 * Singular values that are at most `relative_cutoff` times the largest count as zero. A cut-off of
 * 0 selects the default, which is max(m, n) times the dtype's machine epsilon. The calling thread
 * waits for the SVD, and for the result.
 *
 * Returns the statuses listed in solve.h, UNI20_ERROR_NOT_CONVERGED as uni20_svd() does, and
 * UNI20_ERROR_INVALID_ARGUMENT for a cut-off that is negative or NaN. */
uni20_status uni20_pinv(uni20_stream *stream, uni20_tensor out, uni20_tensor a,
                        double relative_cutoff);

/** Computes the Cholesky factorization `a = l adjoint(l)` of a Hermitian, positive definite matrix.
 * Only the lower triangle of `a` and the real part of its diagonal are used. `l` is (n, n), with a
 * real, positive diagonal and zeros above it. The calling thread waits once.
 *
 * Returns the statuses listed in solve.h, and UNI20_ERROR_NOT_POSITIVE_DEFINITE if a pivot is not
 * positive, or no larger than its own rounding error. */
uni20_status uni20_cholesky(uni20_stream *stream, uni20_tensor l, uni20_tensor a);

/** Computes the matrix exponential of `a`, which is (n, n), by scaling and squaring. The calling
 * thread waits for the norms, and again for the result unless they are small.
 *
 * Returns UNI20_ERROR_NOT_CONVERGED if scaling would make an entry that matters underflow, and the
 * statuses listed in solve.h. */
uni20_status uni20_expm(uni20_stream *stream, uni20_tensor out, uni20_tensor a);

/** Computes the eigenvalues and right eigenvectors of any square matrix: `a v = v diag(w)`. `w` is
 * (n) and `v` is (n, n). Both have the complex dtype of the precision of `a`, even if `a` is real.
 *
 * The values are in descending order of magnitude. Those of equal magnitude are in descending order
 * of real part, and then of imaginary part. Here equal means to within 1e-10 of the magnitude, or
 * 3e-5 in single precision. Each column of `v` has norm 1, and its first entry whose magnitude is
 * within 0.1% of the largest is real and positive. The calling thread waits for the results.
 *
 * Returns the statuses listed in solve.h, and UNI20_ERROR_NOT_CONVERGED if no algorithm gave
 * accurate results. Returns UNI20_ERROR_UNSUPPORTED on a GPU too, if the build has no LAPACK and
 * its CUDA toolkit is older than 12.6.2. */
uni20_status uni20_eig(uni20_stream *stream, uni20_tensor w, uni20_tensor v, uni20_tensor a);

/** Computes only the eigenvalues of uni20_eig(), with the same dtype, order and statuses. */
uni20_status uni20_eig_values(uni20_stream *stream, uni20_tensor w, uni20_tensor a);

UNI20__END_DECLS

#endif
