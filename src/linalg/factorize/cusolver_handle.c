#include "linalg/factorize/cusolver_handle.h"

#include <stdio.h>

#include "base/memory.h"
#include "linalg/blas/vendor.h"

/* cuSOLVER has no function that names its statuses. The others belong to routines not used here. */
static const char *const status_names[] = {
#define NAME(status) [status] = #status
    NAME(CUSOLVER_STATUS_NOT_INITIALIZED), NAME(CUSOLVER_STATUS_ALLOC_FAILED),
    NAME(CUSOLVER_STATUS_INVALID_VALUE),   NAME(CUSOLVER_STATUS_ARCH_MISMATCH),
    NAME(CUSOLVER_STATUS_MAPPING_ERROR),   NAME(CUSOLVER_STATUS_EXECUTION_FAILED),
    NAME(CUSOLVER_STATUS_INTERNAL_ERROR),  NAME(CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED),
    NAME(CUSOLVER_STATUS_NOT_SUPPORTED),   NAME(CUSOLVER_STATUS_ZERO_PIVOT),
    NAME(CUSOLVER_STATUS_INVALID_LICENSE), NAME(CUSOLVER_STATUS_INVALID_WORKSPACE),
#undef NAME
};

uni20_status uni20__cusolver_status(cusolverStatus_t error, const char *call)
{
    if (error == CUSOLVER_STATUS_SUCCESS)
        return UNI20_OK;
    char number[sizeof "cusolverStatus_t -2147483648"];
    (void)snprintf(number, sizeof number, "cusolverStatus_t %d", (int)error);
    const bool named = error < sizeof status_names / sizeof *status_names && status_names[error];
    return uni20__vendor_fail(call, named ? status_names[error] : number,
                              error == CUSOLVER_STATUS_ALLOC_FAILED ? UNI20__VENDOR_SHORT
                              : uni20__cusolver_refused(error)      ? UNI20__VENDOR_NOT_SHORT
                                                                    : UNI20__VENDOR_MAY_BE_SHORT);
}

static void destroy_solver(void *made)
{
    uni20__cusolver *s = made;
    if (s->jacobi)
        (void)cusolverDnDestroyGesvdjInfo(s->jacobi);
    if (s->params)
        (void)cusolverDnDestroyParams(s->params);
    if (s->handle)
        (void)cusolverDnDestroy(s->handle);
    uni20__free(s);
}

static uni20_status create_solver(void **made)
{
    uni20__cusolver *s = uni20__calloc(1, sizeof *s);
    if (!s)
        return UNI20_ERROR_OUT_OF_MEMORY;
    cusolverDnHandle_t handle = NULL;
    uni20_status status = UNI20__CUSOLVER(cusolverDnCreate, &handle);
    if (!status) {
        s->handle = handle;
        status = UNI20__CUSOLVER(cusolverDnCreateParams, &s->params);
    }
    if (!status)
        status = UNI20__CUSOLVER(cusolverDnCreateGesvdjInfo, &s->jacobi);
    if (!status)
        *made = s;
    else
        destroy_solver(s);
    return status;
}

typedef struct request {
    const uni20__op *op;
    uni20__cusolver_work *work;
    const void *params;
} request;

static uni20_status run(void *handle, const void *params)
{
    const uni20__cusolver *s = handle;
    const request *asked = params;
    const uni20_status status = UNI20__CUSOLVER(cusolverDnSetStream, s->handle,
                                                uni20_stream_native(asked->op->submission.stream));
    return status ? status : asked->work(s, asked->params);
}

uni20_status uni20__with_cusolver(const uni20__op *op, uni20__cusolver_work *work,
                                  const void *params)
{
    static const uni20__vendor cusolver = {create_solver, destroy_solver, run};
    return uni20__vendor_run(&cusolver, op, &(request){op, work, params});
}
