/* The routines on a GPU. Each function asks for its workspace's size if it has none, or runs. */
#include <cusolverDn.h>

#include <stdio.h>

#include "base/memory.h"
#include "linalg/blas/vendor.h"
#include "linalg/factorize/routine.h"

typedef struct solver {
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;
    gesvdjInfo_t jacobi;
} solver;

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

static bool is_refusal(cusolverStatus_t error)
{
    return error == CUSOLVER_STATUS_INVALID_VALUE || error == CUSOLVER_STATUS_NOT_SUPPORTED;
}

static uni20_status status_of(cusolverStatus_t error, const char *call)
{
    if (error == CUSOLVER_STATUS_SUCCESS)
        return UNI20_OK;
    char number[sizeof "cusolverStatus_t -2147483648"];
    (void)snprintf(number, sizeof number, "cusolverStatus_t %d", (int)error);
    const bool named = error < sizeof status_names / sizeof *status_names && status_names[error];
    return uni20__vendor_fail(call, named ? status_names[error] : number,
                              error == CUSOLVER_STATUS_ALLOC_FAILED ? UNI20__VENDOR_SHORT
                              : is_refusal(error)                   ? UNI20__VENDOR_NOT_SHORT
                                                                    : UNI20__VENDOR_MAY_BE_SHORT);
}

#define CUSOLVER(function, ...) status_of(function(__VA_ARGS__), #function)

static void destroy_solver(void *made)
{
    solver *s = made;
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
    solver *s = uni20__calloc(1, sizeof *s);
    if (!s)
        return UNI20_ERROR_OUT_OF_MEMORY;
    cusolverDnHandle_t handle = NULL;
    uni20_status status = CUSOLVER(cusolverDnCreate, &handle);
    if (!status) {
        s->handle = handle;
        status = CUSOLVER(cusolverDnCreateParams, &s->params);
    }
    if (!status)
        status = CUSOLVER(cusolverDnCreateGesvdjInfo, &s->jacobi);
    if (!status)
        *made = s;
    else
        destroy_solver(s);
    return status;
}

static cudaDataType type_of(uni20_dtype dtype)
{
    static const cudaDataType types[] = {[UNI20_F32] = CUDA_R_32F,
                                         [UNI20_F64] = CUDA_R_64F,
                                         [UNI20_C64] = CUDA_C_32F,
                                         [UNI20_C128] = CUDA_C_64F};
    return types[dtype];
}

/* The routines that take their types as arguments all end alike. `last` is in parentheses. */
#define UNPACK(...) __VA_ARGS__
#define UNTYPED(function, last, ...)                                                               \
    (c->workspace                                                                                  \
         ? function(s->handle, s->params, __VA_ARGS__, type_of(c->dtype), c->workspace,            \
                    c->reply->device_bytes, c->host_workspace, c->reply->host_bytes, UNPACK last)  \
         : function##_bufferSize(s->handle, s->params, __VA_ARGS__, type_of(c->dtype),             \
                                 &c->reply->device_bytes, &c->reply->host_bytes))

static cusolverStatus_t gesvd(const solver *s, const uni20__routine_call *c)
{
    const cudaDataType type = type_of(c->dtype), real = type_of(uni20_dtype_real(c->dtype));
    const signed char job = c->values_only ? 'N' : 'S';
    return UNTYPED(cusolverDnXgesvd, (c->info), job, job, c->m, c->n, type, c->work, c->m, real,
                   c->raw, type, c->left, c->m, type, c->right, c->n);
}

static cusolverStatus_t gesvdp(const solver *s, const uni20__routine_call *c)
{
    const cudaDataType type = type_of(c->dtype), real = type_of(uni20_dtype_real(c->dtype));
    const int thin = 1;
    return UNTYPED(cusolverDnXgesvdp, (c->info, &c->reply->perturbation), CUSOLVER_EIG_MODE_VECTOR,
                   thin, c->m, c->n, type, c->work, c->m, real, c->raw, type, c->left, c->m, type,
                   c->right, c->n);
}

static cusolverStatus_t heevd(const solver *s, const uni20__routine_call *c)
{
    return UNTYPED(cusolverDnXsyevd, (c->info), CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER,
                   c->n, type_of(c->dtype), c->left, c->n, type_of(uni20_dtype_real(c->dtype)),
                   c->raw);
}

static cusolverStatus_t geqrf(const solver *s, const uni20__routine_call *c)
{
    const cudaDataType type = type_of(c->dtype);
    return UNTYPED(cusolverDnXgeqrf, (c->info), c->m, c->n, type, c->work, c->m, type, c->raw);
}

/* The others have a function for each type, and count their workspace in elements. */
#define BY_DTYPE(call, f32, f64, c64, c128)                                                        \
    (c->dtype == UNI20_F32   ? call(f32)                                                           \
     : c->dtype == UNI20_F64 ? call(f64)                                                           \
     : c->dtype == UNI20_C64 ? call(c64)                                                           \
                             : call(c128))

static int elements_of(const uni20__routine_call *c)
{
    return (int)(c->reply->device_bytes / (size_t)uni20__dtype_size(c->dtype));
}

static void set_elements(const uni20__routine_call *c, int elements)
{
    c->reply->device_bytes = (size_t)elements * (size_t)uni20__dtype_size(c->dtype);
}

static cusolverStatus_t gesvdj(const solver *s, const uni20__routine_call *c)
{
    const int thin = 1;
    int elements = elements_of(c);
#define ARGUMENTS                                                                                  \
    s->handle, CUSOLVER_EIG_MODE_VECTOR, thin, c->m, c->n, c->work, c->m, c->raw, c->left, c->m,   \
        c->right, c->n
#define CALL(function)                                                                             \
    (c->workspace ? function(ARGUMENTS, (void *)c->workspace, elements, c->info, s->jacobi)        \
                  : function##_bufferSize(ARGUMENTS, &elements, s->jacobi))
    const cusolverStatus_t error =
        BY_DTYPE(CALL, cusolverDnSgesvdj, cusolverDnDgesvdj, cusolverDnCgesvdj, cusolverDnZgesvdj);
#undef CALL
#undef ARGUMENTS
    set_elements(c, elements);
    return error;
}

static cusolverStatus_t ungqr(const solver *s, const uni20__routine_call *c)
{
    int elements = elements_of(c);
#define ARGUMENTS s->handle, c->m, c->k, c->k, c->left, c->m, c->raw
#define CALL(function)                                                                             \
    (c->workspace ? function(ARGUMENTS, (void *)c->workspace, elements, c->info)                   \
                  : function##_bufferSize(ARGUMENTS, &elements))
    const cusolverStatus_t error =
        BY_DTYPE(CALL, cusolverDnSorgqr, cusolverDnDorgqr, cusolverDnCungqr, cusolverDnZungqr);
#undef CALL
#undef ARGUMENTS
    set_elements(c, elements);
    return error;
}

static cusolverStatus_t dispatch(const char **name, const solver *s,
                                 const uni20__routine_call *call)
{
    switch (call->routine) {
    case UNI20__JACOBI:
        *name = "cuSOLVER's gesvdj";
        return gesvdj(s, call);
    case UNI20__GESVDP:
        *name = "cuSOLVER's gesvdp";
        return gesvdp(s, call);
    case UNI20__HEEVD:
        *name = "cuSOLVER's syevd";
        return heevd(s, call);
    case UNI20__GEQRF:
        *name = "cuSOLVER's geqrf";
        return geqrf(s, call);
    case UNI20__UNGQR:
        *name = "cuSOLVER's orgqr";
        return ungqr(s, call);
    default:
        *name = "cuSOLVER's gesvd";
        return gesvd(s, call);
    }
}

static uni20_status run(void *handle, const void *params)
{
    const solver *s = handle;
    const uni20__routine_call *call = params;
    uni20_status status =
        CUSOLVER(cusolverDnSetStream, s->handle, uni20_stream_native(call->op->submission.stream));
    if (status)
        return status;
    const char *name = NULL;
    const cusolverStatus_t error = dispatch(&name, s, call);
    if ((status = status_of(error, name)) != UNI20_ERROR_DRIVER)
        return status;
    /* A matrix that defeats an iteration can give either of these, and another routine may cope.
     * The two fast routines also have limits of size that gesvd has not. */
    const bool gave_up =
        error == CUSOLVER_STATUS_EXECUTION_FAILED || error == CUSOLVER_STATUS_INTERNAL_ERROR;
    const bool declined =
        (call->routine == UNI20__JACOBI || call->routine == UNI20__GESVDP) && is_refusal(error);
    return gave_up || declined ? UNI20_ERROR_NOT_CONVERGED : status;
}

uni20_status uni20__cusolver_run(const void *params)
{
    static const uni20__vendor cusolver = {create_solver, destroy_solver, run};
    return uni20__vendor_run(&cusolver, ((const uni20__routine_call *)params)->op, params);
}
