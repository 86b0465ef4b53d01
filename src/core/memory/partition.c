/* Splitting a buffer into disjoint parts. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "core/device/device.h"
#include "core/memory/buffer.h"

typedef struct extent {
    int64_t offset, size, number;
} extent;

static uni20_status read_extents(extent *extents, int64_t count, const int64_t *offsets,
                                 const int64_t *sizes, int64_t limit)
{
    for (int64_t i = 0, end = 0; i < count; ++i) {
        int64_t offset = offsets ? offsets[i] : end;
        if (sizes[i] < 0)
            return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT,
                               "sizes[%" PRId64 "] is %" PRId64 ", which is negative", i, sizes[i]);
        if (offset < 0 || offset > limit || sizes[i] > limit - offset)
            return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                               "part %" PRId64 " has %" PRId64 " elements from %" PRId64
                               " on, but the buffer has %" PRId64,
                               i, sizes[i], offset, limit);
        extents[i] = (extent){offset, sizes[i], i};
        end = offset + sizes[i];
    }
    return UNI20_OK;
}

static int by_offset(const void *left, const void *right)
{
    const extent *a = left;
    const extent *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static uni20_status check_disjoint(extent *extents, int64_t count)
{
    qsort(extents, (size_t)count, sizeof *extents, by_offset);
    const extent *last = NULL;
    for (const extent *each = extents; each < extents + count; ++each) {
        if (!each->size)
            continue;
        if (last && each->offset < last->offset + last->size)
            return uni20__fail(UNI20_ERROR_OVERLAP,
                               "parts %" PRId64 " and %" PRId64 " overlap at element %" PRId64,
                               last->number, each->number, each->offset);
        last = each;
    }
    return UNI20_OK;
}

static uni20_status make_parts(uni20__buffer *whole, const extent *extents, int64_t count)
{
    uni20__buffer *parts = NULL;
    for (const extent *each = extents; each < extents + count; ++each) {
        uni20__buffer *part = uni20__buffer_new(whole);
        if (!part) {
            uni20__buffer_delete(parts);
            return UNI20_ERROR_OUT_OF_MEMORY;
        }
        part->facts = whole->facts;
        part->facts.bytes = each->size * whole->facts.element_size;
        if (each->offset)
            part->facts.data += each->offset * whole->facts.element_size;
        part->part_number = (uint32_t)each->number;
        part->next_part = parts;
        parts = part;
    }
    whole->next_part = parts;
    return UNI20_OK;
}

static uni20_status partition_locked(uni20_buffer *parts, uni20__buffer *whole, int64_t count,
                                     const int64_t *offsets, const int64_t *sizes)
{
    uni20_status status = uni20__device_health(whole->facts.device);
    if (status)
        return status;
    if (whole != uni20__whole(whole) || whole->next_part)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "%s is %s",
                           uni20__buffer_label(whole).text,
                           whole != uni20__whole(whole) ? "a part, which cannot be partitioned"
                                                        : "partitioned already");
    extent *extents = uni20__malloc((size_t)count, sizeof *extents);
    if (!extents)
        return UNI20_ERROR_OUT_OF_MEMORY;
    if (!(status = read_extents(extents, count, offsets, sizes, whole->size)) &&
        !(status = check_disjoint(extents, count)))
        status = make_parts(whole, extents, count);
    uni20__free(extents);
    for (uni20__buffer *part = whole->next_part; part; part = part->next_part)
        parts[part->part_number] = uni20__buffer_publish(part);
    return status;
}

uni20_status uni20_buffer_partition(uni20_buffer *parts, uni20_buffer whole, int64_t count,
                                    const int64_t *offsets, const int64_t *sizes)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (count < 0)
        return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT, "count is %" PRId64 ", which is negative",
                           count);
    if (count && (!parts || !sizes))
        return uni20__fail_null(parts ? "sizes" : "parts");
    uni20__buffer *found;
    if ((status = uni20__buffer_lock_live(&found, whole, "whole")))
        return status;
    status = count ? partition_locked(parts, found, count, offsets, sizes) : UNI20_OK;
    uni20__buffer_unlock(found);
    return status;
}
