/* The cache of plans, and how the calls share streams, threads and graphs. */
#include "model.h"
#include "symmetric/cache.h"
#include "tests/support/heap.h"
#include "tests/support/ranges.h"

/* A state with legs (bond, site, bond), and an operator on its site. */
typedef struct site {
    uni20_sym_tensor state, gate;
} site;

static site random_site(uni20_stream *stream, int sectors, int extent)
{
    uni20_sector list[32];
    for (int i = 0; i < sectors; ++i)
        list[i] = (uni20_sector){{{i}}, extent + i % 3};
    const uni20_leg bond = leg_of(fermions, UNI20_OUT, sectors, list);
    const uni20_leg local = leg_of(fermions, UNI20_OUT, SECTORS({{{0}}, 2}, {{{1}}, 1}));
    rng random = {(uint64_t)extent};
    const trial t = {&random, stream, UNI20_F64, .symmetry = fermions};
    return (site){
        random_tensor(&t, &(uni20_sym_shape){3, .legs = {bond, local, uni20_leg_dual(bond)}}),
        random_tensor(&t, &(uni20_sym_shape){2, .legs = {local, uni20_leg_dual(local)}})};
}

/* Both kinds of contraction, and a permutation. */
static void work(uni20_stream *stream, uni20_sym_tensor *result, const site *s)
{
    CHECK_OK(uni20_sym_contract(stream, result, s->gate, s->state, "ts,lsr->ltr"));
    CHECK_OK(uni20_sym_contract(stream, result, *result, s->state, "ltr,ktr*->kl"));
    CHECK_OK(uni20_sym_permute(stream, result, *result, "kl->lk"));
}

/* A plain buffer has no dtype, so it cannot tell a plan what later buffers will hold. */
TEST_IF(needs_linalg, a_plan_for_real_times_complex_serves_plain_buffers_and_tensors_alike)
{
    uni20_stream *stream = test_stream();
    const site s = random_site(stream, 2, 40);
    uni20_sym_tensor *z = sym_slot(), *got = sym_slot(), *want = sym_slot();
    uni20_sym_shape of;
    uni20_buffer plain;
    const int64_t size = s.state.data.extents[0];
    CHECK_OK(uni20_sym_get_shape(&of, s.state));
    CHECK_OK(uni20_sym_random(stream, z, UNI20_C128, &of, 1));
    CHECK_OK(uni20_buffer_create(&plain, stream, size, sizeof(uni20_c128)));
    const uni20_sym_tensor view =
        uni20_sym_view(*z, uni20_view(plain, UNI20_C128, 0, 1, &size, INT64S(1)));
    CHECK_OK(uni20_copy(stream, view.data, z->data));
    CHECK_OK(uni20_sym_contract(stream, got, s.state, view, "lsq*,lsr->qr"));
    CHECK_OK(uni20_sym_contract(stream, want, s.state, *z, "lsq*,lsr->qr"));
    CHECK_OK(uni20_sym_contract(stream, got, view, s.state, "ktr,lsr*->ktls"));
    CHECK_OK(uni20_sym_contract(stream, want, *z, s.state, "ktr,lsr*->ktls"));
    check_same(stream, *got, *want);
    CHECK_OK(uni20_buffer_destroy(&plain));
}

static void ignore_range(const void *start, size_t bytes, bool write)
{
    (void)start, (void)bytes, (void)write;
}

static int64_t launches_of(uni20_stream *stream, uni20_sym_tensor a, uni20_sym_tensor b,
                           const char *labels)
{
    watch_ranges(ignore_range);
    CHECK_OK(uni20_sym_contract(stream, sym_slot(), a, b, labels));
    return watch_ranges(NULL);
}

/* Only a first call has a table to send. */
TEST_IF(needs_linalg, a_gate_or_a_fitting_product_is_one_pass_over_all_the_blocks)
{
    uni20_stream *stream = test_stream();
    for (int sectors = 2; sectors <= 32; sectors *= 16) {
        const site s = random_site(stream, sectors, 20);
        CHECK(launches_of(stream, s.gate, s.state, "ts,lsr->r|tl") > 1);
        CHECK_EQ(launches_of(stream, s.gate, s.state, "ts,lsr->r|tl"), 1);
        const int64_t first = launches_of(stream, s.state, s.state, "lsq*,lsr->qr");
        const int64_t again = launches_of(stream, s.state, s.state, "lsq*,lsr->qr");
        /* A GPU may take large and small products apart. The host gives each large one to BLAS. */
        CHECK(again < first && again <= (test_on_gpu() ? 2 : sectors));
    }
}

TEST(the_cache_is_bounded_and_goes_with_the_last_tensor)
{
    uni20_stream *stream = test_stream();
    uni20_sym_tensor a = {0};
    const int64_t buffers = test_counters().buffers_live;
    int64_t bytes_when_full = 0;
    for (int i = 0; i < 2 * UNI20__CACHE_ENTRIES; ++i) {
        uni20_leg leg;
        CHECK_OK(uni20_leg_create(&leg, u1, UNI20_OUT, SECTORS({{{i}}, 1})));
        CHECK_OK(uni20_sym_identity(stream, &a, UNI20_F32, leg));
        CHECK_OK(uni20_leg_destroy(&leg));
        if (i % 64 == 63)
            CHECK_OK(uni20_stream_synchronize(stream));
        if (i == UNI20__CACHE_ENTRIES - 1)
            bytes_when_full = heap_bytes();
    }
    CHECK(heap_bytes() < bytes_when_full + bytes_when_full / 10);
    CHECK(test_counters().buffers_live <= buffers + UNI20__CACHE_ENTRIES);
    CHECK_OK(uni20_sym_destroy(&a));
    CHECK_EQ(test_counters().buffers_live, buffers);
}

TEST_IF(needs_linalg_gates, new_plans_and_untruncated_factorizations_do_not_wait)
{
    uni20_stream *stream = test_stream(), *reader = test_stream();
    const site sites[] = {random_site(stream, 5, 8), random_site(stream, 6, 9)};
    uni20_sym_tensor *result = sym_slot(), *u = sym_slot(), *v = sym_slot(), *again = sym_slot();
    gate *shut = NULL;
    for (int i = 0; i < 2; ++i) { /* the first round loads the kernels */
        CHECK_OK(uni20_stream_synchronize(stream));
        shut = i ? gate_shut(stream) : NULL;
        work(stream, result, &sites[i]);
        CHECK_OK(uni20_sym_qr(stream, u, v, sites[i].state, "lsr->srm,lm"));
        CHECK_OK(uni20_sym_svd(stream, u, NULL, v, NULL, sites[i].state, "lsr->lsm,mr", NULL));
        CHECK_OK(uni20_sym_eigh(stream, NULL, u, NULL, *result, "ij->im", NULL));
        work(reader, again, &sites[i]);
    }
    CHECK(stream_is_held(reader));
    gate_open(shut);
    check_same(reader, *again, *result);
}

TEST_IF(needs_linalg, a_graph_records_calls_whose_plans_are_new)
{
    uni20_stream *stream = test_stream(), *recorder;
    const site s = random_site(stream, 4, 8);
    uni20_sym_tensor *recorded = sym_slot(), *direct = sym_slot();
    uni20_graph *graph;
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    work(recorder, recorded, &s);
    CHECK_OK(uni20_graph_end(graph));
    for (uint64_t seed = 0; seed < 2; ++seed) {
        CHECK_OK(uni20_random_normal(stream, s.state.data, seed));
        CHECK_OK(uni20_graph_replay(stream, graph));
        work(stream, direct, &s);
        check_same(stream, *recorded, *direct);
    }
    CHECK_OK(uni20_graph_destroy(graph));
}

enum {
    THREADS = 4,
    SITES = 8
};

typedef struct team {
    site sites[SITES];
    uni20_stream *streams[THREADS];
    uni20_sym_tensor *results[THREADS];
} team;

static void work_in_turn(int index, void *shared)
{
    team *all = shared;
    for (int i = 0; i < 2 * SITES; ++i)
        work(all->streams[index], all->results[index], &all->sites[i % SITES]);
}

TEST_IF(needs_linalg, threads_share_tensors_and_plans)
{
    team all;
    for (int i = 0; i < THREADS; ++i) {
        all.streams[i] = test_stream();
        all.results[i] = sym_slot();
    }
    for (int i = 0; i < SITES; ++i)
        all.sites[i] = random_site(all.streams[0], 4, 1 + i);
    test_threads(THREADS, work_in_turn, &all);
    uni20_sym_tensor *alone = sym_slot();
    work(all.streams[0], alone, &all.sites[SITES - 1]);
    for (int i = 0; i < THREADS; ++i)
        check_same(all.streams[0], *all.results[i], *alone);
}

/* The sizes take the kernels over many tiles. */
TEST_IF(needs_linalg, large_blocks_contract_as_their_dense_forms_do)
{
    uni20_stream *stream = test_stream();
    const site s = random_site(stream, 3, test_on_gpu() ? 90 : 20);
    uni20_sym_tensor *x = sym_slot(), *y = sym_slot();
    CHECK_OK(uni20_sym_contract(stream, x, s.gate, s.state, "ts,lsr->r|tl"));
    check_einsum(model_of(stream, *x), model_of(stream, s.gate), model_of(stream, s.state),
                 "ts,lsr->rtl");
    const site small = random_site(stream, 2, 33);
    CHECK_OK(uni20_sym_contract(stream, y, small.state, small.state, "lsr,ksr*->lk"));
    check_einsum(model_of(stream, *y), model_of(stream, small.state), model_of(stream, small.state),
                 "lsr,ksr*->lk");
}
