/* The linker sends the library's heap calls through this file. */
#include "heap.h"

#include <malloc.h>

static _Atomic int64_t allocations, bytes;

void *__real_uni20__malloc(size_t count, size_t size);
void *__real_uni20__calloc(size_t count, size_t size);
void *__real_uni20__realloc(void *memory, size_t count, size_t size);
void __real_uni20__free(void *memory);
void *__wrap_uni20__malloc(size_t count, size_t size);
void *__wrap_uni20__calloc(size_t count, size_t size);
void *__wrap_uni20__realloc(void *memory, size_t count, size_t size);
void __wrap_uni20__free(void *memory);

static int64_t size_of(void *memory)
{
    return (int64_t)malloc_usable_size(memory);
}

static void *counted(void *memory)
{
    ++allocations;
    bytes += size_of(memory);
    return memory;
}

void *__wrap_uni20__malloc(size_t count, size_t size)
{
    return counted(__real_uni20__malloc(count, size));
}

void *__wrap_uni20__calloc(size_t count, size_t size)
{
    return counted(__real_uni20__calloc(count, size));
}

void *__wrap_uni20__realloc(void *memory, size_t count, size_t size)
{
    const int64_t before = size_of(memory);
    void *moved = counted(__real_uni20__realloc(memory, count, size));
    bytes -= moved ? before : 0;
    return moved;
}

void __wrap_uni20__free(void *memory)
{
    bytes -= size_of(memory);
    __real_uni20__free(memory);
}

int64_t heap_allocations(void)
{
    return allocations;
}

int64_t heap_bytes(void)
{
    return bytes;
}
