#include "linalg/products/products.h"

#include "linalg/products/cut.h"

int64_t uni20__products_room(const uni20_device *device, uni20_dtype dtype,
                             const uni20__products_job *jobs, int64_t count)
{
    (void)device;
    (void)dtype;
    int64_t tiles = 0;
    for (int64_t i = 0; i < count; ++i)
        tiles += uni20__products_most_tiles(jobs[i].m, jobs[i].n);
    return tiles * (int64_t)sizeof(uni20__products_tile) +
           count * (int64_t)(sizeof(uni20__products_output) + sizeof(uni20__products_term));
}

static void append_job(uni20__ragged_table *table, const uni20__products_job *job)
{
    const uni20__products_term term = {job->a, job->b,           job->k,
                                       0,      job->conjugate_a, job->conjugate_b};
    const uni20__products_output output = {
        job->c,    job->m,
        job->n,    job->alpha,
        job->beta, (uint32_t)uni20__ragged_append(table, UNI20__PRODUCTS_TERMS, &term, sizeof term),
        job->k > 0};
    uni20__ragged_append(table, UNI20__PRODUCTS_OUTPUTS, &output, sizeof output);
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
    uni20__ragged_table table = {0};
    for (int64_t i = 0; i < count; ++i)
        if (jobs[i].m > 0 && jobs[i].n > 0)
            append_job(&table, &jobs[i]);
    uni20__products_cut cut;
    uni20_status status = uni20__products_cut_up(&cut, &table, uni20__op_device(op), dtype, 0);
    if (!status)
        status = uni20__ragged_store(op, workspace, &table);
    uni20__products_params params = {.table = uni20__products_stored(&table)};
    uni20__ragged_free(&table);
    set_ones(&params.arguments, dtype);
    return status ? status : uni20__products_launch(op, dtype, &cut, params, (uni20__launch){0});
}
