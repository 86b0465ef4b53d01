/* Scenarios for ragged products. */
#include <uni20/config.h>

#include "sweep.h"

static uni20_batch *batch;

/* Two terms, each the product of two whole subjects. */
static uni20_status plan_twice(const subject *c, const subject *a, const subject *b)
{
    return uni20_batch_create_gemm(
        &batch, main_stream(), 2, (const uni20_tensor[]){c->tensor, c->tensor},
        (const uni20_tensor[]){a->tensor, a->tensor}, (const uni20_tensor[]){b->tensor, b->tensor});
}

SCENARIO_IF(needs_linalg_kernels, uni20_batch_create_gemm, two_terms)
{
    const subject *x = busy_subject(HOME);
    batch = NULL;
    const uni20_status status = ATTEMPT(plan_twice(x, x, x));
    CHECK_OUTPUT(status, batch);
    CHECK_OK(uni20_batch_destroy(batch));
}

SCENARIO_IF(needs_linalg_kernels, uni20_batch_create_products, unsorted_with_coefficients)
{
    const uni20_block_table blocks = {.buffer = busy_subject(HOME)->tensor.buffer,
                                      .offsets = (const int64_t[]){4, 0, 4}};
    const int64_t extents[] = {2, 2, 2, 1, 1, 1, 2, 2, 1};
    const uni20_c128 coefficients[] = {{2, 0}, {1, 0}, {3, 0}};
    batch = NULL;
    const uni20_status status = ATTEMPT(uni20_batch_create_products(
        &batch, main_stream(), UNI20_F64, 3, extents, coefficients, &blocks, &blocks, &blocks));
    CHECK_OUTPUT(status, batch);
    CHECK_OK(uni20_batch_destroy(batch));
}

SCENARIO_IF(needs_linalg_kernels, uni20_batch_gemm, staged_inputs_and_scalar)
{
    subject *x = busy_subject(HOME);
    const uni20_tensor beta = uni20_select(uni20_select(x->tensor, 0, 0), 0, 0);
    const uni20_buffer buffer = x->tensor.buffer;
    CHECK_OK(plan_twice(x, x, x));
    x->if_written = (2 * SUBJECT_EXTENT + 1) * x->value * x->value;
    ATTEMPT(uni20_batch_gemm(main_stream(), batch, buffer, 1, buffer, buffer, &beta));
    CHECK_OK(uni20_batch_destroy(batch));
}

SCENARIO_IF(needs_linalg_kernels, uni20_batch_gemm, by_blas)
{
    enum {
        DEEP = 1024
    };
    subject *c = busy_subject(HOME);
    uni20_tensor ones;
    CHECK_OK(uni20_tensor_create(&ones, main_stream(), UNI20_F64, 2,
                                 (const int64_t[]){SUBJECT_EXTENT, DEEP}, UNI20_ROW_MAJOR));
    CHECK_OK(uni20_fill(main_stream(), ones, &(double){1}));
    const uni20_tensor transposed = uni20_transpose(ones);
    CHECK_OK(uni20_batch_create_gemm(&batch, main_stream(), 1, &c->tensor, &ones, &transposed));
    c->if_written = DEEP + c->value;
    ATTEMPT(
        uni20_batch_gemm(main_stream(), batch, c->tensor.buffer, 1, ones.buffer, ones.buffer, 1));
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK_OK(uni20_tensor_destroy(&ones));
}
