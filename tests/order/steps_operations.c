/* Steps that run the library's own operations. A step says which leases the operation should take;
 * what it really touches comes from the launch hook and the seam. */
#include <uni20/copy.h>

#include "world.h"

enum {
    MAX_TRIES = 8
};

static void pick_extents(actor *self, int64_t extents[2])
{
    extents[0] = 1 + pick(self, MAX_EXTENT);
    extents[1] = 1 + pick(self, MAX_EXTENT);
}

bool pick_operand(operand *picked, actor *self, bool write)
{
    target in;
    if (!pick_target(&in, self, write))
        return false;
    int64_t extents[2];
    pick_extents(self, extents);
    picked->view = pick_view(self, &in, extents);
    picked->lease = in.lease;
    picked->stream = pick_operation_stream(self, in.device);
    return true;
}

bool step_fill(actor *self)
{
    operand dst;
    if (!pick_operand(&dst, self, true))
        return false;
    order_call_begin(self->step_name, &dst.lease, 1);
    return finish_call(uni20_fill(dst.stream, dst.view, &(double){1}));
}

static bool copy(actor *self, const target *to, const target *from)
{
    int64_t extents[2];
    pick_extents(self, extents);
    const uni20_tensor dst = pick_view(self, to, extents), src = pick_view(self, from, extents);
    uni20_stream *stream = pick_operation_stream(self, one_in(self, 2) ? to->device : from->device);
    order_lease leases[] = {to->lease, from->lease};
    leases[1].write = false;
    order_call_begin(self->step_name, leases, COUNT_OF(leases));
    return finish_call(uni20_copy(stream, dst, src));
}

static bool copy_between_targets(actor *self, bool across)
{
    target to, from;
    for (int tries = 0; tries < MAX_TRIES; ++tries)
        if (pick_target(&to, self, true) && pick_target(&from, self, false) &&
            (to.device != from.device) == across)
            return copy(self, &to, &from);
    return false;
}

bool step_copy(actor *self)
{
    return copy_between_targets(self, false);
}

bool step_copy_across(actor *self)
{
    return copy_between_targets(self, true);
}

bool step_copy_overlapping(actor *self)
{
    target both;
    return pick_target(&both, self, true) && copy(self, &both, &both);
}

/* The library has said that the array is the caller's again. */
static void reuse_array(const double *array)
{
    order_access(NULL, array, MAX_EXTENT * MAX_EXTENT * sizeof *array, true, "the program");
}

static bool transfer(actor *self, bool upload)
{
    operand tensor;
    if (!pick_operand(&tensor, self, upload))
        return false;
    order_call_begin(self->step_name, &tensor.lease, 1);
    const uni20_status status = upload ? uni20_upload(tensor.stream, tensor.view, self->pageable)
                                       : uni20_download(tensor.stream, self->pageable, tensor.view);
    reuse_array(self->pageable);
    return finish_call(status);
}

bool step_upload(actor *self)
{
    return transfer(self, true);
}

bool step_download(actor *self)
{
    return transfer(self, false);
}

void finish_transfer(actor *self)
{
    order_call_begin("wait for a transfer", NULL, 0);
    if (self->transfer)
        CHECK_OK(uni20_completion_wait(self->transfer, UNI20_FOREVER));
    reuse_array(self->pinned);
    order_call_end();
    uni20_completion_release(self->transfer);
    self->transfer = NULL;
}

static bool transfer_async(actor *self, bool upload)
{
    operand tensor;
    if (!pick_operand(&tensor, self, upload))
        return false;
    finish_transfer(self);
    order_call_begin(self->step_name, &tensor.lease, 1);
    return finish_call(
        upload ? uni20_upload_async(tensor.stream, tensor.view, self->pinned, &self->transfer)
               : uni20_download_async(tensor.stream, self->pinned, tensor.view, &self->transfer));
}

bool step_upload_async(actor *self)
{
    return transfer_async(self, true);
}

bool step_download_async(actor *self)
{
    return transfer_async(self, false);
}
