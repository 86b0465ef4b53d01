#include "symmetric/cache.h"

#include <pthread.h>
#include <string.h>

#include "base/memory.h"

typedef struct entry {
    struct entry *chain;         /* in its bucket */
    struct entry *newer, *older; /* a ring through the cache's `ends` */
    uni20__object *object;
    uint64_t hash;
    size_t key_size; /* the key follows the entry */
} entry;

struct uni20__cache {
    uni20__object object;
    const uni20_device *device;
    uni20__cache *next; /* guarded by `caches_lock` */
    pthread_mutex_t lock;
    entry ends;
    size_t count, bytes;
    entry *buckets[UNI20__CACHE_ENTRIES];
};

static pthread_mutex_t caches_lock = PTHREAD_MUTEX_INITIALIZER;
static uni20__cache *caches;

static void free_entry(entry *dropped)
{
    uni20__object_release(dropped->object);
    uni20__free(dropped);
}

static void drop_cache(uni20__object *object)
{
    uni20__cache *cache = (uni20__cache *)object, **link = &caches;
    pthread_mutex_lock(&caches_lock);
    while (*link != cache)
        link = &(*link)->next;
    *link = cache->next;
    pthread_mutex_unlock(&caches_lock);
    for (entry *each = cache->ends.older, *next; each != &cache->ends; each = next) {
        next = each->older;
        free_entry(each);
    }
    pthread_mutex_destroy(&cache->lock);
}

uni20__cache *uni20__cache_of(const uni20_device *device)
{
    pthread_mutex_lock(&caches_lock);
    uni20__cache *cache = caches;
    while (cache && !(cache->device == device && uni20__object_revive(&cache->object)))
        cache = cache->next;
    if (!cache && (cache = uni20__object_create(sizeof *cache, drop_cache))) {
        cache->device = device;
        cache->ends.newer = cache->ends.older = &cache->ends;
        pthread_mutex_init(&cache->lock, NULL);
        cache->next = caches;
        caches = cache;
    }
    pthread_mutex_unlock(&caches_lock);
    return cache;
}

static uint64_t hash_of(uni20__key key)
{
    uint64_t hash = 0, word;
    for (size_t at = 0; at < key.size; at += sizeof word) {
        memcpy(&word, (const char *)key.bytes + at, sizeof word);
        hash = ((hash << 29 | hash >> 35) ^ word) * 0x9e3779b97f4a7c15U;
    }
    return hash;
}

static entry **bucket_of(uni20__cache *cache, uint64_t hash)
{
    return &cache->buckets[(hash >> 40) % UNI20__CACHE_ENTRIES];
}

static void leave_ring(const entry *leaver)
{
    leaver->newer->older = leaver->older;
    leaver->older->newer = leaver->newer;
}

static void become_newest(uni20__cache *cache, entry *newest)
{
    newest->newer = &cache->ends;
    newest->older = cache->ends.older;
    newest->older->newer = cache->ends.older = newest;
}

void *uni20__cache_find(uni20__cache *cache, uni20__key key)
{
    const uint64_t hash = hash_of(key);
    uni20__object *object = NULL;
    pthread_mutex_lock(&cache->lock);
    for (entry *each = *bucket_of(cache, hash); each && !object; each = each->chain)
        if (each->hash == hash && each->object->drop == key.type && each->key_size == key.size &&
            memcmp(each + 1, key.bytes, key.size) == 0) {
            leave_ring(each);
            become_newest(cache, each);
            uni20__object_retain(object = each->object);
        }
    pthread_mutex_unlock(&cache->lock);
    return object;
}

static entry *evict_oldest(uni20__cache *cache)
{
    entry *oldest = cache->ends.newer, **link = bucket_of(cache, oldest->hash);
    while (*link != oldest)
        link = &(*link)->chain;
    *link = oldest->chain;
    leave_ring(oldest);
    --cache->count;
    cache->bytes -= oldest->object->bytes + oldest->key_size;
    return oldest;
}

/* Two threads may add the same key. The later entry then hides the earlier, which ages out. */
void uni20__cache_add(uni20__cache *cache, uni20__key key, const void *object)
{
    const size_t bytes = ((const uni20__object *)object)->bytes + key.size;
    entry *added = bytes <= UNI20__CACHE_BYTES ? uni20__malloc(1, sizeof *added + key.size) : NULL;
    if (!added)
        return;
    *added = (entry){.object = (uni20__object *)object, .hash = hash_of(key), .key_size = key.size};
    memcpy(added + 1, key.bytes, key.size);
    uni20__object_retain(object);

    entry *evicted = NULL, **bucket = bucket_of(cache, added->hash);
    pthread_mutex_lock(&cache->lock);
    while (cache->count == UNI20__CACHE_ENTRIES || cache->bytes + bytes > UNI20__CACHE_BYTES) {
        entry *oldest = evict_oldest(cache);
        oldest->chain = evicted;
        evicted = oldest;
    }
    added->chain = *bucket;
    *bucket = added;
    become_newest(cache, added);
    ++cache->count;
    cache->bytes += bytes;
    pthread_mutex_unlock(&cache->lock);
    for (entry *next; evicted; evicted = next) {
        next = evicted->chain;
        free_entry(evicted);
    }
}
