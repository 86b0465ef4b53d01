/* The routines on a GPU. Each function asks for its workspace's size if it has none, or runs. */
#include "linalg/factorize/cusolver_handle.h"
#include "linalg/factorize/routine.h"

/* The routines that take their types as arguments all end alike. `last` is in parentheses. */
#define UNPACK(...) __VA_ARGS__
#define UNTYPED(function, last, ...)                                                               \
    (c->workspace                                                                                  \
         ? function(s->handle, s->params, __VA_ARGS__, uni20__cuda_type(c->dtype), c->workspace,   \
                    c->reply->device_bytes, c->host_workspace, c->reply->host_bytes, UNPACK last)  \
         : function##_bufferSize(s->handle, s->params, __VA_ARGS__, uni20__cuda_type(c->dtype),    \
                                 &c->reply->device_bytes, &c->reply->host_bytes))

static cusolverStatus_t gesvd(const uni20__cusolver *s, const uni20__routine_call *c)
{
    const cudaDataType type = uni20__cuda_type(c->dtype),
                       real = uni20__cuda_type(uni20_dtype_real(c->dtype));
    const signed char job = c->values_only ? 'N' : 'S';
    return UNTYPED(cusolverDnXgesvd, (c->info), job, job, c->m, c->n, type, c->work, c->m, real,
                   c->raw, type, c->left, c->m, type, c->right, c->n);
}

static cusolverStatus_t gesvdp(const uni20__cusolver *s, const uni20__routine_call *c)
{
    const cudaDataType type = uni20__cuda_type(c->dtype),
                       real = uni20__cuda_type(uni20_dtype_real(c->dtype));
    const int thin = 1;
    return UNTYPED(cusolverDnXgesvdp, (c->info, &c->reply->perturbation), CUSOLVER_EIG_MODE_VECTOR,
                   thin, c->m, c->n, type, c->work, c->m, real, c->raw, type, c->left, c->m, type,
                   c->right, c->n);
}

static cusolverStatus_t heevd(const uni20__cusolver *s, const uni20__routine_call *c)
{
    return UNTYPED(cusolverDnXsyevd, (c->info), CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER,
                   c->n, uni20__cuda_type(c->dtype), c->left, c->n,
                   uni20__cuda_type(uni20_dtype_real(c->dtype)), c->raw);
}

static cusolverStatus_t geqrf(const uni20__cusolver *s, const uni20__routine_call *c)
{
    const cudaDataType type = uni20__cuda_type(c->dtype);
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

static cusolverStatus_t gesvdj(const uni20__cusolver *s, const uni20__routine_call *c)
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

static cusolverStatus_t ungqr(const uni20__cusolver *s, const uni20__routine_call *c)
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

static cusolverStatus_t dispatch(const char **name, const uni20__cusolver *s,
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

static uni20_status run(const uni20__cusolver *s, const void *params)
{
    const uni20__routine_call *call = params;
    const char *name = NULL;
    const cusolverStatus_t error = dispatch(&name, s, call);
    const uni20_status status = uni20__cusolver_status(error, name);
    /* The two fast routines have limits of size that gesvd has not. */
    const bool declined = (call->routine == UNI20__JACOBI || call->routine == UNI20__GESVDP) &&
                          uni20__cusolver_refused(error);
    return status == UNI20_ERROR_DRIVER && (uni20__cusolver_gave_up(error) || declined)
               ? UNI20_ERROR_NOT_CONVERGED
               : status;
}

uni20_status uni20__cusolver_run(const void *params)
{
    return uni20__with_cusolver(((const uni20__routine_call *)params)->op, run, params);
}
