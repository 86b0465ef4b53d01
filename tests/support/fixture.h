/* The device under test, and objects that last until the test ends.
 *
 * The device is `$UNI20_DEVICE`, else "auto"; if it does not open, the program fails. It opens on
 * a test's first use, and must close when the test ends, so a leak fails the test that made it.
 * Make objects on the main thread, and before shutting a gate: on a GPU that may wait for work. */
#ifndef TESTS_SUPPORT_FIXTURE_H
#define TESTS_SUPPORT_FIXTURE_H

#include <uni20/buffer.h>

#include "tap.h"

UNI20__BEGIN_DECLS

/* A size for buffers whose size does not matter. */
enum {
    TEST_WORDS = 1000,
    TEST_BYTES = 4 * TEST_WORDS
};

const char *test_device_name(void);
uni20_device *test_device(void);
bool test_on_gpu(void);

/* A new stream, ready for a gate. The test must not destroy it. */
uni20_stream *test_stream(void);
uni20_stream *test_deferred_stream(void);

/* A new stream of "host:N", another device than the one under test. */
uni20_stream *test_other_host_stream(void);

/* A buffer of uint32_t, all equal to `value`, with no work left. The test may destroy it. */
uni20_buffer test_buffer(int64_t size, uint32_t value);

/* Destroys the buffer when the test ends, unless the test has. */
void test_own_buffer(uni20_buffer buffer);

/* The stream's present tail. The test must not release it. */
uni20_completion *test_completion(uni20_stream *stream);

/* The device's kind of memory, from outside the library, aligned to 256 bytes. */
void *test_memory(size_t bytes);

uni20_device_counters test_counters(void);

/* How much the counters of waits and events have grown since the test's last call of this. */
uni20_device_counters test_counted(void);

uni20_buffer_properties test_properties(uni20_buffer buffer);

/* Runs `body(index, shared)` on `count` threads that start together, and joins them. */
void test_threads(int count, void (*body)(int index, void *shared), void *shared);

/* For TEST_IF. */
const char *needs_gpu(void);
const char *needs_host(void);
const char *needs_linalg(void);

UNI20__END_DECLS

#endif
