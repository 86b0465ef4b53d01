/* Steps that run elementwise operations and contractions. Their operands are in any buffers of one
 * device, so they often overlap and are staged. */
#include <uni20/contract.h>
#include <uni20/elementwise.h>
#include <uni20/view.h>

#include "world.h"

enum {
    MAX_TRIES = 8,
    MAX_OPERANDS = 4,
    DEEP = 40 /* repeats that take a sum beyond the fused kernels */
};

typedef struct operands {
    uni20_stream *stream;
    uni20_tensor views[MAX_OPERANDS]; /* of one shape; the first is written */
    order_lease leases[MAX_OPERANDS];
} operands;

static target pick_input(actor *self, const target *output)
{
    target input;
    for (int tries = 0; tries < MAX_TRIES; ++tries)
        if (pick_target(&input, self, false) && input.device == output->device)
            return input;
    input = *output;
    input.lease.write = false;
    return input;
}

/* If it gives true, the checker's call has begun. */
static bool begin(operands *picked, actor *self, int count)
{
    target output;
    if (!pick_target(&output, self, true))
        return false;
    const int64_t rows = 1 + pick(self, MAX_EXTENT), columns = 1 + pick(self, MAX_EXTENT);
    for (int k = 0; k < count; ++k) {
        const target in = k ? pick_input(self, &output) : output;
        picked->views[k] = pick_view(self, &in, (const int64_t[]){rows, columns});
        picked->leases[k] = in.lease;
    }
    picked->stream = pick_stream_on(self, output.device);
    order_call_begin(self->step_name, picked->leases, count);
    return true;
}

static uni20_tensor corner_of(uni20_tensor matrix)
{
    return uni20_select(uni20_select(matrix, 0, 0), 0, 0);
}

bool step_add(actor *self)
{
    operands in;
    return begin(&in, self, 3) && finish_call(uni20_add(in.stream, in.views[0], in.views[1],
                                                        uni20_select(in.views[2], 0, 0)));
}

bool step_axpby(actor *self)
{
    operands in;
    if (!begin(&in, self, 4))
        return false;
    const uni20_tensor alpha = corner_of(in.views[2]), beta = corner_of(in.views[3]);
    return finish_call(uni20_axpby(in.stream, in.views[0], &alpha, in.views[1], &beta));
}

bool step_identity(actor *self)
{
    operands in;
    return begin(&in, self, 1) && finish_call(uni20_identity(in.stream, in.views[0]));
}

/* The inputs' repeats are contracted, and so is a's second axis, alone or with b's. */
bool step_contract(actor *self)
{
    static const char *const labels[] = {"rij,rij->ij", "rik,rlj->ij", "rik,rlk->il"};
    operands in;
    if (!begin(&in, self, 4))
        return false;
    const int64_t *extents = in.views[0].extents;
    const int64_t repeated[] = {one_in(self, 2) ? DEEP : 1, extents[0], extents[1]};
    const uni20_tensor beta = corner_of(in.views[3]);
    return finish_call(uni20_contract(in.stream,
                                      labels[pick(self, extents[0] == extents[1] ? 3 : 2)],
                                      in.views[0], 1, uni20_broadcast(in.views[1], 3, repeated),
                                      uni20_broadcast(in.views[2], 3, repeated), &beta));
}
