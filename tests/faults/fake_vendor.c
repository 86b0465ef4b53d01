/* The fake CUDA's cuBLAS and cuSOLVER, which the linker takes before the real ones. They compute
 * nothing, and need no workspace. Their headers are left out, so that each call can name only the
 * arguments that it looks at. */

#include "fake_cuda.h"
#include "linalg/factorize/arena.h"
#include "tests/support/tap.h"

enum {
    /* As with the real libraries, a call may load code, which takes memory outside the pool. */
    CODE_BYTES = 64 << 20,
    CUBLAS_PEDANTIC_MATH = 2
};

/* A library's statuses. Neither has one for a lost device, or always owns up to a shortage. */
typedef struct library {
    int alloc_failed, no_room, other;
} library;

static const library cublas = {3, 1, 13}, cusolver = {2, 7, 5};

static int begin(const library *of, const char *name, fault_site site)
{
    const CUresult error = fake_driver_call(name, site, NEEDS_RELAXED_MODE);
    if (error && fake.failing_call)
        return fake.error;
    if (error)
        return error == CUDA_ERROR_OUT_OF_MEMORY ? of->alloc_failed : of->other;
    return fake_free_bytes(fake_current_gpu()) < CODE_BYTES ? of->no_room : 0;
}

static int create(const library *of, const char *name, void **made)
{
    const int error = begin(of, name, SITE_DRIVER);
    if (!error)
        *made = fake_make(FAKE_VENDOR_OBJECT, fake_current_gpu(), 0);
    return error;
}

static int destroy(const char *name, void *object)
{
    fake_destroy(FAKE_VENDOR_OBJECT, object);
    return (int)fake_driver_call(name, SITE_DRIVER, NEEDS_RELAXED_MODE);
}

static int use(const library *of, const char *name, fault_site site, void *handle)
{
    const fake_object *found = fake_get(FAKE_VENDOR_OBJECT, handle);
    CHECK_EQ(found->gpu, fake_current_gpu());
    if (site == SITE_WORK)
        CHECK_EQ(fake_gpu_of_stream(found->stream), found->gpu);
    return begin(of, name, site);
}

static int set_stream(const library *of, const char *name, void *handle, void *stream)
{
    fake_get(FAKE_VENDOR_OBJECT, handle)->stream = stream;
    return use(of, name, SITE_DRIVER, handle);
}

static int set_math_mode(const char *name, void *handle, int mode)
{
    fake_get(FAKE_VENDOR_OBJECT, handle)->pedantic = mode == CUBLAS_PEDANTIC_MATH;
    return use(&cublas, name, SITE_DRIVER, handle);
}

static int multiply(const char *name, void *handle)
{
    ++fake.products;
    fake.pedantic_products += fake_get(FAKE_VENDOR_OBJECT, handle)->pedantic;
    return use(&cublas, name, SITE_WORK, handle);
}

#define DEFINE(name, parameters, result)                                                           \
    int name parameters;                                                                           \
    int name parameters                                                                            \
    {                                                                                              \
        return result;                                                                             \
    }

#define OBJECT(of, maker, destroyer)                                                               \
    DEFINE(maker, (void **made), create(&(of), __func__, made))                                    \
    DEFINE(destroyer, (void *object), destroy(__func__, object))

#define PRODUCT(name)                                                                              \
    DEFINE(name##_v2_64, (void *handle), multiply(__func__, handle))                               \
    DEFINE(name##StridedBatched_64, (void *handle), multiply(__func__, handle))

#define WORK(of, name) DEFINE(name, (void *handle), use(&(of), __func__, SITE_WORK, handle))

#define ROUTINE(name)                                                                              \
    WORK(cusolver, name)                                                                           \
    DEFINE(name##_bufferSize, (void *handle), use(&cusolver, __func__, SITE_DRIVER, handle))

#define SOLVERS(letter)                                                                            \
    ROUTINE(cusolverDn##letter##getrf)                                                             \
    ROUTINE(cusolverDn##letter##potrf)                                                             \
    WORK(cusolver, cusolverDn##letter##getrs)                                                      \
    WORK(cusolver, cusolverDn##letter##potrfBatched)                                               \
    WORK(cublas, cublas##letter##getrfBatched)                                                     \
    WORK(cublas, cublas##letter##getrsBatched)                                                     \
    WORK(cublas, cublas##letter##trsm_v2)                                                          \
    WORK(cublas, cublas##letter##trsmBatched)

/* clang-format off */
OBJECT(cublas, cublasCreate_v2, cublasDestroy_v2)
DEFINE(cublasSetStream_v2, (void *handle, void *stream), set_stream(&cublas, __func__, handle, stream))
DEFINE(cublasSetMathMode, (void *handle, int mode), set_math_mode(__func__, handle, mode))
DEFINE(cublasSetWorkspace_v2, (void *handle), use(&cublas, __func__, SITE_DRIVER, handle))
PRODUCT(cublasSgemm) PRODUCT(cublasDgemm) PRODUCT(cublasCgemm) PRODUCT(cublasZgemm)

OBJECT(cusolver, cusolverDnCreate, cusolverDnDestroy)
OBJECT(cusolver, cusolverDnCreateParams, cusolverDnDestroyParams)
OBJECT(cusolver, cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo)
DEFINE(cusolverDnSetStream, (void *handle, void *stream), set_stream(&cusolver, __func__, handle, stream))
ROUTINE(cusolverDnXgesvd) ROUTINE(cusolverDnXgesvdp) ROUTINE(cusolverDnXsyevd) ROUTINE(cusolverDnXgeqrf)
ROUTINE(cusolverDnSgesvdj) ROUTINE(cusolverDnDgesvdj) ROUTINE(cusolverDnCgesvdj) ROUTINE(cusolverDnZgesvdj)
ROUTINE(cusolverDnSorgqr) ROUTINE(cusolverDnDorgqr) ROUTINE(cusolverDnCungqr) ROUTINE(cusolverDnZungqr)
ROUTINE(cusolverDnXgeev) SOLVERS(S) SOLVERS(D) SOLVERS(C) SOLVERS(Z)
    /* clang-format on */

    /* No kernel runs, so every matrix would seem to be zero, which needs no routine at all. */
    WRAP(uni20_status, uni20__arena_fetch)(const uni20__arena *arena, int count)
{
    const uni20_status status = REAL(uni20__arena_fetch)(arena, count);
    const uni20_dtype dtype = arena->fetched.dtype;
    const int figures[] = {UNI20__REPORT_NORM, UNI20__REPORT_PEAK};
    for (int i = 0; status == UNI20_OK && i < COUNT_OF(figures); ++i)
        uni20__element_set((char *)arena->fetched.data + figures[i] * uni20__dtype_size(dtype),
                           dtype, 1, 0);
    return status;
}

/* So that the real library, which takes most of a second to load, is not needed. */
const char *cublasGetStatusName(int status);
const char *cublasGetStatusName(int status)
{
    return status == cublas.alloc_failed ? "CUBLAS_STATUS_ALLOC_FAILED" : "another status";
}
