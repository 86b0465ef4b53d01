/* What is ordered in one trial, from the driver calls that succeeded. One thread only.
 *
 * Work counts as running until the host has blocked for it. So a trial repeats exactly, and a
 * completion that is published or believed too early shows as a race at the next use of its memory.
 * Streams and events are the driver's handles; a NULL stream is the host. */
#ifndef TESTS_FAULTS_TIMELINE_H
#define TESTS_FAULTS_TIMELINE_H

#include <uni20/status.h>

void timeline_reset(void);

/* New work on the stream, which uses these bytes. */
void timeline_touch(const void *stream, const void *memory, size_t bytes, bool write);

/* `later` now stands after all that `earlier` does: a record, a wait or a synchronize. */
void timeline_follow(const void *later, const void *earlier);
bool timeline_follows(const void *later, const void *earlier);

/* The handle no longer stands for what it did. */
void timeline_forget(const void *handle);

/* The first conflict that was not ordered since the last call of this, or NULL. */
const char *timeline_take_race(void);

#endif
