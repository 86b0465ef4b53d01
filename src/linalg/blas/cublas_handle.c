#include "linalg/blas/cublas_handle.h"

#include "base/environment.h"
#include "linalg/blas/vendor.h"

uni20_status uni20__cublas_status(cublasStatus_t error, const char *call)
{
    if (error == CUBLAS_STATUS_SUCCESS)
        return UNI20_OK;
    const bool refused =
        error == CUBLAS_STATUS_INVALID_VALUE || error == CUBLAS_STATUS_NOT_SUPPORTED;
    return uni20__vendor_fail(call, cublasGetStatusName(error),
                              error == CUBLAS_STATUS_ALLOC_FAILED ? UNI20__VENDOR_SHORT
                              : refused                           ? UNI20__VENDOR_NOT_SHORT
                                                                  : UNI20__VENDOR_MAY_BE_SHORT);
}

/* A new handle reads these, and then uses TF32, or emulates with as few bits as it is told to. */
static bool environment_lowers_precision(void)
{
    return uni20__switched_on("NVIDIA_TF32_OVERRIDE") ||
           uni20__switched_on("CUBLAS_EMULATE_SINGLE_PRECISION") ||
           uni20__switched_on("CUBLAS_EMULATE_DOUBLE_PRECISION");
}

static void destroy_handle(void *handle)
{
    (void)cublasDestroy(handle);
}

/* The pedantic mode ignores the environment, but may also pass over faster kernels. */
static uni20_status create_handle(void **handle)
{
    cublasHandle_t made = NULL;
    uni20_status status = UNI20__CUBLAS(cublasCreate, &made);
    if (!status && environment_lowers_precision() &&
        (status = UNI20__CUBLAS(cublasSetMathMode, made, CUBLAS_PEDANTIC_MATH)))
        destroy_handle(made);
    if (!status)
        *handle = made;
    return status;
}

typedef struct request {
    const uni20__op *op;
    uni20__cublas_work *work;
    const void *params;
} request;

static uni20_status run(void *handle, const void *params)
{
    const request *asked = params;
    const uni20__op *op = asked->op;
    /* In this order, since setting the stream drops the workspace. */
    uni20_status status =
        UNI20__CUBLAS(cublasSetStream, handle, uni20_stream_native(op->submission.stream));
    if (!status)
        status =
            UNI20__CUBLAS(cublasSetWorkspace, handle, op->workspace, (size_t)op->workspace_bytes);
    return status ? status : asked->work(handle, asked->params);
}

uni20_status uni20__with_cublas(const uni20__op *op, uni20__cublas_work *work, const void *params)
{
    static const uni20__vendor cublas = {create_handle, destroy_handle, run};
    return uni20__vendor_run(&cublas, op, &(request){op, work, params});
}
