/** @file
 * Asking CUDA what kind of memory an address points to.
 *
 * These calls need no open device, and the calling thread waits for no work. Ordinary host memory
 * and NULL give UNI20_MEMORY_NON_CUDA, which is not an error. So does every address on a machine
 * without a CUDA driver, or in a build without CUDA.
 */
#ifndef UNI20_POINTER_H
#define UNI20_POINTER_H

#include <uni20/status.h>

UNI20__BEGIN_DECLS

/** `CUcontext` is a pointer to this. */
struct CUctx_st;

/** The kinds of memory. */
typedef enum uni20_memory_type UNI20__GROWS {
    UNI20_MEMORY_NON_CUDA = 0,                  /**< Unknown to CUDA. */
    UNI20_MEMORY_HOST = 1,                      /**< Pinned or registered host memory. */
    UNI20_MEMORY_DEVICE = 2,                    /**< A GPU's memory, from a pool or not. */
    UNI20_MEMORY_ARRAY = 3,                     /**< A CUDA array. */
    UNI20_MEMORY_MANAGED = 4,                   /**< Managed memory. */
    UNI20_MEMORY_UNIFIED = UNI20_MEMORY_MANAGED /**< Another name for managed memory. */
} uni20_memory_type;

/** Describes an address. It owns nothing. Set `struct_size` before calling uni20_pointer_wrap(). */
typedef struct uni20_pointer {
    size_t struct_size;       /**< sizeof(uni20_pointer) */
    const void *address;      /**< The address that is described. */
    uni20_memory_type type;   /**< The kind of memory at that address. */
    int device;               /**< The N of "cuda:N"; -1 for non-CUDA memory. */
    struct CUctx_st *context; /**< The result of uni20_pointer_context_of(). */
    void *host_alias;         /**< Its host address or NULL; `address` for non-CUDA memory. */
    void *device_alias;       /**< Its address in kernels, or NULL. */
    void *range_start;        /**< The start of its allocation; NULL for non-CUDA memory. */
    int64_t range_bytes;      /**< That allocation's length; 0 for non-CUDA memory. */
} uni20_pointer;

/** Finds the kind of memory at any address. An address that CUDA does not know gives
 * UNI20_MEMORY_NON_CUDA. */
uni20_status uni20_pointer_type_of(uni20_memory_type *type, const void *address);

/** Finds the CUDA context that owns an address, without retaining it. Memory from a pool belongs to
 * no context, so it gives its device's primary context. Non-CUDA memory gives NULL. */
uni20_status uni20_pointer_context_of(struct CUctx_st **context, const void *address);

/** Fills `pointer` with all the current attributes of any address. The result owns nothing, so it
 * does not have to be destroyed. */
uni20_status uni20_pointer_wrap(uni20_pointer *pointer, const void *address);

UNI20__END_DECLS

#endif
