/* What DLPack's two forms share: both wrap a DLTensor. */
#ifndef UNI20_DLPACK_EXCHANGE_H
#define UNI20_DLPACK_EXCHANGE_H

#include <dlpack/dlpack.h>

#include <uni20/config.h>
#include <uni20/dlpack.h>

#include "core/core.h"

/* `options` has the deleter and the read-only flag. */
uni20_status uni20__dlpack_import(uni20_tensor *tensor, uni20_device *device, const DLTensor *from,
                                  uni20_stream *producer, uni20_wrap_options options);

/* One export. Its DLTensor's shape and strides are those in the loan's span. */
typedef struct uni20__export {
    uni20__loan loan;
    union {
        struct DLManagedTensor unversioned;
#if UNI20_WITH_DLPACK_VERSIONED
        struct DLManagedTensorVersioned versioned;
#endif
    };
} uni20__export;

/* Leases the view and describes it. The caller fills in one of the forms, whose deleter passes the
 * export to uni20__loan_return(). */
uni20_status uni20__dlpack_export(uni20__export **made, DLTensor *description,
                                  const uni20_tensor *view, uni20_stream *consumer, bool write);

static inline DLDataType uni20__dlpack_dtype(uni20_dtype dtype)
{
    return (DLDataType){.code = uni20_dtype_is_complex(dtype) ? kDLComplex : kDLFloat,
                        .bits = (uint8_t)(8 * uni20_dtype_size(dtype)),
                        .lanes = 1};
}

#endif
