#include "base/thread.h"

#include <stdatomic.h>

uint64_t uni20__thread_serial(void)
{
    static _Atomic uint64_t last;
    static _Thread_local uint64_t serial;
    if (!serial)
        serial = atomic_fetch_add(&last, 1) + 1;
    return serial;
}
