/* Spaces, and the public calls on legs. */
#include "symmetric/space.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sized.h"

void uni20__space_drop(uni20__object *object)
{
    (void)object;
}

static int by_charge(const void *a, const void *b)
{
    const uni20__space_sector *const *x = a, *const *y = b;
    return uni20__charge_compare(&(*x)->charge, &(*y)->charge);
}

static uni20_status read_sectors(uni20__space *space, int count, const uni20_sector *sectors)
{
    const uni20_symmetry *symmetry = &space->symmetry;
    /* Empty sectors go after the others, and stay only for the check of repeats. */
    for (int i = 0, last = count; i < count; ++i) {
        const int64_t extent = sectors[i].extent;
        uni20__space_sector *sector = &space->sectors[extent ? space->count++ : --last];
        const uni20_status status =
            uni20__charge_read(&sector->charge, symmetry, &sectors[i].charge, "a sector's charge");
        if (status)
            return status;
        if (extent < 0)
            return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT, "charge %s has extent %" PRId64,
                               UNI20__CHARGE(symmetry, &sector->charge), extent);
        sector->extent = extent;
        sector->start = space->extent;
        sector->odd = uni20__charge_is_odd(symmetry, &sector->charge);
        space->has_odd |= sector->odd && extent > 0;
        space->by_charge[i] = sector;
        if (__builtin_add_overflow(space->extent, extent, &space->extent))
            return uni20__fail(UNI20_ERROR_OVERFLOW, "the leg's extent does not fit in 64 bits");
    }
    qsort(space->by_charge, (size_t)count, sizeof *space->by_charge, by_charge);
    for (int i = 1; i < count; ++i)
        if (by_charge(&space->by_charge[i - 1], &space->by_charge[i]) == 0)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "the leg has charge %s twice",
                               UNI20__CHARGE(symmetry, &space->by_charge[i]->charge));
    for (int i = 0, kept = 0; i < count; ++i)
        if (space->by_charge[i]->extent > 0)
            space->by_charge[kept++] = space->by_charge[i];
    return UNI20_OK;
}

uni20_status uni20__space_create(const uni20__space **space, const uni20_symmetry *symmetry,
                                 int64_t count, const uni20_sector *sectors)
{
    if (count < 0 || count > UNI20_MAX_CHARGE)
        return uni20__fail(count < 0 ? UNI20_ERROR_NEGATIVE_EXTENT : UNI20_ERROR_OVERFLOW,
                           "the leg has %" PRId64 " sectors, but must have 0 to %d", count,
                           UNI20_MAX_CHARGE);
    if (count > 0 && !sectors)
        return uni20__fail_null("sectors");
    uni20__space *made = uni20__object_create(
        sizeof *made + (size_t)count * (sizeof *made->sectors + sizeof *made->by_charge),
        uni20__space_drop);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    made->symmetry = *symmetry;
    made->by_charge = (void *)(made->sectors + count);
    const uni20_status status = read_sectors(made, (int)count, sectors);
    if (status)
        uni20__object_release(made);
    else
        *space = made;
    return status;
}

static bool is_direction(uni20_direction direction)
{
    return direction == UNI20_OUT || direction == UNI20_IN;
}

uni20_status uni20__space_of(const uni20__space **space, uni20_leg leg, int axis)
{
    *space = is_direction(leg.direction) ? uni20__object_find(leg.id, uni20__space_drop) : NULL;
    if (*space)
        return UNI20_OK;
    char role[sizeof "leg -2147483648"] = "leg";
    if (axis >= 0)
        (void)snprintf(role, sizeof role, "leg %d", axis);
    if (!is_direction(leg.direction))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "%s has the unknown direction %d", role,
                           (int)leg.direction);
    return leg.id ? uni20__fail(UNI20_ERROR_STALE, "%s was destroyed", role)
                  : uni20__fail(UNI20_ERROR_NULL_ARGUMENT, "%s is an empty value", role);
}

bool uni20__space_equal(const uni20__space *a, const uni20__space *b)
{
    if (a == b)
        return true;
    bool equal = a->count == b->count && uni20__symmetry_equal(&a->symmetry, &b->symmetry);
    for (int i = 0; equal && i < a->count; ++i)
        equal = a->sectors[i].extent == b->sectors[i].extent &&
                uni20__charge_equal(&a->sectors[i].charge, &b->sectors[i].charge);
    return equal;
}

int uni20__space_find(const uni20__space *space, const uni20_charge *charge)
{
    for (int low = 0, high = space->count; low < high;) {
        const int middle = (low + high) / 2;
        const int order = uni20__charge_compare(&space->by_charge[middle]->charge, charge);
        if (order == 0)
            return (int)(space->by_charge[middle] - space->sectors);
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

uni20_status uni20__spaces_agree(const uni20__space *a, const uni20__space *b, bool covered,
                                 const char *a_role, const char *b_role)
{
    if (!uni20__symmetry_equal(&a->symmetry, &b->symmetry))
        return uni20__fail(UNI20_ERROR_SHAPE, "%s has the symmetry %s, but %s has %s", a_role,
                           UNI20__SYMMETRY(&a->symmetry), b_role, UNI20__SYMMETRY(&b->symmetry));
    for (int i = 0; a != b && i < a->count; ++i) {
        const int j = uni20__space_map(b, a, i);
        if (j < 0 ? covered : a->sectors[i].extent != b->sectors[j].extent)
            return uni20__fail(
                UNI20_ERROR_SHAPE, "charge %s has extent %" PRId64 " in %s, but %" PRId64 " in %s",
                UNI20__CHARGE(&a->symmetry, &a->sectors[i].charge), a->sectors[i].extent, a_role,
                j < 0 ? 0 : b->sectors[j].extent, b_role);
    }
    return UNI20_OK;
}

uni20_status uni20_leg_create(uni20_leg *leg, uni20_symmetry symmetry, uni20_direction direction,
                              int64_t count, const uni20_sector *sectors)
{
    const uni20__space *space = NULL;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__symmetry_read(&symmetry, &symmetry)))
        return status;
    if (!leg)
        return uni20__fail_null("leg");
    if (!is_direction(direction))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "direction %d is unknown", (int)direction);
    if ((status = uni20__space_create(&space, &symmetry, count, sectors)))
        return status;
    ((uni20__space *)space)->object.owned = true;
    *leg = (uni20_leg){space->object.id, direction, true};
    return UNI20_OK;
}

uni20_status uni20_leg_destroy(uni20_leg *leg)
{
    const uni20__space *space = NULL;
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!leg)
        return uni20__fail_null("leg");
    if (!leg->id)
        return UNI20_OK;
    if (!leg->owner)
        return uni20__fail(UNI20_ERROR_NOT_OWNER, "leg did not come from uni20_leg_create()");
    if ((status = uni20__space_of(&space, *leg, -1)))
        return status;
    if (uni20__object_disown(space))
        *leg = (uni20_leg){0};
    else
        status = uni20__fail(UNI20_ERROR_STALE, "leg was destroyed");
    uni20__object_release(space);
    return status;
}

uni20_leg uni20_leg_dual(uni20_leg leg)
{
    return (uni20_leg){leg.id, (uni20_direction)(leg.direction ^ 1U), false};
}

bool uni20_leg_equal(uni20_leg a, uni20_leg b)
{
    if (uni20__is_forked())
        return false;
    const uni20__space *x = uni20__object_find(a.id, uni20__space_drop),
                       *y = uni20__object_find(b.id, uni20__space_drop);
    const bool equal = x && y && a.direction == b.direction && uni20__space_equal(x, y);
    uni20__object_release(x);
    uni20__object_release(y);
    return equal;
}

uni20_status uni20_leg_get_info(uni20_leg_info *info, uni20_leg leg)
{
    const uni20__space *space = NULL;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__space_of(&space, leg, -1)))
        return status;
    const uni20_leg_info ours = {sizeof ours, space->symmetry, space->count, space->extent};
    uni20__object_release(space);
    return uni20__sized_write(info, &ours, sizeof ours, "info");
}

uni20_status uni20_leg_get_sector(uni20_sector *sector, uni20_leg leg, int64_t index)
{
    const uni20__space *space = NULL;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__space_of(&space, leg, -1)))
        return status;
    if (!sector)
        status = uni20__fail_null("sector");
    else if (index < 0 || index >= space->count)
        status =
            uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                        "index is %" PRId64 ", but the leg has %d sectors", index, space->count);
    else
        *sector = (uni20_sector){space->sectors[index].charge, space->sectors[index].extent};
    uni20__object_release(space);
    return status;
}
