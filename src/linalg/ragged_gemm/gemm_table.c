/* Builds the table of linalg/products/tiles.h, and the list of BLAS calls, from the scheduled
 * outputs. */
#include "base/memory.h"
#include "linalg/ragged_gemm/gemm_plan.h"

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

/* An axis of one element may have any stride, even one that would overflow. */
static uni20__products_matrix place_of(const uni20__draft *draft, const uni20__block *row, int list)
{
    const uni20__block *block = row + list;
    return (uni20__products_matrix){.offset = uni20__draft_offset(draft, row, list),
                                    .strides = {block->extents[0] > 1 ? block->strides[0] : 0,
                                                block->extents[1] > 1 ? block->strides[1] : 0}};
}

static uni20_c128 coefficient_of(const uni20__draft *draft, const uni20__block *row)
{
    return uni20__draft_coefficient(draft, (row - draft->blocks.rows) / UNI20__GEMM_LISTS);
}

static void add_call(uni20__draft *draft, const uni20__block *row, bool first)
{
    uni20__gemm_products *products = draft->plan->detail;
    uni20__gemm_call *call = &products->calls[products->call_count++];
    call->product = uni20__gemm_product_of(row);
    call->product.alpha = coefficient_of(draft, row);
    for (int k = 0; k < UNI20__GEMM_LISTS; ++k)
        call->offsets[k] = uni20__draft_offset(draft, row, k);
    call->first = first;
}

/* A real coefficient that all the terms have costs nothing as the output's alpha. Gives 1 if there
 * is none. */
static double shared_coefficient(const uni20__draft *draft, const uni20__gemm_output *output)
{
    double shared = 1;
    for (uint32_t i = 0; draft->coefficients && i < output->term_count; ++i) {
        const uni20_c128 own = coefficient_of(draft, output->terms[i]);
        if (own.im != 0 || (i > 0 && own.re != shared))
            return 1;
        shared = own.re;
    }
    return shared;
}

static uni20__products_term term_of(uni20__draft *draft, const uni20__block *row, double alpha)
{
    const uni20_c128 own = coefficient_of(draft, row);
    const size_t coefficient =
        own.re == alpha && own.im == 0
            ? 0
            : 1 + uni20__ragged_append(&draft->table, UNI20__PRODUCTS_COEFFICIENTS, &own,
                                       sizeof own);
    return (uni20__products_term){
        place_of(draft, row, UNI20__GEMM_A), place_of(draft, row, UNI20__GEMM_B),
        row[UNI20__GEMM_A].extents[1],       (uint32_t)coefficient,
        row[UNI20__GEMM_A].conjugate,        row[UNI20__GEMM_B].conjugate};
}

/* How many outputs and terms take one route. */
typedef struct tally {
    size_t outputs, terms;
} tally;

/* Adds the outputs that go to BLAS, or the others, and their tiles. `before` counts what the table
 * has already. */
static uni20_status add_route(uni20__products_cut *cut, uni20__draft *draft,
                              const uni20__gemm_output *outputs, bool by_blas, tally count,
                              tally before)
{
    if (count.outputs == 0)
        return UNI20_OK;
    uni20__ragged_table *table = &draft->table;
    uni20__products_output *added =
        uni20__ragged_extend(table, UNI20__PRODUCTS_OUTPUTS, count.outputs * sizeof *added);
    uni20__products_term *terms =
        uni20__ragged_extend(table, UNI20__PRODUCTS_TERMS, count.terms * sizeof *terms);
    if (!added || !terms)
        return table->status;
    for (tally done = {0, 0}; done.outputs < count.outputs; ++outputs) {
        if (outputs->by_blas != by_blas)
            continue;
        const int64_t *extents = outputs->block->extents;
        const double alpha = shared_coefficient(draft, outputs);
        added[done.outputs++] =
            (uni20__products_output){place_of(draft, outputs->block, UNI20__GEMM_C),
                                     extents[0],
                                     extents[1],
                                     alpha,
                                     1,
                                     (uint32_t)(before.terms + done.terms),
                                     outputs->term_count};
        for (uint32_t i = 0; i < outputs->term_count; ++i) {
            terms[done.terms++] = term_of(draft, outputs->terms[i], alpha);
            if (by_blas)
                add_call(draft, outputs->terms[i], i == 0);
        }
    }
    return uni20__products_cut_up(cut, table, uni20__op_device(&draft->op), draft->plan->dtype,
                                  before.outputs);
}

uni20_status uni20__gemm_build_table(uni20__draft *draft, const uni20__gemm_output *outputs,
                                     int64_t count)
{
    tally tiled = {0, 0}, called = {0, 0};
    for (int64_t i = 0; i < count; ++i) {
        tally *route = outputs[i].by_blas ? &called : &tiled;
        ++route->outputs;
        route->terms += outputs[i].term_count;
    }
    uni20__gemm_products *products = draft->plan->detail =
        uni20__calloc(1, sizeof *products + called.terms * sizeof *products->calls);
    if (!products)
        return UNI20_ERROR_OUT_OF_MEMORY;
    uni20_status status =
        add_route(&products->in_place_of_calls, draft, outputs, true, called, (tally){0, 0});
    if (!status)
        status = add_route(&products->own, draft, outputs, false, tiled, called);
    if (!status)
        status = uni20__draft_store(draft);
    products->table = uni20__products_stored(&draft->table);
    return status;
}
