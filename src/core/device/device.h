/* An open device.
 *
 * Locks are taken in this order: a graph's recording, the list of open devices, a device, a stream,
 * the memory lock (storage.c) or buffers by address, a stream's deferral or name, a table. None is
 * held while a caller's code runs. A stream's is held across a call that blocks when its queue is
 * full, and a device's or a stream's while a shortage of memory is eased. */
#ifndef UNI20_CORE_DEVICE_H
#define UNI20_CORE_DEVICE_H

#include "base/table.h"
#include "core/core.h"

/* Destroyed buffers that wait for their work. */
typedef struct uni20__graveyard {
    struct uni20__buffer *oldest, *newest;
    struct uni20__buffer *cursor; /* where polling goes on */
    int64_t count;
} uni20__graveyard;

/* Guarded by the memory lock. */
typedef struct uni20__device_memory {
    uni20__graveyard allocated, wrapped;
    int64_t being_freed; /* left a graveyard; the free or the deleter has not returned */
    int64_t buffers_live, pinned_live;
    int64_t bytes_live, bytes_peak, bytes_pending;
    int64_t bytes_held; /* of the blocks under live and destroyed buffers, which may be larger */
    int64_t bytes_unshrunk; /* allocated since the pool was last held to the bound */
} uni20__device_memory;

/* What streams count under their own locks, and hand over when they go. */
typedef struct uni20__traffic {
    int64_t waits_issued, waits_skipped, events_recorded;
} uni20__traffic;

/* Counts under a lock, for a reader that does not take it. */
static inline void uni20__count(int64_t *counter, int64_t amount)
{
    __atomic_store_n(counter, *counter + amount, __ATOMIC_RELAXED);
}

enum {
    UNI20__GRAPH_WORKSPACES = 8
};

struct uni20_device {
    uni20__slot slot; /* its lock guards the streams, the pool and `gone` */
    const uni20__driver *driver;
    void *context;
    /* The memory layer's work for uni20__shortage_ease(), which the layers below it call too. */
    bool (*ease_shortage)(uni20__shortage *shortage, uni20_device *device, uni20_status *status);
    atomic_bool failed;
    bool poison, traced;
    atomic_int opens;
    atomic_long references; /* one while open, and one for each stream slot */
    char name[16];
    uni20_device_properties properties;

    uni20_stream *streams;
    int pool_size, pooled;
    uni20__traffic gone;
    _Atomic int64_t events_created, events_live;

    uni20__lock spares_lock;   /* no other is taken under it */
    uni20__attachment *spares; /* left by streams that have gone */

    /* Handles of the workspaces that graphs share, which are stale once no graph keeps them. */
    _Atomic uint64_t graph_workspaces[UNI20__GRAPH_WORKSPACES];
    atomic_uint graph_workspace_turn;

    uni20__device_memory memory;
    char failure[UNI20__MESSAGE_SIZE]; /* set once, before `failed` */
};

/* Refuses NULL and a closed device. */
uni20_status uni20__device_check_open(const uni20_device *device);

/* Sets the message for a failed device, and gives UNI20_ERROR_DEVICE_FAILED. */
UNI20__SELDOM uni20_status uni20__device_report_failure(const uni20_device *device);

static inline uni20_status uni20__device_health(const uni20_device *device)
{
    if (!atomic_load_explicit(&device->failed, memory_order_acquire))
        return UNI20_OK;
    (void)uni20__device_report_failure(device);
    return UNI20_ERROR_DEVICE_FAILED;
}

/* Marks the device as lost, for the reason in the thread's message. Safe under any lock. */
UNI20__SELDOM void uni20__device_mark_failed(uni20_device *device);

/* Every driver call's status passes through here, so that a sticky error is remembered. */
static inline uni20_status uni20__device_note(uni20_device *device, uni20_status status)
{
    if (status == UNI20_ERROR_DEVICE_FAILED)
        uni20__device_mark_failed(device);
    return status;
}

#define UNI20__DRIVE(device, call, ...)                                                            \
    uni20__device_note(device, (device)->driver->call((device)->context, __VA_ARGS__))

/* For a call that may need memory, and changes nothing if it fails. Sets `status`. */
#define UNI20__DRIVE_OR_RETRY(status, device, ...)                                                 \
    UNI20__RETRY_IF_SHORT(status, device, UNI20__DRIVE(device, __VA_ARGS__))

/* A blank device with one reference. NULL, with a message, if memory ran out. */
uni20_device *uni20__device_new(void);
void uni20__device_release(uni20_device *device);

#endif
