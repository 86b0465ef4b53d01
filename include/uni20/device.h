/** @file
 * Devices. A device is a CUDA GPU or the host device, which runs the same calls on CPU threads.
 */
#ifndef UNI20_DEVICE_H
#define UNI20_DEVICE_H

#include <uni20/status.h>

UNI20__BEGIN_DECLS

/** An open device. */
typedef struct uni20_device uni20_device;

/** The two kinds of device. */
typedef enum uni20_device_kind UNI20__GROWS {
    UNI20_DEVICE_HOST = 1, /**< The CPU. Its ordinals are separate devices over the same RAM. */
    UNI20_DEVICE_CUDA = 2  /**< A GPU. */
} uni20_device_kind;

/** Describes a device. Set `struct_size` before passing it to a call that fills it. */
typedef struct uni20_device_properties {
    size_t struct_size;     /**< sizeof(uni20_device_properties) */
    uni20_device_kind kind; /**< Host or CUDA. */
    int ordinal;            /**< The N of "cuda:N" or "host:N". */
    char model[256];        /**< Such as "NVIDIA H100 80GB HBM3". */
    int64_t memory_bytes;   /**< The device's total memory. */
    int processors;         /**< The number of multiprocessors, or of CPU cores. */
    int compute_capability; /**< 90 for 9.0; 0 on the host. */
    int64_t l2_bytes;       /**< The size of the L2 cache; 0 if unknown. */
    int64_t shared_bytes;   /**< The shared memory limit of a CUDA block; 0 on the host. */
} uni20_device_properties;

/** Counts what a device has done since it was opened. Set `struct_size` before calling
 * uni20_device_get_counters(). */
typedef struct uni20_device_counters {
    size_t struct_size;      /**< sizeof(uni20_device_counters) */
    int64_t waits_issued;    /**< Dependencies for which a stream was made to wait. */
    int64_t waits_skipped;   /**< Dependencies that were already ordered or finished. */
    int64_t events_recorded; /**< Completions recorded on its streams. */
    int64_t events_created;  /**< Events created. In steady state, all are reused. */
    int64_t events_live;     /**< Events that exist now, including pooled ones. */
    int64_t buffers_live;    /**< Buffers, allocated or wrapped, not yet destroyed and released. */
    int64_t bytes_live;      /**< Bytes of those buffers that the library allocated. */
    int64_t bytes_peak;      /**< The highest `bytes_live` so far. */
    int64_t bytes_pending;   /**< Bytes of destroyed buffers that still wait for their work. */
} uni20_device_counters;

/** Counts the devices of one kind. A machine without a CUDA driver, and a build without CUDA, have
 * 0 CUDA devices. The first count of CUDA devices makes the calling thread wait while CUDA starts.
 *
 * Returns UNI20_ERROR_INVALID_ARGUMENT for an unknown kind. */
uni20_status uni20_device_count(int *count, uni20_device_kind kind);

/** Describes a device without opening it. The calling thread waits if CUDA has to start.
 *
 * Returns UNI20_ERROR_NO_DEVICE if there is no such device, and UNI20_ERROR_INVALID_ARGUMENT for an
 * unknown kind. */
uni20_status uni20_device_describe(uni20_device_properties *properties, uni20_device_kind kind,
                                   int ordinal);

/** Opens the device named "cuda", "cuda:N", "host", "host:N" or "auto". If `name` is NULL, the name
 * is `$UNI20_DEVICE`, or "cuda" if that is not set. Only "auto" falls back to the host device, and
 * only if there is no usable GPU.
 *
 * Opening a device that is already open gives the same object. Call uni20_device_close() once for
 * each open. The first open reads `$UNI20_POISON` and `$UNI20_TRACE` (see docs/debugging.md), and
 * the calling thread waits while the device starts.
 *
 * Returns UNI20_ERROR_INVALID_ARGUMENT for any other name or a bad `$UNI20_TRACE_MB`,
 * UNI20_ERROR_NO_DEVICE if the device is missing or this build cannot use it, and UNI20_ERROR_IO if
 * the trace file cannot be written. */
uni20_status uni20_device_open(uni20_device **device, const char *name);

/** Undoes one uni20_device_open(). NULL is ignored. In the last close, the calling thread waits
 * until the device's work has finished and all deleters have run. A failed device can be closed
 * too.
 *
 * The last close returns UNI20_ERROR_IN_USE while the device still has a stream, buffer, tensor,
 * lease, graph, ragged plan or pinned allocation. It returns UNI20_ERROR_IO, after closing the
 * device, if a write to the trace file has failed. */
uni20_status uni20_device_close(uni20_device *device);

/** Returns "cuda:N" or "host:N", or "" for NULL. The text is valid while the device is open. */
const char *uni20_device_name(const uni20_device *device);

/** Returns the kind of the device, or 0 for NULL. */
uni20_device_kind uni20_device_kind_of(const uni20_device *device);

/** Describes an open device, even one that has failed. The calling thread does not wait. */
uni20_status uni20_device_get_properties(uni20_device_properties *properties,
                                         const uni20_device *device);

/** Reads a device's counters, even if it has failed. The calling thread does not wait. */
uni20_status uni20_device_get_counters(uni20_device_counters *counters, uni20_device *device);

/** Makes the calling thread wait for the work submitted so far to the device's streams. It then
 * frees the destroyed buffers that were waiting for that work, and calls their deleters. It skips
 * an adopted stream that has been destroyed, or that is another thread's `cudaStreamPerThread`. */
uni20_status uni20_device_synchronize(uni20_device *device);

/** Returns to the system the freed memory that the device keeps for reuse. The calling thread may
 * wait, but not for destroyed buffers that still have work: their memory is not returned. */
uni20_status uni20_device_trim(uni20_device *device);

/** Lets kernels on `device` address the buffers that `owner` allocates. uni20_copy() between
 * devices does not need this. The calling thread may wait.
 *
 * Returns UNI20_ERROR_WRONG_DEVICE if one device is a GPU and the other the host, and
 * UNI20_ERROR_UNSUPPORTED if the hardware does not allow peer access between them. */
uni20_status uni20_device_enable_peer_access(uni20_device *device, uni20_device *owner);

/** Allocates pinned (page-locked) host memory for asynchronous uploads and downloads, aligned to
 * 256 bytes. You own it until uni20_pinned_free(). A size of zero gives NULL. The calling thread
 * may wait.
 *
 * Returns UNI20_ERROR_NEGATIVE_EXTENT for a negative size. */
uni20_status uni20_pinned_allocate(void **memory, uni20_device *device, int64_t bytes);

/** Frees memory from uni20_pinned_allocate(). NULL is ignored. The calling thread waits for the
 * uploads and downloads that use the memory, and may wait until the GPU is idle. If a graph has
 * such a transfer, the memory is freed with the graph. Your own kernels and host functions that use
 * the memory must have finished.
 *
 * Returns UNI20_ERROR_INVALID_ARGUMENT for any other pointer. Returns UNI20_ERROR_IN_USE while a
 * buffer wraps some of the memory, or did so and still has unfinished work. */
uni20_status uni20_pinned_free(uni20_device *device, void *memory);

UNI20__END_DECLS

#endif
