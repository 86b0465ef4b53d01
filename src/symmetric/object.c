#include "symmetric/object.h"

#include "base/memory.h"
#include "base/table.h"

typedef struct entry {
    uni20__slot slot;
    uint64_t generation;
    uni20__object *object; /* guarded by the slot's lock */
} entry;

static uni20__table entries = UNI20__TABLE(entry);

static entry *entry_of(uint64_t id)
{
    return uni20__table_at(&entries, (uint32_t)(id & ((1U << UNI20__INDEX_BITS) - 1)));
}

static void set_object(entry *place, uni20__object *object)
{
    uni20__take_lock(&place->slot.lock);
    place->object = object;
    uni20__unlock(&place->slot.lock);
}

void *uni20__object_create(size_t size, uni20__object_drop *drop)
{
    uni20__object *object = uni20__calloc(1, size);
    entry *place = object ? uni20__table_take(&entries) : NULL;
    if (!place) {
        uni20__free(object);
        return NULL;
    }
    atomic_init(&object->references, 1);
    object->id = ++place->generation << UNI20__INDEX_BITS | place->slot.index;
    object->bytes = size;
    object->drop = drop;
    set_object(place, object);
    return object;
}

void uni20__object_retain(const void *object)
{
    atomic_fetch_add_explicit(&((uni20__object *)object)->references, 1, memory_order_relaxed);
}

bool uni20__object_revive(uni20__object *object)
{
    int64_t seen = atomic_load(&object->references);
    while (seen > 0 && !atomic_compare_exchange_weak(&object->references, &seen, seen + 1))
        continue;
    return seen > 0;
}

void uni20__object_release(const void *object)
{
    uni20__object *last = (uni20__object *)object;
    if (!last || atomic_fetch_sub(&last->references, 1) > 1)
        return;
    entry *place = entry_of(last->id);
    set_object(place, NULL);
    uni20__table_give_back(&entries, &place->slot);
    last->drop(last);
    uni20__free(last);
}

void *uni20__object_find(uint64_t id, uni20__object_drop *drop)
{
    entry *place = entry_of(id);
    if (!place)
        return NULL;
    uni20__take_lock(&place->slot.lock);
    uni20__object *object = place->object;
    if (object && !(object->id == id && object->drop == drop && uni20__object_revive(object)))
        object = NULL;
    uni20__unlock(&place->slot.lock);
    return object;
}

bool uni20__object_disown(const void *object)
{
    const bool owned = atomic_exchange(&((uni20__object *)object)->owned, false);
    if (owned)
        uni20__object_release(object);
    return owned;
}
