/* Products on a GPU. */
#include "linalg/blas/blas.h"
#include "linalg/blas/cublas_handle.h"
#include "linalg/blas/gemm.h"

static uni20_status multiply(void *handle, const uni20__blas_product *p)
{
    static const cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
#define GEMM(single, batched, type)                                                                \
    (p->batch == 1 ? UNI20__CUBLAS(single, handle, ops[p->a.op], ops[p->b.op], p->m, p->n, p->k,   \
                                   (const type *)&p->alpha, (const type *)p->a.data, p->a.leading, \
                                   (const type *)p->b.data, p->b.leading, (const type *)&p->beta,  \
                                   (type *)p->c.data, p->c.leading)                                \
                   : UNI20__CUBLAS(batched, handle, ops[p->a.op], ops[p->b.op], p->m, p->n, p->k,  \
                                   (const type *)&p->alpha, (const type *)p->a.data, p->a.leading, \
                                   p->a.batch_stride, (const type *)p->b.data, p->b.leading,       \
                                   p->b.batch_stride, (const type *)&p->beta, (type *)p->c.data,   \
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

static uni20_status run(cublasHandle_t handle, const void *params)
{
    return uni20__blas_in_pieces(params, UNI20__CUBLAS_LIMIT, UNI20__CUBLAS_LIMIT, multiply,
                                 handle);
}

uni20_status uni20__cublas_gemm(const void *params)
{
    return uni20__with_cublas(((const uni20__blas_product *)params)->op, run, params);
}
