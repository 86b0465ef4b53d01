/* Wraps the test device's driver and the launch hook, and tells the checker what they see.
 *
 * The wrapper shows the one real device as WATCH_DEVICES, so that the library takes its paths for
 * several. It also answers queries with "pending" at random: work that is seen to be over needs no
 * wait, and would leave little to check. */
#ifndef TESTS_ORDER_WATCH_H
#define TESTS_ORDER_WATCH_H

#include <uni20/stream.h>

#include "tests/support/random.h"

enum {
    WATCH_DEVICES = 3
};

/* Makes the seam see what it would see of a faulty library. */
typedef enum mutation {
    MUTATE_NOTHING,
    MUTATE_DROP_WRITER_WAITS,
    MUTATE_DROP_READER_WAITS,
    MUTATE_SKIP_QUERIES_IN_DESTROY, /* they say "over" without asking */
    MUTATE_REPEAT_WAITS,
    MUTATE_SILENCE_LAUNCHES
} mutation;

typedef struct watch_options {
    mutation mutation;
    /* A query that is not answered "pending" waits for the work, so that timing decides nothing. */
    bool replayable;
    /* Work is over before the driver call returns, unknown to the library and the checker. So a
     * missing wait does no real harm. */
    bool lockstep;
} watch_options;

/* The kind of the device under test. */
uni20_device_kind watch_device_kind(void);

/* Resets the checker. No device may be open. */
void watch_start(watch_options options);

uni20_device *watch_open_device(int index);

/* Gives this thread the numbers that decide its queries. */
void watch_seed_thread(rng random);

/* Tells whether this thread is in a destroy. */
void watch_set_destroying(bool destroying);

/* The checker's name for a stream; NULL for NULL. */
const void *watch_name_of(const uni20_stream *stream);

#endif
