/** @file
 * What CUDA knows about an address.
 *
 * These calls need no open device, and wait for no work. Plain memory, NULL, a machine with no
 * driver and a build without CUDA all give UNI20_MEMORY_NON_CUDA, not an error.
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
    UNI20_MEMORY_MANAGED = 4,                   /**< Memory that migrates. */
    UNI20_MEMORY_UNIFIED = UNI20_MEMORY_MANAGED /**< Another name for it. */
} uni20_memory_type;

/** An address and its attributes. It owns nothing. Set `struct_size` before asking for it. */
typedef struct uni20_pointer {
    size_t struct_size;       /**< sizeof(uni20_pointer) */
    const void *address;      /**< What was asked about. */
    uni20_memory_type type;   /**< Its kind. */
    int device;               /**< The N of "cuda:N"; -1 for non-CUDA memory. */
    struct CUctx_st *context; /**< As uni20_pointer_context_of(). */
    void *host_alias;         /**< The same byte for host code, or NULL; non-CUDA memory's own. */
    void *device_alias;       /**< The same byte for kernels, or NULL. */
    void *range_start;        /**< The allocation that holds it; NULL for non-CUDA memory. */
    int64_t range_bytes;      /**< That allocation's length; 0 for non-CUDA memory. */
} uni20_pointer;

/** The kind of memory at any address: UNI20_MEMORY_NON_CUDA, and no error, if CUDA does not know
 * it. Does not block. */
uni20_status uni20_pointer_type_of(uni20_memory_type *type, const void *address);

/** The context that owns an address, not retained. Pool memory belongs to no context, and gives its
 * device's primary one. Non-CUDA memory gives NULL. Does not block. */
uni20_status uni20_pointer_context_of(struct CUctx_st **context, const void *address);

/** Fills in all the attributes of any address, as they are now. The result owns nothing, and needs
 * no destroying. Does not block. */
uni20_status uni20_pointer_wrap(uni20_pointer *pointer, const void *address);

UNI20__END_DECLS

#endif
