#include "base/clock.h"

#include <sched.h>
#include <time.h>

enum {
    SPIN_NS = 5 * 1000,
    /* The shortest sleep takes about 60 us, so sleeping before this would add over 3% to a wait. */
    YIELD_NS = 2 * 1000 * 1000,
    LONGEST_SLEEP_NS = 1000 * 1000
};

int64_t uni20__now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uni20__timer uni20__timer_start(int64_t timeout_ns)
{
    int64_t now = uni20__now();
    return (uni20__timer){now, timeout_ns > INT64_MAX - now ? INT64_MAX : now + timeout_ns};
}

int64_t uni20__timer_left(const uni20__timer *timer)
{
    int64_t now = uni20__now();
    return now < timer->deadline ? timer->deadline - now : 0;
}

bool uni20__timer_pause(const uni20__timer *timer)
{
    int64_t now = uni20__now();
    if (now >= timer->deadline)
        return false;
    int64_t spent = now - timer->start;
    if (spent >= YIELD_NS) {
        int64_t share = spent / 128;
        struct timespec pause = {0, share < LONGEST_SLEEP_NS ? (long)share : LONGEST_SLEEP_NS};
        nanosleep(&pause, NULL);
    } else if (spent >= SPIN_NS) {
        sched_yield();
    }
    return true;
}
