/* The step that lends a buffer through DLPack, to a consumer that works on it and lets go. */
#include "tests/dlpack/parcel.h"
#include "world.h"

bool step_export(actor *self)
{
    target picked;
    if (!pick_target(&picked, self, one_in(self, 3)))
        return false;
    const uni20_tensor view =
        uni20_view(picked.handle, UNI20_F64, 0, 1, &picked.size, (const int64_t[]){1});
    const dlpack_form form = (dlpack_form)pick(self, 1 + UNI20_WITH_DLPACK_VERSIONED);
    uni20_stream *consumer = pick_stream(self);
    parcel lent;
    order_call_begin(self->step_name, &picked.lease, 1);
    if (!finish_call(parcel_export(&lent, form, view, consumer, picked.lease.write)))
        return false;
    order_call_begin("a consumer's work", NULL, 0);
    order_access(watch_name_of(consumer), lent.tensor->data, (size_t)picked.size * sizeof(double),
                 picked.lease.write, "the consumer");
    order_call_end();
    order_call_begin("an export's deleter", &picked.lease, 1);
    parcel_delete(lent);
    return finish_call(UNI20_OK);
}
