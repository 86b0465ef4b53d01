/* The checks that every operation makes of its stream and operands. */
#ifndef UNI20_OPS_OPERAND_H
#define UNI20_OPS_OPERAND_H

#include <uni20/scalar.h>

#include "tensor/check.h"

/* Checks an operand, as an output if it is written, and that it is on the stream's device. `dtype`
 * is the one that it must have, or 0. */
uni20_status uni20__operand_check(uni20__placed *placed, const uni20_stream *stream,
                                  const uni20_tensor *view, bool written, uni20_dtype dtype,
                                  const char *role);

/* Refuses a rank other than 2. */
uni20_status uni20__matrix_check(const uni20__placed *placed);

/* Refuses operands that differ in shape; and in dtype or shape. */
uni20_status uni20__shapes_match(const uni20__placed *a, const uni20__placed *b);
uni20_status uni20__operands_match(const uni20__placed *a, const uni20__placed *b);

/* Refuses operands of different precisions, and says how to convert. */
uni20_status uni20__precisions_match(uni20_dtype a, const char *a_role, uni20_dtype b,
                                     const char *b_role);

/* The dtype of a product of two numbers of one precision. */
static inline uni20_dtype uni20__dtypes_join(uni20_dtype a, uni20_dtype b)
{
    return a > b ? a : b;
}

bool uni20__same_shape(const uni20_tensor *a, const uni20_tensor *b);

/* Refuses an input that NumPy's rules do not stretch to the output's shape. */
uni20_status uni20__broadcast_check(const uni20__placed *output, const uni20__placed *input);

/* Stores re + i im, or re alone, as one element of the dtype. */
void uni20__element_set(void *element, uni20_dtype dtype, double re, double im);

/* Stores a scalar's number. Refuses an imaginary part for a real dtype. */
uni20_status uni20__scalar_store(void *element, uni20_dtype dtype, const uni20_scalar *scalar,
                                 const char *name);

/* Checks a scalar's tensor, but for its shape, for operands of the dtype. */
uni20_status uni20__device_scalar_check(uni20__placed *placed, const uni20_stream *stream,
                                        const uni20_tensor *tensor, uni20_dtype dtype,
                                        const char *name);

/* All that a scalar of one element needs: stores its number, and places its tensor if it has one.
 */
uni20_status uni20__scalar_check(void *element, uni20__placed *placed, const uni20_stream *stream,
                                 const uni20_scalar *scalar, uni20_dtype dtype, const char *name);

/* Whether the host knows it to be zero. */
static inline bool uni20__scalar_is_zero(const uni20_scalar *scalar)
{
    return !scalar->on_device && scalar->re == 0 && scalar->im == 0;
}

/* Whether an elementwise operation must copy this input before it writes this output. */
bool uni20__needs_staging(const uni20__placed *output, const uni20__placed *input);

#endif
