/* Builds the table of gemm_tiles.h, and the list of BLAS calls, from the scheduled outputs. */
#include <inttypes.h>

#include "base/memory.h"
#include "linalg/ragged_gemm/gemm_plan.h"
#include "ops/map/map.h"

enum {
    TILES,
    TERMS
};

typedef struct builder {
    uni20__draft *draft;
    int edge;
    uni20__gemm_products *products;
    uint32_t term_count;
} builder;

static uni20__matrix matrix_of(const uni20__block *block)
{
    return (uni20__matrix){.row_stride = block->strides[0],
                           .column_stride = block->strides[1],
                           .conjugate = block->conjugate};
}

uni20__product uni20__gemm_product_of(const uni20__block *row)
{
    return (uni20__product){.dtype = row->dtype,
                            .m = row[UNI20__GEMM_C].extents[0],
                            .n = row[UNI20__GEMM_C].extents[1],
                            .k = row[UNI20__GEMM_A].extents[1],
                            .batch = 1,
                            .c = matrix_of(&row[UNI20__GEMM_C]),
                            .a = matrix_of(&row[UNI20__GEMM_A]),
                            .b = matrix_of(&row[UNI20__GEMM_B])};
}

static int64_t offset_of(const builder *b, const uni20__block *row, int list)
{
    return (int64_t)((uintptr_t)row[list].data - b->draft->bases[list]);
}

/* In bytes. An axis of one element may have any stride, even one that would overflow. */
static int64_t stride_of(const uni20__block *block, int axis)
{
    return block->extents[axis] > 1 ? block->strides[axis] * uni20__dtype_size(block->dtype) : 0;
}

static void add_term(builder *b, const uni20__block *row)
{
    uni20__gemm_term term = {.depth = row[UNI20__GEMM_A].extents[1]};
    for (int side = 0; side < 2; ++side) {
        const uni20__block *factor = &row[UNI20__GEMM_A + side];
        term.factors[side] =
            (uni20__gemm_factor){offset_of(b, row, UNI20__GEMM_A + side), stride_of(factor, side),
                                 stride_of(factor, !side)};
        term.flips[side] = uni20__map_flips(factor->dtype, factor->conjugate);
    }
    uni20__ragged_append(&b->draft->table, TERMS, &term, sizeof term);
    ++b->term_count;
}

static void add_call(builder *b, const uni20__block *row, bool first)
{
    uni20__gemm_call *call = &b->products->calls[b->products->call_count++];
    call->product = uni20__gemm_product_of(row);
    for (int k = 0; k < UNI20__GEMM_LISTS; ++k)
        call->offsets[k] = offset_of(b, row, k);
    call->first = first;
}

/* Comes before the output's terms are added. */
static void add_tile(builder *b, const uni20__gemm_output *output, const int64_t *starts)
{
    uni20__gemm_tile tile = {.offset = offset_of(b, output->block, UNI20__GEMM_C),
                             .first_term = b->term_count,
                             .term_count = (uint32_t)output->term_count};
    for (int side = 0; side < 2; ++side) {
        const int64_t left = output->block->extents[side] - starts[side];
        tile.starts[side] = starts[side];
        tile.extents[side] = left < b->edge ? (int32_t)left : b->edge;
        tile.strides[side] = stride_of(output->block, side);
        tile.offset += starts[side] * tile.strides[side];
    }
    uni20__ragged_append(&b->draft->table, TILES, &tile, sizeof tile);
    ++b->products->tile_count;
}

static void add_output(builder *b, const uni20__gemm_output *output)
{
    const int64_t *extents = output->block->extents;
    for (int64_t row = 0; row < extents[0]; row += b->edge)
        for (int64_t column = 0; column < extents[1]; column += b->edge)
            add_tile(b, output, (const int64_t[]){row, column});
    for (int64_t i = 0; i < output->term_count; ++i) {
        add_term(b, output->terms[i]);
        if (output->by_blas)
            add_call(b, output->terms[i], i == 0);
    }
    if (output->by_blas)
        b->products->blas_tiles = b->products->tile_count;
}

uni20_status uni20__gemm_build_table(uni20__draft *draft, const uni20__gemm_output *outputs,
                                     int64_t count)
{
    builder b = {.draft = draft, .edge = uni20__gemm_choose_edge(outputs, count, &draft->op)};
    int64_t tiles = 0;
    size_t calls = 0;
    for (int64_t i = 0; i < count; ++i) {
        tiles += uni20__gemm_count_tiles(&outputs[i], b.edge);
        calls += outputs[i].by_blas ? (size_t)outputs[i].term_count : 0;
    }
    if (tiles > INT32_MAX)
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "the blocks of c make %" PRId64 " tiles: too many for a launch", tiles);
    b.products = draft->plan->detail =
        uni20__calloc(1, sizeof *b.products + calls * sizeof *b.products->calls);
    if (!b.products)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < count; ++i)
        add_output(&b, &outputs[i]);
    const uni20_status status = uni20__draft_store(draft);
    b.products->tiles = draft->table.arrays[TILES].stored;
    b.products->terms = draft->table.arrays[TERMS].stored;
    return status;
}
