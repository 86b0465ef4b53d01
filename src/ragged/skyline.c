/* A quick proof that interleaved blocks are apart, for the usual reason: they are rectangles of one
 * matrix. Memory is laid out in lines of some pitch, and the blocks are dropped on it in the order
 * of their addresses. Each must start below all that has landed in its columns. Any pitch makes
 * that sound, and the time follows the blocks' widths instead of their areas. */
#include <stdlib.h>

#include "base/memory.h"
#include "ragged/blocks.h"

static int64_t step_of(const uni20__block *block, int axis)
{
    return block->extents[axis] > 1 ? llabs(block->strides[axis]) : 0;
}

/* The least stride that leaves a gap, or 0. */
static int64_t first_leap(const uni20__block *block)
{
    for (int64_t run = 1;;) {
        int next = -1;
        for (int axis = 0; axis < block->rank; ++axis)
            if (step_of(block, axis) >= run &&
                (next < 0 || step_of(block, axis) < step_of(block, next)))
                next = axis;
        if (next < 0 || step_of(block, next) > run)
            return next < 0 ? 0 : step_of(block, next);
        run *= block->extents[next];
    }
}

/* Gives 0 if no pitch is worth a try. The skyline should not be larger than the blocks. */
static int64_t find_pitch(const uni20__block *const *blocks, int64_t count)
{
    int64_t pitch = 0;
    double elements = 0;
    for (int64_t i = 0; i < count; ++i) {
        if (blocks[i]->dtype != blocks[0]->dtype)
            return 0;
        elements += (double)blocks[i]->size;
        for (int64_t other = first_leap(blocks[i]); other != 0 && other != pitch;) {
            const int64_t rest = pitch % other;
            pitch = other;
            other = rest;
        }
    }
    return (double)pitch <= elements ? pitch : 0;
}

/* `ends` has the element after the last that is taken in each column. A block that is wider than
 * it is large would cost more here than in a bitmap. */
static bool lands(int64_t *ends, int64_t pitch, const uni20__block *block, int64_t first)
{
    int64_t width = 1, height = 1;
    for (int axis = 0; axis < block->rank; ++axis) {
        const int64_t step = step_of(block, axis);
        *(step < pitch || step % pitch != 0 ? &width : &height) +=
            step * (block->extents[axis] - 1);
    }
    if (width > pitch || width / 2 > block->size)
        return false;
    int64_t column = first % pitch;
    for (int64_t top = first; top < first + width; ++top) {
        if (ends[column] > top)
            return false;
        ends[column] = top + height;
        column = column + 1 < pitch ? column + 1 : 0;
    }
    return true;
}

uni20_status uni20__blocks_tile_a_matrix(const uni20__block *const *blocks, int64_t count)
{
    const int64_t pitch = find_pitch(blocks, count), size = uni20__dtype_size(blocks[0]->dtype);
    if (pitch == 0)
        return UNI20_PENDING;
    int64_t *ends = uni20__calloc((size_t)pitch, sizeof *ends), landed = 0;
    if (!ends)
        return UNI20_ERROR_OUT_OF_MEMORY;
    while (landed < count && lands(ends, pitch, blocks[landed],
                                   (int64_t)(blocks[landed]->begin - blocks[0]->begin) / size))
        ++landed;
    uni20__free(ends);
    return landed == count ? UNI20_OK : UNI20_PENDING;
}
