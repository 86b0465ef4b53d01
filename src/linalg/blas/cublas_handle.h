/* A stream's cuBLAS handle, for use inside a launch's `call`. */
#ifndef UNI20_LINALG_BLAS_CUBLAS_HANDLE_H
#define UNI20_LINALG_BLAS_CUBLAS_HANDLE_H

#include <cublas_v2.h>

#include "linalg/blas/linalg.h"

typedef uni20_status uni20__cublas_work(cublasHandle_t handle, const void *params);

/* Does the work with the handle set to the op's stream and workspace. */
uni20_status uni20__with_cublas(const uni20__op *op, uni20__cublas_work *work, const void *params);

uni20_status uni20__cublas_status(cublasStatus_t error, const char *call);

#define UNI20__CUBLAS(function, ...) uni20__cublas_status(function(__VA_ARGS__), #function)

#endif
