/* From a view to a DLTensor, under a lease. */
#include "base/memory.h"
#include "dlpack/exchange.h"
#include "tensor/check.h"
#include "tensor/lease.h"

static DLDevice describe_device(const uni20_device *device)
{
    const uni20_device_properties *ours = uni20__device_properties(device);
    return ours->kind == UNI20_DEVICE_CUDA ? (DLDevice){kDLCUDA, ours->ordinal}
                                           : (DLDevice){kDLCPU, 0};
}

/* A stride that no index uses may hold anything here, but consumers do arithmetic with it. */
static void tame_unused_strides(uni20_mapping *mapping)
{
    int64_t row_major[UNI20_MAX_RANK];
    uni20__dense_strides(row_major, mapping->rank, mapping->extents, UNI20_ROW_MAJOR);
    for (int axis = 0; axis < mapping->rank; ++axis)
        if (mapping->size == 0 || mapping->extents[axis] == 1)
            mapping->strides[axis] = row_major[axis];
}

/* The offset goes into `data`, since not every consumer heeds `byte_offset`. */
static DLTensor describe(uni20_span *span, const uni20__placed *placed)
{
    tame_unused_strides(&span->mapping);
    return (DLTensor){
        .data = placed->size > 0 ? span->data : NULL,
        .device = describe_device(placed->device),
        .ndim = span->mapping.rank,
        .dtype = uni20__dlpack_dtype(placed->view->dtype),
        .shape = span->mapping.extents,
        .strides = span->mapping.strides,
    };
}

static uni20_status view_check(uni20__placed *placed, const uni20_tensor *view)
{
    const uni20_status status = uni20__place(placed, view, 0, "tensor");
    if (!status && view->conjugate)
        return uni20__fail(UNI20_ERROR_NEEDS_COPY,
                           "tensor is conjugated, which DLPack cannot express; export a copy, or "
                           "export uni20_conj() of it and let the consumer conjugate");
    return status;
}

uni20_status uni20__dlpack_export(uni20__export **made, DLTensor *description,
                                  const uni20_tensor *view, uni20_stream *consumer, bool write)
{
    uni20__placed placed;
    uni20_status status = view_check(&placed, view);
    if (!status && consumer)
        status = uni20__loan_check_stream(consumer);
    if (status)
        return status;
    uni20__export *export = uni20__malloc(1, sizeof *export);
    if (!export)
        return UNI20_ERROR_OUT_OF_MEMORY;
    const uni20_request request = {.access = &export->loan.access, .tensor = view, .write = write};
    status = uni20__lease_one(uni20__current_call(), &request, consumer ? &consumer : NULL);
    if (status) {
        uni20__free(export);
        return status;
    }
    uni20__loan_begin(&export->loan);
    *description = describe(&export->loan.access.span, &placed);
    *made = export;
    return UNI20_OK;
}
