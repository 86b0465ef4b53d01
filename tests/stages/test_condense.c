/* The Householder reductions. */
#include <stdlib.h>
#include <string.h>

#include <uni20/copy.h>
#include <uni20/graph.h>
#include <uni20/view.h>

#include "core/device/device.h"
#include "linalg/condense/plan.h"
#include "reduction.h"
#include "tests/support/support.h"

TEST(reductions_are_right_around_the_edges_of_chunks_and_groups)
{
    static const int sides[] = {1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 31, 32, 33, 65};
    sample samples[COUNT_OF(sides) * COUNT_OF(sides)];
    for (int i = 0; i < COUNT_OF(samples); ++i)
        samples[i] = (sample){sides[i / COUNT_OF(sides)], sides[i % COUNT_OF(sides)], RANDOM};
    check_reductions(samples, COUNT_OF(samples), UNI20_F32, UNI20_C128);
}

TEST(reductions_survive_graded_and_singular_matrices)
{
    const int64_t large = test_on_gpu() ? 230 : 45;
    sample samples[3 * FAMILIES];
    for (int i = 0; i < COUNT_OF(samples); ++i) {
        const int64_t side = i < FAMILIES ? 3 : i < 2 * FAMILIES ? 20 : large;
        samples[i] = (sample){side + i % 2, side, (family)(i % FAMILIES)};
    }
    check_reductions(samples, COUNT_OF(samples), UNI20_F32, UNI20_C128);
}

TEST(reductions_take_very_tall_and_very_wide_matrices)
{
    const int64_t length = test_on_gpu() ? 1 << 15 : 1 << 12;
    const sample samples[] = {
        {length + 1, 3, RANDOM}, {2, length, RANDOM}, {length / 32, 21, RANDOM}, {1, 700, RANDOM}};
    check_reductions(samples, COUNT_OF(samples), UNI20_F32, UNI20_C128);
}

TEST_IF(needs_gpu, reductions_share_the_gpu_among_sectors)
{
    static const sample samples[] = {{3, 3, RANDOM},        {31, 40, RANDOM},   {148, 148, RANDOM},
                                     {257, 255, RANDOM},    {449, 400, RANDOM}, {100, 800, RANDOM},
                                     {800, 97, GRADED_ROWS}};
    check_reductions(samples, COUNT_OF(samples), UNI20_F32, UNI20_C128);
    check_reductions(samples + 4, 1, UNI20_F32, UNI20_C128);
}

TEST(reductions_take_crowds_of_small_matrices)
{
    sample samples[900];
    const int middle = test_on_gpu() ? 85 : 9;
    for (int i = 0; i < COUNT_OF(samples); ++i)
        samples[i] =
            (sample){i % 6 ? 1 + i % 11 : middle + i % 5, i % 6 ? 1 + i % 7 : middle, RANDOM};
    check_reductions(samples, COUNT_OF(samples), UNI20_F64, UNI20_F64);
}

TEST(a_matrix_that_is_not_finite_spoils_only_its_own_reduction)
{
    const int64_t side = test_on_gpu() ? 200 : 20;
    const sample samples[] = {{side, side, NOT_FINITE}, {side + 1, side + 1, NOT_FINITE},
                              {side, side, RANDOM},     {7, 7, NOT_FINITE},
                              {6, 6, NOT_FINITE},       {5, 5, RANDOM}};
    check_reductions(samples, COUNT_OF(samples), UNI20_F32, UNI20_C128);
}

/* Runs the list as if the device were a smaller GPU. */
static void check_on_small_gpu(int processors, int64_t shared_bytes, const sample *samples,
                               int count, uni20_dtype first)
{
    uni20_device_properties *properties = &test_device()->properties;
    const uni20_device_properties kept = *properties;
    if (!test_on_gpu() || processors < kept.processors)
        properties->processors = processors;
    if (!test_on_gpu() || shared_bytes < kept.shared_bytes)
        properties->shared_bytes = shared_bytes;
    check_reductions(samples, count, first, UNI20_C128);
    *properties = kept;
}

/* The host device follows such a plan too, though it has no teams. */
TEST(reductions_go_in_rounds_and_waves_on_a_small_gpu)
{
    static const sample samples[] = {{130, 120, RANDOM},   {75, 101, GRADED_ROWS},
                                     {70, 70, NOT_FINITE}, {66, 66, GRADED_UPWARDS},
                                     {600, 19, RANDOM},    {12, 9, RANDOM}};
    check_on_small_gpu(3, 48 << 10, samples, COUNT_OF(samples),
                       test_on_gpu() ? UNI20_F32 : UNI20_C128);
}

TEST_IF(needs_gpu, bidiagonalizations_start_in_panels_on_a_small_gpu)
{
    const sample one = {621, 610, RANDOM};
    check_on_small_gpu(6, 99 << 10, &one, 1, UNI20_F32);
}

TEST_IF(needs_gpu, panels_survive_graded_and_singular_matrices)
{
    sample samples[FAMILIES];
    for (int i = 0; i < FAMILIES; ++i)
        samples[i] = (sample){330 + i, 320, i == RANDOM ? NOT_FINITE : (family)i};
    check_on_small_gpu(3, 99 << 10, samples, FAMILIES, UNI20_C64);
}

enum {
    RIVALS = 4
};

typedef struct race {
    trial list;
    char *input, *expected;
    uni20_stream *streams[RIVALS];
} race;

static void repeat_reduction(int index, void *shared)
{
    const race *r = shared;
    for (int round = 0; round < 3; ++round) {
        char *output = trial_output(r->streams[index], &r->list, r->input);
        CHECK(!memcmp(output, r->expected, (size_t)trial_bytes(&r->list)));
        free(output);
    }
}

TEST(reductions_on_several_streams_at_once_give_the_same_bits)
{
    const int64_t side = test_on_gpu() ? 300 : 24;
    const sample samples[] = {{side, side, RANDOM}, {side / 2, side, RANDOM}, {5, 5, RANDOM}};
    rng random = rng_start();
    race r;
    for (int i = 0; i < RIVALS; ++i)
        r.streams[i] = test_stream();
    for (uni20__condense_form form = 0; form <= UNI20__TRIDIAGONAL; ++form) {
        r.list = (trial){form, UNI20_F64, samples, COUNT_OF(samples)};
        r.input = trial_input(&r.list, &random);
        r.expected = trial_output(r.streams[0], &r.list, r.input);
        test_threads(RIVALS, repeat_reduction, &r);
        free(r.input);
        free(r.expected);
    }
}

enum {
    REPLAYS = 30
};

/* The graphs' replays overlap, and each one finds the mail of the one before. */
TEST(recorded_reductions_give_the_same_bits_at_every_replay)
{
    const int64_t side = test_on_gpu() ? 400 : 12;
    const sample samples[] = {{side, side, RANDOM}, {side / 2, side, RANDOM}, {5, 5, RANDOM}};
    rng random = rng_start();
    struct {
        trial list;
        uni20_stream *stream;
        uni20_tensor input, memory;
        uni20_graph *graph;
        char *expected;
    } runs[3], *run;
    for (run = runs; run < runs + 3; ++run) {
        run->list =
            (trial){(uni20__condense_form)(run - runs), UNI20_F64, samples, COUNT_OF(samples)};
        run->stream = test_stream();
        char *input = trial_input(&run->list, &random);
        run->expected = trial_output(run->stream, &run->list, input);
        run->input = trial_upload(run->stream, &run->list, input);
        run->memory = trial_upload(run->stream, &run->list, input);
        free(input);
        const int64_t words = trial_bytes(&run->list) / 4;
        uni20_stream *recorder = NULL;
        CHECK_OK(uni20_graph_begin(&run->graph, &recorder, test_device()));
        CHECK_OK(uni20_copy(recorder, uni20_slice(run->memory, 0, 0, words, 1),
                            uni20_slice(run->input, 0, 0, words, 1)));
        trial_reduce(recorder, &run->list, run->memory);
        CHECK_OK(uni20_graph_end(run->graph));
    }
    for (int i = 0; i < 3 * REPLAYS; ++i)
        CHECK_OK(uni20_graph_replay(runs[i % 3].stream, runs[i % 3].graph));
    for (run = runs; run < runs + 3; ++run) {
        char *output = trial_download(run->stream, run->memory);
        CHECK(!memcmp(output, run->expected, (size_t)trial_bytes(&run->list)));
        free(output);
        free(run->expected);
        CHECK_OK(uni20_graph_destroy(run->graph));
        CHECK_OK(uni20_tensor_destroy(&run->input));
        CHECK_OK(uni20_tensor_destroy(&run->memory));
    }
}

TEST_IF(needs_gpu_gates, a_reduction_that_fills_the_gpu_finishes_beside_a_small_endless_kernel)
{
    const sample large = {1200, 1200, RANDOM};
    const trial list = {UNI20__TRIANGULAR, UNI20_F64, &large, 1};
    rng random = rng_start();
    uni20_stream *stream = test_stream(), *other = test_stream();
    char *input = trial_input(&list, &random);
    uni20_tensor memory = trial_upload(stream, &list, input);
    free(input);
    trial_reduce(stream, &list, memory); /* loading a kernel waits for the whole device */
    gate *endless = gate_shut(other);
    CHECK(stream_is_held(other));
    trial_reduce(stream, &list, memory);
    CHECK(stream_finishes(stream));
    gate_open(endless);
    CHECK_OK(uni20_tensor_destroy(&memory));
}

TEST_IF(needs_gpu, reductions_keep_vectors_that_are_too_long_for_the_chip_in_memory)
{
    const sample samples[] = {{20000, 4, RANDOM}, {4, 20000, RANDOM}};
    check_on_small_gpu(3, 48 << 10, samples, COUNT_OF(samples), UNI20_F32);
}

TEST_IF(needs_gpu, reductions_take_lists_and_matrices_that_are_larger_than_the_chip)
{
    static const sample samples[] = {{2100, 2000, RANDOM}, {500, 500, RANDOM}, {60, 50, RANDOM}};
    check_reductions(samples, COUNT_OF(samples), UNI20_C128, UNI20_C128);
}

static int64_t random_side(rng *random, int most_bits)
{
    return rng_between(random, 1, INT64_C(1) << rng_between(random, 1, most_bits));
}

/* Where the task's vectors end in the room, if they are there, and else where its mail does. */
static int64_t reach_of(const uni20__condense_setting *s, const uni20__condense_task *t,
                        uintptr_t room)
{
    const int64_t team = (int64_t)t->grid_rows * t->grid_columns;
    if (t->vectors)
        return (int64_t)((uintptr_t)t->vectors - room) +
               team * uni20__condense_vectors(s->form, t) * s->element_bytes;
    return team > 1 ? (int64_t)((uintptr_t)t->mail - room) +
                          2 * uni20__condense_mail_of(s->form, t).end * s->element_bytes
                    : 0;
}

static void check_round(const uni20__condense_setting *s, const uni20__condense_task *tasks,
                        const uni20__condense_round *round, const char *start, int64_t room)
{
    const uni20__condense_task *t = tasks;
    for (const uni20__condense_launch *l = round->launches;
         l < round->launches + UNI20__CONDENSE_LAUNCHES; ++l) {
        CHECK(l->shared_bytes <= s->shared_bytes && (l->crowd || l->blocks <= s->processors));
        for (int64_t i = 0; i < l->count; ++i, ++t) {
            const int team = t->grid_rows * t->grid_columns;
            CHECK(t->first_block + team <= l->blocks && (team == 1 || l->cooperative));
            CHECK(t->steps > 0);
            if (l->in_panels)
                continue;
            CHECK(t->grid_rows * t->tile_rows >= t->m && t->grid_columns * t->tile_columns >= t->n);
            CHECK(reach_of(s, t, (uintptr_t)start) <= room);
        }
    }
    CHECK(round->mail_bytes <= room);
    CHECK_EQ(t - tasks, round->count);
}

/* The tasks' pointers are only counted with. */
static void check_plan(const uni20__condense_setting *s, uni20__condense_task *tasks, int64_t count)
{
    static double start;
    char *bytes = (char *)&start;
    int64_t room = 0, input = 0, steps = 0, rounds = 0;
    for (uni20__condense_task *t = tasks; t < tasks + count; ++t) {
        t->a = t->tau = t->right = t->right_tau = bytes;
        t->d = t->e = &start;
        room += uni20__condense_room(s, t->m, t->n);
        input += (int64_t)t->m * t->n * s->element_bytes;
        steps += t->m < t->n ? t->m : t->n;
    }
    CHECK(room <= 4 * input + (4 << 20));
    /* Sides of 2^13 shrink by a quarter 18 times, and panels may come before each time. */
    for (; count && rounds < 2 * 18; ++rounds) {
        const uni20__condense_round round = uni20__condense_plan_round(s, tasks, count, bytes);
        check_round(s, tasks, &round, bytes, room);
        for (int64_t i = 0; i < round.count; ++i)
            steps -= tasks[i].steps;
        count = uni20__condense_remainder(s, tasks, count, &round);
    }
    CHECK_EQ(steps, 0);
}

TEST(plans_of_reductions_stay_within_any_gpu_and_their_room)
{
    static const int gpus[][2] = {{1, 48},    {14, 64},   {40, 64}, {80, 96},
                                  {108, 163}, {132, 227}, {188, 99}};
    uni20__condense_task tasks[400];
    rng random = rng_start();
    for (int round = 0; round < 2000 && !tap_failed(); ++round) {
        const int *gpu = gpus[round % COUNT_OF(gpus)], bits = (int)rng_between(&random, 3, 13);
        const uni20_dtype dtype = (uni20_dtype)rng_between(&random, UNI20_F32, UNI20_C128);
        const uni20__condense_setting s = {(uni20__condense_form)(round % 3),
                                           dtype,
                                           (int)uni20_dtype_size(dtype),
                                           gpu[0],
                                           gpu[1] * INT64_C(1024),
                                           40 << 20};
        const int count =
            (int)rng_between(&random, 1, rng_one_in(&random, 5) ? COUNT_OF(tasks) : 8);
        for (int i = 0; i < count; ++i) {
            const int n = (int)random_side(&random, bits),
                      other = (int)random_side(&random, 26 - bits);
            const bool wide = s.form == UNI20__TRIANGULAR && rng_one_in(&random, 2);
            const int m = s.form == UNI20__TRIDIAGONAL || other < n ? n : other;
            tasks[i] = (uni20__condense_task){.m = wide ? n : m, .n = wide ? m : n};
        }
        check_plan(&s, tasks, count);
    }
}
