/* A device's cache of legs, structures and plans. It drops the least recently used to stay within
 * its bounds. Each symmetric tensor and each running call holds a reference to it, so it goes with
 * the device's last tensor and never keeps the device from closing. */
#ifndef UNI20_SYMMETRIC_CACHE_H
#define UNI20_SYMMETRIC_CACHE_H

#include <uni20/device.h>

#include "symmetric/object.h"

enum {
    UNI20__CACHE_ENTRIES = 2048,
    UNI20__CACHE_BYTES = 64 << 20
};

typedef struct uni20__cache uni20__cache;

/* Bytes that say what an object is. Their count is a multiple of 8, and any padding is zero. */
typedef struct uni20__key {
    const void *bytes;
    size_t size;
    uni20__object_drop *type;
} uni20__key;

/* Gives a new reference to the device's cache. NULL, with a message, if memory ran out. */
uni20__cache *uni20__cache_of(const uni20_device *device);

/* Gives a new reference to the object with this key, or NULL. */
void *uni20__cache_find(uni20__cache *cache, uni20__key key);

/* Keeps a reference of its own to the object, if it has the room. */
void uni20__cache_add(uni20__cache *cache, uni20__key key, const void *object);

#endif
