/* Time limits, and polling within one. */
#ifndef UNI20_BASE_CLOCK_H
#define UNI20_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Nanoseconds on CLOCK_MONOTONIC. */
int64_t uni20__now(void);

typedef struct uni20__timer {
    int64_t start, deadline;
} uni20__timer;

uni20__timer uni20__timer_start(int64_t timeout_ns);

/* Never negative. */
int64_t uni20__timer_left(const uni20__timer *timer);

/* Pauses between two polls, for a small share of the time spent so far; false once time is up. */
bool uni20__timer_pause(const uni20__timer *timer);

#endif
