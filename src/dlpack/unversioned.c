/* The form that every version of DLPack has. */
#include "dlpack/exchange.h"

static void delete_import(void *context)
{
    struct DLManagedTensor *managed = context;
    if (managed->deleter)
        managed->deleter(managed);
}

uni20_status uni20_dlpack_import(uni20_tensor *tensor, uni20_device *device,
                                 struct DLManagedTensor *managed, uni20_stream *producer)
{
    const uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!managed)
        return uni20__fail_null("managed");
    const uni20_wrap_options options = {
        .struct_size = sizeof options, .deleter = delete_import, .context = managed};
    return uni20__dlpack_import(tensor, device, &managed->dl_tensor, producer, options);
}

static void delete_export(struct DLManagedTensor *managed)
{
    if (managed)
        uni20__loan_return(managed->manager_ctx);
}

static uni20_status lend(const char *call, struct DLManagedTensor **managed,
                         const uni20_tensor *view, uni20_stream *consumer, bool write)
{
    uni20__export *export;
    struct DLManagedTensor form = {.deleter = delete_export};
    uni20_status status = uni20__enter(call);
    if (!status)
        status = managed ? uni20__dlpack_export(&export, &form.dl_tensor, view, consumer, write)
                         : uni20__fail_null("managed");
    if (status)
        return status;
    form.manager_ctx = &export->loan;
    export->unversioned = form;
    *managed = &export->unversioned;
    return UNI20_OK;
}

uni20_status uni20_dlpack_export_read(struct DLManagedTensor **managed, uni20_tensor tensor,
                                      uni20_stream *consumer)
{
    return lend(__func__, managed, &tensor, consumer, false);
}

uni20_status uni20_dlpack_export_write(struct DLManagedTensor **managed, uni20_tensor tensor,
                                       uni20_stream *consumer)
{
    return lend(__func__, managed, &tensor, consumer, true);
}
