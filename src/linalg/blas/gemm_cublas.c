/* Products on a GPU. */
#include <cublas_v2.h>

#include "base/environment.h"
#include "linalg/blas/blas.h"
#include "linalg/blas/gemm.h"
#include "linalg/blas/vendor.h"

static uni20_status status_of(cublasStatus_t error, const char *call)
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

#define CUBLAS(function, ...) status_of(function(__VA_ARGS__), #function)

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
    uni20_status status = CUBLAS(cublasCreate, &made);
    if (!status && environment_lowers_precision() &&
        (status = CUBLAS(cublasSetMathMode, made, CUBLAS_PEDANTIC_MATH)))
        destroy_handle(made);
    if (!status)
        *handle = made;
    return status;
}

static uni20_status multiply(void *handle, const uni20__blas_product *p)
{
    static const cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
#define GEMM(single, batched, type)                                                                \
    (p->batch == 1 ? CUBLAS(single, handle, ops[p->a.op], ops[p->b.op], p->m, p->n, p->k,          \
                            (const type *)&p->alpha, (const type *)p->a.data, p->a.leading,        \
                            (const type *)p->b.data, p->b.leading, (const type *)&p->beta,         \
                            (type *)p->c.data, p->c.leading)                                       \
                   : CUBLAS(batched, handle, ops[p->a.op], ops[p->b.op], p->m, p->n, p->k,         \
                            (const type *)&p->alpha, (const type *)p->a.data, p->a.leading,        \
                            p->a.batch_stride, (const type *)p->b.data, p->b.leading,              \
                            p->b.batch_stride, (const type *)&p->beta, (type *)p->c.data,          \
                            p->c.leading, p->c.batch_stride, p->batch))
    switch (p->dtype) {
    case UNI20_F32:
        return GEMM(cublasSgemm_64, cublasSgemmStridedBatched_64, float);
    case UNI20_F64:
        return GEMM(cublasDgemm_64, cublasDgemmStridedBatched_64, double);
    case UNI20_C64:
        return GEMM(cublasCgemm_64, cublasCgemmStridedBatched_64, cuComplex);
    default:
        return GEMM(cublasZgemm_64, cublasZgemmStridedBatched_64, cuDoubleComplex);
    }
#undef GEMM
}

static uni20_status run(void *handle, const void *params)
{
    const uni20__blas_product *product = params;
    const uni20__op *op = product->op;
    /* In this order, since setting the stream drops the workspace. */
    uni20_status status =
        CUBLAS(cublasSetStream, handle, uni20_stream_native(op->submission.stream));
    if (!status)
        status = CUBLAS(cublasSetWorkspace, handle, op->workspace, (size_t)op->workspace_bytes);
    return status ? status
                  : uni20__blas_in_pieces(product, UNI20__CUBLAS_LIMIT, UNI20__CUBLAS_LIMIT,
                                          multiply, handle);
}

uni20_status uni20__cublas_gemm(const void *params)
{
    static const uni20__vendor cublas = {create_handle, destroy_handle, run};
    return uni20__vendor_run(&cublas, ((const uni20__blas_product *)params)->op, params);
}
