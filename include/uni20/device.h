/** @file
 * Devices: CUDA GPUs, and the host, which runs the same calls on worker threads.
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

/** Facts about a device. Set `struct_size` before asking for them. */
typedef struct uni20_device_properties {
    size_t struct_size;     /**< sizeof(uni20_device_properties) */
    uni20_device_kind kind; /**< Host or CUDA. */
    int ordinal;            /**< The N of "cuda:N" or "host:N". */
    char model[256];        /**< Such as "NVIDIA H100 80GB HBM3". */
    int64_t memory_bytes;   /**< All the device's memory. */
    int processors;         /**< Multiprocessors, or CPU cores. */
    int compute_capability; /**< 90 for 9.0; 0 on the host. */
    int64_t l2_bytes;       /**< The L2 cache; 0 if unknown. */
    int64_t shared_bytes;   /**< The most shared memory that a block can have; 0 on the host. */
} uni20_device_properties;

/** What a device has done since it was opened. Set `struct_size` before asking. */
typedef struct uni20_device_counters {
    size_t struct_size;      /**< sizeof(uni20_device_counters) */
    int64_t waits_issued;    /**< Waits that its streams were given. */
    int64_t waits_skipped;   /**< Dependencies that needed no wait: already ordered, or over. */
    int64_t events_recorded; /**< Completions recorded on its streams. */
    int64_t events_created;  /**< Events made; a steady state makes none. */
    int64_t events_live;     /**< Events that exist now, pooled ones too. */
    int64_t buffers_live;    /**< Buffers, allocated or wrapped, not yet destroyed and released. */
    int64_t bytes_live;      /**< Bytes of those buffers that the library allocated. */
    int64_t bytes_peak;      /**< The highest `bytes_live` so far. */
    int64_t bytes_pending;   /**< Bytes of destroyed buffers that still wait for their work. */
} uni20_device_counters;

/** Counts the devices of one kind. No driver, or a build without CUDA, gives 0 CUDA devices. The
 * first count of them starts CUDA, which blocks. Returns UNI20_ERROR_INVALID_ARGUMENT for an
 * unknown kind. */
uni20_status uni20_device_count(int *count, uni20_device_kind kind);

/** Describes a device without opening it. Blocks as uni20_device_count() does. Returns
 * UNI20_ERROR_NO_DEVICE if there is none such, and UNI20_ERROR_INVALID_ARGUMENT for an unknown
 * kind. */
uni20_status uni20_device_describe(uni20_device_properties *properties, uni20_device_kind kind,
                                   int ordinal);

/** Opens "cuda", "cuda:N", "host", "host:N" or "auto". NULL means `$UNI20_DEVICE`, else "cuda".
 * Only "auto" falls back to the host, and only if there is no usable GPU. Opening an open device
 * gives the same object; call uni20_device_close() once for each open.
 *
 * The first open blocks while the device starts, and reads `$UNI20_POISON` and `$UNI20_TRACE`.
 * Returns UNI20_ERROR_INVALID_ARGUMENT for any other name, UNI20_ERROR_NO_DEVICE if the device is
 * missing, and UNI20_ERROR_IO if the trace cannot be written. */
uni20_status uni20_device_open(uni20_device **device, const char *name);

/** Undoes one open; NULL is ignored. The last close blocks until the device's work is over and all
 * deleters have run. It returns UNI20_ERROR_IN_USE while a stream, buffer, tensor, lease, graph,
 * batch or pinned allocation remains. A failed device closes like any other. */
uni20_status uni20_device_close(uni20_device *device);

/** "cuda:N" or "host:N"; "" for NULL. The text lives as long as the device. */
const char *uni20_device_name(const uni20_device *device);

/** Host or CUDA; 0 for NULL. */
uni20_device_kind uni20_device_kind_of(const uni20_device *device);

/** Describes an open device, even a failed one. Does not block. */
uni20_status uni20_device_get_properties(uni20_device_properties *properties,
                                         const uni20_device *device);

/** Reads a device's counters, even a failed one's. Does not block. */
uni20_status uni20_device_get_counters(uni20_device_counters *counters, uni20_device *device);

/** Blocks until the work so far on the device's streams is over, then frees the destroyed buffers
 * that waited for it and runs their deleters. It leaves out adopted streams that were destroyed
 * or are another thread's `cudaStreamPerThread`. */
uni20_status uni20_device_synchronize(uni20_device *device);

/** Gives the memory that the device keeps for reuse back to the system. It may block, but
 * leaves out destroyed buffers whose work is not over. */
uni20_status uni20_device_trim(uni20_device *device);

/** Lets kernels on `device` address the buffers that `owner` allocates. Copies between devices do
 * not need this. May block. Returns UNI20_ERROR_WRONG_DEVICE for devices of two kinds, and
 * UNI20_ERROR_UNSUPPORTED if the hardware has no such path. */
uni20_status uni20_device_enable_peer_access(uni20_device *device, uni20_device *owner);

/** Allocates page-locked host memory, aligned to 256 bytes, for asynchronous uploads and downloads.
 * The caller owns it until uni20_pinned_free(). Zero bytes give NULL. May block. Returns
 * UNI20_ERROR_NEGATIVE_EXTENT. */
uni20_status uni20_pinned_allocate(void **memory, uni20_device *device, int64_t bytes);

/** Frees memory from uni20_pinned_allocate(); NULL is ignored. Transfers that use it must be over.
 * May block until the GPU is idle. Returns UNI20_ERROR_INVALID_ARGUMENT for any other pointer, and
 * UNI20_ERROR_IN_USE while a buffer wraps part of it, or a destroyed one's work is not over. */
uni20_status uni20_pinned_free(uni20_device *device, void *memory);

UNI20__END_DECLS

#endif
