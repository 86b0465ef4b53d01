/* The calls of the forms that this build's DLPack header lacks. */
#include <uni20/config.h>
#include <uni20/dlpack.h>

#include "base/error.h"

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static uni20_status refuse(const char *call)
{
    const uni20_status status = uni20__enter(call);
    if (status)
        return status;
    if (UNI20_WITH_DLPACK)
        return uni20__fail(
            UNI20_ERROR_UNSUPPORTED,
            "the library was built with a DLPack header older than 1.0; use the call "
            "without _versioned, or configure it --with-dlpack=DIR of a later one");
    return uni20__fail(UNI20_ERROR_UNSUPPORTED,
                       "the library was built without DLPack; install dlpack/dlpack.h "
                       "(libdlpack-dev on Debian), and configure it --with-dlpack");
}

#if !UNI20_WITH_DLPACK
uni20_status uni20_dlpack_import(uni20_tensor *tensor, uni20_device *device,
                                 struct DLManagedTensor *managed, uni20_stream *producer)
{
    return refuse(__func__);
}

uni20_status uni20_dlpack_export_read(struct DLManagedTensor **managed, uni20_tensor tensor,
                                      uni20_stream *consumer)
{
    return refuse(__func__);
}

uni20_status uni20_dlpack_export_write(struct DLManagedTensor **managed, uni20_tensor tensor,
                                       uni20_stream *consumer)
{
    return refuse(__func__);
}
#endif

uni20_status uni20_dlpack_import_versioned(uni20_tensor *tensor, uni20_device *device,
                                           struct DLManagedTensorVersioned *managed,
                                           uni20_stream *producer)
{
    return refuse(__func__);
}

uni20_status uni20_dlpack_export_read_versioned(struct DLManagedTensorVersioned **managed,
                                                uni20_tensor tensor, uni20_stream *consumer)
{
    return refuse(__func__);
}

uni20_status uni20_dlpack_export_write_versioned(struct DLManagedTensorVersioned **managed,
                                                 uni20_tensor tensor, uni20_stream *consumer)
{
    return refuse(__func__);
}
/* NOLINTEND(misc-unused-parameters) */
