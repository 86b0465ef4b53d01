#include "ragged/table.h"

#include <string.h>

#include <uni20/config.h>

#include "base/memory.h"

enum {
    LEAST_ROOM = 2048 /* bytes, so that a short array grows once */
};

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

static uni20_status flush(const uni20__op *op, piece *next)
{
    const size_t count = next->head.count;
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .kernel =
            uni20__piece_kernels[(count > UNI20__SMALL_PIECE) + (count > UNI20__MIDDLE_PIECE)],
#endif
        .routine = write_on_host,
        .params = next,
        .params_size = sizeof next->head + count * sizeof *next->words,
        .blocks = (unsigned)uni20__divide_up((int64_t)count, UNI20__PIECE_THREADS),
        .threads = UNI20__PIECE_THREADS,
        .list_ranges = list_ranges,
        .plan = next,
    };
    const uni20_status status = count > 0 ? uni20__op_launch(op, &launch) : UNI20_OK;
    next->head = (uni20__piece_head){next->head.to + count, 0};
    return status;
}

/* Adds to the piece, and sends it whenever it is full. */
static uni20_status pour(const uni20__op *op, piece *next, const char *from, size_t bytes)
{
    uni20_status status = UNI20_OK;
    for (size_t done = 0, size; done < bytes && !status; done += size) {
        const size_t room = (UNI20__LARGE_PIECE - next->head.count) * sizeof *next->words;
        size = bytes - done < room ? bytes - done : room;
        memcpy(next->words + next->head.count, from + done, size);
        next->head.count += size / sizeof *next->words;
        if (size == room)
            status = flush(op, next);
    }
    return status;
}

uni20_status uni20__ragged_send(const uni20__op *op, void *to, const void *from, size_t bytes)
{
    piece next;
    next.head = (uni20__piece_head){to, 0};
    const uni20_status status = pour(op, &next, from, bytes);
    return status ? status : flush(op, &next);
}

void *uni20__ragged_extend(uni20__ragged_table *table, int array, size_t bytes)
{
    struct uni20__ragged_array *to = &table->arrays[array];
    if (!table->status && (!to->bytes || to->capacity - to->used < bytes)) {
        const size_t capacity = 2 * to->capacity + bytes + LEAST_ROOM;
        char *grown = uni20__realloc(to->bytes, capacity, 1);
        if (grown)
            *to = (struct uni20__ragged_array){
                .bytes = grown, .used = to->used, .capacity = capacity};
        else
            table->status = UNI20_ERROR_OUT_OF_MEMORY;
    }
    if (table->status)
        return NULL;
    to->used += bytes;
    return to->bytes + to->used - bytes;
}

size_t uni20__ragged_append(uni20__ragged_table *table, int array, const void *item, size_t size)
{
    void *place = uni20__ragged_extend(table, array, size);
    if (!place)
        return 0;
    memcpy(place, item, size);
    return table->arrays[array].used / size - 1;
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
    static const char padding[UNI20__VECTOR_BYTES];
    piece next;
    next.head = (uni20__piece_head){(uint32_t *)to, 0};
    uni20_status status = table->status;
    for (struct uni20__ragged_array *each = table->arrays;
         each < table->arrays + UNI20__TABLE_ARRAYS && !status; ++each) {
        if (each->used == 0)
            continue;
        each->stored = next.head.to + next.head.count;
        if (!(status = pour(op, &next, each->bytes, each->used)))
            status = pour(op, &next, padding, padded(each->used) - each->used);
    }
    return status ? status : flush(op, &next);
}

void uni20__ragged_free(uni20__ragged_table *table)
{
    for (int i = 0; i < UNI20__TABLE_ARRAYS; ++i)
        uni20__free(table->arrays[i].bytes);
}
