/* Keeping short the lists of parts that a lease of the whole looks at.
 *
 * A write of the whole visits every busy part, but then replaces their entries. A read replaces
 * nothing, so it moves the writers of all but a few parts into one ledger, the digest. Either way,
 * a part's lease pays for the visits that it causes. */
#include "core/memory/buffer.h"

enum {
    /* A digest may keep a writer that a later one follows, which costs a needless wait. So this
     * many parts are visited one by one. */
    FEW_PARTS = 16
};

static void tidy_busy_parts(uni20__buffer *whole, bool ask)
{
    for (uni20__buffer **link = &whole->next_busy, *part; (part = *link);) {
        uni20__ledger_drop_finished(&part->ledger, ask);
        part->listed_as_busy = part->ledger.count > 0;
        ask &= !part->listed_as_busy;
        if (part->listed_as_busy)
            link = &part->next_busy;
        else
            *link = part->next_busy;
    }
}

/* False if memory ran out, in which case the part must still be visited. */
static bool add_to_digest(uni20__buffer *whole, const uni20__ledger *ledger)
{
    if (!whole->digest) {
        if (!(whole->digest = uni20__buffer_new(whole)))
            return false;
        whole->digest->next_part = whole->next_part;
        whole->next_part = whole->digest;
    }
    uni20__part_list(whole->digest, whole, true);
    for (int i = 0; i < ledger->count; ++i)
        if (ledger->entries[i].write &&
            !uni20__ledger_add(&whole->digest->ledger, ledger->entries[i]))
            return false;
    return true;
}

/* The digest joins the list at its head, which `link` has left behind by then. */
static void tidy_written_parts(uni20__buffer *whole, bool ask)
{
    int kept = 0;
    for (uni20__buffer **link = &whole->next_written, *part; (part = *link);) {
        uni20__ledger_drop_finished(&part->ledger, ask);
        ask &= !part->ledger.count;
        part->listed_as_written =
            part->ledger.count &&
            (part == whole->digest || ++kept <= FEW_PARTS || !add_to_digest(whole, &part->ledger));
        if (part->listed_as_written)
            link = &part->next_written;
        else
            *link = part->next_written;
    }
}

void uni20__buffer_tidy(uni20__buffer *buffer, bool write, bool ask)
{
    uni20__buffer *whole = uni20__whole(buffer);
    uni20__ledger_drop_finished(&buffer->ledger, ask);
    if (buffer != whole)
        uni20__ledger_drop_finished(&whole->ledger, ask);
    else if (write)
        tidy_busy_parts(whole, ask);
    else
        tidy_written_parts(whole, ask);
}
