/** @file
 * Streams, and completions: shared, immutable points on a stream.
 */
#ifndef UNI20_STREAM_H
#define UNI20_STREAM_H

#include <uni20/device.h>

UNI20__BEGIN_DECLS

/** `cudaStream_t` is a pointer to this. */
struct CUstream_st;

/** A queue of work that runs in order. Several threads may use one at once. The queue is bounded:
 * once thousands of tasks are pending, a call that adds one blocks, as a CUDA launch does. */
typedef struct uni20_stream uni20_stream;

/** A point on a stream. It outlives its stream and its device. */
typedef struct uni20_completion uni20_completion;

/** A time limit that never passes. */
#define UNI20_FOREVER INT64_MAX

/** Makes a stream, which the caller owns until uni20_stream_destroy(). It does not synchronize with
 * CUDA's legacy default stream. Does not block. */
uni20_status uni20_stream_create(uni20_stream **stream, uni20_device *device);

/** Uses the caller's CUDA stream, which the caller still owns and must keep while it is in use.
 * NULL means the legacy default stream. `cudaStreamPerThread` means this thread's, and only this
 * thread may use the result. Adopting a stream that the device already knows gives the same object;
 * call uni20_stream_destroy() once for each adoption. Does not block. Returns
 * UNI20_ERROR_UNSUPPORTED on the host device, and UNI20_ERROR_WRONG_DEVICE for another GPU's
 * stream. */
uni20_status uni20_stream_adopt(uni20_stream **stream, uni20_device *device,
                                struct CUstream_st *native);

/** Takes an idle stream from the device's pool, blocking until there is one. The stream is the
 * caller's alone until uni20_stream_destroy(). Returns UNI20_ERROR_TIMEOUT after `timeout_ns`, and
 * UNI20_ERROR_INVALID_ARGUMENT if that is negative. */
uni20_status uni20_stream_take(uni20_stream **stream, uni20_device *device, int64_t timeout_ns);

/** Like uni20_stream_take(), but returns UNI20_ERROR_POOL_EXHAUSTED instead of blocking. */
uni20_status uni20_stream_try_take(uni20_stream **stream, uni20_device *device);

/** Gives the device's automatic stream, without blocking. Each operation or group of leases on it
 * goes to one of several shared streams, as many as the pool's size: a chain stays on its
 * producer's, and independent work spreads. Only leases order that work. Launch your own on
 * uni20_access_stream().
 *
 * Call uni20_stream_destroy() once for each call of this. uni20_stream_synchronize() waits for all
 * its work. Having no one tail, it has no native handle, and gives UNI20_ERROR_INVALID_ARGUMENT for
 * a record, a wait or uni20_stream_call(). */
uni20_status uni20_stream_create_automatic(uni20_stream **stream, uni20_device *device);

/** Bounds the pool of uni20_stream_take(), which starts with room for 8 streams. Does not block.
 * Returns UNI20_ERROR_INVALID_ARGUMENT below 1, and UNI20_ERROR_IN_USE below the streams already in
 * it. */
uni20_status uni20_device_set_stream_pool_size(uni20_device *device, int size);

/** Gives up a created, adopted, taken or automatic stream, without blocking; NULL is ignored. Its
 * work still runs, and leases on it stay good. A taken stream returns to the pool once it is idle.
 * Returns UNI20_ERROR_NOT_OWNER for a graph's stream, or one that the automatic stream chose. As
 * with a FILE, the pointer must not be used again: it may name another stream by then. */
uni20_status uni20_stream_destroy(uni20_stream *stream);

/** Names the stream in error messages and traces. The first 63 bytes are copied; NULL removes the
 * name. Does not block. */
uni20_status uni20_stream_set_name(uni20_stream *stream, const char *name);

/** The `cudaStream_t` to launch on; do not destroy it through this handle. NULL for a host stream,
 * the automatic stream or NULL. */
struct CUstream_st *uni20_stream_native(const uni20_stream *stream);

/** The stream's device, without opening it again; NULL for NULL. */
uni20_device *uni20_stream_device(const uni20_stream *stream);

/** Enqueues `function(argument)`, to run on another thread, and does not block. What `argument`
 * points to must last until then. The function must call neither this library nor CUDA. On a GPU
 * this costs about as much as seven launches. Returns UNI20_ERROR_INVALID_ARGUMENT for the
 * automatic stream. */
uni20_status uni20_stream_call(uni20_stream *stream, void (*function)(void *), void *argument);

/** Makes the stream's later work wait for a completion, without blocking. The caller keeps its
 * reference, and may drop it at once. Returns UNI20_ERROR_WRONG_DEVICE if the completion is from
 * the other kind of device, and UNI20_ERROR_INVALID_ARGUMENT for the automatic stream. */
uni20_status uni20_stream_wait(uni20_stream *stream, uni20_completion *completion);

/** Blocks until the stream's work so far is over. Returns UNI20_ERROR_DEVICE_FAILED if that work
 * lost the device. */
uni20_status uni20_stream_synchronize(uni20_stream *stream);

/** Records the stream's present tail, without blocking. The caller owns one reference to the
 * result, until uni20_completion_release(). Returns UNI20_ERROR_INVALID_ARGUMENT for the automatic
 * stream. */
uni20_status uni20_completion_record(uni20_completion **completion, uni20_stream *stream);

/** Adds a reference, which the caller owns, and returns its argument; NULL is ignored. */
uni20_completion *uni20_completion_retain(uni20_completion *completion);

/** Drops a reference, without blocking; NULL is ignored. */
void uni20_completion_release(uni20_completion *completion);

/** UNI20_OK if the work before the point is done, UNI20_PENDING if it is not, or the error that
 * stopped it. Does not block. */
uni20_status uni20_completion_query(uni20_completion *completion);

/** Blocks until the point is passed. Returns UNI20_ERROR_TIMEOUT after `timeout_ns`, which may be
 * UNI20_FOREVER, and UNI20_ERROR_INVALID_ARGUMENT if that is negative. */
uni20_status uni20_completion_wait(uni20_completion *completion, int64_t timeout_ns);

UNI20__END_DECLS

#endif
