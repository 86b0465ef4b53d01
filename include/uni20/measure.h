/** @file
 * Measuring a state: samples, the position of the largest element, and cumulative sums.
 *
 *     int64_t shots[1000];
 *     uni20_sample(stream, shots, psi, 1000, seed);
 *
 * An index here counts a view's elements in row-major order, from 0, whatever the view's strides.
 * In a 2 x 2 x ... x 2 state, axis 0 is therefore its highest bit. Each call leases its tensors
 * itself. reduce.h has probabilities and norms over axes, and docs/circuits.md has an example.
 *
 * Every call here may return these statuses:
 * - UNI20_ERROR_WRONG_DEVICE: a tensor is not on the stream's device, or a host result is in a
 * GPU's own memory.
 * - UNI20_ERROR_BUSY: a caller holds a conflicting lease.
 */
#ifndef UNI20_MEASURE_H
#define UNI20_MEASURE_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Draws `count` independent indices of `x` into the host array `indices`. Index i has a
 * probability in proportion to `abs(x[i])^2`, so `x` need not be normalized, and an element that is
 * zero is never drawn. The calling thread waits once, for all the indices.
 *
 * On one device, the same seed and view give the same draws on every run, and a larger `count` only
 * adds draws after them. Another layout of the same values gives other draws. The call needs 8
 * bytes for each draw, on the device and on the host, and at most 13 MB more on the device.
 *
 * Returns the statuses listed in measure.h, UNI20_ERROR_NEGATIVE_EXTENT for a negative `count`,
 * UNI20_ERROR_SHAPE if `x` has no elements, UNI20_ERROR_INVALID_ARGUMENT if they are all zero, and
 * UNI20_ERROR_NOT_FINITE if one is a NaN or infinite. A call that fails leaves `indices` alone. If
 * `count` is 0, no element is read. */
uni20_status uni20_sample(uni20_stream *stream, int64_t *indices, uni20_tensor x, int64_t count,
                          uint64_t seed);

/** Sets the host variable `*index` to the index of the largest `abs(x[i])`. Of equal magnitudes it
 * gives the lowest index, and a NaN counts as the largest, as in NumPy. The calling thread waits
 * for the result. Returns the statuses listed in measure.h, and UNI20_ERROR_SHAPE if `x` has no
 * elements. */
uni20_status uni20_argmax_abs(uni20_stream *stream, int64_t *index, uni20_tensor x);

/** Sets `out` to the cumulative sums of `x` along `axis`: `out[k] = x[0] + ... + x[k]`. `out` has
 * the dtype and shape of `x`, and may be `x` itself or overlap it. Single precision is accumulated
 * in double precision. On one device, the same views give the same bits on every run. The calling
 * thread does not wait.
 *
 * Returns the statuses listed in measure.h, UNI20_ERROR_OUT_OF_BOUNDS for an axis that `x` lacks,
 * UNI20_ERROR_DTYPE or UNI20_ERROR_SHAPE if `out` does not match `x`, UNI20_ERROR_READ_ONLY if it
 * is conjugated or read-only, and UNI20_ERROR_OVERLAP if it overlaps itself. */
uni20_status uni20_cumsum(uni20_stream *stream, uni20_tensor out, uni20_tensor x, int axis);

UNI20__END_DECLS

#endif
