/* Plans for pairs of views: builds the table of params.h. */
#include <inttypes.h>

#include "base/memory.h"
#include "ops/map/map.h"
#include "ragged/pairs/pairs.h"

enum {
    BLOCKS,
    AXES,
    STARTS,
    CHUNK_BLOCKS,
    TILINGS,
    TILE_OWNERS
};

static void add_to_sequence(uni20__draft *draft, uni20__pair_block block, const uni20__loop *loop)
{
    uni20__pair_table *table = &((uni20__pair_plan *)draft->plan->detail)->table;
    uni20__ragged_table *arrays = &draft->table;
    const bool on_gpu = uni20__op_on_gpu(&draft->op);
    block.first_axis = (int64_t)(arrays->arrays[AXES].used / sizeof(uni20__pair_axis));
    for (const uni20__loop_axis *each = loop->axes; each < loop->axes + loop->rank; ++each) {
        uni20__pair_axis axis = {{each->strides[0], each->strides[1]}, .extent = each->extent};
        if (on_gpu)
            axis.divisor = uni20__divisor32_of((uint32_t)each->extent);
        uni20__ragged_append(arrays, AXES, &axis, sizeof axis);
    }
    uni20__ragged_append(arrays, BLOCKS, &block, sizeof block);
    const uint32_t index = table->block_count++;
    if (!on_gpu)
        return;
    uni20__ragged_append(arrays, STARTS, &table->elements, sizeof table->elements);
    table->elements += loop->size;
    for (; (int64_t)table->chunks * UNI20__PAIR_CHUNK < table->elements; ++table->chunks)
        uni20__ragged_append(arrays, CHUNK_BLOCKS, &index, sizeof index);
}

static void add_tiles(uni20__draft *draft, uni20__pair_block block, const uni20__loop *loop)
{
    uni20__pair_plan *pairs = draft->plan->detail;
    uni20__tile_plan plan;
    if (!uni20__tile_plan_init(&plan, loop) ||
        plan.grid.tiles > INT32_MAX / 2 - pairs->table.tiles) {
        draft->table.status =
            uni20__fail(UNI20_ERROR_OVERFLOW,
                        "the blocks up to number %" PRIu32 " have too many elements for a launch",
                        block.number);
        return;
    }
    uni20__pair_tiling tiling = {
        block, pairs->table.tiles, plan.grid, {plan.walks[0], plan.walks[1]}};
    tiling.walks[0].buffer =
        (plan.shared_bytes + UNI20__VECTOR_BYTES - 1) & -(uint32_t)UNI20__VECTOR_BYTES;
    const uint32_t needs[] = {tiling.walks[0].buffer + plan.shared_bytes, plan.shared_bytes};
    for (int k = 0; k < UNI20__PAIR_LISTS; ++k)
        pairs->shared_bytes[k] =
            needs[k] > pairs->shared_bytes[k] ? needs[k] : pairs->shared_bytes[k];
    const uint32_t owner =
        (uint32_t)uni20__ragged_append(&draft->table, TILINGS, &tiling, sizeof tiling);
    for (uint32_t tile = 0; tile < plan.grid.tiles; ++tile)
        uni20__ragged_append(&draft->table, TILE_OWNERS, &owner, sizeof owner);
    pairs->table.tiles += plan.grid.tiles;
}

/* With one list, both of a block's entries describe it. */
static void add_block(uni20__draft *draft, int64_t number)
{
    const uni20__block *row = uni20__row(&draft->blocks, number);
    const int lists[] = {0, draft->blocks.list_count - 1};
    uni20__pair_block block = {.number = (uint32_t)number};
    uni20__loop_operand operands[UNI20__PAIR_LISTS];
    for (int k = 0; k < UNI20__PAIR_LISTS; ++k) {
        const uni20__block *each = &row[lists[k]];
        operands[k] =
            (uni20__loop_operand){each->data, each->strides, (int)uni20__dtype_size(each->dtype)};
        block.flips[k] = uni20__map_flips(each->dtype, each->conjugate);
    }
    uni20__loop loop;
    uni20__loop_init(&loop, row->rank, row->extents, operands, UNI20__PAIR_LISTS);
    block.rank = (uint8_t)loop.rank;
    for (int k = 0; k < UNI20__PAIR_LISTS; ++k)
        block.offsets[k] = (int64_t)((uintptr_t)loop.data[k] - draft->bases[lists[k]]);
    if (loop.size >= UNI20__PAIR_LARGE && uni20__op_on_gpu(&draft->op))
        add_tiles(draft, block, &loop);
    else
        add_to_sequence(draft, block, &loop);
}

static uni20_status build(uni20__draft *draft)
{
    uni20__pair_plan *pairs = draft->plan->detail = uni20__calloc(1, sizeof *pairs);
    if (!pairs)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < draft->blocks.count && !draft->table.status; ++i)
        if (uni20__row(&draft->blocks, i)->size > 0)
            add_block(draft, i);
    uni20__pair_table *table = &pairs->table;
    const uint32_t last = table->block_count - 1;
    uni20__ragged_append(&draft->table, CHUNK_BLOCKS, &last, sizeof last);
    const uni20_status status = uni20__draft_store(draft);
    const struct uni20__ragged_array *arrays = draft->table.arrays;
    table->blocks = arrays[BLOCKS].stored;
    table->axes = arrays[AXES].stored;
    table->starts = arrays[STARTS].stored;
    table->chunk_blocks = arrays[CHUNK_BLOCKS].stored;
    table->tilings = arrays[TILINGS].stored;
    table->tile_owners = arrays[TILE_OWNERS].stored;
    return status;
}

static uni20_status match(const uni20__placed *row)
{
    return uni20__operands_match(&row[0], &row[1]);
}

#define PAIRS                                                                                      \
    .purpose = "pairs of views", .creator = "uni20_batch_create", .lists = UNI20__PAIR_LISTS,      \
    .required = 1, .in_place = true, .match = match, .build = build

const uni20__plan_kind uni20__written_pairs = {PAIRS, .names = {"outputs", "inputs"},
                                               .first_list = UNI20__ALL_APART};
const uni20__plan_kind uni20__read_pairs = {PAIRS, .names = {"x", "y"},
                                            .first_list = UNI20__MAY_OVERLAP};

uni20_status uni20_batch_create(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                const uni20_tensor *outputs, const uni20_tensor *inputs)
{
    const uni20_tensor *const lists[] = {outputs, inputs};
    return uni20__plan_create(__func__, batch, stream, count, lists, &uni20__written_pairs);
}

uni20_status uni20_batch_create_read_only(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                          const uni20_tensor *x, const uni20_tensor *y)
{
    const uni20_tensor *const lists[] = {x, y};
    return uni20__plan_create(__func__, batch, stream, count, lists, &uni20__read_pairs);
}
