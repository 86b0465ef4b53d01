/** @file
 * Spans. A span is the pointer and the layout that a lease gives. It is a plain value, so it may
 * be passed to a kernel.
 */
#ifndef UNI20_SPAN_H
#define UNI20_SPAN_H

#include <uni20/compiler.h>

/** The largest number of axes that a tensor may have. */
#define UNI20_MAX_RANK 64

/** Maps indices to element offsets. Only the first `rank` entries of each array are set. */
typedef struct uni20_mapping {
    int64_t size;                    /**< The product of the extents. */
    int rank;                        /**< The number of axes. */
    int64_t extents[UNI20_MAX_RANK]; /**< The length of each axis. */
    int64_t strides[UNI20_MAX_RANK]; /**< In elements; may be negative or zero. */
} uni20_mapping;

/** A span of any element type. Every typed span has this layout. */
typedef struct uni20_span {
    void *data;            /**< The element whose indices are all zero. */
    bool conjugate;        /**< The view's values are the conjugates of what memory holds. */
    uni20_mapping mapping; /**< The extents and the strides. */
} uni20_span;

/** Returns the offset of the element at `indices`, which has one entry for each axis. */
UNI20_INLINE int64_t uni20_mapping_offset(const uni20_mapping *mapping, const int64_t *indices)
{
    int64_t offset = 0;
    for (int axis = 0; axis < mapping->rank; ++axis)
        offset += indices[axis] * mapping->strides[axis];
    return offset;
}

/** Returns the offset of the n-th element in row-major order, for 0 <= n < size. */
UNI20_INLINE int64_t uni20_mapping_nth(const uni20_mapping *mapping, int64_t n)
{
    int64_t offset = 0;
    for (int axis = mapping->rank - 1; axis > 0; --axis) {
        offset += n % mapping->extents[axis] * mapping->strides[axis];
        n /= mapping->extents[axis];
    }
    return mapping->rank > 0 ? offset + n * mapping->strides[0] : 0;
}

#endif
