/** @file
 * Random fills.
 *
 * An element's value depends on the seed, the dtype and its index in row-major order alone, so a
 * seed gives the same tensor for any layout and on either device. There is no state: for other
 * numbers, pass another seed. They are not for cryptography. Each call leases `out` itself, and
 * needs no temporary.
 */
#ifndef UNI20_RANDOM_H
#define UNI20_RANDOM_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Fills with numbers that are uniform on [0, 1): each part, if they are complex. Both devices give
 * the same bits. Does not block. Returns what uni20_fill() does. */
uni20_status uni20_random_uniform(uni20_stream *stream, uni20_tensor out, uint64_t seed);

/** Fills with normal numbers of mean 0 and variance 1; each part of a complex one has variance 1/2.
 * The devices agree up to rounding. Does not block. Returns what uni20_fill() does. */
uni20_status uni20_random_normal(uni20_stream *stream, uni20_tensor out, uint64_t seed);

UNI20__END_DECLS

#endif
