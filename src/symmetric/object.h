/* What legs, structures, plans, caches and tensors share: a count of references, and an id that is
 * never reused. A public handle holds only the id, so a stale one is always detected. */
#ifndef UNI20_SYMMETRIC_OBJECT_H
#define UNI20_SYMMETRIC_OBJECT_H

#include <stdatomic.h>

#include "base/error.h"

typedef struct uni20__object uni20__object;

/* Frees what an object holds, but not the object. Its address also tells the object's type. */
typedef void uni20__object_drop(uni20__object *object);

/* The first member of each such struct. */
struct uni20__object {
    _Atomic int64_t references;
    atomic_bool owned; /* one of the references is that of a caller's value */
    uint64_t id;
    size_t bytes; /* the memory that it keeps alive, for a cache's bound */
    uni20__object_drop *drop;
};

/* A zeroed object with one reference. NULL, with a message, if memory ran out. */
void *uni20__object_create(size_t size, uni20__object_drop *drop);

/* Adds a reference to one that the caller has. */
void uni20__object_retain(const void *object);

/* Adds a reference, unless the object is already being dropped. */
bool uni20__object_revive(uni20__object *object);

/* NULL is ignored. It may run deleters, so hold no lock. */
void uni20__object_release(const void *object);

/* Gives a new reference to the live object of this id and type, or NULL. */
void *uni20__object_find(uint64_t id, uni20__object_drop *drop);

/* Releases the reference of the caller's value. Gives false if a copy of it already has. */
bool uni20__object_disown(const void *object);

#endif
