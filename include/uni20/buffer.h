/** @file
 * Buffers: memory for elements of any trivially copyable type, reachable only through a lease.
 */
#ifndef UNI20_BUFFER_H
#define UNI20_BUFFER_H

#include <uni20/stream.h>

UNI20__BEGIN_DECLS

/** A handle to a buffer, passed by value. Zero is the null handle. After the buffer is destroyed,
 * every copy of its handle gives UNI20_ERROR_STALE. */
typedef struct uni20_buffer {
    uint64_t id; /**< Equal for two handles to one buffer. */
} uni20_buffer;

/** Choices for wrapping the caller's memory. Zero gives each default. */
typedef struct uni20_wrap_options {
    size_t struct_size; /**< sizeof(uni20_wrap_options) */
    /** Runs once, after the buffer is destroyed and its work is over, on a thread that creates,
     * destroys, releases, synchronizes or closes something on the device. No lock is held, so it
     * may call CUDA and this library, but not close the device. A failed wrap does not run it. */
    void (*deleter)(void *context);
    void *context;           /**< The deleter's argument. */
    uni20_completion *ready; /**< Work that is still writing, for leases to wait on; retained. */
    /** What a buffer's address must be a multiple of. The default is the largest power of two,
     * up to 16, that divides the element size. Tensors always need their dtype's size. */
    int64_t alignment;
    bool read_only; /**< Refuse every write lease. */
} uni20_wrap_options;

/** Facts about a buffer. Set `struct_size` before asking for them. */
typedef struct uni20_buffer_properties {
    size_t struct_size;   /**< sizeof(uni20_buffer_properties) */
    uni20_device *device; /**< Where it lives. */
    int64_t size;         /**< Its elements. */
    int64_t element_size; /**< The bytes in one element. */
    int64_t size_bytes;   /**< Their product. */
    uni20_buffer whole;   /**< The buffer that it is a part of, or itself. */
    bool read_only;       /**< Whether write leases are refused. */
} uni20_buffer_properties;

/** Allocates `size` uninitialised elements, aligned to 256 bytes, on the stream's device. The
 * caller owns the buffer until uni20_buffer_destroy(). The allocation counts as a write on the
 * stream. It blocks only when memory is short and destroyed buffers are about to give enough back.
 * Returns UNI20_ERROR_NEGATIVE_EXTENT, UNI20_ERROR_OVERFLOW, or UNI20_ERROR_INVALID_ARGUMENT for an
 * element size below 1. */
uni20_status uni20_buffer_create(uni20_buffer *buffer, uni20_stream *stream, int64_t size,
                                 int64_t element_size);

/** Makes a buffer over the caller's memory, without blocking; `options` may be NULL. A GPU takes
 * its own, managed or pinned memory; the host takes all but a GPU's own.
 *
 * The caller owns the buffer until uni20_buffer_destroy(), and must keep the memory until its work
 * is over too, which is when the deleter runs. Memory that a destroyed buffer's work still uses may
 * be wrapped again, and leases wait for that work; the earlier wrap's deleter still runs.
 *
 * Besides the statuses of uni20_buffer_create(), returns UNI20_ERROR_MISALIGNED,
 * UNI20_ERROR_WRONG_DEVICE for the memory or for `ready`, UNI20_ERROR_OUT_OF_BOUNDS if the range
 * leaves its CUDA allocation, UNI20_ERROR_OVERLAP if another buffer covers any of it, and
 * UNI20_ERROR_INVALID_ARGUMENT for an alignment that is no power of two. */
uni20_status uni20_buffer_wrap(uni20_buffer *buffer, uni20_device *device, void *data, int64_t size,
                               int64_t element_size, const uni20_wrap_options *options);

/** Splits a buffer into `count` disjoint parts, each leased on its own, and puts their handles in
 * `parts`. Part i has `sizes[i]` elements from `offsets[i]` on; NULL offsets lay the parts back to
 * back. Gaps are allowed. A lease of the whole counts as one of every part. The whole owns the
 * parts, which end with it. Does not block. Returns UNI20_ERROR_NEGATIVE_EXTENT,
 * UNI20_ERROR_OUT_OF_BOUNDS, UNI20_ERROR_OVERLAP, or UNI20_ERROR_INVALID_ARGUMENT if `whole` is a
 * part or is partitioned already. */
uni20_status uni20_buffer_partition(uni20_buffer *parts, uni20_buffer whole, int64_t count,
                                    const int64_t *offsets, const int64_t *sizes);

/** Destroys the buffer and nulls the handle, without blocking; a null handle is ignored. Live
 * leases stay good, and the memory is reused only after all its work. Returns
 * UNI20_ERROR_NOT_OWNER for a part, or for the storage that a tensor owns. */
uni20_status uni20_buffer_destroy(uni20_buffer *buffer);

/** Describes a buffer or a part. Does not block. */
uni20_status uni20_buffer_get_properties(uni20_buffer_properties *properties, uni20_buffer buffer);

/** Names a buffer or a part in error messages and traces. The first 63 bytes are copied; NULL
 * removes the name. Does not block. */
uni20_status uni20_buffer_set_name(uni20_buffer buffer, const char *name);

UNI20__END_DECLS

#endif
