/* Scenarios for ragged batches. */
#include "sweep.h"

static uni20_batch *batch;

typedef struct lists {
    uni20_tensor rows[SUBJECT_EXTENT], columns[SUBJECT_EXTENT];
} lists;

static const lists *lists_of(const subject *x)
{
    static lists made;
    for (int i = 0; i < SUBJECT_EXTENT; ++i) {
        made.rows[i] = uni20_select(x->tensor, 0, i);
        made.columns[i] = uni20_select(x->tensor, 1, i);
    }
    return &made;
}

/* Each row from a column, so that a run within one buffer needs a temporary. */
static void plan_transpose(const subject *x)
{
    const lists *views = lists_of(x);
    CHECK_OK(
        uni20_batch_create(&batch, main_stream(), SUBJECT_EXTENT, views->rows, views->columns));
}

static uni20_tensor corner_of(const subject *x)
{
    return uni20_select(uni20_select(x->tensor, 0, 0), 0, 0);
}

SCENARIO(uni20_batch_create, interleaved)
{
    const subject *x = busy_subject(HOME);
    static uni20_tensor pairs[SUBJECT_SIZE / 2];
    const uni20_tensor halves =
        uni20_reshape(x->tensor, 2, (int64_t[]){2, COUNT_OF(pairs)}, UNI20_ROW_MAJOR);
    for (int i = 0; i < COUNT_OF(pairs); ++i)
        pairs[i] = uni20_select(halves, 1, i);
    batch = NULL;
    const uni20_status status =
        ATTEMPT(uni20_batch_create(&batch, main_stream(), COUNT_OF(pairs), pairs, NULL));
    CHECK_OUTPUT(status, batch);
    CHECK_OK(uni20_batch_destroy(batch));
}

SCENARIO(uni20_batch_create_read_only, with_a_large_block)
{
    const subject *x = busy_subject(HOME);
    const uni20_tensor views[] = {
        x->tensor, uni20_broadcast(x->tensor, 3, (int64_t[]){200, SUBJECT_EXTENT, SUBJECT_EXTENT})};
    batch = NULL;
    const uni20_status status =
        ATTEMPT(uni20_batch_create_read_only(&batch, main_stream(), 2, views, views));
    CHECK_OUTPUT(status, batch);
    CHECK_OK(uni20_batch_destroy(batch));
}

SCENARIO(uni20_batch_destroy, during_a_run)
{
    subject *y = busy_subject(HOME);
    plan_transpose(y);
    CHECK_OK(uni20_batch_fill(main_stream(), batch, y->tensor.buffer, y->value));
    ATTEMPT(uni20_batch_destroy(batch), .never_fails = true);
}

SCENARIO(uni20_batch_copy, of_some_parts)
{
    subject *y = busy_subject(HOME);
    const subject *x = busy_subject(HOME);
    uni20_buffer parts[2];
    CHECK_OK(uni20_buffer_partition(parts, x->tensor.buffer, 2, NULL,
                                    (int64_t[]){SUBJECT_EXTENT, SUBJECT_EXTENT}));
    const uni20_tensor row = uni20_broadcast(uni20_select(x->tensor, 0, 0), 2, y->tensor.extents);
    CHECK_OK(uni20_batch_create(&batch, main_stream(), 1, &y->tensor, &row));
    y->if_written = x->value;
    ATTEMPT(uni20_batch_copy(main_stream(), batch, y->tensor.buffer, x->tensor.buffer));
    CHECK_OK(uni20_batch_destroy(batch));
}

SCENARIO(uni20_batch_axpby, staged_inputs_and_coefficients)
{
    subject *y = busy_subject(HOME);
    plan_transpose(y);
    const uni20_tensor alpha = uni20_select(y->tensor, 0, 1);
    y->if_written = (y->value + 3) * y->value;
    ATTEMPT(uni20_batch_axpby(main_stream(), batch, y->tensor.buffer, &alpha, y->tensor.buffer, 3));
    CHECK_OK(uni20_batch_destroy(batch));
}

SCENARIO(uni20_batch_fill, rows)
{
    subject *y = busy_subject(HOME);
    plan_transpose(y);
    y->if_written = 9;
    ATTEMPT(uni20_batch_fill(main_stream(), batch, y->tensor.buffer, y->if_written));
    CHECK_OK(uni20_batch_destroy(batch));
}

/* A subject for one element of a result, whose values are not checked. */
static uni20_tensor result(void)
{
    subject *out = busy_subject(HOME);
    out->value = 0;
    return corner_of(out);
}

SCENARIO(uni20_batch_dot, with_scratch)
{
    const subject *x = busy_subject(HOME);
    const uni20_tensor out = result();
    const uni20_tensor large =
        uni20_broadcast(x->tensor, 3, (int64_t[]){200, SUBJECT_EXTENT, SUBJECT_EXTENT});
    CHECK_OK(uni20_batch_create_read_only(&batch, main_stream(), 1, &large, &large));
    ATTEMPT(uni20_batch_dot(main_stream(), batch, out, x->tensor.buffer, x->tensor.buffer));
    CHECK_OK(uni20_batch_destroy(batch));
}

SCENARIO(uni20_batch_norm, rows)
{
    const subject *x = busy_subject(HOME);
    const uni20_tensor out = result();
    plan_transpose(x);
    ATTEMPT(uni20_batch_norm(main_stream(), batch, out, x->tensor.buffer));
    CHECK_OK(uni20_batch_destroy(batch));
}

/* Each column becomes the row of the same number, times that row's first element. */
static uni20_status plan_sums(const subject *x)
{
    int64_t extents[SUBJECT_EXTENT], columns[SUBJECT_EXTENT], rows[SUBJECT_EXTENT];
    for (int64_t i = 0; i < SUBJECT_EXTENT; ++i) {
        extents[i] = SUBJECT_EXTENT;
        columns[i] = SUBJECT_EXTENT - 1 - i;
        rows[i] = columns[i] * SUBJECT_EXTENT;
    }
    const uni20_block_table to = {x->tensor.buffer, columns, extents, false},
                            from = {x->tensor.buffer, rows, NULL, false};
    return uni20_batch_create_sums(&batch, main_stream(), UNI20_F64, SUBJECT_EXTENT, 1, extents,
                                   NULL, &to, &from, &from);
}

SCENARIO(uni20_batch_create_sums, interleaved)
{
    const subject *x = busy_subject(HOME);
    batch = NULL;
    const uni20_status status = ATTEMPT(plan_sums(x));
    CHECK_OUTPUT(status, batch);
    CHECK_OK(uni20_batch_destroy(batch));
}

SCENARIO(uni20_batch_sum, staged_inputs_and_scalar)
{
    subject *x = busy_subject(HOME);
    const uni20_tensor beta = corner_of(x);
    const uni20_buffer buffer = x->tensor.buffer;
    CHECK_OK(plan_sums(x));
    x->if_written = 3 * x->value * x->value;
    ATTEMPT(uni20_batch_sum(main_stream(), batch, buffer, 2, buffer, buffer, &beta));
    CHECK_OK(uni20_batch_destroy(batch));
}
