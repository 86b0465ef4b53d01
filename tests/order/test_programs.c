/* The library under the checker. `$UNI20_ORDER_OPERATIONS` is the length of all programs together.
 *
 * With one thread, the same command and `$UNI20_TEST_SEED` repeat a failure whatever the timing. A
 * later program's own seed is a shortcut that may not, since the library's slots lie otherwise. */
#include <inttypes.h>
#include <stdlib.h>

#include "program.h"
#include "tests/support/tap.h"

enum {
    HOST_OPERATIONS = 1000000,
    GPU_OPERATIONS = 60000,
    PROGRAM_LENGTH = 25000,
    /* Programs this long together miss no step by chance. */
    ENOUGH_FOR_EVERY_STEP = 25000
};

static int64_t operations_wanted(void)
{
    const char *text = getenv("UNI20_ORDER_OPERATIONS");
    if (!text || !*text)
        return watch_device_kind() == UNI20_DEVICE_CUDA ? GPU_OPERATIONS : HOST_OPERATIONS;
    char *end;
    const int64_t count = strtoll(text, &end, 10);
    if (*end || count < 1)
        tap_bail_out("UNI20_ORDER_OPERATIONS is \"%s\", which is not a positive number", text);
    return count;
}

static program program_of(uint64_t seed, int threads, int64_t operations)
{
    static const int buffer_counts[] = {64, 6, 24};
    return (program){.seed = seed,
                     .threads = threads,
                     .buffers = buffer_counts[seed % COUNT_OF(buffer_counts)],
                     .operations = operations < PROGRAM_LENGTH ? operations : PROGRAM_LENGTH,
                     .stop_at = ~0U};
}

static bool run_and_report(const program *plan, int64_t *done)
{
    program_run(plan, done);
    if (order_faults() || tap_failed())
        FAIL("the program with seed %" PRIu64 " has the faults above", plan->seed);
    return !tap_failed();
}

static void add_totals(order_totals *sum)
{
    const order_totals more = order_get_totals();
    sum->accesses += more.accesses;
    sum->conflicts += more.conflicts;
    sum->frees += more.frees;
    sum->deleters += more.deleters;
    sum->waits += more.waits;
    sum->implied_waits += more.implied_waits;
}

/* A run in which the host had seen everything finish would pass, and prove nothing. */
static void check_coverage(const int64_t *done, order_totals sum)
{
    int64_t operations = 0;
    for (int kind = 0; kind < mix_count; ++kind)
        operations += done[kind];
    tap_note("%" PRId64 " operations, %" PRId64 " accesses, %" PRId64 " conflicts ordered by waits",
             operations, sum.accesses, sum.conflicts);
    tap_note("%" PRId64 " waits (%" PRId64 " implied by others), %" PRId64 " frees, %" PRId64
             " deleters",
             sum.waits, sum.implied_waits, sum.frees, sum.deleters);
    if (operations < ENOUGH_FOR_EVERY_STEP)
        return;
    for (int kind = 0; kind < mix_count; ++kind)
        if (!done[kind])
            FAIL("the step \"%s\" never did anything", mix[kind].name);
    CHECK(sum.conflicts > operations / 10);
    CHECK(sum.frees > 0 && sum.deleters > 0);
}

/* Runs half of the operations. */
static void run_programs(int threads)
{
    int64_t done[MAX_STEP_KINDS] = {0};
    order_totals sum = {0};
    uint64_t seed = rng_start().state;
    for (int64_t left = (operations_wanted() + 1) / 2; left > 0; left -= PROGRAM_LENGTH) {
        const program plan = program_of(seed++, threads, left);
        if (!run_and_report(&plan, done))
            return;
        add_totals(&sum);
    }
    check_coverage(done, sum);
}

TEST(one_thread_orders_every_conflict_and_waits_for_nothing_else)
{
    run_programs(1);
}

TEST(eight_threads_order_every_conflict_and_wait_for_nothing_else)
{
    run_programs(MAX_ACTORS);
}
