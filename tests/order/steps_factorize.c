/* Steps that run factorizations. */
#include <uni20/factorize.h>
#include <uni20/view.h>

#include "world.h"

enum {
    MAX_TRIES = 8,
    OUTPUTS = 3
};

static bool pick_output(target *picked, actor *self, const operand *input)
{
    for (int tries = 0; tries < MAX_TRIES; ++tries)
        if (pick_target(picked, self, true) &&
            self->world->devices[picked->device] == uni20_stream_device(input->stream))
            return true;
    return false;
}

static uni20_status run_one(actor *self, const operand *a, const uni20_tensor out[OUTPUTS])
{
    const uni20_tensor values = uni20_select(out[1], 0, 0);
    const uni20_svd_options named = {sizeof named, UNI20_SVD_QR};
    const uni20_split_options density = {sizeof density, UNI20_LEFT, UNI20_SPLIT_DENSITY_MATRIX};
    const bool async = one_in(self, 2);
    int64_t rank = 0;
    /* A QR has no values, so their tensor can take its status. */
    const uni20_tensor status = uni20_select(values, 0, 0);
    if (one_in(self, 3))
        return async ? uni20_qr_async(a->stream, out[0], out[2], status.status ? NULL : &status,
                                      a->view)
                     : uni20_qr(a->stream, out[0], out[2], a->view);
    if (a->view.extents[0] == a->view.extents[1] && one_in(self, 2))
        return async ? uni20_eigh_async(a->stream, values, out[0], NULL, a->view)
                     : uni20_eigh(a->stream, values, out[0], a->view);
    if (async)
        return uni20_svd_async(a->stream, out[0], values, out[2], NULL, a->view);
    if (one_in(self, 3))
        return uni20_split(a->stream, out[0], values, out[2], &rank, NULL, a->view, NULL, &density);
    return uni20_svd(a->stream, out[0], values, out[2], a->view, one_in(self, 2) ? &named : NULL);
}

bool step_factorize(actor *self)
{
    operand a;
    if (!pick_operand(&a, self, false) || a.view.status != UNI20_OK)
        return false;
    const int64_t m = a.view.extents[0], n = a.view.extents[1], k = m < n ? m : n;
    const int64_t extents[OUTPUTS][2] = {{m, k}, {1, k}, {k, n}};
    order_lease leases[OUTPUTS + 1] = {[OUTPUTS] = a.lease};
    uni20_tensor out[OUTPUTS];
    for (int i = 0; i < OUTPUTS; ++i) {
        target to;
        if (!pick_output(&to, self, &a))
            return false;
        out[i] = pick_view(self, &to, extents[i]);
        leases[i] = to.lease;
    }
    order_call_begin(self->step_name, leases, OUTPUTS + 1);
    const uni20_status status = run_one(self, &a, out);
    /* The outputs lie anywhere, and the input holds whatever was left in it. */
    if (status != UNI20_ERROR_OVERLAP && status != UNI20_ERROR_NOT_FINITE)
        return finish_call(status);
    order_call_end();
    return false;
}
