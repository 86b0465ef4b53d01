#include "linalg/blas/linalg.h"

uni20_status uni20__linalg_check(const uni20__op *op)
{
    if (!UNI20_WITH_LAPACK && !uni20__op_on_gpu(op))
        return uni20__fail(UNI20_ERROR_UNSUPPORTED,
                           "the host device has no linear algebra, since the library was built "
                           "without CBLAS and LAPACKE");
    return UNI20_OK;
}

uni20_status uni20__linalg_begin(uni20__op *op, const char *call, uni20_stream *stream)
{
    const uni20_status status = uni20__op_begin(op, call, stream);
    return status ? status : uni20__linalg_check(op);
}

/* The sizes are what NVIDIA advises for cuBLAS, before Hopper and from it on. */
void uni20__linalg_claim(uni20__op *op)
{
    const int capability = uni20__device_properties(uni20__op_device(op))->compute_capability;
    if (uni20__op_on_gpu(op))
        op->workspace_bytes = (capability < 90 ? INT64_C(4) : INT64_C(32)) << 20;
}
