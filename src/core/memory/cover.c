/* Which parts of a buffer hold some stretches of it. */
#include "base/memory.h"
#include "core/memory/buffer.h"

int64_t uni20__stretches_share(const uni20__stretch *stretches, int64_t count, uni20__stretch other)
{
    int64_t low = 0;
    for (int64_t high = count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (stretches[middle].end <= other.begin)
            low = middle + 1;
        else
            high = middle;
    }
    int64_t shared = 0;
    for (const uni20__stretch *each = stretches + low;
         each < stretches + count && each->begin < other.end; ++each)
        shared += (each->end < other.end ? each->end : other.end) -
                  (each->begin > other.begin ? each->begin : other.begin);
    return shared;
}

uni20_status uni20__buffer_whole(uni20_buffer *whole, char **data, uni20_buffer buffer,
                                 const char *role)
{
    uni20__buffer *found;
    uni20_status status = uni20__buffer_lock_live(&found, buffer, role);
    if (status)
        return status;
    whole->id = uni20__whole(found)->id;
    *data = uni20__whole(found)->facts.data;
    uni20__buffer_unlock(found);
    return UNI20_OK;
}

uni20_status uni20__buffer_describe_whole(uni20__buffer_facts *facts, bool *partitioned,
                                          uni20_buffer buffer, const char *role)
{
    uni20__buffer *found;
    uni20_status status = uni20__buffer_lock_live(&found, buffer, role);
    if (status)
        return status;
    if (found != uni20__whole(found))
        status = uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "%s is %s; pass the whole", role,
                             uni20__buffer_label(found).text);
    *facts = found->facts;
    *partitioned = found->next_part;
    uni20__buffer_unlock(found);
    return status;
}

static int64_t share_of(const uni20__buffer *part, const uni20__stretch *stretches, int64_t count)
{
    if (!part->facts.bytes)
        return 0;
    int64_t begin = part->facts.data - uni20__whole(part)->facts.data;
    return uni20__stretches_share(stretches, count,
                                  (uni20__stretch){begin, begin + part->facts.bytes});
}

static uni20_status cover_locked(uni20_buffer **parts, int64_t *part_count,
                                 const uni20__buffer *whole, const uni20__stretch *stretches,
                                 int64_t count)
{
    int64_t uncovered = share_of(whole, stretches, count);
    int64_t reached = 0;
    bool spares_one = false;
    for (const uni20__buffer *part = whole->next_part; part; part = part->next_part) {
        int64_t share = share_of(part, stretches, count);
        uncovered -= share;
        reached += share > 0;
        spares_one |= !share && part->facts.bytes;
    }
    *parts = NULL;
    *part_count = 0;
    if (uncovered || !spares_one)
        return UNI20_OK;
    if (!(*parts = uni20__malloc((size_t)reached, sizeof **parts)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (const uni20__buffer *part = whole->next_part; part; part = part->next_part)
        if (share_of(part, stretches, count))
            (*parts)[(*part_count)++].id = part->id;
    return UNI20_OK;
}

uni20_status uni20__buffer_cover(uni20_buffer **parts, int64_t *part_count, uni20_buffer whole,
                                 const uni20__stretch *stretches, int64_t count, const char *role)
{
    uni20__buffer *found;
    uni20_status status = uni20__buffer_lock_live(&found, whole, role);
    if (status)
        return status;
    status = cover_locked(parts, part_count, found, stretches, count);
    uni20__buffer_unlock(found);
    return status;
}
