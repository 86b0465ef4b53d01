/* A stream's cuSOLVER handle, for use inside a launch's `call`. */
#ifndef UNI20_LINALG_FACTORIZE_CUSOLVER_HANDLE_H
#define UNI20_LINALG_FACTORIZE_CUSOLVER_HANDLE_H

#include <cusolverDn.h>

#include "linalg/blas/linalg.h"

typedef struct uni20__cusolver {
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;
    gesvdjInfo_t jacobi;
} uni20__cusolver;

typedef uni20_status uni20__cusolver_work(const uni20__cusolver *solver, const void *params);

/* Does the work with the handle set to the op's stream. */
uni20_status uni20__with_cusolver(const uni20__op *op, uni20__cusolver_work *work,
                                  const void *params);

uni20_status uni20__cusolver_status(cusolverStatus_t error, const char *call);

#define UNI20__CUSOLVER(function, ...) uni20__cusolver_status(function(__VA_ARGS__), #function)

static inline bool uni20__cusolver_refused(cusolverStatus_t error)
{
    return error == CUSOLVER_STATUS_INVALID_VALUE || error == CUSOLVER_STATUS_NOT_SUPPORTED;
}

/* A matrix that defeats an iteration can give either of these, and another routine may cope. */
static inline bool uni20__cusolver_gave_up(cusolverStatus_t error)
{
    return error == CUSOLVER_STATUS_EXECUTION_FAILED || error == CUSOLVER_STATUS_INTERNAL_ERROR;
}

static inline cudaDataType uni20__cuda_type(uni20_dtype dtype)
{
    static const cudaDataType types[] = {[UNI20_F32] = CUDA_R_32F,
                                         [UNI20_F64] = CUDA_R_64F,
                                         [UNI20_C64] = CUDA_C_32F,
                                         [UNI20_C128] = CUDA_C_64F};
    return types[dtype];
}

#endif
