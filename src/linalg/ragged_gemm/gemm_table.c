/* Builds the table of gemm_tiles.h, and the list of BLAS calls, from the scheduled outputs. */
#include <inttypes.h>

#include "base/memory.h"
#include "linalg/ragged_gemm/gemm_plan.h"
#include "ops/map/map.h"

typedef struct builder {
    const uni20__batch_views *views;
    int edge;
    uni20__batch_products *products;
    uni20__gemm_tile *tiles;
    uni20__gemm_term *terms;
    uint32_t term_count;
} builder;

uni20__product uni20__gemm_product_of(const uni20__batch_views *views, int64_t number)
{
    uni20__matrix matrices[UNI20__BATCH_PRODUCT_LISTS];
    for (int k = 0; k < UNI20__BATCH_PRODUCT_LISTS; ++k) {
        const uni20_tensor *view = views[k].placed[number].view;
        matrices[k] = (uni20__matrix){.row_stride = view->strides[0],
                                      .column_stride = view->strides[1],
                                      .conjugate = view->conjugate};
    }
    const uni20_tensor *c = views[UNI20__GEMM_C].placed[number].view;
    return (uni20__product){.dtype = c->dtype,
                            .m = c->extents[0],
                            .n = c->extents[1],
                            .k = views[UNI20__GEMM_A].placed[number].view->extents[1],
                            .batch = 1,
                            .c = matrices[UNI20__GEMM_C],
                            .a = matrices[UNI20__GEMM_A],
                            .b = matrices[UNI20__GEMM_B]};
}

static int64_t offset_of(const builder *b, int list, int64_t number)
{
    return (int64_t)((uintptr_t)b->views[list].placed[number].data - b->views[list].base);
}

/* In bytes. An axis of one element may have any stride, even one that would overflow. */
static int64_t stride_of(const uni20_tensor *view, int axis)
{
    return view->extents[axis] > 1 ? view->strides[axis] * uni20__dtype_size(view->dtype) : 0;
}

static void add_term(builder *b, int64_t number)
{
    uni20__gemm_term *term = &b->terms[b->term_count++];
    for (int side = 0; side < 2; ++side) {
        const uni20_tensor *view = b->views[UNI20__GEMM_A + side].placed[number].view;
        term->factors[side] = (uni20__gemm_factor){offset_of(b, UNI20__GEMM_A + side, number),
                                                   stride_of(view, side), stride_of(view, !side)};
        term->flips[side] = uni20__map_flips(view);
        term->depth = view->extents[!side];
    }
}

static void add_call(builder *b, int64_t number, bool first)
{
    uni20__gemm_call *call = &b->products->calls[b->products->call_count++];
    call->product = uni20__gemm_product_of(b->views, number);
    for (int k = 0; k < UNI20__BATCH_PRODUCT_LISTS; ++k)
        call->offsets[k] = offset_of(b, k, number);
    call->first = first;
}

/* Comes before the output's terms are added. */
static void add_tile(builder *b, const uni20__gemm_output *output, const int64_t *starts)
{
    const uni20_tensor *view = output->block->view;
    uni20__gemm_tile *tile = &b->tiles[b->products->tile_count++];
    tile->offset = offset_of(b, UNI20__GEMM_C, output->block - b->views[UNI20__GEMM_C].placed);
    for (int side = 0; side < 2; ++side) {
        const int64_t left = view->extents[side] - starts[side];
        tile->starts[side] = starts[side];
        tile->extents[side] = left < b->edge ? (int32_t)left : b->edge;
        tile->strides[side] = stride_of(view, side);
        tile->offset += starts[side] * tile->strides[side];
    }
    tile->first_term = b->term_count;
    tile->term_count = (uint32_t)output->term_count;
}

static void add_output(builder *b, const uni20__gemm_output *output)
{
    const int64_t *extents = output->block->view->extents;
    for (int64_t row = 0; row < extents[0]; row += b->edge)
        for (int64_t column = 0; column < extents[1]; column += b->edge)
            add_tile(b, output, (const int64_t[]){row, column});
    for (int64_t i = 0; i < output->term_count; ++i) {
        const int64_t number = output->terms[i] - b->views[UNI20__GEMM_C].placed;
        add_term(b, number);
        if (output->by_blas)
            add_call(b, number, i == 0);
    }
    if (output->by_blas)
        b->products->blas_tiles = b->products->tile_count;
}

static uni20_status store(const builder *b, uni20_batch *batch, uni20_stream *stream)
{
    uni20__batch_array arrays[] = {
        {.bytes = (char *)b->tiles, .used = b->products->tile_count * sizeof *b->tiles},
        {.bytes = (char *)b->terms, .used = b->term_count * sizeof *b->terms}};
    const uni20_status status = uni20__batch_store(batch, stream, arrays, 2);
    b->products->tiles = arrays[0].stored;
    b->products->terms = arrays[1].stored;
    return status;
}

uni20_status uni20__gemm_build_table(uni20_batch *batch, uni20_stream *stream,
                                     const uni20__batch_views *views,
                                     const uni20__gemm_output *outputs, int64_t count)
{
    builder b = {.views = views, .edge = uni20__gemm_choose_edge(outputs, count, stream)};
    int64_t tiles = 0;
    size_t calls = 0;
    for (int64_t i = 0; i < count; ++i) {
        tiles += uni20__gemm_count_tiles(&outputs[i], b.edge);
        calls += outputs[i].by_blas ? (size_t)outputs[i].term_count : 0;
    }
    if (tiles > INT32_MAX)
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "the blocks of c make %" PRId64 " tiles: too many for a launch", tiles);
    b.products = batch->products =
        uni20__calloc(1, sizeof *b.products + calls * sizeof *b.products->calls);
    b.tiles = b.products ? uni20__calloc((size_t)tiles, sizeof *b.tiles) : NULL;
    b.terms = b.tiles ? uni20__calloc((size_t)batch->count, sizeof *b.terms) : NULL;
    for (int64_t i = 0; b.terms && i < count; ++i)
        add_output(&b, &outputs[i]);
    const uni20_status status = b.terms ? store(&b, batch, stream) : UNI20_ERROR_OUT_OF_MEMORY;
    uni20__free(b.terms);
    uni20__free(b.tiles);
    return status;
}
