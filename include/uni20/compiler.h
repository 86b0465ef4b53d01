/** @file
 * Macros that hide the differences between C, C++ and CUDA.
 */
#ifndef UNI20_COMPILER_H
#define UNI20_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** @cond */
#ifdef __cplusplus
#define UNI20__BEGIN_DECLS extern "C" {
#define UNI20__END_DECLS }
#define UNI20__ALIGNAS(bytes) alignas(bytes)
/* Without a base type, a value that a later release adds may be outside an enum's range. */
#define UNI20__GROWS : int
#else
#define UNI20__BEGIN_DECLS
#define UNI20__END_DECLS
#define UNI20__ALIGNAS(bytes) _Alignas(bytes)
#define UNI20__GROWS
#endif
/** @endcond */

/** An initialiser for an empty access, shared completion, buffer handle or tensor. */
/* clang-format off */
#ifdef __cplusplus
#define UNI20_EMPTY {}
#else
#define UNI20_EMPTY {0}
#endif
/* clang-format on */

/** Marks a function as callable from both host code and kernels. */
#ifdef __CUDACC__
#define UNI20_HOST_DEVICE __host__ __device__
#else
#define UNI20_HOST_DEVICE
#endif

/** Marks an inline function that is callable from both host code and kernels, and gives no warning
 * if it is unused. */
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
