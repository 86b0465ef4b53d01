/* Failures, refusals, overlaps and leases of ragged factorizations. */
#include <float.h>
#include <math.h>

#include "sectors.h"

/* Random sectors of 4x4. */
static sectors *squares(uni20_stream *stream, method how, uni20_dtype dtype, int count)
{
    rng random = rng_start();
    sectors *list = sectors_start(stream, how);
    while (list->count < count)
        sectors_add_new(list, &random, dtype, MATRIX_RANDOM, 4, 4);
    return list;
}

static void check_untouched(const sectors *list)
{
    for (int i = 0; i < list->count; ++i) {
        CHECK(factorization_is_untouched(&list->each[i]));
        CHECK_EQ(list->statuses[i], UNI20_PENDING);
    }
}

/* Runs the list with one of its views replaced. */
static uni20_status run_with(sectors *list, uni20_tensor *view, uni20_tensor other)
{
    const uni20_tensor kept = *view;
    *view = other;
    const uni20_status status = sectors_run(list);
    *view = kept;
    return status;
}

static void set_element(const factorization *f, int64_t i, int64_t j, double value)
{
    CHECK_OK(uni20_fill(f->stream, uni20_select(uni20_select(f->a, 0, i), 0, j), value));
}

TEST_IF(needs_linalg, a_block_that_is_not_finite_fails_alone)
{
    uni20_stream *stream = test_stream();
    for (method how = SVD; how <= QR; ++how) {
        sectors *list = squares(stream, how, UNI20_F64, 5);
        set_element(&list->each[1], 3, 2, NAN);
        set_element(&list->each[2], 0, 0, -INFINITY);
        CHECK_OK(uni20_fill(stream, list->each[3].a, DBL_MAX)); /* its factors overflow */
        CHECK_FAILS(sectors_run(list), UNI20_ERROR_NOT_FINITE, "a[1] holds a NaN");
        for (int i = 0; i < list->count; ++i) {
            const bool sound = i == 0 || i == 4;
            CHECK_STATUS(list->statuses[i], sound ? UNI20_OK : UNI20_ERROR_NOT_FINITE);
            CHECK((sound ? factorization_check : factorization_is_untouched)(&list->each[i]));
        }
    }
}

TEST_IF(needs_linalg, eigh_does_not_read_the_upper_triangle)
{
    sectors *list = squares(test_stream(), EIGH, UNI20_F64, 2);
    set_element(&list->each[1], 1, 3, NAN);
    CHECK_OK(sectors_run(list));
    sectors_check(list);
}

TEST_IF(needs_linalg, a_failed_block_leaves_the_truncation_unset)
{
    sectors *list = squares(test_stream(), SVD, UNI20_F64, 2);
    list->limits = &(uni20_truncation){.struct_size = sizeof(uni20_truncation), .max_rank = 2};
    set_element(&list->each[1], 0, 0, NAN);
    CHECK_STATUS(sectors_run(list), UNI20_ERROR_NOT_FINITE);
    CHECK(list->discarded_weight == -1 && list->ranks[0] == -1);
    CHECK_OK(list->statuses[0]);
}

TEST_IF(needs_linalg, a_bad_view_is_named_and_nothing_changes)
{
    uni20_stream *stream = test_stream();
    sectors *list = squares(stream, SVD, UNI20_C128, 3);
    factorization *f = &list->each[2];
    CHECK_FAILS(run_with(list, &f->left, uni20_slice(f->left, 0, 0, 3, 1)), UNI20_ERROR_SHAPE,
                "u[2] has extents (3, 4)");
    CHECK_FAILS(run_with(list, &f->a, f->values), UNI20_ERROR_RANK, "a[2]");
    CHECK_FAILS(run_with(list, &f->values, uni20_select(f->a, 0, 0)), UNI20_ERROR_DTYPE, "s[2]");
    CHECK_FAILS(run_with(list, &f->right, uni20_read_only(f->right)), UNI20_ERROR_READ_ONLY,
                "vh[2]");
    CHECK_FAILS(run_with(list, &f->right, f->left), UNI20_ERROR_OVERLAP, "vh[2] overlaps u[2]");
    CHECK_FAILS(run_with(list, &f->right, list->each[0].left), UNI20_ERROR_OVERLAP,
                "u[0] and vh[2] overlap");
    const uni20_tensor far = counting_tensor(test_other_host_stream(), UNI20_C128, EXTENTS(4, 4));
    CHECK_FAILS(run_with(list, &f->a, far), UNI20_ERROR_WRONG_DEVICE, "a[2]");
    sectors_add(list, counting_tensor(stream, UNI20_F64, EXTENTS(2, 2)));
    CHECK_FAILS(sectors_run(list), UNI20_ERROR_DTYPE, "a[3] has dtype f64, but a[0] has c128");
    check_untouched(list);
}

TEST_IF(needs_linalg, other_bad_arguments_are_refused)
{
    uni20_stream *stream = test_stream();
    sectors *list = squares(stream, SVD, UNI20_F32, 1);
    const factorization *f = list->each;
    const uni20_truncation limits = {.struct_size = sizeof limits, .max_rank = -1};
    CHECK_NULL(uni20_ragged_qr(NULL, 1, &f->left, &f->right, NULL, &f->a), "stream");
    CHECK_NULL(uni20_ragged_qr(stream, 1, &f->left, NULL, NULL, &f->a), "r");
    CHECK_NULL(uni20_ragged_eigh(stream, 1, &f->values, &f->left, NULL, NULL), "a");
    CHECK_FAILS(uni20_ragged_qr(stream, -1, &f->left, &f->right, NULL, &f->a),
                UNI20_ERROR_NEGATIVE_EXTENT, "count is -1");
    CHECK_NULL(uni20_ragged_svd_truncated(stream, 1, &f->left, &f->values, &f->right, NULL, NULL,
                                          NULL, &f->a, NULL, NULL),
               "ranks");
    list->limits = &limits;
    CHECK_FAILS(sectors_run(list), UNI20_ERROR_INVALID_ARGUMENT, "max_rank is -1");
    list->limits = NULL;
    list->options.driver = UNI20_SVD_POLAR;
    if (!has_driver(UNI20_SVD_POLAR))
        CHECK_STATUS(sectors_run(list), UNI20_ERROR_UNSUPPORTED);
    uni20_graph *graph = NULL;
    CHECK_OK(uni20_graph_begin(&graph, &list->stream, test_device()));
    CHECK_STATUS(sectors_run(list), UNI20_ERROR_CAPTURING);
    CHECK_OK(uni20_graph_destroy(graph));
    check_untouched(list);
}

/* Element by element, all the outputs take turns in one buffer; each `s` is half of a slot. */
TEST_IF(needs_linalg, interleaved_outputs_are_told_from_overlapping_ones)
{
    enum {
        COUNT = 20
    };
    uni20_stream *stream = test_stream();
    sectors *list = squares(stream, SVD, UNI20_C64, COUNT);
    const uni20_tensor all = counting_tensor(stream, UNI20_C64, EXTENTS(4, 4, 3, COUNT));
    for (int i = 0; i < COUNT; ++i) {
        const uni20_tensor own = uni20_select(all, 3, i);
        list->each[i].left = uni20_select(own, 2, 0);
        list->each[i].right = uni20_select(own, 2, 1);
        const uni20_tensor slots = uni20_select(uni20_select(all, 3, i / 2), 2, 2);
        list->each[i].values = (i % 2 ? uni20_imag : uni20_real)(uni20_select(slots, 1, 0));
    }
    CHECK_FAILS(
        run_with(list, &list->each[17].values, uni20_imag(uni20_select(list->each[5].right, 0, 3))),
        UNI20_ERROR_OVERLAP, "vh[5] and s[17] overlap");
    CHECK_OK(sectors_run(list));
    sectors_check(list);
}

/* Each input is the transposed left output of the sector `shift` places on. */
static void check_inputs_in_outputs(uni20_stream *stream, method how, int shift)
{
    sectors *list = squares(stream, how, UNI20_C128, 4);
    uni20_tensor originals[4];
    for (int i = 0; i < list->count; ++i) {
        originals[i] = list->each[i].a;
        list->each[i].a = uni20_transpose(list->each[(i + shift) % list->count].left);
        CHECK_OK(uni20_copy(stream, list->each[i].a, originals[i]));
    }
    CHECK_OK(sectors_run(list));
    for (int i = 0; i < list->count; ++i)
        list->each[i].a = originals[i];
    sectors_check(list);
}

TEST_IF(needs_linalg, all_inputs_are_read_before_any_output_is_written)
{
    uni20_stream *stream = test_stream();
    for (method how = SVD; how <= QR; ++how)
        for (int shift = 0; shift < 4; ++shift)
            check_inputs_in_outputs(stream, how, shift);
}

TEST_IF(needs_linalg, a_lease_on_the_last_block_refuses_them_all)
{
    sectors *list = squares(test_stream(), QR, UNI20_F32, 3);
    uni20_access held;
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&held, list->each[2].right.buffer));
    CHECK_FAILS(sectors_run(list), UNI20_ERROR_BUSY, "r[2] cannot be written");
    CHECK_OK(uni20_release(&held));
    check_untouched(list);
}

TEST_IF(needs_linalg, blocks_in_parts_leave_the_other_parts_free)
{
    uni20_stream *stream = test_stream();
    sectors *list = squares(stream, QR, UNI20_F64, 2);
    uni20_buffer parts[3];
    const uni20_tensor whole = counting_tensor(stream, UNI20_F64, EXTENTS(48));
    CHECK_OK(uni20_buffer_partition(parts, whole.buffer, 3, INT64S(0, 16, 32), INT64S(16, 16, 16)));
    for (int i = 0; i < 2; ++i)
        list->each[i].left = uni20_view(parts[i], UNI20_F64, 0, EXTENTS(4, 4), INT64S(1, 4));
    uni20_access held;
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&held, parts[2]));
    CHECK_OK(sectors_run(list));
    CHECK_OK(uni20_release(&held));
    sectors_check(list);
}

TEST_IF(needs_linalg_gates, a_batch_waits_for_the_writer_of_an_input)
{
    uni20_stream *writer = test_stream();
    sectors *list = squares(test_stream(), SVD, UNI20_F64, 2);
    const factorization *f = &list->each[1];
    /* The first launch of a kernel would wait for the gate by itself. */
    CHECK_OK(uni20_fill(writer, f->a, 1.0));
    CHECK_OK(sectors_run(list));
    gate *shut = gate_shut(writer);
    CHECK_OK(uni20_fill(writer, f->a, 2.0));
    gate_open_soon(shut);
    CHECK_OK(sectors_run(list));
    CHECK(gate_is_open(shut));
    check_values(list->stream, f->values, (const double[]){8, 0, 0, 0}, 1e-13);
}
