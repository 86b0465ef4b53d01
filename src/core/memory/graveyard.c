/* Destroyed buffers, from their destroy until their work is over. */
#include "base/clock.h"
#include "core/memory/storage.h"

static _Thread_local int deleters_running;
static _Thread_local int deleters_held;

static uni20__graveyard *graveyard_of(const uni20__buffer *buffer)
{
    uni20__device_memory *memory = &buffer->facts.device->memory;
    return buffer->storage.wrapped ? &memory->wrapped : &memory->allocated;
}

void uni20__graveyard_add(uni20__buffer *buffer)
{
    uni20__graveyard *graveyard = graveyard_of(buffer);
    buffer->storage.older = graveyard->newest;
    buffer->storage.newer = NULL;
    *(graveyard->newest ? &graveyard->newest->storage.newer : &graveyard->oldest) = buffer;
    graveyard->newest = buffer;
    ++graveyard->count;
}

void uni20__graveyard_remove(uni20__buffer *buffer)
{
    uni20__graveyard *graveyard = graveyard_of(buffer);
    uni20__buffer *older = buffer->storage.older;
    uni20__buffer *newer = buffer->storage.newer;
    *(older ? &older->storage.newer : &graveyard->oldest) = newer;
    *(newer ? &newer->storage.older : &graveyard->newest) = older;
    if (graveyard->cursor == buffer)
        graveyard->cursor = newer;
    --graveyard->count;
    uni20__addresses_forget(buffer);
}

/* Some work of the buffer's that is not known to be over, or NULL. */
static uni20_completion *some_work(uni20__buffer *buffer)
{
    for (uni20__buffer *each = buffer; each; each = each->next_busy)
        if (each->ledger.count)
            return each->ledger.entries[0].completion;
    return NULL;
}

/* Stops at the first work that is pending, so it makes one futile query at most. */
bool uni20__graveyard_work_is_over(uni20__buffer *buffer)
{
    for (uni20__buffer *each = buffer; each; each = buffer->next_busy) {
        const uni20__ledger *ledger = &each->ledger;
        while (ledger->count) {
            uni20_completion *work = ledger->entries[0].completion;
            if (!uni20__known_finished(work) && uni20__completion_poll(work, 0))
                return false;
            uni20__ledger_drop_finished(&each->ledger, false);
        }
        if (each != buffer)
            buffer->next_busy = each->next_busy;
    }
    return true;
}

/* On a failed device, work may be running that no ledger tells of. */
static bool is_over(uni20__buffer *buffer)
{
    return uni20__graveyard_work_is_over(buffer) && !buffer->facts.device->failed;
}

/* With the memory lock held: moves the buffer to a list for free_all(). */
static void exhume(uni20__buffer **list, uni20__buffer *buffer)
{
    uni20__graveyard_remove(buffer);
    ++buffer->facts.device->memory.being_freed;
    buffer->storage.older = *list;
    *list = buffer;
}

static void free_all(uni20_device *device, uni20__buffer *list)
{
    for (uni20__buffer *buffer; (buffer = list);) {
        uni20__storage storage = buffer->storage;
        uni20__buffer_facts facts = buffer->facts;
        int64_t capacity = storage.wrapped ? 0 : uni20__capacity(buffer);
        list = storage.older;
        uni20__buffer_delete(buffer);
        if (storage.deleter) {
            ++deleters_running;
            storage.deleter(storage.context);
            --deleters_running;
        } else if (facts.data && !storage.wrapped) {
            device->driver->memory_free(device->context, facts.data, (size_t)capacity,
                                        device->poison);
        }
        pthread_mutex_lock(&uni20__memory_lock);
        device->memory.bytes_pending -= storage.wrapped ? 0 : facts.bytes;
        device->memory.bytes_held -= capacity;
        --device->memory.being_freed;
        pthread_mutex_unlock(&uni20__memory_lock);
    }
}

/* The newest is tried first, so that a destroy after the work frees at once. The rest take turns,
 * so that one that waits for long hides no other. */
static void collect(uni20__buffer **list, uni20__graveyard *graveyard, int64_t patience)
{
    if (graveyard->count > 1 && is_over(graveyard->newest))
        exhume(list, graveyard->newest);
    for (int64_t left = graveyard->count; left > 0 && patience > 0; --left) {
        uni20__buffer *buffer = graveyard->cursor ? graveyard->cursor : graveyard->oldest;
        graveyard->cursor = buffer->storage.newer;
        if (is_over(buffer))
            exhume(list, buffer);
        else
            --patience;
    }
}

void uni20__graveyard_hold_deleters(int change)
{
    deleters_held += change;
}

void uni20__graveyard_poll(uni20_device *device, int64_t patience)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    uni20__buffer *list = NULL;
    pthread_mutex_lock(&uni20__memory_lock);
    /* Allocations end up first, so that a deleter that allocates does not wait for them. */
    if (!deleters_held)
        collect(&list, &device->memory.wrapped, patience);
    collect(&list, &device->memory.allocated, patience);
    pthread_mutex_unlock(&uni20__memory_lock);
    free_all(device, list);
    uni20__error_restore(&saved);
}

bool uni20__graveyard_is_stuck(uni20_device *device)
{
    pthread_mutex_lock(&uni20__memory_lock);
    uni20__buffer *buffer = device->memory.allocated.oldest;
    bool stuck = buffer && !device->memory.being_freed;
    for (; buffer && stuck; buffer = buffer->storage.newer) {
        uni20_completion *work = some_work(buffer);
        uni20_status status = work ? uni20__completion_poll(work, 0) : UNI20_OK;
        stuck = status && status != UNI20_PENDING;
    }
    pthread_mutex_unlock(&uni20__memory_lock);
    return stuck;
}

void uni20__graveyard_settle(uni20_device *device)
{
    uni20__timer timer = uni20__timer_start(UNI20_FOREVER);
    /* A deleter that synchronizes would wait for itself. */
    while (!deleters_running && uni20__storage_snapshot(device).being_freed)
        uni20__timer_pause(&timer);
}

/* Work on a failed device is never known to be over, so it has to be dropped by name. */
static void forget_work(uni20__buffer *buffer, const uni20_completion *work)
{
    for (uni20__buffer *each = buffer; each; each = each->next_busy)
        uni20__ledger_drop_completion(&each->ledger, work);
}

/* A buffer stays in its graveyard during the wait, where a new wrap of its memory can find it. */
static void drain(uni20_device *device, uni20__graveyard *graveyard)
{
    uni20__buffer *list = NULL;
    pthread_mutex_lock(&uni20__memory_lock);
    while (graveyard->oldest) {
        uni20_completion *work = is_over(graveyard->oldest) ? NULL : some_work(graveyard->oldest);
        if (!work) {
            exhume(&list, graveyard->oldest);
            continue;
        }
        uni20__completion_retain(work);
        pthread_mutex_unlock(&uni20__memory_lock);
        uni20__completion_outlast(work);
        pthread_mutex_lock(&uni20__memory_lock);
        forget_work(graveyard->oldest, work);
        uni20__completion_release(work);
    }
    pthread_mutex_unlock(&uni20__memory_lock);
    free_all(device, list);
}

void uni20__graveyard_drain(uni20_device *device)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    drain(device, &device->memory.allocated);
    drain(device, &device->memory.wrapped);
    uni20__error_restore(&saved);
    uni20__graveyard_settle(device);
}
