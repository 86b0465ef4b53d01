/* Makes sites of the library's heap allocations, handles and threads, and counts what is live. */
#include <errno.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/table.h"
#include "fault.h"
#include "wrap.h"

void (*heap_free_hook)(const void *block);
_Thread_local bool heap_threads_can_fail;

static atomic_long blocks, handles;
static _Thread_local bool inside_a_table;

long heap_blocks(void)
{
    return blocks;
}

long heap_handles(void)
{
    return handles;
}

void heap_forget_blocks(void)
{
    blocks = 0;
}

static bool runs_out(const char *function)
{
    return fault_at(SITE_HEAP, function) &&
           uni20__fail(true, "out of host memory, by a fault in %s", function);
}

static void *count_block(void *block)
{
    blocks += block && !inside_a_table;
    return block;
}

WRAP(void *, uni20__malloc)(size_t count, size_t size)
{
    return runs_out("malloc") ? NULL : count_block(REAL(uni20__malloc)(count, size));
}

WRAP(void *, uni20__calloc)(size_t count, size_t size)
{
    return runs_out("calloc") ? NULL : count_block(REAL(uni20__calloc)(count, size));
}

WRAP(void *, uni20__realloc)(void *memory, size_t count, size_t size)
{
    void *moved = runs_out("realloc") ? NULL : REAL(uni20__realloc)(memory, count, size);
    return memory ? moved : count_block(moved);
}

WRAP(void, uni20__free)(void *memory)
{
    if (memory && heap_free_hook && fault_is_armed())
        heap_free_hook(memory);
    blocks -= memory != NULL;
    REAL(uni20__free)(memory);
}

/* A table seldom grows, so each take fails as one that had to would. */
WRAP(void *, uni20__table_take)(uni20__table *table)
{
    if (runs_out("table_take"))
        return NULL;
    inside_a_table = true;
    void *slot = REAL(uni20__table_take)(table);
    inside_a_table = false;
    handles += slot != NULL;
    return slot;
}

WRAP(void, uni20__table_give_back)(uni20__table *table, uni20__slot *slot)
{
    --handles;
    REAL(uni20__table_give_back)(table, slot);
}

WRAP(int, pthread_create)
(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
    if (heap_threads_can_fail && fault_at(SITE_HEAP, "pthread_create"))
        return EAGAIN;
    return REAL(pthread_create)(thread, attributes, run, argument);
}
