/* The buffers that a graph uses, and their stand-ins during its recording. */
#include "core/lease/shadow.h"

#include "base/memory.h"
#include "core/memory/storage.h"

typedef struct uni20__shadow {
    uni20__range key; /* the real buffer's handle, as a range of one */
    uni20__buffer *real;
    uni20__buffer *copy; /* NULL once the recording has ended */
    struct uni20__shadow *next;
} uni20__shadow;

static uni20__shadow *find(const uni20__recording *recording, uint64_t handle)
{
    return (uni20__shadow *)uni20__range_find(recording->by_handle, handle, handle + 1, NULL);
}

/* With the real buffer locked. `whole` is the shadow of its whole, or NULL if it is one. */
static uni20__shadow *add(uni20__recording *recording, uni20__buffer *real,
                          const uni20__shadow *whole)
{
    uni20__shadow *shadow = uni20__malloc(1, sizeof *shadow);
    uni20__buffer *copy = shadow ? uni20__buffer_new(whole ? whole->copy : NULL) : NULL;
    if (!copy) {
        uni20__free(shadow);
        return NULL;
    }
    copy->facts = real->facts;
    copy->owner = real->owner;
    copy->name = real->name;
    copy->part_number = real->part_number;
    copy->shadow_of = (uni20_buffer){real->id};
    (void)uni20__buffer_publish(copy);
    real->leases += !whole;
    *shadow =
        (uni20__shadow){{.start = real->id, .end = real->id + 1}, real, copy, recording->shadows};
    recording->shadows = shadow;
    uni20__range_insert(&recording->by_handle, &shadow->key);
    return shadow;
}

static void join_whole(uni20__buffer *part)
{
    uni20__buffer *whole = uni20__whole(part);
    uni20__take_lock(&whole->slot.lock);
    part->next_part = whole->next_part;
    whole->next_part = part;
    uni20__unlock(&whole->slot.lock);
}

static uni20_status claim_shadow(uni20__recording *recording, uni20__claim *claim)
{
    uni20__buffer *real;
    uni20_status status = uni20__buffer_lock_live(&real, claim->handle, claim->role);
    if (status)
        return status;
    uni20__buffer *real_whole = uni20__whole(real);
    uni20__shadow *whole = find(recording, real_whole->id);
    if (!whole)
        whole = add(recording, real_whole, NULL);
    uni20__shadow *shadow = find(recording, real->id);
    bool new_part = whole && !shadow;
    if (new_part)
        shadow = add(recording, real, whole);
    uni20__buffer_unlock(real);
    if (!shadow)
        return UNI20_ERROR_OUT_OF_MEMORY;
    if (new_part)
        join_whole(shadow->copy);
    claim->handle.id = shadow->copy->id;
    return UNI20_OK;
}

uni20_status uni20__shadows_claim(uni20__recording *recording, uni20__claim *claims, int64_t count)
{
    uni20_status status = UNI20_OK;
    pthread_mutex_lock(&recording->lock);
    for (int64_t i = 0; i < count && !status; ++i)
        status = claim_shadow(recording, &claims[i]);
    pthread_mutex_unlock(&recording->lock);
    return status;
}

/* Recorded work never finishes, so an entry has left a ledger only for a write that covers it. */
uni20_status uni20__shadows_summarize(uni20__claim **claims, int64_t *count,
                                      const uni20__recording *recording, uni20_buffer token)
{
    size_t most = 1;
    for (const uni20__shadow *shadow = recording->shadows; shadow; shadow = shadow->next)
        most += shadow->copy->ledger.count > 0;
    uni20__claim *claim = *claims = uni20__calloc(most, sizeof *claim);
    if (!claim)
        return UNI20_ERROR_OUT_OF_MEMORY;
    *claim++ = (uni20__claim){.handle = token, .write = true, .role = "graph"};
    for (const uni20__shadow *shadow = recording->shadows; shadow; shadow = shadow->next) {
        const uni20__ledger *ledger = &shadow->copy->ledger;
        bool write = false;
        for (int i = 0; i < ledger->count; ++i)
            write |= ledger->entries[i].write;
        if (ledger->count)
            *claim++ =
                (uni20__claim){shadow->copy->shadow_of, write, .role = "a buffer of the graph"};
    }
    *count = (int64_t)most;
    return UNI20_OK;
}

/* A part is listed before its whole, which deletes it. */
void uni20__shadows_end(uni20__recording *recording)
{
    for (uni20__shadow *shadow = recording->shadows; shadow; shadow = shadow->next) {
        uni20__buffer *copy = shadow->copy;
        shadow->copy = NULL;
        if (!copy || copy != uni20__whole(copy))
            continue;
        uni20__take_lock(&copy->slot.lock);
        copy->destroyed = true;
        (void)uni20__buffer_unlock(copy);
        uni20__buffer_delete(copy);
    }
}

void uni20__shadows_release(uni20__recording *recording)
{
    for (uni20__shadow *shadow; (shadow = recording->shadows);) {
        uni20__buffer *real = shadow->real;
        recording->shadows = shadow->next;
        uni20__free(shadow);
        if (real == uni20__whole(real))
            uni20__storage_let_go(real);
    }
}
