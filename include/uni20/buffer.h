/** @file
 * Buffers: memory for elements of any trivially copyable type. A buffer's pointer is available
 * only through a lease (see access.h).
 */
#ifndef UNI20_BUFFER_H
#define UNI20_BUFFER_H

#include <uni20/stream.h>

UNI20__BEGIN_DECLS

/** A handle to a buffer, passed by value. A zeroed handle is null. After the buffer is destroyed,
 * using any copy of its handle gives UNI20_ERROR_STALE. */
typedef struct uni20_buffer {
    uint64_t id; /**< Equal for two handles to one buffer. */
} uni20_buffer;

/** Options for wrapping your own memory. A zero field selects the default. */
typedef struct uni20_wrap_options {
    size_t struct_size; /**< sizeof(uni20_wrap_options) */
    /** Called once, after the buffer is destroyed and its work has finished. It runs inside a later
     * call that creates, destroys, releases, synchronizes or closes something on the device. No
     * lock is held, so it may call CUDA and this library, but it must not close the device. If the
     * wrap fails, it is not called. */
    void (*deleter)(void *context);
    void *context;           /**< The deleter's argument. */
    uni20_completion *ready; /**< Leases wait for this pending write. The wrap retains it. */
    /** The address must be a multiple of this many bytes. The default is the largest power of two,
     * up to 16, that divides the element size. A tensor always needs its dtype's size. */
    int64_t alignment;
    bool read_only; /**< If true, every write lease is refused. */
} uni20_wrap_options;

/** Describes a buffer. Set `struct_size` before calling uni20_buffer_get_properties(). */
typedef struct uni20_buffer_properties {
    size_t struct_size;   /**< sizeof(uni20_buffer_properties) */
    uni20_device *device; /**< The device that holds it. */
    int64_t size;         /**< The number of elements. */
    int64_t element_size; /**< The bytes in one element. */
    int64_t size_bytes;   /**< The bytes in all the elements. */
    uni20_buffer whole;   /**< The buffer that it is a part of, or itself. */
    bool read_only;       /**< Whether write leases are refused. */
} uni20_buffer_properties;

/** Allocates a buffer of `size` uninitialised elements on the stream's device, aligned to 256
 * bytes. You own it until uni20_buffer_destroy(). The allocation counts as a write on the stream,
 * so a first use on another stream is ordered after it.
 *
 * Live and destroyed buffers together hold at most the larger of 64 MB and four times the peak of
 * live memory. At that bound the stream waits for a destroyed buffer's work, and takes its memory.
 * The calling thread waits instead if no destroyed buffer is between one and two times the new
 * size. It also waits if the device is full and destroyed buffers are about to give enough back.
 *
 * Returns UNI20_ERROR_NEGATIVE_EXTENT for a negative size, UNI20_ERROR_OVERFLOW if the bytes do not
 * fit in 64 bits, and UNI20_ERROR_INVALID_ARGUMENT for an element size below 1. */
uni20_status uni20_buffer_create(uni20_buffer *buffer, uni20_stream *stream, int64_t size,
                                 int64_t element_size);

/** Makes a buffer over your own memory. `options` may be NULL. A GPU accepts its own memory,
 * managed memory and pinned memory. The host device accepts any memory except a GPU's own, or
 * managed memory on a system without concurrent managed access, such as WSL2. The calling thread
 * does not wait.
 *
 * You own the buffer until uni20_buffer_destroy(). Keep the memory until the buffer's work has
 * finished too; the deleter is called at that point. You may wrap the memory of a destroyed buffer
 * again while its work is still running. Leases on the new buffer then wait for that work, and the
 * earlier wrap's deleter is still called.
 *
 * Returns the statuses of uni20_buffer_create(), and these:
 * - UNI20_ERROR_MISALIGNED: `data` lacks the required alignment.
 * - UNI20_ERROR_WRONG_DEVICE: the device cannot use the memory, or wait for `ready`.
 * - UNI20_ERROR_OUT_OF_BOUNDS: the range runs past the end of its CUDA allocation.
 * - UNI20_ERROR_OVERLAP: another buffer covers some of the range.
 * - UNI20_ERROR_INVALID_ARGUMENT: the alignment is not a power of two. */
uni20_status uni20_buffer_wrap(uni20_buffer *buffer, uni20_device *device, void *data, int64_t size,
                               int64_t element_size, const uni20_wrap_options *options);

/** Splits a buffer into `count` disjoint parts that can be leased independently, and stores their
 * handles in `parts`. Part i has `sizes[i]` elements and starts at element `offsets[i]`. Gaps are
 * allowed. If `offsets` is NULL, the parts lie back to back.
 *
 * A lease on the whole buffer counts as a lease on every part. The parts belong to the whole
 * buffer, and are destroyed with it. The calling thread does not wait.
 *
 * Returns UNI20_ERROR_NEGATIVE_EXTENT for a negative count or size, UNI20_ERROR_OUT_OF_BOUNDS if a
 * part leaves the buffer, UNI20_ERROR_OVERLAP if two parts overlap, and
 * UNI20_ERROR_INVALID_ARGUMENT if `whole` is itself a part or is already partitioned. */
uni20_status uni20_buffer_partition(uni20_buffer *parts, uni20_buffer whole, int64_t count,
                                    const int64_t *offsets, const int64_t *sizes);

/** Destroys a buffer and sets the handle to null. A null handle is ignored. Live leases stay valid,
 * and the memory is reused only after all the work on it has finished. The calling thread does not
 * wait.
 *
 * Returns UNI20_ERROR_NOT_OWNER for a part, and for a buffer that a tensor owns. */
uni20_status uni20_buffer_destroy(uni20_buffer *buffer);

/** Describes a buffer or a part. The calling thread does not wait. */
uni20_status uni20_buffer_get_properties(uni20_buffer_properties *properties, uni20_buffer buffer);

/** Gives a buffer or a part a name, for error messages and traces. The first 63 bytes are copied,
 * and NULL removes the name. The calling thread does not wait. */
uni20_status uni20_buffer_set_name(uni20_buffer buffer, const char *name);

UNI20__END_DECLS

#endif
