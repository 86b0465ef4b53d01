/* Scenarios for ragged factorizations. The blocks are columns of a subject, with one element each
 * in the other outputs. A call that fails may have written some blocks, so the outputs' values are
 * checked here, and only after success. */
#include <math.h>

#include "sweep.h"

enum {
    BLOCKS = 2,
    ROWS = 4
};

typedef struct blocks {
    uni20_tensor a[BLOCKS], left[BLOCKS], values[BLOCKS], right[BLOCKS];
    uni20_status statuses[BLOCKS];
    int count;
    double element;
} blocks;

static uni20_tensor column(const subject *x, int64_t offset, int rank, int64_t rows)
{
    return uni20_view(x->tensor.buffer, UNI20_F64, offset, rank, (const int64_t[]){rows, 1},
                      (const int64_t[]){1, 1});
}

/* One block; or with `crossed` two, each input lying where the other block's left factor goes. */
static void make_blocks(blocks *b, int64_t rows, bool crossed)
{
    subject *out = busy_subject(HOME);
    const subject *in = crossed ? out : busy_subject(HOME);
    b->count = crossed ? BLOCKS : 1;
    b->element = in->value;
    out->value = 0;
    for (int64_t i = 0; i < b->count; ++i) {
        b->a[i] = column(in, (BLOCKS - 1 - i) * SUBJECT_EXTENT, 2, rows);
        b->left[i] = column(out, i * SUBJECT_EXTENT, 2, rows);
        b->values[i] = column(out, i * SUBJECT_EXTENT + ROWS, 1, 1);
        b->right[i] = column(out, i * SUBJECT_EXTENT + ROWS + 1, 2, 1);
        b->statuses[i] = UNI20_PENDING;
    }
}

/* Each of `norms` must hold the norm of its block's input. */
static void check_norms(const blocks *b, uni20_status status, const uni20_tensor *norms)
{
    for (int i = 0; i < b->count; ++i) {
        const double want = b->element * sqrt((double)b->a[i].extents[0]);
        double got = 0;
        if (status == UNI20_OK && !world_has_failed() && !the_platform.is_fake &&
            CHECK_OK(uni20_download(main_stream(), &got, norms[i])))
            CHECK(fabs(got - want) <= 1e-14 * want);
    }
}

static void check_blocks(const blocks *b, uni20_status status, const uni20_tensor *norms)
{
    for (int i = 0; i < b->count; ++i)
        CHECK_OUTPUT(status, b->statuses[i] != UNI20_PENDING);
    check_norms(b, status, norms);
}

SCENARIO_IF(needs_linalg_kernels, uni20_ragged_svd, of_crossed_blocks)
{
    blocks b;
    make_blocks(&b, ROWS, true);
    const uni20_status status = ATTEMPT(
        uni20_ragged_svd(main_stream(), b.count, b.left, b.values, b.right, b.statuses, b.a, NULL));
    check_blocks(&b, status, b.values);
}

SCENARIO_IF(needs_linalg_kernels, uni20_ragged_svd_truncated, to_one_value)
{
    blocks b;
    make_blocks(&b, ROWS, false);
    int64_t rank = 0;
    double weight = -1;
    const uni20_truncation limits = {.struct_size = sizeof limits, .max_rank = 1};
    const uni20_status status =
        ATTEMPT(uni20_ragged_svd_truncated(main_stream(), b.count, b.left, b.values, b.right, &rank,
                                           &weight, b.statuses, b.a, &limits, NULL));
    CHECK_OUTPUT(status, weight >= 0);
    CHECK_OUTPUT(status, rank == 1);
    check_blocks(&b, status, b.values);
}

SCENARIO_IF(needs_linalg_kernels, uni20_ragged_eigh, of_a_number)
{
    blocks b;
    make_blocks(&b, 1, false);
    const uni20_status status =
        ATTEMPT(uni20_ragged_eigh(main_stream(), b.count, b.values, b.left, b.statuses, b.a));
    check_blocks(&b, status, b.values);
}

SCENARIO_IF(needs_linalg_kernels, uni20_ragged_qr, of_a_column)
{
    blocks b;
    make_blocks(&b, ROWS, false);
    const uni20_status status =
        ATTEMPT(uni20_ragged_qr(main_stream(), b.count, b.left, b.right, b.statuses, b.a));
    check_blocks(&b, status, b.right);
}

SCENARIO_IF(needs_linalg_kernels, uni20_ragged_split, of_crossed_blocks)
{
    blocks b;
    make_blocks(&b, ROWS, true);
    int64_t ranks[BLOCKS] = {0};
    const uni20_split_options options = {sizeof options, UNI20_RIGHT, UNI20_SPLIT_DENSITY_MATRIX};
    const uni20_status status =
        ATTEMPT(uni20_ragged_split(main_stream(), b.count, b.left, b.values, b.right, ranks, NULL,
                                   b.statuses, b.a, NULL, &options));
    CHECK_OUTPUT(status, ranks[0] == 1);
    check_blocks(&b, status, b.values);
}

SCENARIO_IF(needs_linalg_kernels, uni20_ragged_eigh_truncated, of_crossed_numbers)
{
    blocks b;
    make_blocks(&b, 1, true);
    int64_t ranks[BLOCKS] = {0};
    const uni20_status status = ATTEMPT(uni20_ragged_eigh_truncated(
        main_stream(), b.count, b.values, b.left, ranks, NULL, b.statuses, b.a, NULL));
    CHECK_OUTPUT(status, ranks[0] == 1);
    check_blocks(&b, status, b.values);
}

SCENARIO_IF(needs_linalg_kernels, uni20_ragged_svd_async, of_a_column)
{
    blocks b;
    make_blocks(&b, ROWS, false);
    check_norms(&b,
                ATTEMPT(uni20_ragged_svd_async(main_stream(), b.count, b.left, b.values, b.right,
                                               NULL, b.a)),
                b.values);
}

SCENARIO_IF(needs_linalg_kernels, uni20_ragged_eigh_async, of_a_number)
{
    blocks b;
    make_blocks(&b, 1, false);
    check_norms(
        &b, ATTEMPT(uni20_ragged_eigh_async(main_stream(), b.count, b.values, b.left, NULL, b.a)),
        b.values);
}

SCENARIO_IF(needs_linalg_kernels, uni20_ragged_qr_async, of_crossed_columns)
{
    blocks b;
    make_blocks(&b, ROWS, true);
    check_norms(&b,
                ATTEMPT(uni20_ragged_qr_async(main_stream(), b.count, b.left, b.right, NULL, b.a)),
                b.right);
}
