/* Temporaries, and the steps of an operation that goes through them. */
#ifndef UNI20_OPS_STAGING_H
#define UNI20_OPS_STAGING_H

#include "ops/operand.h"

/* A submission with no work, on a tensor to write and one to read; either may be NULL. It finds a
 * conflict before an operation of several steps takes its first, and the stream then follows the
 * tensors' earlier work. `done` is as for uni20__submission_end(). */
uni20_status uni20__touch(uni20_stream *stream, const uni20__placed *written,
                          const uni20__placed *read, uni20_completion **done);

/* One submission that copies the memory of a tensor without gaps to another that is laid out the
 * same, or between one and a host array: the array stands in for the tensor that is NULL. */
uni20_status uni20__copy_memory(uni20_stream *stream, const uni20__placed *to,
                                const uni20__placed *from, void *array, uni20_completion **done);

/* uni20__map_copy(), for operands that meet its conditions. */
uni20_status uni20__copy_elements(uni20_stream *stream, const uni20__placed *to,
                                  const uni20__placed *from);

/* A tensor that an operation makes for itself. It points into itself, so it must not be moved. */
typedef struct uni20__temporary {
    uni20_tensor tensor;
    uni20__placed placed;
} uni20__temporary;

/* Allocates the dtype and shape of `like` on the stream's device; the strides leave no gaps. */
uni20_status uni20__temporary_create(uni20__temporary *temporary, uni20_stream *stream,
                                     const uni20__placed *like, const int64_t *strides);

/* Frees it after its work. Returns `status`, the outcome of that work, unless only this failed. */
uni20_status uni20__temporary_destroy(uni20__temporary *temporary, uni20_status status);

#endif
