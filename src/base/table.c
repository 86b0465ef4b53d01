#include "base/table.h"

#include "base/error.h"
#include "base/memory.h"

static uni20__slot *append(uni20__table *table)
{
    uint32_t index = atomic_load_explicit(&table->used, memory_order_relaxed);
    if (index >> UNI20__INDEX_BITS) {
        uni20__set_message("the limit of %u live objects of one kind is reached", index);
        return NULL;
    }
    unsigned chunk = uni20__table_chunk_of(index);
    if (!table->chunks[chunk]) {
        size_t slots = (size_t)1 << (chunk + UNI20__FIRST_CHUNK_BITS);
        table->chunks[chunk] = uni20__calloc(slots, table->slot_size);
        if (!table->chunks[chunk])
            return NULL;
    }
    uni20__slot *slot = uni20__table_address(table, index);
    slot->index = index;
    atomic_store_explicit(&table->used, index + 1, memory_order_release);
    return slot;
}

void *uni20__table_take(uni20__table *table)
{
    pthread_mutex_lock(&table->lock);
    uni20__slot *slot = table->free;
    if (slot)
        table->free = slot->next_free;
    else
        slot = append(table);
    pthread_mutex_unlock(&table->lock);
    return slot;
}

void uni20__table_give_back(uni20__table *table, uni20__slot *slot)
{
    pthread_mutex_lock(&table->lock);
    slot->next_free = table->free;
    table->free = slot;
    pthread_mutex_unlock(&table->lock);
}
