/* Making tensors of zeros, of random numbers, and identities. */
#include <uni20/random.h>

#include "symmetric/step.h"
#include "tensor/layout.h"

static uni20_status start(uni20__sym_call *call, uni20__sym_operand *made,
                          const uni20_sym_tensor *result, uni20_dtype dtype,
                          const uni20_sym_shape *shape)
{
    uni20__form form;
    if (uni20__dtype_size(dtype) == 0)
        return uni20__fail(UNI20_ERROR_DTYPE, "dtype %d is unknown", (int)dtype);
    call->dtype = dtype;
    *made = (uni20__sym_operand){0};
    uni20_status status = uni20__sym_read_shape(call, &form, shape);
    if (status || (status = uni20__sym_check_result(call, result, true, "result")))
        return status;
    return uni20__sym_make(call, made, &form);
}

uni20_status uni20_sym_create(uni20_stream *stream, uni20_sym_tensor *result, uni20_dtype dtype,
                              const uni20_sym_shape *shape)
{
    uni20__sym_call call;
    uni20__sym_operand made;
    uni20_status status = uni20__sym_begin(&call, __func__, stream);
    if (!status && !(status = start(&call, &made, result, dtype, shape)) &&
        !(status = uni20__sym_fill(&call, uni20__sym_data(&call, &made), 0)))
        status = uni20__sym_assign(&call, result, &made);
    return uni20__sym_end(&call, status);
}

uni20_status uni20_sym_random(uni20_stream *stream, uni20_sym_tensor *result, uni20_dtype dtype,
                              const uni20_sym_shape *shape, uint64_t seed)
{
    uni20__sym_call call;
    uni20__sym_operand made;
    uni20_status status = uni20__sym_begin(&call, __func__, stream);
    if (!status && !(status = start(&call, &made, result, dtype, shape)) &&
        !(status = uni20_random_normal(stream, uni20__sym_data(&call, &made), seed)))
        status = uni20__sym_assign(&call, result, &made);
    return uni20__sym_end(&call, status);
}

/* Each diagonal comes from a single 1. An incoming first leg has to pass the other, for a sign. */
static void write_diagonals(uni20__step_table *table, const uni20__step *step)
{
    const uni20__structure *structure = step->operands[0]->structure;
    table->rank = 1;
    for (uni20__sym_walk walk = {0}; uni20__walk_next(&walk, structure);) {
        const uni20__sym_place *block = &walk.block;
        const int64_t stride = block->strides[0] + block->strides[1], still = 0;
        const bool negative = block->odd && uni20__form_is_incoming(&structure->form, 0);
        uni20__table_add_term(table, &(uni20__step_term){block->extents, &stride, &still,
                                                         block->offset, 0, 0, negative ? -1 : 1});
    }
}

uni20_status uni20_sym_identity(uni20_stream *stream, uni20_sym_tensor *result, uni20_dtype dtype,
                                uni20_leg leg)
{
    uni20__sym_call call;
    uni20__sym_operand made, one = {0};
    const uni20_sym_shape shape = {.rank = 2, .legs = {leg, uni20_leg_dual(leg)}};
    uni20_status status = uni20__sym_begin(&call, __func__, stream);
    if (!status && !(status = start(&call, &made, result, dtype, &shape)) &&
        !(status = uni20__sym_temporary(&call, &one.buffer, dtype, 1)) &&
        !(status = uni20__sym_fill(&call, uni20__sym_vector(one.buffer, dtype, 1), 1)) &&
        !(status = uni20__sym_fill(&call, uni20__sym_data(&call, &made), 0)) &&
        !(status =
              uni20__step_run(&call, &(uni20__step){write_diagonals, .operands = {&made, &one}})))
        status = uni20__sym_assign(&call, result, &made);
    return uni20__sym_end(&call, status);
}

uni20_status uni20_sym_count(int64_t *blocks, int64_t *elements, const uni20_sym_shape *shape)
{
    uni20__sym_call call = {.name = __func__};
    uni20__form form;
    const uni20__structure *structure = NULL;
    uni20_status status = uni20__enter(__func__);
    if (!status && (!blocks || !elements))
        status = uni20__fail_null(blocks ? "elements" : "blocks");
    if (!status && !(status = uni20__sym_read_shape(&call, &form, shape)) &&
        !(status = uni20__structure_create(&structure, &form))) {
        *blocks = structure->block_count;
        *elements = structure->size;
        uni20__object_release(structure);
    }
    return uni20__sym_end(&call, status);
}
