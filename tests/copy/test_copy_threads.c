/* Threads that copy to and from one buffer at once see only each other's whole operations. */
#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    THREADS = 4,
    RANK = 7,
    SIZE = 1 << RANK,
    TURNS = 250 /* of each thread */
};

typedef struct race {
    uni20_stream *streams[THREADS];
    uni20_tensor x;
    uni20_tensor own[THREADS]; /* on another device than x, for the tests that need them */
    uni20_stream *own_streams[THREADS];
} race;

static void race_start(race *r)
{
    for (int i = 0; i < THREADS; ++i)
        r->streams[i] = test_stream();
    r->x = counting_tensor(r->streams[0], UNI20_F32, EXTENTS(2, 2, 2, 2, 2, 2, 2));
}

static void rotate_axes(int index, void *shared)
{
    const race *r = shared;
    const uni20_tensor rotated = uni20_permute(r->x, RANK, (const int[]){1, 2, 3, 4, 5, 6, 0});
    for (int turn = 0; turn < TURNS; ++turn)
        CHECK_OK(uni20_copy(r->streams[index], r->x, rotated));
}

/* A rotation of the axes rotates the bits of each index. Only a multiple of RANK lost ones would
 * go unseen, and the rounds make that unlikely. */
TEST(no_permutation_in_place_is_lost)
{
    race r;
    race_start(&r);
    float held[SIZE];
    for (int round = 1; round <= 8 && !tap_failed(); ++round) {
        test_threads(THREADS, rotate_axes, &r);
        CHECK_OK(uni20_download(r.streams[0], held, r.x));
        const int shift = round * THREADS * TURNS % RANK;
        for (int i = 0; i < SIZE && !tap_failed(); ++i)
            CHECK_EQ(held[(i << shift | i >> (RANK - shift)) % SIZE], i);
    }
}

static void check_uniform(uni20_stream *stream, uni20_tensor view)
{
    float held[SIZE];
    CHECK_OK(uni20_download(stream, held, view));
    for (int i = 1; i < SIZE && !tap_failed(); ++i)
        CHECK_EQ(held[i], held[0]);
}

static void transfer_and_cross(int index, void *shared)
{
    const race *r = shared;
    uni20_stream *stream = r->streams[index];
    const uni20_tensor flipped = uni20_reverse(r->x, 3), own = r->own[index];
    float values[SIZE];
    for (int i = 0; i < SIZE; ++i)
        values[i] = (float)index;
    for (int turn = 0; turn < TURNS / 5 && !tap_failed(); ++turn) {
        CHECK_OK(uni20_upload(stream, flipped, values));
        check_uniform(stream, flipped);
        CHECK_OK(uni20_copy(stream, own, flipped));
        check_uniform(r->own_streams[index], own);
        CHECK_OK(uni20_copy(stream, flipped, own));
    }
}

TEST(strided_transfers_and_crossings_are_never_torn)
{
    race r;
    race_start(&r);
    for (int i = 0; i < THREADS; ++i) {
        r.own_streams[i] = test_other_host_stream();
        r.own[i] = counting_tensor(r.own_streams[i], UNI20_F32, RANK, r.x.extents);
    }
    test_threads(THREADS, transfer_and_cross, &r);
}
