/* An op owns all that one operation borrows: its claims, its temporaries, and the stream's scratch
 * and workspace. Every operation takes the same steps:
 *
 *     begin -> check the operands -> plan, and claim what the plan needs -> lease -> launch -> end
 *
 * uni20__op_end() releases and frees whatever the op holds, so each step may simply return its
 * failure. Other threads wait for an op's leases, so do little while they are held: make no
 * temporary then, and lease through no other op. An op points into itself, and must not be moved.
 */
#ifndef UNI20_OPS_COMMON_OP_H
#define UNI20_OPS_COMMON_OP_H

#include <uni20/kernel/divisor.h>
#include <uni20/kernel/loop.h>

#include "ops/common/operand.h"

UNI20__BEGIN_DECLS

/* A view that the library made, and its place. It points into itself, so it must not be moved. */
typedef struct uni20__own_view {
    uni20_tensor tensor;
    uni20__placed placed;
} uni20__own_view;

enum {
    UNI20__LOCAL_CLAIMS = 16
};

typedef struct uni20__op {
    uni20_stream *stream; /* the caller's; for an automatic one, `submission` has the lane */
    /* Set these to have the next lease hold the stream's scratch, or its workspace. */
    bool wants_scratch;
    int64_t workspace_bytes;
    char *scratch, *workspace; /* their addresses; the initial contents are undefined */

    bool leased;
    bool starved; /* memory for a claim ran out, which the lease will report */
    uni20__submission submission;
    struct uni20__temporary *temporaries;
    uni20__claim *claims;
    int64_t claim_count, claim_room;
    uni20__claim local_claims[UNI20__LOCAL_CLAIMS];
} uni20__op;

/* Starts an op within a public call, on a stream that has been checked. */
void uni20__op_init(uni20__op *op, uni20_stream *stream);

/* Enters the public call, checks its stream and starts the op. End the op even if this fails. */
uni20_status uni20__op_begin(uni20__op *op, const char *call, uni20_stream *stream);

static inline uni20_device *uni20__op_device(const uni20__op *op)
{
    return uni20_stream_device(op->stream);
}

static inline bool uni20__op_on_gpu(const uni20__op *op)
{
    return uni20__device_properties(uni20__op_device(op))->kind == UNI20_DEVICE_CUDA;
}

/* Adds a buffer to the next lease. `role` names it in messages. */
void uni20__op_claim(uni20__op *op, uni20_buffer buffer, bool write, const char *role);

static inline void uni20__op_reads(uni20__op *op, const uni20__placed *tensor)
{
    uni20__op_claim(op, tensor->view->buffer, false, tensor->role);
}

static inline void uni20__op_writes(uni20__op *op, const uni20__placed *tensor)
{
    uni20__op_claim(op, tensor->view->buffer, true, tensor->role);
}

/* Makes a tensor with the dtype and extents of `like`, and strides that leave no gaps. It lasts
 * until the op ends, and each of the op's leases holds it. */
uni20_status uni20__op_temporary(uni20__op *op, uni20__own_view **made, const uni20_tensor *like,
                                 const int64_t *strides);

/* The same for a vector of doubles that holds at least `bytes`, and is aligned to 256 bytes. */
uni20_status uni20__op_memory(uni20__op *op, uni20__own_view **made, int64_t bytes);

/* Leases all that has been claimed, at once, and makes the stream wait for conflicting work. */
uni20_status uni20__op_lease(uni20__op *op);

/* Launches under the lease. A launch with no `list_ranges` uses the op's temporaries alone. */
uni20_status uni20__op_launch(const uni20__op *op, const uni20__launch *launch);

/* Publishes one completion and ends the leases, if they are held, and forgets the claims. The op
 * may then claim and lease again. `status` and `done` are as for uni20__submission_end(). */
uni20_status uni20__op_release(uni20__op *op, uni20_status status, uni20_completion **done);

/* Releases, and frees the temporaries after their work. Returns `status`, the outcome of the
 * operation, unless only this failed. */
uni20_status uni20__op_end(uni20__op *op, uni20_status status);

/* A lease with no work, of a tensor to write and one to read; either may be NULL. It finds a
 * conflict, and the stream then follows the tensors' earlier work. */
uni20_status uni20__take_turn(uni20_stream *stream, const uni20__placed *written,
                              const uni20__placed *read, uni20_completion **done);

/* For a launch's `list_ranges`. */

static inline void uni20__list_addresses(uni20__range_sink *sink, uintptr_t begin, uintptr_t end,
                                         bool write)
{
    if (begin < end) /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only reported. */
        sink((const void *)begin, end - begin, write);
}

/* Lists each operand of a loop that is not empty; the first `written` are written. */
void uni20__list_loop(uni20__range_sink *sink, const uni20__loop *loop, int written);

UNI20__END_DECLS

#endif
