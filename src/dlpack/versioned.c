/* The form that DLPack 1.0 brought. */
#include <inttypes.h>

#include "dlpack/exchange.h"

typedef struct DLManagedTensorVersioned versioned;

static void delete_import(void *context)
{
    versioned *managed = context;
    if (managed->deleter)
        managed->deleter(managed);
}

/* A later minor version only adds values, which the checks of the dtype and the device refuse. No
 * flag but read-only bears on our dtypes: a copy is ours just as any other import is. */
uni20_status uni20_dlpack_import_versioned(uni20_tensor *tensor, uni20_device *device,
                                           versioned *managed, uni20_stream *producer)
{
    const uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!managed)
        return uni20__fail_null("managed");
    if (managed->version.major != DLPACK_MAJOR_VERSION)
        return uni20__fail(UNI20_ERROR_UNSUPPORTED,
                           "managed is of DLPack %" PRIu32 ".%" PRIu32
                           "; call its deleter, and ask the producer for major version %d",
                           managed->version.major, managed->version.minor, DLPACK_MAJOR_VERSION);
    const uni20_wrap_options options = {
        .struct_size = sizeof options,
        .deleter = delete_import,
        .context = managed,
        .read_only = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0,
    };
    return uni20__dlpack_import(tensor, device, &managed->dl_tensor, producer, options);
}

static void delete_export(versioned *managed)
{
    if (managed)
        uni20__loan_return(managed->manager_ctx);
}

static uni20_status lend(const char *call, versioned **managed, const uni20_tensor *view,
                         uni20_stream *consumer, bool write)
{
    uni20_status status = uni20__enter(call);
    if (status)
        return status;
    if (!managed)
        return uni20__fail_null("managed");
    uni20__export *export;
    DLTensor description;
    status = uni20__dlpack_export(&export, &description, view, consumer, write);
    if (status)
        return status;
    export->versioned = (versioned){
        .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
        .manager_ctx = &export->loan,
        .deleter = delete_export,
        .flags = write ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY,
        .dl_tensor = description,
    };
    *managed = &export->versioned;
    return UNI20_OK;
}

uni20_status uni20_dlpack_export_read_versioned(versioned **managed, uni20_tensor tensor,
                                                uni20_stream *consumer)
{
    return lend(__func__, managed, &tensor, consumer, false);
}

uni20_status uni20_dlpack_export_write_versioned(versioned **managed, uni20_tensor tensor,
                                                 uni20_stream *consumer)
{
    return lend(__func__, managed, &tensor, consumer, true);
}
