/* Steps that run elementwise operations and contractions. Their operands are in any buffers of one
 * device, so they often overlap and are staged. */
#include <uni20/contract.h>
#include <uni20/elementwise.h>
#include <uni20/view.h>

#include "world.h"

enum {
    MAX_TRIES = 8,
    MAX_OPERANDS = 4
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

/* Windows over the first elements of the input's buffer, with 36 terms: beyond the fused kernels.
 */
static uni20_tensor deepened(uni20_tensor input, int64_t extent)
{
    return input.status
               ? input
               : uni20_view(input.buffer, UNI20_F64, 0, 4, (const int64_t[]){extent, 4, 3, 3},
                            (const int64_t[]){1, 1, 1, 1});
}

bool step_contract(actor *self)
{
    operands in;
    if (!begin(&in, self, 4))
        return false;
    const uni20_tensor c = in.views[0], a = in.views[1], b = in.views[2];
    const uni20_tensor beta = corner_of(in.views[3]);
    if (c.status == UNI20_OK && one_in(self, 2))
        return finish_call(uni20_contract(in.stream, c, 1, deepened(a, c.extents[0]),
                                          deepened(b, c.extents[1]), &beta, "iklm,jklm->ij"));
    return finish_call(
        uni20_contract(in.stream, c, 1, a, b, &beta, one_in(self, 2) ? "ij,ij->ij" : "ik,lj->ij"));
}
