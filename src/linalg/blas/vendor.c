#include "linalg/blas/vendor.h"

#include "base/memory.h"
#include "driver/cuda/cuda_gpu.h"

typedef struct kept_handle {
    uni20__attachment attachment;
    void *handle;
} kept_handle;

static void drop_handle(uni20__attachment *attachment, void *context)
{
    const uni20__vendor *vendor = attachment->kind;
    visit call;
    (void)enter_relaxed(&call, context);
    vendor->destroy(((kept_handle *)attachment)->handle);
    (void)leave(&call, UNI20_OK);
    uni20__free(attachment);
}

static uni20_status attach_handle(kept_handle **kept, uni20_stream *stream,
                                  const uni20__vendor *vendor)
{
    kept_handle *made = uni20__malloc(1, sizeof *made);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    *made = (kept_handle){.attachment = {.kind = vendor, .drop = drop_handle}};
    const uni20_status status = vendor->create(&made->handle);
    if (status) {
        uni20__free(made);
        return status;
    }
    uni20__attach(stream, &made->attachment);
    *kept = made;
    return UNI20_OK;
}

uni20_status uni20__vendor_handle(void **handle, const uni20__op *op, const uni20__vendor *vendor)
{
    uni20_stream *stream = op->submission.stream;
    kept_handle *kept = (kept_handle *)uni20__attachment_find(stream, vendor);
    const uni20_status status = kept ? UNI20_OK : attach_handle(&kept, stream, vendor);
    if (!status)
        *handle = kept->handle;
    return status;
}

uni20_status uni20__vendor_fail(const char *call, const char *error, bool out_of_memory)
{
    return uni20__fail(out_of_memory ? UNI20_ERROR_OUT_OF_MEMORY : UNI20_ERROR_DRIVER, "%s gave %s",
                       call, error);
}
