#include "parcel.h"

#include <stdlib.h>

#include "tests/support/views.h"

static void count_and_free(void *managed, atomic_int *deletions)
{
    free(managed);
    ++*deletions;
}

static void delete_unversioned(struct DLManagedTensor *managed)
{
    count_and_free(managed, managed->manager_ctx);
}

static parcel of_unversioned(struct DLManagedTensor *managed)
{
    return (parcel){.unversioned = managed, .tensor = managed ? &managed->dl_tensor : NULL};
}

#if UNI20_WITH_DLPACK_VERSIONED
static void delete_versioned(struct DLManagedTensorVersioned *managed)
{
    count_and_free(managed, managed->manager_ctx);
}

static parcel of_versioned(struct DLManagedTensorVersioned *managed)
{
    return (parcel){.versioned = managed, .tensor = managed ? &managed->dl_tensor : NULL};
}
#endif

parcel parcel_make(dlpack_form form, DLTensor tensor, atomic_int *deletions)
{
#if UNI20_WITH_DLPACK_VERSIONED
    if (form == VERSIONED) {
        struct DLManagedTensorVersioned *managed = test_allocate(sizeof *managed);
        *managed = (struct DLManagedTensorVersioned){
            {1, 0}, deletions, deletions ? delete_versioned : NULL, 0, tensor};
        return of_versioned(managed);
    }
#endif
    CHECK_EQ(form, UNVERSIONED);
    struct DLManagedTensor *managed = test_allocate(sizeof *managed);
    *managed = (struct DLManagedTensor){tensor, deletions, deletions ? delete_unversioned : NULL};
    return of_unversioned(managed);
}

DLTensor parcel_describe(const uni20_device *device, void *data, int rank, const int64_t *extents,
                         const int64_t *strides)
{
    uni20_device_properties facts = {.struct_size = sizeof facts};
    CHECK_OK(uni20_device_get_properties(&facts, device));
    const bool gpu = facts.kind == UNI20_DEVICE_CUDA;
    return (DLTensor){.data = data,
                      .device = {gpu ? kDLCUDA : kDLCPU, gpu ? facts.ordinal : 0},
                      .ndim = rank,
                      .dtype = {kDLFloat, 64, 1},
                      .shape = (int64_t *)extents,
                      .strides = (int64_t *)strides};
}

uni20_status parcel_import(uni20_tensor *tensor, uni20_device *device, parcel from,
                           uni20_stream *producer)
{
    return from.versioned ? uni20_dlpack_import_versioned(tensor, device, from.versioned, producer)
                          : uni20_dlpack_import(tensor, device, from.unversioned, producer);
}

uni20_status parcel_export(parcel *made, dlpack_form form, uni20_tensor view,
                           uni20_stream *consumer, bool write)
{
    uni20_status status;
#if UNI20_WITH_DLPACK_VERSIONED
    if (form == VERSIONED) {
        struct DLManagedTensorVersioned *managed = NULL;
        status = write ? uni20_dlpack_export_write_versioned(&managed, view, consumer)
                       : uni20_dlpack_export_read_versioned(&managed, view, consumer);
        *made = of_versioned(managed);
        return status;
    }
#endif
    CHECK_EQ(form, UNVERSIONED);
    struct DLManagedTensor *managed = NULL;
    status = write ? uni20_dlpack_export_write(&managed, view, consumer)
                   : uni20_dlpack_export_read(&managed, view, consumer);
    *made = of_unversioned(managed);
    return status;
}

void parcel_delete(parcel done)
{
#if UNI20_WITH_DLPACK_VERSIONED
    if (done.versioned && done.versioned->deleter)
        done.versioned->deleter(done.versioned);
    else
        free(done.versioned);
#endif
    if (done.unversioned && done.unversioned->deleter)
        done.unversioned->deleter(done.unversioned);
    else
        free(done.unversioned);
}

const char *needs_versioned(void)
{
    return UNI20_WITH_DLPACK_VERSIONED ? NULL : "the DLPack header is older than 1.0";
}
