#include "linalg/products/products.h"

#include <stdlib.h>

#include "base/memory.h"
#include "linalg/products/cut.h"

int64_t uni20__products_room(const uni20_device *device, uni20_dtype dtype,
                             const uni20__products_job *jobs, int64_t count)
{
    (void)device;
    (void)dtype;
    int64_t tiles = 0;
    for (int64_t i = 0; i < count; ++i)
        tiles += uni20__products_most_tiles(jobs[i].m, jobs[i].n);
    return tiles * (int64_t)sizeof(uni20__products_tile) + count * (int64_t)sizeof *jobs;
}

static int deepest_first(const void *left, const void *right)
{
    const uni20__products_output *a = left, *b = right;
    if (a->depth != b->depth)
        return a->depth > b->depth ? -1 : 1;
    return (a->first_term > b->first_term) - (a->first_term < b->first_term);
}

static uni20_status plan(uni20__products_cut *cut, uni20__ragged_table *table, uni20_device *device,
                         uni20_dtype dtype, const uni20__products_job *jobs, int64_t count)
{
    uni20__products_output *outputs = uni20__malloc((size_t)count, sizeof *outputs);
    if (!outputs)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < count; ++i) {
        outputs[i] =
            (uni20__products_output){jobs[i].m, jobs[i].n, (double)jobs[i].k, (uint32_t)i, 1};
        uni20__ragged_append(table, UNI20__PRODUCTS_TERMS, &jobs[i], sizeof *jobs);
    }
    qsort(outputs, (size_t)count, sizeof *outputs, deepest_first);
    const uni20_status status = uni20__products_cut_up(cut, table, device, dtype, outputs, count);
    uni20__free(outputs);
    return status;
}

/* The jobs have their own alpha and beta, so both of the launch's are one. */
static void set_ones(uni20__map_arguments *arguments, uni20_dtype dtype)
{
    const bool single = uni20_dtype_real(dtype) == UNI20_F32;
    const void *one = single ? (const void *)&(float){1} : &(double){1};
    for (int i = 0; i < 2; ++i)
        memcpy(arguments->scalars + i * uni20_dtype_size(dtype), one,
               single ? sizeof(float) : sizeof(double));
}

uni20_status uni20__products(uni20__op *op, uni20_dtype dtype, const uni20__products_job *jobs,
                             int64_t count, char *workspace)
{
    if (count == 0)
        return UNI20_OK;
    uni20__ragged_table table = {0};
    uni20__products_cut cut;
    uni20_status status = plan(&cut, &table, uni20__op_device(op), dtype, jobs, count);
    if (!status)
        status = uni20__ragged_store(op, workspace, &table);
    uni20__products_params params = {.tiles = table.arrays[UNI20__PRODUCTS_TILES].stored,
                                     .terms = table.arrays[UNI20__PRODUCTS_TERMS].stored};
    uni20__ragged_free(&table);
    set_ones(&params.arguments, dtype);
    return status ? status : uni20__products_launch(op, dtype, &cut, params, (uni20__launch){0});
}
