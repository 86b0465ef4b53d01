/* A ledger: the completions that later work on one buffer or part may have to follow.
 *
 * It keeps at most one reader and one writer for each stream. There are several writers only when
 * a caller published a completion that is not known to follow the earlier ones.
 *
 * Entries and leases are stamped from one clock of the whole buffer. A lease has waited for every
 * conflicting entry whose stamp is below its own, which is what proves an entry followed. */
#ifndef UNI20_CORE_LEDGER_H
#define UNI20_CORE_LEDGER_H

#include "core/stream/completion.h"

typedef struct uni20__entry {
    uni20_completion *completion; /* retained */
    uint64_t stamp;
    bool write;
} uni20__entry;

enum {
    UNI20__LOCAL_ENTRIES = 3
};

typedef struct uni20__ledger {
    uni20__entry *entries;
    int count, capacity;
    uint64_t read_past; /* writers stamped below this are followed by a reader entry */
    uni20__entry local[UNI20__LOCAL_ENTRIES];
} uni20__ledger;

void uni20__ledger_init(uni20__ledger *ledger);
void uni20__ledger_destroy(uni20__ledger *ledger);

/* Whether a new lease must wait for the entry. A writer that waits for a reader need not wait for
 * what that reader waited for. */
static inline bool uni20__ledger_blocks(const uni20__ledger *ledger, const uni20__entry *entry,
                                        bool write)
{
    return write ? !entry->write || entry->stamp > ledger->read_past : entry->write;
}

/* Retains the completion if it is kept. False, with a message, if memory ran out. */
bool uni20__ledger_add(uni20__ledger *ledger, uni20__entry entry);

/* Gives the completion's entries a later stamp. */
void uni20__ledger_renew(uni20__ledger *ledger, const uni20_completion *completion, uint64_t stamp);

/* Drops the entries stamped below `stamp`. */
void uni20__ledger_drop_before(uni20__ledger *ledger, uint64_t stamp);

void uni20__ledger_drop_completion(uni20__ledger *ledger, const uni20_completion *completion);

/* Drops the entries that are known to be over; with `ask`, the driver is asked about the others. */
void uni20__ledger_drop_finished(uni20__ledger *ledger, bool ask);

#endif
