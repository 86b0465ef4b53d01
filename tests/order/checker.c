/* The checker's lock and results. */
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"
#include "tests/support/tap.h"

enum {
    FINDING_BYTES = 512
};

order_totals totals;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int lock_depth;
static atomic_uint faults;
static char findings[ORDER_FAULT_COUNT][FINDING_BYTES];

void order_lock(void)
{
    if (lock_depth++ == 0)
        pthread_mutex_lock(&lock);
}

void order_unlock(void)
{
    if (--lock_depth == 0)
        pthread_mutex_unlock(&lock);
}

void *model_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        tap_bail_out("no memory for %zu bytes", bytes);
    return memory;
}

void order_reset(void)
{
    order_lock();
    clocks_reset();
    accesses_reset();
    waits_reset();
    totals = (order_totals){0};
    faults = 0;
    memset(findings, 0, sizeof findings);
    order_unlock();
}

void order_report(order_fault fault, const char *format, ...)
{
    order_lock();
    if (!findings[fault][0]) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(findings[fault], sizeof findings[fault], format, arguments);
        va_end(arguments);
        /* At once, since a real race may crash the program. */
        tap_note("found: %s", findings[fault]);
    }
    faults |= 1U << fault;
    order_unlock();
}

unsigned order_faults(void)
{
    return faults;
}

const char *order_finding(order_fault fault)
{
    return findings[fault];
}

order_totals order_get_totals(void)
{
    order_lock();
    const order_totals now = totals;
    order_unlock();
    return now;
}
