/* The orders, memory, lifetimes and refusals of contractions of any number of operands. */
#include <math.h>

#include "einsum.h"

/* For planning, or where all elements may be equal. It takes no memory. */
static uni20_tensor ones(uni20_stream *stream, int rank, const int64_t *extents)
{
    return uni20_broadcast(vector_of(stream, UNI20_F64, 1, (number[]){1}), rank, extents);
}

static uni20_einsum_info info_of(uni20_tensor c, const char *labels, int count,
                                 const uni20_tensor *operands, int64_t limit)
{
    const uni20_einsum_options options = {.struct_size = sizeof options, .memory_limit = limit};
    uni20_einsum_info info = {.struct_size = sizeof info};
    uni20_einsum_plan *plan = NULL;
    CHECK_OK(uni20_einsum_plan_create(&plan, c, labels, count, operands, &options));
    CHECK_OK(uni20_einsum_plan_get_info(&info, plan));
    uni20_einsum_plan_destroy(plan);
    return info;
}

TEST(three_matrices_and_a_vector_take_three_products_with_a_vector)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor v = counting_tensor(stream, UNI20_F64, EXTENTS(2000));
    const uni20_tensor m = ones(stream, EXTENTS(2000, 2000));
    const uni20_einsum_info info = info_of(v, "ab,bc,cd,d->a", 4, (uni20_tensor[]){m, m, m, v}, 0);
    CHECK_EQ(info.flops, 3 * 2 * 2000 * 2000);
    CHECK_EQ(info.slices, 1);
    CHECK_EQ(info.steps, 3);
    CHECK(info.path[0].first == 2 && info.path[0].second == 3);
}

enum {
    TENSORS = 6,
    LABELS = 9
};

/* Tries every order. Each set has a bit for each label; all labels are summed. */
static double least_terms(const unsigned *sets, int count, const int64_t *extents)
{
    double least = count == 1 ? 0 : INFINITY;
    for (int j = 1; j < count; ++j)
        for (int i = 0; i < j; ++i) {
            unsigned rest[TENSORS], others = 0;
            int kept = 0;
            double terms = 1;
            for (int k = 0; k < count; ++k)
                if (k != i && k != j)
                    others |= rest[kept++] = sets[k];
            for (int label = 0; label < LABELS; ++label)
                terms *= (sets[i] | sets[j]) >> label & 1 ? (double)extents[label] : 1;
            rest[kept] = (sets[i] | sets[j]) & others;
            least = fmin(least, terms + least_terms(rest, count - 1, extents));
        }
    return least;
}

TEST(a_small_network_gets_the_order_with_the_fewest_flops)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = counting_tensor(stream, UNI20_F64, 0, NULL);
    rng random = rng_start();
    for (int i = 0; i < 30; ++i) {
        uni20_einsum_operand operands[TENSORS] = {0};
        shape shapes[TENSORS] = {0};
        unsigned sets[TENSORS] = {0};
        int64_t extents[LABELS];
        for (int label = 0; label < LABELS; ++label) {
            extents[label] = rng_between(&random, 2, 6);
            for (int holders = rng_one_in(&random, 4) ? 3 : 2; holders > 0;) {
                const int64_t k = rng_between(&random, 0, TENSORS - 1);
                if (sets[k] >> label & 1)
                    continue;
                sets[k] |= 1U << label;
                operands[k].labels[shapes[k].rank] = label;
                shapes[k].extents[shapes[k].rank++] = extents[label];
                --holders;
            }
        }
        for (int k = 0; k < TENSORS; ++k)
            operands[k].tensor = uni20_broadcast(c, shapes[k].rank, shapes[k].extents);
        uni20_einsum_plan *plan = NULL;
        uni20_einsum_info info = {.struct_size = sizeof info};
        CHECK_OK(uni20_einsum_plan_create_arrays(&plan, c, NULL, TENSORS, operands, NULL));
        CHECK_OK(uni20_einsum_plan_get_info(&info, plan));
        CHECK_EQ(info.flops, 2 * least_terms(sets, TENSORS, extents));
        uni20_einsum_plan_destroy(plan);
    }
}

TEST(a_lattice_of_64_tensors_gets_an_order_near_a_sweep)
{
    static uni20_einsum_operand sites[64];
    const uni20_tensor c = counting_tensor(test_stream(), UNI20_F64, 0, NULL);
    for (int i = 0; i < 64; ++i) {
        const bool has[] = {i % 8 > 0, i % 8 < 7, i >= 8, i < 56};
        const int bonds[] = {i - 1, i, 100 + i - 8, 100 + i};
        int rank = 0;
        for (int side = 0; side < 4; ++side)
            if (has[side])
                sites[i].labels[rank++] = bonds[side];
        sites[i].tensor = uni20_broadcast(c, rank, INT64S(2, 2, 2, 2));
    }
    uni20_einsum_plan *plan = NULL;
    uni20_einsum_info info = {.struct_size = sizeof info};
    CHECK_OK(uni20_einsum_plan_create_arrays(&plan, c, NULL, 64, sites, NULL));
    CHECK_OK(uni20_einsum_plan_get_info(&info, plan));
    const double sweep = 64 * 2 * 0x1p11; /* a boundary of 9 bonds meets a site with 2 more */
    CHECK(info.flops < 2 * sweep);
    uni20_einsum_plan_destroy(plan);
}

TEST_IF(needs_linalg, a_chain_reuses_its_temporaries)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor m = counting_tensor(stream, UNI20_F64, EXTENTS(64, 64));
    const uni20_tensor v = counting_tensor(stream, UNI20_F64, EXTENTS(64));
    const uni20_tensor chain[] = {m, m, m, m, m, m, m, v};
    CHECK_EQ(info_of(v, "ab,bc,cd,de,ef,fg,gh,h", 8, chain, 0).peak_bytes, 2 * 64 * 8);
}

TEST_IF(needs_linalg, a_limit_takes_an_order_that_fits_before_it_slices)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = counting_tensor(stream, UNI20_F64, EXTENTS(40, 56));
    /* ac is larger than bd, but it is the cheaper way. */
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(40, 48));
    const uni20_tensor y = counting_tensor(stream, UNI20_F64, EXTENTS(48, 72));
    const uni20_tensor z = counting_tensor(stream, UNI20_F64, EXTENTS(72, 56));
    const uni20_einsum_info free = info_of(c, "ab,bc,cd", 3, (uni20_tensor[]){x, y, z}, 0);
    const uni20_einsum_info bound =
        info_of(c, "ab,bc,cd", 3, (uni20_tensor[]){x, y, z}, free.peak_bytes - 1);
    CHECK(bound.peak_bytes < free.peak_bytes && bound.flops > free.flops);
    CHECK_EQ(bound.slices, 1);
}

TEST_IF(needs_linalg, a_sliced_run_stays_within_its_limit)
{
    enum {
        N = 16,
        LIMIT = 65536
    };
    uni20_stream *stream = test_stream();
    const uni20_tensor t = counting_tensor(stream, UNI20_F64, EXTENTS(N, N, N)),
                       all[] = {t, t, t, t};
    const uni20_tensor c = counting_tensor(stream, UNI20_F64, 0, NULL);
    const char *tetrahedron = "abc,ade,bdf,cef";
    const uni20_einsum_options options = {.struct_size = sizeof options, .memory_limit = LIMIT};
    uni20_einsum_plan *plan = NULL;
    CHECK_OK(uni20_upload(stream, c, &(double){1}));
    CHECK_OK(uni20_copy(stream, t, uni20_broadcast(c, EXTENTS(N, N, N))));
    CHECK(info_of(c, tetrahedron, 4, all, 0).peak_bytes >= 8 * LIMIT);
    CHECK_OK(uni20_einsum_plan_create(&plan, c, tetrahedron, 4, all, &options));
    CHECK_OK(uni20_einsum_run(stream, plan, c, 1, 0, 4, all));
    uni20_einsum_plan_destroy(plan);
    const uni20_device_counters counters = test_counters();
    CHECK(counters.bytes_peak - counters.bytes_live <=
          LIMIT + LIMIT / 4); /* allocations may round up */
    CHECK(view_holds(stream, c, NUMBERS(N * N * N * N * N * N)));
}

TEST_IF(needs_linalg, a_graph_replays_a_plan_that_is_gone)
{
    uni20_stream *stream = test_stream(), *recorder = NULL;
    for (int limit = 0; limit <= 16; limit += 16) {
        const uni20_tensor m = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2)), all[] = {m, m, m};
        const uni20_tensor c = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
        const uni20_einsum_options options = {.struct_size = sizeof options, .memory_limit = limit};
        uni20_einsum_plan *plan = NULL;
        uni20_graph *graph = NULL;
        CHECK_OK(uni20_einsum_plan_create(&plan, c, "ab,bc,cd", 3, all, &options));
        CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
        CHECK_OK(uni20_einsum_run(recorder, plan, c, 1, 1, 3, all));
        CHECK_OK(uni20_graph_end(graph));
        uni20_einsum_plan_destroy(plan);
        CHECK(view_holds(stream, c, NUMBERS(0, 1, 2, 3)));
        CHECK_OK(uni20_graph_replay(stream, graph));
        CHECK_OK(uni20_graph_replay(stream, graph));
        CHECK(view_holds(stream, c, NUMBERS(12, 23, 46, 81)));
        CHECK_OK(uni20_graph_destroy(graph));
    }
}

TEST_IF(needs_linalg, a_scope_destroys_what_was_made_in_it)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor m = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
    uni20_scope *scope = NULL;
    uni20_tensor made[20], own, adopted;
    CHECK_OK(uni20_scope_create(&scope));
    for (int i = 0; i < COUNT_OF(made); ++i)
        CHECK_OK(uni20_einsum_new(stream, &made[i], scope, "ij,jk", 2, (uni20_tensor[]){m, m}));
    CHECK_OK(uni20_einsum_new(stream, &own, NULL, "ji", 1, made));
    CHECK_OK(uni20_einsum_new(stream, &adopted, NULL, "ii", 1, made));
    CHECK_OK(uni20_scope_adopt(scope, &adopted));
    CHECK_STATUS(uni20_scope_adopt(scope, &adopted), UNI20_ERROR_NOT_OWNER);
    CHECK_STATUS(uni20_tensor_destroy(&made[0]), UNI20_ERROR_NOT_OWNER);
    CHECK(view_holds(stream, adopted, NUMBERS(13)));
    CHECK_OK(uni20_scope_destroy(scope));
    for (int i = 0; i < COUNT_OF(made); ++i)
        CHECK_STATUS(uni20_tensor_check(made[i]), UNI20_ERROR_STALE);
    CHECK_STATUS(uni20_tensor_check(adopted), UNI20_ERROR_STALE);
    CHECK(view_holds(stream, own, NUMBERS(2, 6, 3, 11)));
    CHECK_OK(uni20_tensor_destroy(&own));
}

TEST(the_shape_of_a_result_is_told)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor all[] = {counting_tensor(stream, UNI20_C64, EXTENTS(5, 1, 4, 2)),
                                counting_tensor(stream, UNI20_C64, EXTENTS(3, 2))};
    uni20_tensor_shape told;
    CHECK_OK(uni20_einsum_shape(&told, "...ik,...k", 2, all));
    CHECK(told.dtype == UNI20_C64 && told.rank == 3);
    CHECK(told.extents[0] == 5 && told.extents[1] == 3 && told.extents[2] == 4);
}

TEST_IF(needs_linalg, bad_networks_are_named_and_change_nothing)
{
    const uni20_status invalid = UNI20_ERROR_INVALID_ARGUMENT;
    uni20_stream *stream = test_stream();
    const uni20_tensor m = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2)), all[] = {m, m, m};
    const uni20_tensor c = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
    const uni20_tensor wide = counting_tensor(stream, UNI20_F64, EXTENTS(3, 2));
    const uni20_tensor single = counting_tensor(stream, UNI20_F32, EXTENTS(2, 2));
    const char *chain = "ab,bc,cd";
    CHECK_FAILS(uni20_einsum(stream, c, 1, 0, chain, 0, all), invalid, "count is 0");
    CHECK_FAILS(uni20_einsum(stream, c, 1, 0, chain, 65, all), invalid, "from 1 to 64");
    CHECK_FAILS(uni20_einsum(stream, c, 1, 0, chain, 2, all), invalid, "',' at position 5");
    CHECK_FAILS(uni20_einsum(stream, c, 1, 0, chain, 3, (uni20_tensor[]){m, m, wide}),
                UNI20_ERROR_SHAPE,
                "label 'c' has extent 2 on axis 1 of operand 1, but 3 on axis 0 of operand 2");
    CHECK_FAILS(uni20_einsum(stream, c, 1, 0, chain, 3, (uni20_tensor[]){m, single, m}),
                UNI20_ERROR_DTYPE, "operand 1 has dtype f32, but operand 0 has f64; precisions");
    const uni20_tensor z = counting_tensor(stream, UNI20_C128, EXTENTS(2, 2));
    CHECK_FAILS(uni20_einsum(stream, c, 1, 0, chain, 3, (uni20_tensor[]){m, m, z}),
                UNI20_ERROR_DTYPE,
                "c has dtype f64, but must be complex, since operand 2 has c128");
    CHECK_NULL(uni20_einsum(NULL, c, 1, 0, chain, 3, all), "stream");
    CHECK_NULL(uni20_einsum(stream, c, 1, 0, NULL, 3, all), "labels");
    CHECK_NULL(uni20_einsum(stream, c, 1, 0, chain, 3, NULL), "operands");
    CHECK_NULL(uni20_einsum_new(stream, NULL, NULL, chain, 3, all), "result");
    CHECK_NULL(uni20_einsum_shape(NULL, chain, 3, all), "shape");
    CHECK_NULL(uni20_einsum_run(stream, NULL, c, 1, 0, 3, all), "plan");

    uni20_einsum_plan *plan = NULL;
    uni20_einsum_options options = {sizeof options, 0, true, {{0, 1}, {0, 2}}};
    CHECK_FAILS(uni20_einsum_plan_create(&plan, c, chain, 3, all, &options), invalid,
                "path[1] is (0, 2), but must be two positions from 0 to 1");
    options = (uni20_einsum_options){.struct_size = sizeof options, .memory_limit = 1};
    CHECK_FAILS(uni20_einsum_plan_create(&plan, c, chain, 3, all, &options), invalid,
                "memory_limit is 1 bytes, but even");
    const uni20_tensor huge = ones(stream, EXTENTS(1 << 14, 1 << 14, 1 << 14));
    CHECK_FAILS(uni20_einsum(stream, uni20_select(uni20_select(c, 0, 0), 0, 0), 1, 0,
                             "abc,ade,bdf,cef", 4, (uni20_tensor[]){huge, huge, huge, huge}),
                UNI20_ERROR_OVERFLOW, "an intermediate result would have");
    CHECK_PTR(plan, NULL);

    options.memory_limit = 16;
    CHECK_OK(uni20_einsum_plan_create(&plan, c, chain, 3, all, &options));
    CHECK_FAILS(uni20_einsum_run(stream, plan, c, 1, 0, 2, all), invalid,
                "the plan has 3 operands");
    CHECK_FAILS(uni20_einsum_run(stream, plan, wide, 1, 0, 3, all), UNI20_ERROR_SHAPE,
                "c has extents (3, 2), but the plan's has (2, 2)");
    CHECK_FAILS(
        uni20_einsum_run(stream, plan, c, 1, 0, 3, (uni20_tensor[]){m, uni20_transpose(m), m}),
        UNI20_ERROR_SHAPE, "operand 1 has strides (1, 2), but the plan's has (2, 1)");
    uni20_access held;
    CHECK_OK(uni20_acquire_write_access_async(&held, m, stream));
    CHECK_FAILS(uni20_einsum_run(stream, plan, c, 1, 0, 3, all), UNI20_ERROR_BUSY, "operand");
    CHECK_OK(uni20_release(&held));
    uni20_einsum_plan_destroy(plan);
    CHECK(view_holds(stream, c, NUMBERS(0, 1, 2, 3)));
}
