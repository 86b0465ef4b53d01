/* A happens-before checker. It is told what crosses the driver seam, and never reads a ledger.
 *
 * ORDER. Work follows the earlier work of its stream, all that came before a point which its stream
 * has waited for, and all that came before a point which the host has seen passed. Nothing else
 * orders work: that it happened to finish counts for nothing. Two accesses conflict if they share a
 * byte and one writes, and the later must then follow the earlier. An allocation is a write on its
 * stream; a free or a deleter is a write by the host. Accesses are kept by address, so memory that
 * passes from one buffer to the next is checked like any other.
 *
 * NEEDLESS WAITS. A wait by stream S for a point P of stream T is needless if
 *   1. S is T; or
 *   2. S has already waited for P or for a later point of T; or
 *   3. the host has seen P or a later point of T passed, on this thread or in a call that returned
 *      before this one began; or
 *   4. this call has just made S wait for an earlier point of T, with no record in between; or
 *   5. nothing calls for P. Only these do: a lease of this call conflicts with a lease that ended
 *      at exactly P; the caller asked to wait for P; or this very call recorded P, as an operation
 *      that spans two streams does.
 * So waiting for a later point than a conflict needs is needless too. A wait that is redundant only
 * by way of a third stream is not: the library does not promise to see that. Those are counted.
 * The checker cannot see a lease end on a deferred stream, so rule 4 does not apply if S is one,
 * nor rule 5 if T is.
 *
 * Every function may be called from any thread. A stream is named by the driver's handle. */
#ifndef TESTS_ORDER_CHECKER_H
#define TESTS_ORDER_CHECKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Forgets everything. No stream or point of an earlier run may be used again. */
void order_reset(void);

/* Makes several calls, and the driver call that they tell of, one step. These nest. */
void order_lock(void);
void order_unlock(void);

/* Points. Each function that gives one gives a reference. */

typedef struct order_point order_point;

order_point *order_record(const void *stream);
order_point *order_tail(const void *stream); /* the same, where no event is recorded */
order_point *order_point_retain(order_point *point);
void order_point_release(order_point *point); /* NULL is ignored */

void order_wait(const void *stream, const order_point *point);
void order_host_saw(const order_point *point);
void order_stream_defers(const void *stream);
void order_stream_gone(const void *stream);

/* Accesses. A NULL stream is the host, whose access is over at once. `what` must last. */

void order_access(const void *stream, const void *start, size_t bytes, bool write,
                  const char *what);
void order_allocate(const void *stream, const void *start, size_t bytes);
void order_free(const void *start, size_t bytes);

/* The accesses to a range so far, for a deleter that may run when the range has a new owner. */
typedef struct order_history order_history;
order_history *order_history_of(const void *start, size_t bytes);

/* Checks that they are all over, and frees the history. */
void order_deleter_runs(order_history *history);

/* Calls: what the program asks of the library, which is what may justify a wait. */

enum {
    ORDER_WHOLE = -1
};

/* Two leases conflict if they have one `memory`, one writes, and they are not different parts of
 * one buffer. A wrap inherits the work of earlier wraps as a whole, so those share a `memory`. */
typedef struct order_lease {
    uint64_t memory, buffer;
    int part;
    bool write;
} order_lease;

/* Brackets library calls on this thread that take or end these leases. Both arguments must last
 * until the end. The leases count as ended at each point that is recorded meanwhile. */
void order_call_begin(const char *name, const order_lease *leases, int count);
void order_call_end(void);

/* The running call is a request to wait for this point. */
void order_call_asks_for(const order_point *point);

/* The point that this thread's running call recorded last. */
order_point *order_call_last_point(void);

/* The program ends a lease with a completion of its own. */
void order_lease_ends_at(order_point *point, order_lease lease);

typedef enum order_reason {
    ORDER_FOR_NOTHING,
    ORDER_FOR_REQUEST,
    ORDER_FOR_READER,
    ORDER_FOR_WRITER
} order_reason;

/* The strongest reason that the running call has to wait for the point. */
order_reason order_reason_to_wait(const order_point *point);

/* Results. */

typedef enum order_fault {
    ORDER_READ_AFTER_WRITE,
    ORDER_WRITE_AFTER_READ,
    ORDER_WRITE_AFTER_WRITE,
    ORDER_EARLY_FREE,
    ORDER_EARLY_DELETER,
    ORDER_USE_AFTER_FREE,
    ORDER_SILENT_LAUNCH, /* it told of no access, so it cannot be checked */
    ORDER_NEEDLESS_WAIT,
    ORDER_FAULT_COUNT
} order_fault;

/* The first fault of each kind is printed, and kept. */
void order_report(order_fault fault, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Bit f is set once fault f has been found. */
unsigned order_faults(void);

/* Describes the first fault of a kind; "" if there was none. */
const char *order_finding(order_fault fault);

typedef struct order_totals {
    int64_t accesses;
    int64_t conflicts; /* pairs on two streams that only a wait has ordered */
    int64_t frees, deleters;
    int64_t waits;
    int64_t implied_waits; /* redundant by way of a third stream */
} order_totals;

order_totals order_get_totals(void);

#endif
