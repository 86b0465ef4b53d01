/** @file
 * Streams and completions. A stream is a queue of work on a device. A completion marks a point in
 * a stream, and finishes when all the work before that point has.
 */
#ifndef UNI20_STREAM_H
#define UNI20_STREAM_H

#include <uni20/device.h>

UNI20__BEGIN_DECLS

/** `cudaStream_t` is a pointer to this. */
struct CUstream_st;

/** A queue of work that runs in order. Several threads may use one stream at once. The queue is
 * bounded: once thousands of tasks are pending, a call that adds one makes the calling thread
 * wait, as a CUDA launch does. */
typedef struct uni20_stream uni20_stream;

/** An immutable, reference-counted point in a stream. It stays valid after its stream is destroyed
 * and its device is closed. */
typedef struct uni20_completion uni20_completion;

/** The timeout to pass for no time limit. */
#define UNI20_FOREVER INT64_MAX

/** Creates a stream, which you own until uni20_stream_destroy(). The stream does not synchronize
 * with CUDA's legacy default stream. The calling thread does not wait. */
uni20_status uni20_stream_create(uni20_stream **stream, uni20_device *device);

/** Creates a stream as uni20_stream_create() does, but with cheaper leases and operations. A
 * release on it records no event until another stream or the host needs to wait for that work.
 *
 * The price is that such a waiter also waits for whatever was added to this stream in between, and
 * that its call blocks if this stream's queue is full. uni20_completion_record() records at once,
 * so a waiter for earlier work never waits past that point. Call it before you begin your own CUDA
 * capture on the stream, or else a lease that needs earlier work fails with UNI20_ERROR_CAPTURING
 * while the capture is open. Nothing is deferred while `$UNI20_TRACE` is set. */
uni20_status uni20_stream_create_deferred(uni20_stream **stream, uni20_device *device);

/** Makes a uni20_stream for your own CUDA stream. You still own the CUDA stream, and must keep it
 * while it is in use. NULL means the legacy default stream. `cudaStreamPerThread` means this
 * thread's stream, and then only this thread may use the result.
 *
 * Adopting a stream that the device already knows gives the same object. Call
 * uni20_stream_destroy() once for each adoption. The calling thread does not wait.
 *
 * Returns UNI20_ERROR_UNSUPPORTED on the host device, and UNI20_ERROR_WRONG_DEVICE for another
 * GPU's stream. */
uni20_status uni20_stream_adopt(uni20_stream **stream, uni20_device *device,
                                struct CUstream_st *native);

/** Takes an idle stream from the device's pool. The calling thread waits until there is one. The
 * stream is yours alone until uni20_stream_destroy().
 *
 * Returns UNI20_ERROR_TIMEOUT after `timeout_ns` nanoseconds, and UNI20_ERROR_INVALID_ARGUMENT if
 * that is negative. */
uni20_status uni20_stream_take(uni20_stream **stream, uni20_device *device, int64_t timeout_ns);

/** Takes an idle stream as uni20_stream_take() does, but the calling thread never waits. Returns
 * UNI20_ERROR_POOL_EXHAUSTED if no stream is idle. */
uni20_status uni20_stream_try_take(uni20_stream **stream, uni20_device *device);

/** Gives the device's automatic stream, which chooses a real stream for each operation or group of
 * leases. It chooses among shared streams, as many as the pool's size. Dependent work stays on its
 * producer's stream, and independent work is spread out. Only leases order this work. Launch your
 * own kernel on the stream that uni20_access_stream() returns for its lease.
 *
 * Call uni20_stream_destroy() once for each call of this function. uni20_stream_synchronize() waits
 * for all the automatic stream's work. Because it is not one queue, it has no native handle, and
 * uni20_completion_record(), uni20_stream_wait() and uni20_stream_call() refuse it with
 * UNI20_ERROR_INVALID_ARGUMENT. The calling thread does not wait. */
uni20_status uni20_stream_create_automatic(uni20_stream **stream, uni20_device *device);

/** Sets the most streams that the pool of uni20_stream_take() may hold. The default is 8. The
 * calling thread does not wait.
 *
 * Returns UNI20_ERROR_INVALID_ARGUMENT if `size` is below 1, and UNI20_ERROR_IN_USE if the pool
 * already holds more streams than that. */
uni20_status uni20_device_set_stream_pool_size(uni20_device *device, int size);

/** Gives up a created, deferred, adopted, taken or automatic stream. NULL is ignored. The stream's
 * work still runs, and leases on it stay valid. A taken stream returns to the pool once it is idle.
 * As after fclose(), do not use the pointer again: it may name another stream by then. The calling
 * thread does not wait.
 *
 * Returns UNI20_ERROR_NOT_OWNER for a graph's stream, and for one that the automatic stream
 * chose. */
uni20_status uni20_stream_destroy(uni20_stream *stream);

/** Gives a stream a name, for error messages and traces. The first 63 bytes are copied, and NULL
 * removes the name. The calling thread does not wait. */
uni20_status uni20_stream_set_name(uni20_stream *stream, const char *name);

/** Returns the `cudaStream_t` on which to launch your kernels. Do not destroy the stream through
 * this handle. The result is NULL for a host stream, for the automatic stream and for NULL. */
struct CUstream_st *uni20_stream_native(const uni20_stream *stream);

/** Returns the stream's device, or NULL for NULL. This does not count as opening the device. */
uni20_device *uni20_stream_device(const uni20_stream *stream);

/** Enqueues `function(argument)`, which will run on another thread in the stream's order. The data
 * that `argument` points to must stay valid until then. The function must call neither this
 * library nor CUDA. On a GPU this costs about as much as seven kernel launches. The calling thread
 * does not wait.
 *
 * Returns UNI20_ERROR_INVALID_ARGUMENT for the automatic stream. */
uni20_status uni20_stream_call(uni20_stream *stream, void (*function)(void *), void *argument);

/** Makes the stream's later work wait for a completion. You keep your reference to the completion,
 * and may release it at once. The calling thread does not wait.
 *
 * Returns UNI20_ERROR_WRONG_DEVICE if the completion is from the other kind of device (host or
 * GPU), and UNI20_ERROR_INVALID_ARGUMENT for the automatic stream. */
uni20_status uni20_stream_wait(uni20_stream *stream, uni20_completion *completion);

/** Makes the calling thread wait for the work submitted so far to the stream. Returns
 * UNI20_ERROR_DEVICE_FAILED if that work made the device fail. */
uni20_status uni20_stream_synchronize(uni20_stream *stream);

/** Makes a completion that finishes after the work submitted so far to the stream. You own one
 * reference to it, until uni20_completion_release(). The calling thread does not wait.
 *
 * Returns UNI20_ERROR_INVALID_ARGUMENT for the automatic stream. */
uni20_status uni20_completion_record(uni20_completion **completion, uni20_stream *stream);

/** Adds a reference to a completion, and returns the completion. You own the new reference. NULL is
 * ignored. */
uni20_completion *uni20_completion_retain(uni20_completion *completion);

/** Drops a reference to a completion. NULL is ignored. The calling thread does not wait. */
void uni20_completion_release(uni20_completion *completion);

/** Polls a completion. Returns UNI20_OK if the work before it has finished, UNI20_PENDING if that
 * work is still running, or else the error that stopped it. The calling thread does not wait. */
uni20_status uni20_completion_query(uni20_completion *completion);

/** Makes the calling thread wait until a completion has finished. `timeout_ns` may be
 * UNI20_FOREVER.
 *
 * Returns UNI20_ERROR_TIMEOUT after `timeout_ns` nanoseconds, and UNI20_ERROR_INVALID_ARGUMENT if
 * that is negative. */
uni20_status uni20_completion_wait(uni20_completion *completion, int64_t timeout_ns);

UNI20__END_DECLS

#endif
