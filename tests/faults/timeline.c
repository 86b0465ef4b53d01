#include "timeline.h"

#include <stdio.h>

#include "tests/support/tap.h"

enum {
    MAX_HANDLES = 512,
    MAX_TOUCHES = 1024,
    WORD_BITS = 64
};

/* A stream, an event or the host, and the touches that come before it. */
typedef struct place {
    const void *handle;
    uint64_t past[MAX_TOUCHES / WORD_BITS];
} place;

typedef struct touch {
    uintptr_t begin, end;
    bool write;
} touch;

static place host, places[MAX_HANDLES];
static touch touches[MAX_TOUCHES];
static int place_count, touch_count;
static char race[128];
static bool raced;

void timeline_reset(void)
{
    host = (place){0};
    place_count = touch_count = 0;
    raced = false;
}

static place *place_of(const void *handle)
{
    if (!handle)
        return &host;
    for (int i = 0; i < place_count; ++i)
        if (places[i].handle == handle)
            return &places[i];
    if (place_count == MAX_HANDLES)
        tap_bail_out("a trial has more than %d streams and events", MAX_HANDLES);
    places[place_count] = (place){.handle = handle};
    return &places[place_count++];
}

static bool is_after(const place *at, int index)
{
    return (at->past[index / WORD_BITS] | host.past[index / WORD_BITS]) >> index % WORD_BITS & 1;
}

void timeline_touch(const void *stream, const void *memory, size_t bytes, bool write)
{
    if (touch_count == MAX_TOUCHES)
        tap_bail_out("a trial has more than %d touches", MAX_TOUCHES);
    place *at = place_of(stream);
    touch now = {(uintptr_t)memory, (uintptr_t)memory + bytes, write};
    for (int i = 0; i < touch_count && !raced; ++i) {
        const touch *old = &touches[i];
        raced = (write || old->write) && now.begin < old->end && old->begin < now.end &&
                !is_after(at, i);
        if (raced)
            snprintf(race, sizeof race, "%s %s %zu bytes before an earlier %s is over",
                     stream ? "a stream" : "the host", write ? "writes or frees" : "reads", bytes,
                     old->write ? "write" : "read");
    }
    at->past[touch_count / WORD_BITS] |= UINT64_C(1) << touch_count % WORD_BITS;
    touches[touch_count++] = now;
}

void timeline_follow(const void *later, const void *earlier)
{
    place *to = place_of(later);
    const place *from = place_of(earlier);
    for (int i = 0; i < COUNT_OF(to->past); ++i)
        to->past[i] |= from->past[i];
}

bool timeline_follows(const void *later, const void *earlier)
{
    const place *at = place_of(later), *from = place_of(earlier);
    for (int i = 0; i < touch_count; ++i)
        if (is_after(from, i) && !is_after(at, i))
            return false;
    return true;
}

void timeline_forget(const void *handle)
{
    *place_of(handle) = (place){.handle = handle};
}

const char *timeline_take_race(void)
{
    bool found = raced;
    raced = false;
    return found ? race : NULL;
}
