/* The first direction: every access follows the earlier ones that it conflicts with. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/range.h"
#include "model.h"

enum {
    HOST = -1,
    DESCRIPTION_BYTES = 200
};

typedef struct touch {
    uni20__range range; /* first, so that a member of the set is its touch */
    moment at;
    bool write;
    bool frees; /* stays until the memory is allocated again */
    const char *what, *call_name;
    uint64_t call;
} touch;

struct order_history {
    touch deleter;
    int count;
    touch touches[];
};

typedef struct description {
    char text[DESCRIPTION_BYTES];
} description;

/* The accesses that a later one could still race with. */
static uni20__range *live;

static touch touch_now(const void *stream, const void *start, size_t bytes, bool write,
                       const char *what)
{
    return (touch){.range = {.start = (uintptr_t)start, .end = (uintptr_t)start + bytes},
                   .at = stream ? lane_advance(lane_of(stream)) : (moment){HOST, 0},
                   .write = write,
                   .what = what,
                   .call_name = call_name(),
                   .call = call_number()};
}

static touch *next_overlap(const touch *of, const touch *after)
{
    return (touch *)uni20__range_find(live, of->range.start, of->range.end,
                                      after ? &after->range : NULL);
}

static void keep(const touch *made)
{
    touch *kept = model_allocate(sizeof *kept);
    *kept = *made;
    uni20__range_insert(&live, &kept->range);
}

static void forget(touch *old)
{
    uni20__range_remove(&live, &old->range);
    free(old);
}

void accesses_reset(void)
{
    while (live)
        forget((touch *)live);
}

static description describe(const touch *of)
{
    char place[sizeof "stream -2147483648"] = "the host";
    if (of->at.lane != HOST)
        (void)snprintf(place, sizeof place, "stream %d", of->at.lane);
    description made;
    (void)snprintf(made.text, sizeof made.text,
                   "the %s of [%#" PRIxPTR ", %#" PRIxPTR ") by %s on %s, in call %" PRIu64 " (%s)",
                   of->write ? "write" : "read", of->range.start, of->range.end, of->what, place,
                   of->call, of->call_name);
    return made;
}

static void report_unordered(order_fault fault, const touch *old, const touch *made)
{
    order_report(fault, "%s does not follow %s", describe(made).text, describe(old).text);
}

static order_fault fault_of(const touch *old, const touch *made)
{
    if (made->frees)
        return ORDER_EARLY_FREE;
    if (!made->write)
        return ORDER_READ_AFTER_WRITE;
    return old->write ? ORDER_WRITE_AFTER_WRITE : ORDER_WRITE_AFTER_READ;
}

/* Gives whether `old` can be forgotten: all that would race with it races with `made` too. */
static bool check_pair(const touch *old, const touch *made)
{
    if (old->frees) {
        order_report(ORDER_USE_AFTER_FREE, "%s comes after %s", describe(made).text,
                     describe(old).text);
        return false;
    }
    if (host_follows(old->at))
        return true;
    const bool conflict = old->write || made->write;
    if (made->at.lane == HOST || !lane_follows(made->at.lane, old->at)) {
        if (conflict)
            report_unordered(fault_of(old, made), old, made);
        return made->frees;
    }
    totals.conflicts += conflict && old->at.lane != made->at.lane;
    return (made->write || !old->write) && made->range.start <= old->range.start &&
           old->range.end <= made->range.end;
}

static void add(const touch *made, bool allocates)
{
    if (made->range.start == made->range.end)
        return;
    ++totals.accesses;
    for (touch *old = next_overlap(made, NULL), *next; old; old = next) {
        next = next_overlap(made, old);
        if ((allocates && old->frees) || check_pair(old, made))
            forget(old);
    }
    if (made->at.lane != HOST || made->frees)
        keep(made);
}

void order_access(const void *stream, const void *start, size_t bytes, bool write, const char *what)
{
    order_lock();
    const touch made = touch_now(stream, start, bytes, write, what);
    add(&made, false);
    order_unlock();
}

void order_allocate(const void *stream, const void *start, size_t bytes)
{
    order_lock();
    const touch made = touch_now(stream, start, bytes, true, "an allocation");
    add(&made, true);
    order_unlock();
}

void order_free(const void *start, size_t bytes)
{
    order_lock();
    touch made = touch_now(NULL, start, bytes, true, "a free");
    made.frees = true;
    add(&made, false);
    ++totals.frees;
    order_unlock();
}

order_history *order_history_of(const void *start, size_t bytes)
{
    order_lock();
    const touch deleter = touch_now(NULL, start, bytes, true, "a deleter");
    size_t count = 0;
    for (const touch *old = NULL; (old = next_overlap(&deleter, old));)
        ++count;
    order_history *history = model_allocate(sizeof *history + count * sizeof(touch));
    history->deleter = deleter;
    for (const touch *old = NULL; (old = next_overlap(&deleter, old));)
        if (!old->frees)
            history->touches[history->count++] = *old;
    order_unlock();
    return history;
}

void order_deleter_runs(order_history *history)
{
    order_lock();
    history->deleter.call_name = call_name();
    history->deleter.call = call_number();
    for (int i = 0; i < history->count; ++i)
        if (!host_follows(history->touches[i].at))
            report_unordered(ORDER_EARLY_DELETER, &history->touches[i], &history->deleter);
    ++totals.deleters;
    order_unlock();
    free(history);
}
