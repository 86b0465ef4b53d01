/* Tables of slots that are reused but never freed, so that a stale handle can always be examined.
 */
#ifndef UNI20_BASE_TABLE_H
#define UNI20_BASE_TABLE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/lock.h"

enum {
    UNI20__INDEX_BITS = 26,
    UNI20__FIRST_CHUNK_BITS = 4
};

/* The first member of whatever a table holds. */
typedef struct uni20__slot {
    struct uni20__slot *next_free;
    uint32_t index;
    uni20__lock lock; /* for the holder's use; good even while the slot is free */
} uni20__slot;

/* Each chunk is twice the last, so no slot ever moves. */
typedef struct uni20__table {
    pthread_mutex_t lock;
    size_t slot_size;
    uni20__slot *free;
    _Atomic uint32_t used;
    char *chunks[UNI20__INDEX_BITS];
} uni20__table;

#define UNI20__TABLE(type)                                                                         \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER, .slot_size = sizeof(type)                               \
    }

/* A slot as its last holder left it, or a zeroed one. NULL, with a message, if memory ran out. */
void *uni20__table_take(uni20__table *table);

/* Zeroes all of an object but its slot. */
#define UNI20__SLOT_CLEAR(object)                                                                  \
    memset(&(object)->slot + 1, 0, sizeof *(object) - sizeof(uni20__slot))

void uni20__table_give_back(uni20__table *table, uni20__slot *slot);

static inline unsigned uni20__table_chunk_of(uint32_t index)
{
    return 31U - (unsigned)__builtin_clz((index >> UNI20__FIRST_CHUNK_BITS) + 1);
}

static inline void *uni20__table_address(const uni20__table *table, uint32_t index)
{
    unsigned chunk = uni20__table_chunk_of(index);
    uint32_t first = ((1U << chunk) - 1) << UNI20__FIRST_CHUNK_BITS;
    return table->chunks[chunk] + (index - first) * table->slot_size;
}

/* Takes no lock. NULL if no such slot was ever taken. */
static inline void *uni20__table_at(uni20__table *table, uint32_t index)
{
    if (index >= atomic_load_explicit(&table->used, memory_order_acquire))
        return NULL;
    return uni20__table_address(table, index);
}

#endif
