#include "base/lock.h"

#include "base/clock.h"

void uni20__lock_contended(uni20__lock *lock)
{
    uni20__timer timer = uni20__timer_start(INT64_MAX);
    while (atomic_load_explicit(&lock->held, memory_order_relaxed) || !uni20__try_lock(lock))
        uni20__timer_pause(&timer);
}
