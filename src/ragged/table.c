#include "ragged/table.h"

#include <string.h>

#include <uni20/config.h>

#include "base/memory.h"

typedef struct piece {
    uni20__piece_head head;
    uint32_t words[UNI20__LARGE_PIECE];
} piece;

static void write_on_host(const void *params)
{
    const uni20__piece_head *head = params;
    memcpy(head->to, head + 1, head->count * sizeof *head->to);
}

static void list_ranges(const void *plan, uni20__range_sink *sink)
{
    const uni20__piece_head *head = plan;
    sink(head->to, head->count * sizeof *head->to, true);
}

uni20_status uni20__ragged_send(const uni20__op *op, void *to, const void *from, size_t bytes)
{
    piece next;
    uni20_status status = UNI20_OK;
    for (size_t done = 0, size; done < bytes && !status; done += size) {
        size = bytes - done < sizeof next.words ? bytes - done : sizeof next.words;
        const size_t count = size / sizeof *next.words;
        next.head = (uni20__piece_head){(uint32_t *)((char *)to + done), count};
        memcpy(next.words, (const char *)from + done, size);
        const uni20__launch launch = {
#if UNI20_WITH_CUDA
            .kernel =
                uni20__piece_kernels[(count > UNI20__SMALL_PIECE) + (count > UNI20__MIDDLE_PIECE)],
#endif
            .routine = write_on_host,
            .params = &next,
            .params_size = sizeof next.head + size,
            .blocks = (unsigned)uni20__divide_up((int64_t)count, UNI20__PIECE_THREADS),
            .threads = UNI20__PIECE_THREADS,
            .list_ranges = list_ranges,
            .plan = &next,
        };
        status = uni20__op_launch(op, &launch);
    }
    return status;
}

size_t uni20__ragged_append(uni20__ragged_table *table, int array, const void *item, size_t size)
{
    struct uni20__ragged_array *to = &table->arrays[array];
    if (!table->status && to->capacity - to->used < size) {
        const size_t capacity = 2 * to->capacity + 16 * size;
        char *bytes = uni20__realloc(to->bytes, capacity, 1);
        if (bytes)
            *to = (struct uni20__ragged_array){
                .bytes = bytes, .used = to->used, .capacity = capacity};
        else
            table->status = UNI20_ERROR_OUT_OF_MEMORY;
    }
    if (table->status)
        return 0;
    memcpy(to->bytes + to->used, item, size);
    to->used += size;
    return to->used / size - 1;
}

static size_t padded(size_t bytes)
{
    return (bytes + UNI20__VECTOR_BYTES - 1) / UNI20__VECTOR_BYTES * UNI20__VECTOR_BYTES;
}

size_t uni20__ragged_bytes(const uni20__ragged_table *table)
{
    size_t bytes = 0;
    for (int i = 0; i < UNI20__TABLE_ARRAYS; ++i)
        bytes += padded(table->arrays[i].used);
    return bytes;
}

uni20_status uni20__ragged_store(const uni20__op *op, char *to, uni20__ragged_table *table)
{
    char *joined = uni20__calloc(uni20__ragged_bytes(table), 1);
    if (!joined)
        return UNI20_ERROR_OUT_OF_MEMORY;
    size_t offset = 0;
    for (struct uni20__ragged_array *each = table->arrays;
         each < table->arrays + UNI20__TABLE_ARRAYS; ++each) {
        if (each->used == 0)
            continue;
        memcpy(joined + offset, each->bytes, each->used);
        each->stored = to + offset;
        offset += padded(each->used);
    }
    const uni20_status status = uni20__ragged_send(op, to, joined, offset);
    uni20__free(joined);
    return status;
}

void uni20__ragged_free(uni20__ragged_table *table)
{
    for (int i = 0; i < UNI20__TABLE_ARRAYS; ++i)
        uni20__free(table->arrays[i].bytes);
}
