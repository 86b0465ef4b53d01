/* What the calls of solve.h share. Each copies its inputs to stacks of its own, works on those,
 * waits for the findings, and only then copies the results to its outputs.
 *
 * The first failure stays in `status`, and every later step does nothing. A step leases or releases
 * as it needs, so make the stacks first. */
#ifndef UNI20_LINALG_SOLVE_STACKS_H
#define UNI20_LINALG_SOLVE_STACKS_H

#include <uni20/solve.h>

#include "linalg/blas/gemm.h"
#include "linalg/solve/pass.h"

typedef struct uni20__stacks {
    uni20__op op;
    uni20_status status;
    uni20__placed a, b; /* the inputs; `b` is all zero in a call that lacks it */
    int64_t count;      /* of the matrices that are judged */
    uni20__findings found;
    uni20__own_view *findings; /* on the device */
    uni20__scaling *scalings;  /* for an exponential */
} uni20__stacks;

/* A stack in a temporary, which has the axes of one of the caller's tensors. */
typedef struct uni20__held_stack {
    uni20__stack stack;
    const uni20__placed *placed;
} uni20__held_stack;

/* Enters the call, and checks that `a` is a matrix or a stack. Gives whether all is well. */
bool uni20__stacks_begin(uni20__stacks *work, const char *call, uni20_stream *stream,
                         const uni20_tensor *a, bool square);

/* Refuses a matrix or a stack that is too large. */
bool uni20__stacks_check_size(uni20__stacks *work, const char *role, double elements, double count);

/* Checks that an output has the dtype and extents of `like`. */
bool uni20__stacks_check_output(uni20__stacks *work, uni20__placed *placed,
                                const uni20_tensor *view, const uni20_tensor *like,
                                const char *role);

/* Makes a stack with the dtype and extents of `like`, whose last `axes`, 1 or 2, are a matrix. */
uni20__held_stack uni20__stacks_make(uni20__stacks *work, const uni20_tensor *like, int axes);

void *uni20__stacks_memory(uni20__stacks *work, int64_t bytes);

/* Clears the findings, and copies the inputs to their stacks. Either may be NULL. */
void uni20__stacks_load(uni20__stacks *work, const uni20__held_stack *a,
                        const uni20__held_stack *b);

/* Leases the stacks and the stream's workspace, unless they are held. Gives whether they are. */
bool uni20__stacks_hold(uni20__stacks *work);

void uni20__stacks_release(uni20__stacks *work);

/* Fills in the pass's findings, scalings and lanes, and launches it. */
void uni20__stacks_pass(uni20__stacks *work, uni20__stack_pass pass);

/* Reports a NaN or an infinity in x as this flaw. */
void uni20__stacks_screen(uni20__stacks *work, uni20__stack x, uni20__flaw flaw);

/* Copies a whole temporary, as it lies in memory, to or from the host. It blocks. */
void uni20__stacks_transfer(uni20__stacks *work, const uni20__placed *temporary, void *array,
                            bool upload);

/* Fails with a message about one matrix of an input: "matrix 3 of a", and then the text. */
void uni20__stacks_blame(uni20__stacks *work, uni20_status status, const char *role, int64_t matrix,
                         const char *text);

/* Blocks until `found` is known, and fails if a matrix has a flaw that is not in doubt. */
void uni20__stacks_wait(uni20__stacks *work);

/* Copies the results to the outputs under one lease. */
void uni20__stacks_store(uni20__stacks *work, int count, const uni20__placed *outputs,
                         const uni20__held_stack *results);

static inline uni20_status uni20__stacks_end(uni20__stacks *work)
{
    return uni20__op_end(&work->op, work->status);
}

static inline int64_t uni20__stack_matrix_bytes(uni20__stack x)
{
    return (int64_t)x.rows * x.columns * uni20__dtype_size(x.dtype);
}

static inline uni20__matrix uni20__stack_plain(uni20__stack x)
{
    return (uni20__matrix){x.data, 1, x.rows, (int64_t)x.rows * x.columns, false};
}

/* c = a b. It is inline, so that a call without products does not link them. */
static inline void uni20__stacks_multiply(uni20__stacks *work, uni20__stack c, uni20__stack a,
                                          uni20__matrix b)
{
    const uni20__product product = {c.dtype,
                                    c.rows,
                                    c.columns,
                                    a.columns,
                                    c.count,
                                    uni20__stack_plain(c),
                                    uni20__stack_plain(a),
                                    b,
                                    .alpha = {1, 0}};
    if (uni20__stacks_hold(work))
        work->status = uni20__gemm_launch(&work->op, &product);
}

#endif
