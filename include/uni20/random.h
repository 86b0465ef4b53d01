/** @file
 * Filling tensors with random numbers.
 *
 * An element's value depends only on the seed, the dtype and the element's index in row-major
 * order. One seed therefore gives the same tensor for any layout, on the host and on a GPU. The
 * generator has no state, so pass another seed to get other numbers. It is not suitable for
 * cryptography. Each call leases `out` itself, and needs no temporary.
 */
#ifndef UNI20_RANDOM_H
#define UNI20_RANDOM_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Fills `out` with numbers that are uniform on [0, 1). In a complex tensor, both the real and the
 * imaginary parts are. The host and a GPU give the same bits. The calling thread does not wait.
 * Returns the statuses of uni20_fill(). */
uni20_status uni20_random_uniform(uni20_stream *stream, uni20_tensor out, uint64_t seed);

/** Fills `out` with normally distributed numbers of mean 0 and variance 1. In a complex tensor, the
 * real and imaginary parts each have variance 1/2. The host and a GPU agree up to rounding. The
 * calling thread does not wait. Returns the statuses of uni20_fill(). */
uni20_status uni20_random_normal(uni20_stream *stream, uni20_tensor out, uint64_t seed);

UNI20__END_DECLS

#endif
