/* What the end of a lease does to the ledger. */
#include "core/lease/lease.h"

/* A write of the whole follows its parts' entries too, but a write of a part does not replace the
 * whole's, which other parts still need. */
static void drop_followed(uni20__buffer *buffer, uint64_t stamp)
{
    uni20__ledger_drop_before(&buffer->ledger, stamp);
    if (buffer != uni20__whole(buffer) || !buffer->next_busy)
        return;
    for (uni20__buffer *part = buffer->next_busy; part; part = part->next_busy)
        uni20__ledger_drop_before(&part->ledger, stamp);
    uni20__buffer_tidy(buffer, true, false);
}

static bool publish(uni20__buffer *buffer, bool write, uint64_t stamp, uni20__outcome outcome)
{
    uni20__buffer *whole = uni20__whole(buffer);
    uni20__ledger *ledger = &buffer->ledger;
    const uni20__entry entry = {outcome.completion, ++whole->clock, write};
    if (outcome.follows && write) {
        /* A deferred stream publishes one completion again and again, and each drop and addition
         * would cost an atomic operation. */
        uni20__ledger_renew(ledger, entry.completion, entry.stamp);
        drop_followed(buffer, stamp);
    }
    if (!uni20__ledger_add(ledger, entry))
        return false;
    if (outcome.follows && !write && ledger->read_past < stamp)
        ledger->read_past = stamp;
    if (buffer != whole)
        uni20__part_list(buffer, whole, write);
    return true;
}

/* The lease is still counted meanwhile, so nothing conflicting starts and the buffer stays. */
static UNI20__SELDOM bool wait_unlocked(uni20__buffer *whole, uni20_completion *completion)
{
    if (whole->shadow_of.id) {
        uni20__recording_spoil(completion->stream->recording, UNI20_ERROR_OUT_OF_MEMORY);
        return true;
    }
    uni20__unlock(&whole->slot.lock);
    uni20_status status = uni20__completion_poll(completion, UNI20_FOREVER);
    uni20__take_lock(&whole->slot.lock);
    return !status;
}

bool uni20__lease_end(uni20__buffer *buffer, uni20__holder holder, bool write, uint64_t stamp,
                      uni20__outcome *outcome)
{
    uni20__buffer *whole = uni20__whole(buffer);
    uni20_completion *completion = outcome->completion;
    if (!completion)
        uni20__buffer_tidy(buffer, write, outcome->synchronized);
    else if (!uni20__can_wait_for(buffer->facts.device, completion) ||
             !publish(buffer, write, stamp, *outcome))
        outcome->lost |= !wait_unlocked(whole, completion);
    /* Nothing can be ordered after work that no completion stands for. */
    if (outcome->lost)
        uni20__device_mark_failed(buffer->facts.device);

    --buffer->held.of[holder][write];
    whole->held_in_parts.of[holder][write] -= buffer != whole;
    --whole->leases;
    return uni20__buffer_unlock(whole);
}
