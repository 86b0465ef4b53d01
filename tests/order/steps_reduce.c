/* Steps that run reductions. */
#include <uni20/reduce.h>
#include <uni20/view.h>

#include "world.h"

/* Repeats enough that a GPU needs the stream's scratch, which threads then share. */
enum {
    MANY = 8192
};

static uni20_tensor maybe_repeated(actor *self, uni20_tensor x)
{
    const int64_t extents[] = {one_in(self, 8) ? MANY : 1, x.extents[0], x.extents[1]};
    return uni20_broadcast(x, 3, extents);
}

/* Begins the checker's call, if it finds two targets on one device. They may be the same. The view
 * of a buffer that another thread has destroyed has no extents to copy. */
static bool begin(actor *self, operand *x, target *to, order_lease leases[2])
{
    if (!pick_operand(x, self, false) || x->view.status != UNI20_OK ||
        !pick_target(to, self, true) ||
        uni20_stream_device(x->stream) != self->world->devices[to->device])
        return false;
    leases[0] = to->lease;
    leases[1] = x->lease;
    order_call_begin(self->step_name, leases, 2);
    return true;
}

bool step_reduce(actor *self)
{
    operand x;
    target to;
    order_lease leases[2];
    if (!begin(self, &x, &to, leases))
        return false;
    const uni20_tensor out = pick_element(self, &to);
    const uni20_tensor in = maybe_repeated(self, x.view);
    return finish_call(one_in(self, 2) ? uni20_norm(x.stream, out, in)
                                       : uni20_dot(x.stream, out, in, uni20_reverse(in, 1)));
}

bool step_sum_axes(actor *self)
{
    operand x;
    target to;
    order_lease leases[2];
    if (!begin(self, &x, &to, leases))
        return false;
    const uni20_tensor out = pick_view(self, &to, x.view.extents);
    return finish_call(uni20_sum_axes(x.stream, out, maybe_repeated(self, x.view), 1, &(int){0}));
}

bool step_reduce_to_host(actor *self)
{
    operand x;
    if (!pick_operand(&x, self, false))
        return false;
    double result;
    order_call_begin(self->step_name, &x.lease, 1);
    return finish_call(uni20_sum_to_host(x.stream, &result, maybe_repeated(self, x.view)));
}
