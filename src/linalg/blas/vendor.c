#include "linalg/blas/vendor.h"

#include "base/memory.h"
#include "driver/cuda/cuda_gpu.h"

enum {
    /* What a library may need outside our pool, for a handle or for the code of a routine. */
    ROOM_BYTES = 256 << 20
};

typedef struct kept_handle {
    uni20__attachment attachment;
    void *handle;
    int64_t roomy_pool_bytes; /* for uni20__shortage_watch() */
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
    uni20_status status;
    UNI20__RETRY_IF_SHORT(status, uni20_stream_device(stream), vendor->create(&made->handle));
    if (status) {
        uni20__free(made);
        return status;
    }
    uni20__attach(stream, &made->attachment);
    *kept = made;
    return UNI20_OK;
}

/* Gives ROOM_BYTES if CUDA cannot tell. */
static size_t free_bytes(void)
{
    size_t available = 0, total = 0;
    const cudaError_t error = cudaMemGetInfo(&available, &total);
    ignore(error);
    return error ? ROOM_BYTES : available;
}

uni20_status uni20__vendor_run(const uni20__vendor *vendor, const uni20__op *op, const void *params)
{
    uni20_stream *stream = op->submission.stream;
    kept_handle *kept = (kept_handle *)uni20__attachment_find(stream, vendor);
    uni20_status status = kept ? UNI20_OK : attach_handle(&kept, stream, vendor);
    /* A library loads a routine's code in the middle of its work, which cannot be tried twice. */
    if (status || (status = uni20__shortage_watch(&kept->roomy_pool_bytes,
                                                  uni20_stream_device(stream), ROOM_BYTES)))
        return status;
    if ((status = vendor->run(kept->handle, params)) == UNI20_ERROR_OUT_OF_MEMORY)
        kept->roomy_pool_bytes = 0;
    return status;
}

uni20_status uni20__vendor_fail(const char *call, const char *error, uni20__vendor_cause cause)
{
    const size_t available = cause == UNI20__VENDOR_MAY_BE_SHORT ? free_bytes() : ROOM_BYTES;
    if (available < ROOM_BYTES)
        return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY,
                           "%s gave %s, and only %zu bytes are free on the GPU", call, error,
                           available);
    return uni20__fail(cause == UNI20__VENDOR_SHORT ? UNI20_ERROR_OUT_OF_MEMORY
                                                    : UNI20_ERROR_DRIVER,
                       "%s gave %s", call, error);
}
