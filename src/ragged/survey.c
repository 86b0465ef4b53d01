/* What a list of blocks reaches, and whether any two overlap.
 *
 * Blocks are sorted by address, and only those whose reaches chain together, a cluster, can
 * overlap. Most clusters are rectangles of one matrix, which skyline.c shows to be apart. In any
 * other, comparing each two would take quadratic time, so a large one marks its elements in a
 * bitmap. */
#include "tensor/overlap.h"

#include <string.h>

#include "base/memory.h"
#include "ragged/blocks.h"
#include "ragged/sort.h"

enum {
    SMALL_CLUSTER = 16
};

typedef const uni20__block *member;

typedef struct cluster {
    const uni20__blocks *blocks;
    const member *members;
    int64_t count;
    uintptr_t begin, end;
    int64_t unit; /* the bytes in its narrowest element, which a bit stands for */
} cluster;

static uint64_t address_of(const void *block)
{
    return ((member)block)->begin;
}

static uni20_status fail_pair(const cluster *group, member a, member b)
{
    uni20__block_name names[2];
    return uni20__fail(UNI20_ERROR_OVERLAP, "%s and %s overlap",
                       uni20__block_name_set(&names[0], group->blocks, a < b ? a : b),
                       uni20__block_name_set(&names[1], group->blocks, a < b ? b : a));
}

/* UNI20_PENDING if some pair is too intricate to decide. */
static uni20_status compare_pairs(const cluster *group)
{
    uni20_status status = UNI20_OK;
    for (int64_t j = 1; j < group->count; ++j) {
        uni20__own_view earlier, later;
        uni20__block_view(&later, group->blocks, group->members[j]);
        for (int64_t i = 0; i < j; ++i) {
            uni20__block_view(&earlier, group->blocks, group->members[i]);
            const uni20__overlap found = uni20__overlap_of(&earlier.placed, &later.placed);
            if (found == UNI20__OVERLAPPING)
                return fail_pair(group, group->members[i], group->members[j]);
            if (found == UNI20__UNDECIDED)
                status = UNI20_PENDING;
        }
    }
    return status;
}

/* The address of the bitmap's first bit. */
static uintptr_t origin(const cluster *group)
{
    return group->begin & ~(uintptr_t)(sizeof(uni20_c128) - 1);
}

/* Whether any of the block's elements has a bit set. With `mark`, it sets them all. An element
 * is aligned to its size, so its bits lie in one word. */
static bool meets_marks(uint64_t *bits, const cluster *group, member block, bool mark)
{
    const int size = (int)uni20__dtype_size(block->dtype);
    uni20__loop loop;
    uni20__loop_init(&loop, block->rank, block->extents,
                     &(uni20__loop_operand){block->data, block->strides, size}, 1);
    int64_t indices[UNI20_MAX_RANK] = {0};
    const uint64_t step = (uint64_t)(loop.axes[0].strides[0] / group->unit);
    const uint64_t mask = (UINT64_C(1) << size / group->unit) - 1;
    uint64_t met = 0;
    int64_t offset = (int64_t)((uintptr_t)loop.data[0] - origin(group));
    for (int a = 0; a < loop.rank;) {
        uint64_t bit = (uint64_t)(offset / group->unit);
        for (int64_t i = 0; i < loop.axes[0].extent; ++i, bit += step) {
            met |= bits[bit / 64] >> bit % 64 & mask;
            bits[bit / 64] |= (mark ? mask : 0) << bit % 64;
        }
        for (a = 1; a < loop.rank && ++indices[a] == loop.axes[a].extent; ++a) {
            offset -= (indices[a] - 1) * loop.axes[a].strides[0];
            indices[a] = 0;
        }
        offset += a < loop.rank ? loop.axes[a].strides[0] : 0;
    }
    return met;
}

static uni20_status compare_marks(cluster *group)
{
    for (int64_t i = 0; i < group->count; ++i) {
        const int64_t size = uni20__dtype_size(group->members[i]->dtype);
        group->unit = i == 0 || size < group->unit ? size : group->unit;
    }
    const size_t words = (group->end - origin(group)) / (uintptr_t)group->unit / 64 + 1;
    uint64_t *bits = uni20__calloc(words, sizeof *bits);
    if (!bits)
        return UNI20_ERROR_OUT_OF_MEMORY;
    int64_t later = 0;
    while (later < group->count && !meets_marks(bits, group, group->members[later], true))
        ++later;
    uni20_status status = UNI20_OK;
    if (later < group->count) {
        memset(bits, 0, words * sizeof *bits);
        meets_marks(bits, group, group->members[later], true);
        int64_t earlier = 0;
        while (!meets_marks(bits, group, group->members[earlier], false))
            ++earlier;
        status = fail_pair(group, group->members[earlier], group->members[later]);
    }
    uni20__free(bits);
    return status;
}

static uni20_status check_cluster(cluster *group)
{
    uni20_status status = uni20__blocks_tile_a_matrix(group->members, group->count);
    if (status == UNI20_PENDING && group->count <= SMALL_CLUSTER)
        status = compare_pairs(group);
    return status == UNI20_PENDING ? compare_marks(group) : status;
}

const uni20__block **uni20__blocks_sort(int64_t *count, const uni20__blocks *blocks, unsigned lists)
{
    member *sorted =
        uni20__malloc((size_t)(blocks->count * __builtin_popcount(lists)), sizeof(member));
    if (!sorted)
        return NULL;
    int64_t used = 0;
    uintptr_t last = 0;
    bool in_order = true;
    for (member row = blocks->rows, end = uni20__row(blocks, blocks->count); row < end;
         row += blocks->list_count)
        for (unsigned rest = lists; rest; rest &= rest - 1) {
            const member block = row + __builtin_ctz(rest);
            if (block->size == 0)
                continue;
            sorted[used++] = block;
            in_order &= block->begin >= last;
            last = block->begin;
        }
    if (!in_order && uni20__sort((const void **)sorted, used, address_of)) {
        uni20__free(sorted);
        return NULL;
    }
    *count = used;
    return sorted;
}

bool uni20__blocks_lie_alike(const uni20__block *a, const uni20__block *b)
{
    bool alike = a->rank == b->rank;
    for (int axis = 0; alike && axis < a->rank; ++axis)
        alike = a->extents[axis] == b->extents[axis] &&
                (a->extents[axis] == 1 || a->strides[axis] == b->strides[axis]);
    return alike;
}

/* Gives how many are left. Other blocks that start at one address overlap, so they may stay. */
static int64_t drop_repeats(member *sorted, int64_t count)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < count; ++i)
        if (kept == 0 || sorted[kept - 1]->data != sorted[i]->data ||
            !uni20__blocks_lie_alike(sorted[kept - 1], sorted[i]))
            sorted[kept++] = sorted[i];
    return kept;
}

uni20_status uni20__blocks_survey(uni20__footprint *footprint, const uni20__blocks *blocks,
                                  unsigned lists, uintptr_t base, uni20__sharing sharing)
{
    int64_t count = 0;
    member *sorted = uni20__blocks_sort(&count, blocks, lists);
    *footprint = (uni20__footprint){0};
    if (!sorted)
        return UNI20_ERROR_OUT_OF_MEMORY;
    footprint->stretches = uni20__malloc((size_t)count, sizeof(uni20__stretch));
    uni20_status status = footprint->stretches ? UNI20_OK : UNI20_ERROR_OUT_OF_MEMORY;
    if (sharing == UNI20__MAY_REPEAT)
        count = drop_repeats(sorted, count);
    uni20__stretch *next = footprint->stretches;
    for (int64_t i = 0; i < count && !status;) {
        const int64_t first = i;
        const uintptr_t begin = sorted[i]->begin;
        uintptr_t end = sorted[i]->end;
        while (++i < count && sorted[i]->begin < end)
            end = sorted[i]->end > end ? sorted[i]->end : end;
        if (first == 0 || next[-1].end != (int64_t)(begin - base))
            next++->begin = (int64_t)(begin - base);
        next[-1].end = (int64_t)(end - base);
        if (sharing != UNI20__MAY_OVERLAP && i - first > 1)
            status = check_cluster(&(cluster){blocks, sorted + first, i - first, begin, end, 1});
    }
    footprint->count = status ? 0 : next - footprint->stretches;
    uni20__free(sorted);
    return status;
}
