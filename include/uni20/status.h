/** @file
 * Statuses and error messages.
 */
#ifndef UNI20_STATUS_H
#define UNI20_STATUS_H

#include <uni20/compiler.h>

UNI20__BEGIN_DECLS

/** The outcome of a call. A call that fails leaves a message for uni20_last_error(), and a call
 * that is refused changes nothing. Later versions may add errors.
 *
 * Each call's comment lists the statuses that are particular to it. In addition:
 * - Any call may return UNI20_ERROR_NULL_ARGUMENT, UNI20_ERROR_STALE, UNI20_ERROR_OUT_OF_MEMORY,
 *   UNI20_ERROR_DRIVER, UNI20_ERROR_DEVICE_FAILED or UNI20_ERROR_FORKED.
 * - A call that takes a stream may return UNI20_ERROR_CAPTURING or UNI20_ERROR_WRONG_THREAD.
 * - A call that takes a tensor may return the statuses of uni20_tensor_check().
 * - An operation returns UNI20_ERROR_OVERFLOW for more elements than a launch can cover.
 * - A call that takes a struct with a `struct_size` field returns UNI20_ERROR_INVALID_ARGUMENT if
 *   that field is not set, and UNI20_ERROR_UNSUPPORTED if the struct sets an option that only a
 *   later version knows. */
typedef enum uni20_status UNI20__GROWS {
    UNI20_OK = 0,                     /**< Success. */
    UNI20_PENDING = 1,                /**< Not finished yet; only queries return this. */
    UNI20_ERROR_NULL_ARGUMENT = 2,    /**< A required pointer or handle is null. */
    UNI20_ERROR_INVALID_ARGUMENT = 3, /**< A bad value that no other status describes. */
    UNI20_ERROR_NEGATIVE_EXTENT = 4,  /**< An extent, size or count is negative. */
    UNI20_ERROR_OVERFLOW = 5,         /**< A size or offset exceeds 64 bits or a stated limit. */
    UNI20_ERROR_RANK = 6,             /**< A rank is outside 0 to 64, or wrong for the call. */
    UNI20_ERROR_OUT_OF_BOUNDS = 7,    /**< An index, axis, view or range lies outside its parent. */
    UNI20_ERROR_DTYPE = 8,            /**< An element type is unknown or does not match. */
    UNI20_ERROR_SHAPE = 9,            /**< Extents do not match. */
    UNI20_ERROR_MISALIGNED = 10,      /**< An address is not aligned to its element type. */
    UNI20_ERROR_WRONG_DEVICE = 11,    /**< Memory or a stream belongs to another device. */
    UNI20_ERROR_BUSY = 12,            /**< A caller holds a conflicting lease. */
    UNI20_ERROR_OUT_OF_MEMORY = 13,   /**< Host or device memory ran out. */
    UNI20_ERROR_IN_USE = 14,          /**< The device still has streams, buffers or memory. */
    UNI20_ERROR_STALE = 15,           /**< The object was destroyed, or the lease has ended. */
    UNI20_ERROR_READ_ONLY = 16,       /**< A write to something read-only or conjugated. */
    UNI20_ERROR_OVERLAP = 17,         /**< Ranges or elements overlap where they must not. */
    UNI20_ERROR_NOT_OWNER = 18,       /**< A view or a part was given where its owner is needed. */
    UNI20_ERROR_NEEDS_COPY = 19,      /**< Strides cannot express the requested view. */
    UNI20_ERROR_NO_DEVICE = 20,       /**< The named device does not exist or has no driver. */
    UNI20_ERROR_TIMEOUT = 21,         /**< The time limit passed. */
    UNI20_ERROR_POOL_EXHAUSTED = 22,  /**< No pooled stream is idle. */
    UNI20_ERROR_CAPTURING = 23,       /**< A graph capture on the stream forbids the call. */
    UNI20_ERROR_WRONG_THREAD = 24,    /**< A per-thread stream was used from another thread. */
    UNI20_ERROR_FORKED = 25,          /**< Forked after a device opened or CUDA started. */
    UNI20_ERROR_UNSUPPORTED = 26,     /**< This device or build cannot do that. */
    UNI20_ERROR_IO = 27,              /**< Reading or writing a file failed. */
    UNI20_ERROR_DRIVER = 28,          /**< A driver call failed; the device is still usable. */
    UNI20_ERROR_DEVICE_FAILED = 29,   /**< The device is lost; objects can only be destroyed. */
    UNI20_ERROR_NOT_FINITE = 30,      /**< A solver or a factorization met a NaN or infinity. */
    UNI20_ERROR_NOT_CONVERGED = 31,   /**< A solver or a factorization was not accurate. */
    UNI20_ERROR_NOT_FOUND = 32,       /**< There is no such file, or no such name in it. */
    UNI20_ERROR_BAD_FILE = 33,        /**< A file is foreign, truncated or damaged. */
    UNI20_ERROR_SINGULAR = 34,        /**< A matrix has no inverse. */
    /** A matrix has no Cholesky factor. */
    UNI20_ERROR_NOT_POSITIVE_DEFINITE = 35
} uni20_status;

/** Returns the name of a status, such as "UNI20_ERROR_BUSY". The text is static, and never NULL. */
const char *uni20_status_name(uni20_status status);

/** Returns a message that says why this thread's last call failed. It names the call, the argument
 * and the values. The library owns the text, which is never NULL. Read it at once, because a later
 * call may change it, even one that succeeds. */
const char *uni20_last_error(void);

UNI20__END_DECLS

#endif
