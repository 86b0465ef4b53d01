/* Plans for pairs of views: builds the table of params.h. Its arrays grow apart, and go to the
 * device as one block. */
#include <inttypes.h>

#include "base/memory.h"
#include "ops/map/map.h"
#include "ragged/batch.h"

enum {
    BLOCKS,
    AXES,
    STARTS,
    CHUNK_BLOCKS,
    TILINGS,
    TILE_OWNERS,
    ARRAYS
};

typedef struct builder {
    uni20_batch *batch;
    uni20__batch_array arrays[ARRAYS];
    uni20_status status; /* the first failure, after which nothing more is added */
} builder;

/* Gives the index of the new item. */
static size_t append(builder *b, int which, const void *item, size_t size)
{
    uni20__batch_array *to = &b->arrays[which];
    if (!b->status && to->capacity - to->used < size) {
        const size_t capacity = 2 * to->capacity + 16 * size;
        char *bytes = uni20__realloc(to->bytes, capacity, 1);
        if (bytes)
            *to = (uni20__batch_array){.bytes = bytes, .used = to->used, .capacity = capacity};
        else
            b->status = UNI20_ERROR_OUT_OF_MEMORY;
    }
    if (b->status)
        return 0;
    memcpy(to->bytes + to->used, item, size);
    to->used += size;
    return to->used / size - 1;
}

static void add_to_sequence(builder *b, uni20__batch_block block, const uni20__loop *loop)
{
    uni20__batch_table *table = &b->batch->table;
    block.first_axis = (int64_t)(b->arrays[AXES].used / sizeof(uni20__batch_axis));
    for (const uni20__loop_axis *each = loop->axes; each < loop->axes + loop->rank; ++each) {
        /* For an extent of 1 this wraps to 0, which suits that loop's only index. */
        const uint32_t reciprocal = (uint32_t)(UINT32_MAX / each->extent + 1);
        const uni20__batch_axis axis = {
            {each->strides[0], each->strides[1]}, each->extent, reciprocal};
        append(b, AXES, &axis, sizeof axis);
    }
    append(b, BLOCKS, &block, sizeof block);
    const uint32_t index = table->block_count++;
    if (uni20_device_kind_of(b->batch->device) == UNI20_DEVICE_HOST)
        return;
    append(b, STARTS, &table->elements, sizeof table->elements);
    table->elements += loop->size;
    for (; (int64_t)table->chunks * UNI20__BATCH_CHUNK < table->elements; ++table->chunks)
        append(b, CHUNK_BLOCKS, &index, sizeof index);
}

static void add_tiles(builder *b, uni20__batch_block block, const uni20__loop *loop)
{
    uni20_batch *batch = b->batch;
    uni20__tile_plan plan;
    if (!uni20__tile_plan_init(&plan, loop) ||
        plan.grid.tiles > INT32_MAX / 2 - batch->table.tiles) {
        b->status =
            uni20__fail(UNI20_ERROR_OVERFLOW,
                        "the blocks up to number %" PRIu32 " have too many elements for a launch",
                        block.number);
        return;
    }
    uni20__batch_tiling tiling = {
        block, batch->table.tiles, plan.grid, {plan.walks[0], plan.walks[1]}};
    tiling.walks[0].buffer =
        (plan.shared_bytes + UNI20__VECTOR_BYTES - 1) & -(uint32_t)UNI20__VECTOR_BYTES;
    const uint32_t needs[] = {tiling.walks[0].buffer + plan.shared_bytes, plan.shared_bytes};
    for (int k = 0; k < UNI20__BATCH_LISTS; ++k)
        batch->shared_bytes[k] =
            needs[k] > batch->shared_bytes[k] ? needs[k] : batch->shared_bytes[k];
    const uint32_t owner = (uint32_t)append(b, TILINGS, &tiling, sizeof tiling);
    for (uint32_t tile = 0; tile < plan.grid.tiles; ++tile)
        append(b, TILE_OWNERS, &owner, sizeof owner);
    batch->table.tiles += plan.grid.tiles;
}

static void add_block(builder *b, const uni20__batch_views *views, int64_t number)
{
    const uni20_tensor *shape = views[0].placed[number].view;
    const int size = (int)uni20__dtype_size(shape->dtype);
    uni20__batch_block block = {.number = (uint32_t)number};
    uni20__loop_operand operands[UNI20__BATCH_LISTS];
    for (int k = 0; k < UNI20__BATCH_LISTS; ++k) {
        const uni20__placed *placed = &views[k].placed[number];
        operands[k] = (uni20__loop_operand){placed->data, placed->view->strides, size};
        block.flips[k] = uni20__map_flips(placed->view);
    }
    uni20__loop loop;
    uni20__loop_init(&loop, shape->rank, shape->extents, operands, UNI20__BATCH_LISTS);
    block.rank = (uint8_t)loop.rank;
    for (int k = 0; k < UNI20__BATCH_LISTS; ++k)
        block.offsets[k] = (int64_t)((uintptr_t)loop.data[k] - views[k].base);
    if (loop.size >= UNI20__BATCH_LARGE &&
        uni20_device_kind_of(b->batch->device) == UNI20_DEVICE_CUDA)
        add_tiles(b, block, &loop);
    else
        add_to_sequence(b, block, &loop);
}

static void point_into_storage(uni20__batch_table *table, const uni20__batch_array *arrays)
{
    table->blocks = arrays[BLOCKS].stored;
    table->axes = arrays[AXES].stored;
    table->starts = arrays[STARTS].stored;
    table->chunk_blocks = arrays[CHUNK_BLOCKS].stored;
    table->tilings = arrays[TILINGS].stored;
    table->tile_owners = arrays[TILE_OWNERS].stored;
}

static uni20_status build(uni20_batch *batch, uni20_stream *stream, const uni20__batch_views *views)
{
    builder b = {.batch = batch};
    for (int64_t i = 0; i < batch->count && !b.status; ++i)
        if (views[0].placed[i].size > 0)
            add_block(&b, views, i);
    const uint32_t last = batch->table.block_count - 1;
    append(&b, CHUNK_BLOCKS, &last, sizeof last);
    if (!b.status)
        b.status = uni20__batch_store(batch, stream, b.arrays, ARRAYS);
    point_into_storage(&batch->table, b.arrays);
    for (int i = 0; i < ARRAYS; ++i)
        uni20__free(b.arrays[i].bytes);
    return b.status;
}

static uni20_status match(const uni20__batch_views *views, int64_t i)
{
    return uni20__operands_match(&views[0].placed[i], &views[1].placed[i]);
}

uni20_status uni20_batch_create(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                const uni20_tensor *outputs, const uni20_tensor *inputs)
{
    static const uni20__batch_kind kind = {
        .names = {"outputs", "inputs"}, .writes = true, .match = match, .build = build};
    const uni20_tensor *const lists[] = {outputs, inputs};
    const uni20_status status = uni20__operation_begin(__func__, stream);
    return status ? status : uni20__batch_plan(batch, stream, count, lists, &kind);
}

uni20_status uni20_batch_create_read_only(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                          const uni20_tensor *x, const uni20_tensor *y)
{
    static const uni20__batch_kind kind = {.names = {"x", "y"}, .match = match, .build = build};
    const uni20_tensor *const lists[] = {x, y};
    const uni20_status status = uni20__operation_begin(__func__, stream);
    return status ? status : uni20__batch_plan(batch, stream, count, lists, &kind);
}
