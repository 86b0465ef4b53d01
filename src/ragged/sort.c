/* A radix sort, which skips the bits that all the keys share. */
#include "ragged/sort.h"

#include "base/memory.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

typedef struct entry {
    uint64_t key;
    const void *item;
} entry;

static void sort_by_digit(entry *to, const entry *from, int64_t count, int shift)
{
    int64_t places[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; ++i)
        ++places[1 + (from[i].key >> shift) % DIGITS];
    for (int digit = 1; digit < DIGITS; ++digit)
        places[digit] += places[digit - 1];
    for (int64_t i = 0; i < count; ++i)
        to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
}

uni20_status uni20__sort(const void **items, int64_t count, uint64_t (*key)(const void *item))
{
    int64_t sorted = 0;
    for (uint64_t last = 0, next; sorted < count && (next = key(items[sorted])) >= last; ++sorted)
        last = next;
    if (sorted >= count)
        return UNI20_OK;
    entry *entries = uni20__malloc((size_t)count, 2 * sizeof *entries);
    if (!entries)
        return UNI20_ERROR_OUT_OF_MEMORY;
    entry *from = entries, *to = entries + count;
    uint64_t differing = 0;
    for (int64_t i = 0; i < count; ++i) {
        from[i] = (entry){key(items[i]), items[i]};
        differing |= from[i].key ^ from->key;
    }
    while (differing) {
        const int shift = __builtin_ctzll(differing);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        sort_by_digit(to, from, count, shift);
        entry *const done = to;
        to = from;
        from = done;
    }
    for (int64_t i = 0; i < count; ++i)
        items[i] = from[i].item;
    uni20__free(entries);
    return UNI20_OK;
}
