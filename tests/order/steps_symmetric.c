/* A step that runs operations on symmetric tensors, whose data are the program's buffers. */
#include <uni20/config.h>
#include <uni20/symmetric_factorize.h>
#include <uni20/symmetric_operations.h>
#include <uni20/view.h>

#include "world.h"

/* Stands for the cached plans and the step's own tensors, which any of its calls may write. */
static const order_lease own = {.memory = UINT64_MAX / 2, .part = ORDER_WHOLE, .write = true};

static uni20_sym_tensor view_in(actor *self, uni20_sym_tensor like, const target *in)
{
    return uni20_sym_view(like, uni20_view(in->handle, UNI20_F64, one_in(self, 4), 1,
                                           like.data.extents, (const int64_t[]){1}));
}

/* Each call takes another stream, so a plan that one of them makes is run by the others. */
static uni20_status operate(actor *self, int device, uni20_sym_tensor y, uni20_sym_tensor x,
                            uni20_sym_tensor *made)
{
    uni20_stream *stream = pick_operation_stream(self, device);
    switch (pick(self, UNI20_WITH_LAPACK ? 4 : 2)) {
    case 0:
        return uni20_sym_permute(stream, &y, x, "ij*->ji");
    case 1:
        return uni20_sym_contract(stream, &y, x, *made, "ij,jk->ik");
    case 2:
        return uni20_sym_contract(stream, made, x, x, "ij,jk->ik");
    default:
        return uni20_sym_eigh(stream, NULL, made + 1, NULL, x, "ij->im", NULL);
    }
}

bool step_symmetric(actor *self)
{
    target to, from;
    if (!pick_target(&to, self, true) || !pick_target(&from, self, false) ||
        to.device != from.device)
        return false;
    uni20_leg leg;
    uni20_sym_tensor like = {0}, made[2] = {0};
    CHECK_OK(uni20_leg_create(&leg, (uni20_symmetry){.factors = 1}, UNI20_OUT, 2,
                              (const uni20_sector[]){{{{0}}, 2}, {{{1}}, 1}}));
    order_call_begin(self->step_name, &own, 1);
    CHECK_OK(uni20_sym_identity(pick_stream_on(self, to.device), &like, UNI20_F64, leg));
    finish_call(uni20_sym_copy(pick_stream_on(self, to.device), made, like));
    const order_lease leases[] = {own, to.lease, from.lease};
    bool ran = false;
    for (int i = 0; i < 4; ++i) {
        const uni20_sym_tensor y = view_in(self, like, &to), x = view_in(self, like, &from);
        order_call_begin(self->step_name, leases, COUNT_OF(leases));
        ran |= finish_call(operate(self, to.device, y, x, made));
    }
    CHECK_OK(uni20_sym_destroy(&made[0]));
    CHECK_OK(uni20_sym_destroy(&made[1]));
    CHECK_OK(uni20_sym_destroy(&like));
    CHECK_OK(uni20_leg_destroy(&leg));
    return ran;
}
