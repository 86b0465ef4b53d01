/* The checks of a table's rows. */
#include <string.h>

#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    ROWS = 3,
    SIZE = 24
};

/* Three dense 2 x 3 blocks, until a test spoils it. */
typedef struct table {
    uni20_stream *stream;
    uni20_dtype dtype;
    int64_t count, extents[ROWS][2], offsets[2][ROWS], strides[2][ROWS][2];
    int rank;
    uni20_c128 coefficients[ROWS];
    uni20_block_table y, x;
} table;

static void reset(table *t)
{
    t->dtype = UNI20_F64;
    t->count = ROWS;
    t->rank = 2;
    for (int64_t i = 0; i < ROWS; ++i) {
        memcpy(t->extents[i], INT64S(2, 3), sizeof t->extents[i]);
        t->coefficients[i] = (uni20_c128){1, 0};
        for (int k = 0; k < 2; ++k) {
            t->offsets[k][i] = 6 * i;
            memcpy(t->strides[k][i], INT64S(3, 1), sizeof t->strides[k][i]);
        }
    }
    t->y = (uni20_block_table){t->y.buffer, t->offsets[0], t->strides[0][0], false};
    t->x = (uni20_block_table){t->x.buffer, t->offsets[1], t->strides[1][0], false};
}

static void start(table *t)
{
    t->stream = test_stream();
    t->y.buffer = counting_tensor(t->stream, UNI20_F64, EXTENTS(SIZE)).buffer;
    t->x.buffer = counting_tensor(t->stream, UNI20_F64, EXTENTS(SIZE)).buffer;
    reset(t);
}

static uni20_status plan(uni20_batch **batch, const table *t)
{
    return uni20_batch_create_sums(batch, t->stream, t->dtype, t->count, t->rank, t->extents[0],
                                   t->coefficients, &t->y, &t->x, NULL);
}

static void check_refused(table *t, uni20_status status, const char *message)
{
    uni20_batch *batch = NULL;
    CHECK_FAILS(plan(&batch, t), status, message);
    CHECK(!batch);
    reset(t);
}

TEST(a_bad_row_is_refused_by_its_number)
{
    table t;
    start(&t);
    t.offsets[1][2] = SIZE - 5;
    check_refused(&t, UNI20_ERROR_OUT_OF_BOUNDS,
                  "x[2] reaches elements 19 to 24, but its buffer holds 24");
    t.strides[0][0][1] = -1;
    check_refused(&t, UNI20_ERROR_OUT_OF_BOUNDS, "y[0] reaches elements -2 to 3");
    t.extents[1][0] = -2;
    check_refused(&t, UNI20_ERROR_NEGATIVE_EXTENT, "y[1] has extent -2");
    t.strides[1][1][1] = INT64_MIN;
    check_refused(&t, UNI20_ERROR_OVERFLOW, "x[1] has offset 6");
    t.offsets[1][1] = INT64_MAX;
    check_refused(&t, UNI20_ERROR_OVERFLOW, "x[1] has offset");
    t.extents[2][0] = t.extents[2][1] = INT64_C(1) << 32;
    t.y.strides = NULL;
    check_refused(&t, UNI20_ERROR_OVERFLOW, "y[2] has extents");
    t.strides[0][1][0] = 2;
    check_refused(&t, UNI20_ERROR_OVERLAP,
                  "y[1], with extents (2, 3) and strides (2, 1), overlaps");
    t.offsets[0][2] = 11;
    check_refused(&t, UNI20_ERROR_OVERLAP, "y[1] and y[2] overlap");
    t.offsets[0][2] = 0;
    t.extents[2][0] = 1;
    check_refused(&t, UNI20_ERROR_OVERLAP, "y[0] and y[2] overlap");
    t.coefficients[1].im = 2;
    check_refused(&t, UNI20_ERROR_DTYPE, "coefficients[1] has the imaginary part 2");
}

TEST(a_bad_table_is_refused)
{
    table t;
    start(&t);
    t.count = -1;
    check_refused(&t, UNI20_ERROR_NEGATIVE_EXTENT, "count is -1");
    t.count = INT64_C(1) << 31;
    check_refused(&t, UNI20_ERROR_OVERFLOW, "above the limit");
    t.rank = UNI20_MAX_RANK + 1;
    check_refused(&t, UNI20_ERROR_RANK, "rank is 65");
    memset(&t.dtype, 0, sizeof t.dtype);
    check_refused(&t, UNI20_ERROR_DTYPE, "unknown dtype");
    t.x.offsets = NULL;
    check_refused(&t, UNI20_ERROR_NULL_ARGUMENT, "x->offsets is NULL");
    t.dtype = UNI20_C64;
    t.y.conjugate = true;
    check_refused(&t, UNI20_ERROR_READ_ONLY, "y is conjugated");
    uni20_batch *batch = NULL;
    CHECK_NULL(plan(NULL, &t), "batch");
    CHECK_NULL(
        uni20_batch_create_sums(&batch, t.stream, t.dtype, 1, 2, NULL, NULL, &t.y, &t.x, NULL),
        "extents");
    CHECK_NULL(
        uni20_batch_create_sums(&batch, t.stream, t.dtype, 1, 0, NULL, NULL, &t.y, NULL, NULL),
        "x");
    t.stream = test_other_host_stream();
    check_refused(&t, UNI20_ERROR_WRONG_DEVICE, "y is on");
}

TEST(a_row_of_products_is_checked_with_its_own_extents)
{
    table t;
    start(&t);
    uni20_batch *batch = NULL;
    t.y.strides = t.x.strides = NULL;
    CHECK_FAILS(uni20_batch_create_products(&batch, t.stream, t.dtype, 2, INT64S(2, 3, 1, 2, 3, 7),
                                            NULL, &t.y, &t.x, &t.x),
                UNI20_ERROR_OUT_OF_BOUNDS, "b[1] reaches elements 6 to 26");
}

TEST(only_its_own_call_runs_a_plan_of_sums)
{
    table t;
    start(&t);
    uni20_batch *batch = NULL;
    const uni20_buffer none = {0};
    CHECK_NULL(uni20_batch_sum(t.stream, batch, t.y.buffer, 1, t.x.buffer, none, 0), "batch");
    for (t.count = 0; t.count <= ROWS; t.count += ROWS) {
        CHECK_OK(plan(&batch, &t));
        CHECK_FAILS(uni20_batch_copy(t.stream, batch, t.y.buffer, t.x.buffer),
                    UNI20_ERROR_INVALID_ARGUMENT, "planned for sums");
        CHECK_OK(uni20_batch_sum(t.stream, batch, t.y.buffer, 2, t.x.buffer, none, 0));
        CHECK_OK(uni20_batch_destroy(batch));
        CHECK(view_holds(t.stream, uni20_view(t.y.buffer, t.dtype, 17, EXTENTS(2), INT64S(1)),
                         NUMBERS(t.count ? 34 : 17, 18)));
    }
}

TEST(a_table_counts_from_the_start_of_a_part)
{
    table t;
    start(&t);
    uni20_buffer part;
    const uni20_buffer whole = t.y.buffer;
    CHECK_OK(uni20_buffer_partition(&part, whole, 1, INT64S(4), INT64S(18)));
    t.y.buffer = part;
    uni20_batch *batch = NULL;
    CHECK_OK(plan(&batch, &t));
    CHECK_OK(uni20_batch_sum(t.stream, batch, whole, 1, t.x.buffer, t.x.buffer, 0));
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK(view_holds(t.stream, uni20_view(whole, t.dtype, 3, EXTENTS(3), INT64S(1)),
                     NUMBERS(3, 0, 1)));
    t.offsets[0][2] = 13;
    check_refused(&t, UNI20_ERROR_OUT_OF_BOUNDS, "its buffer holds 18");
}

/* The rectangles may run over the ends of their matrix's rows, and may have gaps. */
TEST(interleaved_outputs_are_refused_exactly_when_they_share_an_element)
{
    enum {
        PITCH = 9,
        ROOM = 20 * PITCH
    };
    rng random = rng_start();
    table t;
    start(&t);
    t.y.buffer = counting_tensor(t.stream, UNI20_F64, EXTENTS(ROOM)).buffer;
    int refused = 0;
    for (int round = 0; round < 2000 && !tap_failed(); ++round) {
        int marks[ROOM] = {0};
        bool shared = false;
        for (int i = 0; i < ROWS; ++i) {
            int64_t *extents = t.extents[i], *strides = t.strides[0][i];
            extents[0] = rng_between(&random, 1, 4);
            extents[1] = 2 + i;
            strides[0] = rng_one_in(&random, 4) ? -PITCH : PITCH * (1 + rng_one_in(&random, 4));
            strides[1] = 1 + rng_one_in(&random, 4);
            t.offsets[0][i] = rng_between(&random, 3 * (int64_t)PITCH, 9 * (int64_t)PITCH);
            for (int64_t e = 0; e < extents[0] * extents[1]; ++e)
                shared |= marks[t.offsets[0][i] + e / extents[1] * strides[0] +
                                e % extents[1] * strides[1]]++ > 0;
            t.offsets[1][i] = 0;
        }
        uni20_batch *batch = NULL;
        CHECK_STATUS(plan(&batch, &t), shared ? UNI20_ERROR_OVERLAP : UNI20_OK);
        CHECK_OK(uni20_batch_destroy(batch));
        refused += shared;
    }
    CHECK(refused > 200 && refused < 1800);
}

TEST_IF(needs_gates, a_plan_from_a_table_is_made_and_destroyed_without_a_wait)
{
    table t;
    start(&t);
    gate *shut = gate_shut(t.stream);
    for (int i = 0; i < 4; ++i) {
        uni20_batch *batch = NULL;
        CHECK_OK(plan(&batch, &t));
        CHECK_OK(uni20_batch_sum(t.stream, batch, t.y.buffer, 1, t.x.buffer, t.x.buffer, 1));
        CHECK_OK(uni20_batch_destroy(batch));
    }
    CHECK(stream_is_held(t.stream));
    gate_open(shut);
    CHECK(view_holds(t.stream, uni20_view(t.y.buffer, t.dtype, 17, EXTENTS(2), INT64S(1)),
                     NUMBERS(85, 18)));
}
