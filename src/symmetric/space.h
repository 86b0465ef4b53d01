/* A space is a leg without its direction: an immutable list of sectors. */
#ifndef UNI20_SYMMETRIC_SPACE_H
#define UNI20_SYMMETRIC_SPACE_H

#include "symmetric/charge.h"
#include "symmetric/object.h"

typedef struct uni20__space_sector {
    uni20_charge charge;
    int64_t extent, start; /* `start` is its first index in a dense tensor */
    bool odd;
} uni20__space_sector;

typedef struct uni20__space {
    uni20__object object;
    uni20_symmetry symmetry;
    int count;
    int64_t extent;
    bool has_odd;
    const uni20__space_sector **by_charge; /* in ascending order */
    uni20__space_sector sectors[];
} uni20__space;

uni20__object_drop uni20__space_drop;

/* Checks the sectors, and leaves out the empty ones. */
uni20_status uni20__space_create(const uni20__space **space, const uni20_symmetry *symmetry,
                                 int64_t count, const uni20_sector *sectors);

/* Checks a caller's leg, and gives a new reference to its space. `axis` is -1 for a lone leg. */
uni20_status uni20__space_of(const uni20__space **space, uni20_leg leg, int axis);

bool uni20__space_equal(const uni20__space *a, const uni20__space *b);

/* The number of the sector with this charge, or -1. */
int uni20__space_find(const uni20__space *space, const uni20_charge *charge);

/* The number in `to` of the sector that has the charge of sector `number` of `from`, or -1. */
static inline int uni20__space_map(const uni20__space *to, const uni20__space *from, int number)
{
    return to == from ? number : uni20__space_find(to, &from->sectors[number].charge);
}

/* Refuses spaces of different symmetries, or that give one charge different extents. With
 * `covered`, `b` must also have every sector of `a`. The roles name their legs. */
uni20_status uni20__spaces_agree(const uni20__space *a, const uni20__space *b, bool covered,
                                 const char *a_role, const char *b_role);

#endif
