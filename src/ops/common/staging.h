/* Temporaries, and the steps of an operation that goes through them. */
#ifndef UNI20_OPS_STAGING_H
#define UNI20_OPS_STAGING_H

#include "ops/common/operand.h"

/* Leases a tensor to write and one to read; either may be NULL. */
uni20_status uni20__submission_begin_pair(uni20__submission *submission, uni20__claim claims[2],
                                          uni20_stream *stream, const uni20__placed *written,
                                          const uni20__placed *read);

/* A submission with no work on such a pair. It finds a conflict, and the stream then follows the
 * tensors' earlier work. `done` is as for uni20__submission_end(). */
uni20_status uni20__take_turn(uni20_stream *stream, const uni20__placed *written,
                              const uni20__placed *read, uni20_completion **done);

/* uni20__map() for dst = src. */
uni20_status uni20__map_copy(const uni20__submission *submission, const uni20__placed *dst,
                             const uni20__placed *src);

/* A tensor that an operation makes for itself. It points into itself, so it must not be moved. */
typedef struct uni20__temporary {
    uni20_tensor tensor;
    uni20__placed placed;
} uni20__temporary;

/* Allocates the dtype and shape of `like` on the stream's device; the strides leave no gaps.
 * Neither this nor the next may be called inside a submission. */
uni20_status uni20__temporary_create(uni20__temporary *temporary, uni20_stream *stream,
                                     const uni20__placed *like, const int64_t *strides);

/* Frees it after its work. Returns `status`, the outcome of that work, unless only this failed. */
uni20_status uni20__temporary_destroy(uni20__temporary *temporary, uni20_status status);

#endif
