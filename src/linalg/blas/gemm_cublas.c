/* Products on a GPU. */
#include <cublas_v2.h>

#include "linalg/blas/blas.h"
#include "linalg/blas/vendor.h"

static uni20_status status_of(cublasStatus_t error, const char *call)
{
    return error == CUBLAS_STATUS_SUCCESS ? UNI20_OK
                                          : uni20__vendor_fail(call, cublasGetStatusName(error),
                                                               error == CUBLAS_STATUS_ALLOC_FAILED);
}

#define CUBLAS(function, ...) status_of(function(__VA_ARGS__), #function)

/* A new handle's math mode keeps the full precision: it uses no TF32. */
static uni20_status create_handle(void **handle)
{
    cublasHandle_t made = NULL;
    const uni20_status status = CUBLAS(cublasCreate, &made);
    *handle = made;
    return status;
}

static void destroy_handle(void *handle)
{
    (void)cublasDestroy(handle);
}

static const uni20__vendor cublas = {create_handle, destroy_handle};

static uni20_status multiply(cublasHandle_t handle, const uni20__blas_product *p)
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

uni20_status uni20__cublas_gemm(const void *params)
{
    const uni20__blas_product *product = params;
    const uni20__op *op = product->op;
    void *handle = NULL;
    uni20_status status = uni20__vendor_handle(&handle, op, &cublas);
    /* In this order, since setting the stream drops the workspace. */
    if (!status)
        status = CUBLAS(cublasSetStream, handle, uni20_stream_native(op->submission.stream));
    if (!status)
        status = CUBLAS(cublasSetWorkspace, handle, op->workspace, (size_t)op->workspace_bytes);
    return status ? status : multiply(handle, product);
}
