/* A step that runs a ragged factorization. */
#include <uni20/ragged_factorize.h>
#include <uni20/view.h>

#include "world.h"

enum {
    BLOCKS = 2,
    ROWS = 2
};

static uni20_tensor column(const target *in, int64_t offset, int64_t rows)
{
    return uni20_view(in->handle, UNI20_F64, offset, 2, (const int64_t[]){rows, 1},
                      (const int64_t[]){1, 1});
}

/* The two targets may be the same, and then each input is the other block's q. */
bool step_ragged_qr(actor *self)
{
    target to, from;
    if (!pick_target(&to, self, true) || !pick_target(&from, self, false) ||
        to.device != from.device)
        return false;
    uni20_tensor q[BLOCKS], r[BLOCKS], a[BLOCKS];
    for (int64_t i = 0; i < BLOCKS; ++i) {
        q[i] = column(&to, i * (ROWS + 1), ROWS);
        r[i] = column(&to, i * (ROWS + 1) + ROWS, 1);
        a[i] = column(&from, (BLOCKS - 1 - i) * (ROWS + 1), ROWS);
    }
    const order_lease leases[] = {to.lease, from.lease};
    order_call_begin(self->step_name, leases, 2);
    uni20_stream *stream = pick_operation_stream(self, to.device);
    const uni20_status status = one_in(self, 2)
                                    ? uni20_ragged_qr_async(stream, BLOCKS, q, r, NULL, a)
                                    : uni20_ragged_qr(stream, BLOCKS, q, r, NULL, a);
    /* Nothing keeps a program's numbers finite. */
    return finish_call(status == UNI20_ERROR_NOT_FINITE ? UNI20_OK : status);
}
