/** @file
 * What differs between C, C++ and CUDA.
 */
#ifndef UNI20_COMPILER_H
#define UNI20_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** @cond */
#ifdef __cplusplus
#define UNI20_BEGIN_DECLS extern "C" {
#define UNI20_END_DECLS }
#define UNI20_ALIGNAS(bytes) alignas(bytes)
#else
#define UNI20_BEGIN_DECLS
#define UNI20_END_DECLS
#define UNI20_ALIGNAS(bytes) _Alignas(bytes)
#endif
/** @endcond */

/** Initialises an access, a shared completion, a buffer or a tensor to empty. */
/* clang-format off */
#ifdef __cplusplus
#define UNI20_EMPTY {}
#else
#define UNI20_EMPTY {0}
#endif
/* clang-format on */

/** Marks a function for both host code and kernels. */
#ifdef __CUDACC__
#define UNI20_HOST_DEVICE __host__ __device__
#else
#define UNI20_HOST_DEVICE
#endif

/** An inline function for both host code and kernels, which a program need not use. */
#define UNI20_INLINE static inline UNI20_HOST_DEVICE __attribute__((unused))

/** @cond */
#define UNI20__HOST_INLINE static inline __attribute__((unused))
#ifdef __CUDACC__
#define UNI20__NOINLINE __noinline__
#else
#define UNI20__NOINLINE __attribute__((noinline))
#endif
/** @endcond */

#endif
