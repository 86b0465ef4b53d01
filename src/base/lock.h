/* The lock of a buffer, a stream or a device. All zero is unlocked.
 *
 * A lease takes several, nearly always uncontended, and a pthread mutex costs two calls and two
 * atomic operations for each. This costs one atomic operation. The price is that nobody wakes a
 * waiter: it polls, ever more slowly. */
#ifndef UNI20_BASE_LOCK_H
#define UNI20_BASE_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct uni20__lock {
    atomic_bool held;
} uni20__lock;

static inline bool uni20__try_lock(uni20__lock *lock)
{
    return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

__attribute__((cold)) void uni20__lock_contended(uni20__lock *lock);

static inline void uni20__take_lock(uni20__lock *lock)
{
    if (!uni20__try_lock(lock))
        uni20__lock_contended(lock);
}

static inline void uni20__unlock(uni20__lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
