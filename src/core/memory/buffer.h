/* A buffer, or one part of a partitioned one.
 *
 * The whole keeps a ledger for leases of the whole, and each part one for its own. So a lease of a
 * part looks at two ledgers, and a lease of the whole at those of the parts with work left. The
 * whole's lock guards its parts too. */
#ifndef UNI20_CORE_BUFFER_H
#define UNI20_CORE_BUFFER_H

#include "base/range.h"
#include "base/table.h"
#include "core/device/name.h"
#include "core/memory/ledger.h"

/* Who holds a lease. A conflict with a caller is refused; one with an operation is waited out. */
typedef enum uni20__holder {
    UNI20__CALLER,
    UNI20__OPERATION
} uni20__holder;

/* Live leases, by holder and then by whether they write. */
typedef struct uni20__lease_counts {
    int32_t of[2][2];
} uni20__lease_counts;

/* One lease of a caller's. */
typedef struct uni20__hold {
    uint64_t stamp;       /* the lease's ticket too; 0 if this record is free */
    uni20_stream *stream; /* in use; NULL for a sync lease */
    uint64_t sequence;    /* later points of that stream follow the lease's waits */
    uint64_t thread;
    int32_t next_free;
    bool write;
    bool lent;   /* it is a loan */
    bool ending; /* its release has begun, so its ticket is stale */
} uni20__hold;

enum {
    UNI20__LOCAL_HOLDS = 2
};

typedef struct uni20__holds {
    uni20__hold *records;
    int32_t capacity, first_free; /* -1 if none is free */
    uni20__hold local[UNI20__LOCAL_HOLDS];
} uni20__holds;

/* The memory under a whole buffer. Guarded by the memory lock. */
typedef struct uni20__storage {
    uni20__range range; /* first, so that a range leads to its buffer */
    uni20__range **set; /* the set that holds the range, or NULL */
    bool wrapped;
    void (*deleter)(void *);
    void *context;
    struct uni20__buffer *older, *newer; /* in a graveyard */
} uni20__storage;

typedef struct uni20__buffer {
    uni20__slot slot;
    /* These two are read through stale handles, so they are never cleared as plain memory. */
    _Atomic uint64_t id; /* its handle; 0 once no handle or lease can reach it */
    _Atomic(struct uni20__buffer *) whole;
    uint64_t generation;

    uni20__buffer_facts facts;
    int64_t size; /* in elements */
    uni20__lease_counts held;
    uni20__ledger ledger;
    uni20__holds holds;
    struct uni20__buffer *next_busy; /* a list, from the whole, of the parts with entries */
    struct uni20__buffer *next_part; /* a list, from the whole, of all its parts */
    /* A list, from the whole, of the parts with writers that `digest` does not stand for. */
    struct uni20__buffer *next_written;
    bool listed_as_busy, listed_as_written;
    uint32_t part_number;
    uni20_buffer shadow_of; /* see lease/shadow.h; null for a real buffer */

    /* The rest is for a whole buffer only, but for the name. */
    bool destroyed;
    bool idle;                    /* a temporary of a recording that its operation has given up */
    const uni20_stream *recorder; /* the recording stream that it is a temporary of, or NULL */
    struct uni20__buffer *next_temporary;
    uni20__owner owner;
    uni20__lease_counts held_in_parts;
    int64_t leases; /* of any kind, on the whole or a part: each keeps the buffer */
    int streams;    /* that have it as their scratch or workspace */
    uint64_t clock;
    uint64_t next_in_line; /* the turn of the group that has waited longest, or 0 */
    /* An empty part that no handle reaches, or NULL. Its ledger has each stream's last write to the
     * parts that have left the written list, so that a read of the whole need not visit them. */
    struct uni20__buffer *digest;
    uni20__storage storage;
    uni20__name name;
} uni20__buffer;

static inline uni20__buffer *uni20__whole(const uni20__buffer *buffer)
{
    return atomic_load_explicit(&buffer->whole, memory_order_acquire);
}

/* Walks the buffers whose ledgers bear on a lease of `buffer`, starting from `each = buffer`. */
static inline uni20__buffer *uni20__next_related(const uni20__buffer *buffer,
                                                 const uni20__buffer *each, bool write)
{
    uni20__buffer *whole = uni20__whole(buffer);
    if (whole == buffer)
        return write ? each->next_busy : each->next_written;
    return each == buffer ? whole : NULL;
}

/* With the buffer locked: for a part whose ledger has gained an entry. */
static inline void uni20__part_list(uni20__buffer *part, uni20__buffer *whole, bool written)
{
    if (!part->listed_as_busy) {
        part->listed_as_busy = true;
        part->next_busy = whole->next_busy;
        whole->next_busy = part;
    }
    if (written && !part->listed_as_written) {
        part->listed_as_written = true;
        part->next_written = whole->next_written;
        whole->next_written = part;
    }
}

/* buffer_handle.c */

/* A blank buffer that no handle reaches yet; a NULL `whole` makes it one. NULL if memory ran out.
 */
uni20__buffer *uni20__buffer_new(uni20__buffer *whole);

/* Makes it reachable. */
uni20_buffer uni20__buffer_publish(uni20__buffer *buffer);

/* Frees an unreachable buffer's records, and those of the parts that follow it. */
void uni20__buffer_delete(uni20__buffer *buffer);

/* The slot that a handle names, which may hold anything by now; NULL if there is no such slot. */
uni20__buffer *uni20__buffer_slot(uni20_buffer handle);

/* With `whole` locked: whether the slot still holds the handle's buffer, under that whole. */
static inline bool uni20__buffer_is(const uni20__buffer *buffer, uni20_buffer handle,
                                    const uni20__buffer *whole)
{
    return atomic_load_explicit(&buffer->id, memory_order_acquire) == handle.id &&
           uni20__whole(buffer) == whole;
}

/* The handle's buffer, locked, even if destroyed while a lease keeps it; or NULL. */
uni20__buffer *uni20__buffer_lock(uni20_buffer handle);

/* The same for a buffer that is not destroyed, or a status that says why not. */
uni20_status uni20__buffer_lock_live(uni20__buffer **buffer, uni20_buffer handle, const char *role);

UNI20__SELDOM uni20_status uni20__buffer_report_bad_handle(uni20_buffer handle, const char *role);

/* Unlocks the buffer's whole. True if that is destroyed and nothing keeps it: it is unreachable
 * now, and the caller must pass it to uni20__storage_bury(), holding no lock. */
bool uni20__buffer_unlock(uni20__buffer *buffer);

/* With the buffer locked. */
UNI20__SELDOM uni20__label uni20__buffer_label(const uni20__buffer *buffer);

/* With the buffer locked: refuses one that `owner` may not destroy. */
UNI20__SELDOM uni20_status uni20__buffer_check_owner(const uni20__buffer *buffer,
                                                     uni20__owner owner);

/* tidy.c */

/* With the buffer locked: drops finished entries from the ledgers that bear on a lease of it. With
 * `ask` it queries the driver, until it meets a part that is still busy. */
void uni20__buffer_tidy(uni20__buffer *buffer, bool write, bool ask);

/* holds.c */

void uni20__holds_init(uni20__holds *holds);
void uni20__holds_destroy(uni20__holds *holds);

/* The index of a record for the caller to fill, or -1, with a message, if memory ran out. */
int32_t uni20__holds_take(uni20__holds *holds);
void uni20__holds_give_back(uni20__holds *holds, int32_t index);

/* The lease's record, with its buffer locked; NULL, with nothing locked, if it has ended. */
uni20__hold *uni20__hold_lock(uni20__buffer **buffer, const uni20_lease *lease);

#endif
