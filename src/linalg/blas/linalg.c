#include "linalg/blas/linalg.h"

/* What NVIDIA advises for cuBLAS, before Hopper and from it on. */
static int64_t workspace_bytes(const uni20_stream *stream)
{
    const int capability =
        uni20__device_properties(uni20_stream_device(stream))->compute_capability;
    return (capability < 90 ? INT64_C(4) : INT64_C(32)) << 20;
}

bool uni20__linalg_on_gpu(const uni20_stream *stream)
{
    return uni20__device_properties(uni20_stream_device(stream))->kind == UNI20_DEVICE_CUDA;
}

uni20_status uni20__linalg_begin(const char *call, const uni20_stream *stream)
{
    const uni20_status status = uni20__operation_begin(call, stream);
    if (!status && !UNI20_WITH_LAPACK && !uni20__linalg_on_gpu(stream))
        return uni20__fail(UNI20_ERROR_UNSUPPORTED,
                           "the host device has no linear algebra, since the library was built "
                           "without CBLAS and LAPACKE");
    return status;
}

uni20_status uni20__linalg_submission_begin(uni20__linalg_submission *work, uni20_stream *stream,
                                            uni20__claim *claims, int64_t count)
{
    *work = (uni20__linalg_submission){0};
    if (uni20__linalg_on_gpu(stream)) {
        work->workspace_bytes = workspace_bytes(stream);
        const uni20_status status = uni20__workspace_claim(claims, count++, &work->workspace,
                                                           work->workspace_bytes, &stream);
        if (status)
            return status;
    }
    return uni20__submission_begin(&work->submission, stream, claims, count);
}
