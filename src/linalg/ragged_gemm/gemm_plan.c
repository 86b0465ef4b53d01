/* Checks a list of products, and gathers the terms of each output. */
#include "linalg/ragged_gemm/gemm_plan.h"

#include <uni20/batch_gemm.h>

#include "base/memory.h"

static uni20_status match(const uni20__placed *row)
{
    return uni20__gemm_check(&row[UNI20__GEMM_C], &row[UNI20__GEMM_A], &row[UNI20__GEMM_B]);
}

/* The output of the first of the `count` terms, which are sorted. Gives how many belong to it: the
 * survey has seen that blocks at one address are the same. */
static int64_t gather(uni20__gemm_output *output, const uni20__block **terms, int64_t count)
{
    *output = (uni20__gemm_output){.block = terms[0], .terms = terms};
    int64_t taken = 0;
    for (; taken < count && terms[taken]->begin == output->block->begin; ++taken) {
        const uni20__block *a = terms[taken] + UNI20__GEMM_A;
        if (a->size == 0)
            continue;
        output->depth += (double)a->extents[1];
        terms[output->term_count++] = terms[taken];
    }
    return taken;
}

static uni20_status build(uni20__draft *draft)
{
    int64_t used = 0, count = 0;
    uni20_status status = uni20__linalg_check(&draft->op);
    if (status)
        return status;
    const uni20__block **terms = uni20__blocks_sort(&used, &draft->blocks, 1U << UNI20__GEMM_C);
    uni20__gemm_output *outputs = terms ? uni20__malloc((size_t)used, sizeof *outputs) : NULL;
    status = UNI20_ERROR_OUT_OF_MEMORY;
    if (outputs) {
        for (int64_t i = 0; i < used; ++count)
            i += gather(&outputs[count], terms + i, used - i);
        if (!(status = uni20__gemm_schedule(outputs, count, &draft->op)))
            status = uni20__gemm_build_table(draft, outputs, count);
    }
    uni20__free(outputs);
    uni20__free((void *)terms);
    return status;
}

const uni20__plan_kind uni20__product_plans = {
    .purpose = "products",
    .creator = "uni20_batch_create_gemm",
    .names = {"c", "a", "b"},
    .lists = UNI20__GEMM_LISTS,
    .required = UNI20__GEMM_LISTS,
    .first_list = UNI20__MAY_REPEAT,
    .match = match,
    .build = build,
};

uni20_status uni20_batch_create_gemm(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                     const uni20_tensor *c, const uni20_tensor *a,
                                     const uni20_tensor *b)
{
    const uni20_tensor *const lists[] = {c, a, b};
    return uni20__plan_create(__func__, batch, stream, count, lists, &uni20__product_plans);
}

uni20_status uni20_batch_create_products(uni20_batch **batch, uni20_stream *stream,
                                         uni20_dtype dtype, int64_t count, const int64_t *extents,
                                         const uni20_c128 *coefficients, const uni20_block_table *c,
                                         const uni20_block_table *a, const uni20_block_table *b)
{
    const uni20__rows rows = {
        dtype,   count,        3,
        extents, coefficients, {{c, .axes = "01"}, {a, .axes = "02"}, {b, .axes = "21"}}};
    return uni20__plan_from_rows(__func__, batch, stream, &rows, &uni20__product_plans);
}
