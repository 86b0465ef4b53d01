/* Checks a list of products, and gathers the terms of each output. */
#include "linalg/ragged_gemm/gemm_plan.h"

#include <uni20/batch_gemm.h>

#include "base/memory.h"

static uni20_status match(const uni20__batch_views *views, int64_t i)
{
    return uni20__gemm_check(&views[UNI20__GEMM_C].placed[i], &views[UNI20__GEMM_A].placed[i],
                             &views[UNI20__GEMM_B].placed[i]);
}

/* The output of the first of the `count` terms, which are sorted. Gives how many belong to it: the
 * survey has seen that blocks at one address are the same. */
static int64_t gather(uni20__gemm_output *output, const uni20__batch_views *views,
                      const uni20__placed **terms, int64_t count)
{
    *output = (uni20__gemm_output){.block = terms[0], .terms = terms};
    int64_t taken = 0;
    for (; taken < count && terms[taken]->begin == output->block->begin; ++taken) {
        const uni20__product product =
            uni20__gemm_product_of(views, terms[taken] - views[UNI20__GEMM_C].placed);
        if (product.k == 0)
            continue;
        output->fits = (output->fits || output->term_count == 0) && uni20__gemm_fits(&product);
        output->depth += (double)product.k;
        terms[output->term_count++] = terms[taken];
    }
    return taken;
}

static uni20_status build(uni20_batch *batch, uni20_stream *stream, const uni20__batch_views *views)
{
    int64_t used = 0, count = 0;
    const uni20__placed **terms = uni20__batch_sort(&used, &views[UNI20__GEMM_C], batch->count);
    uni20__gemm_output *outputs = terms ? uni20__malloc((size_t)used, sizeof *outputs) : NULL;
    uni20_status status = UNI20_ERROR_OUT_OF_MEMORY;
    if (outputs) {
        for (int64_t i = 0; i < used; ++count)
            i += gather(&outputs[count], views, terms + i, used - i);
        uni20__gemm_schedule(outputs, count, stream);
        status = uni20__gemm_build_table(batch, stream, views, outputs, count);
    }
    uni20__free(outputs);
    uni20__free((void *)terms);
    return status;
}

uni20_status uni20_batch_create_gemm(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                     const uni20_tensor *c, const uni20_tensor *a,
                                     const uni20_tensor *b)
{
    static const uni20__batch_kind kind = {
        .names = {"c", "a", "b"}, .writes = true, .products = true, .match = match, .build = build};
    const uni20_tensor *const lists[] = {c, a, b};
    const uni20_status status = uni20__linalg_begin(__func__, stream);
    return status ? status : uni20__batch_plan(batch, stream, count, lists, &kind);
}
