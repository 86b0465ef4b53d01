/* What a list of blocks reaches, and whether any two overlap.
 *
 * Blocks are sorted by address, and only those whose reaches chain together, a cluster, can
 * overlap. Comparing each two would take quadratic time, so a large cluster marks its elements in
 * a bitmap instead. */
#include "tensor/overlap.h"

#include <stdlib.h>

#include "base/memory.h"
#include "ragged/batch.h"

enum {
    SMALL_CLUSTER = 16
};

typedef const uni20__placed *member;

typedef struct cluster {
    const uni20__batch_views *views;
    const member *members;
    int64_t count;
    uintptr_t begin, end;
    int64_t unit; /* the bytes in its narrowest element, which a bit stands for */
} cluster;

static int by_address(const void *left, const void *right)
{
    const member a = *(const member *)left, b = *(const member *)right;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a > b) - (a < b);
}

static uni20_status fail_pair(const cluster *group, member a, member b)
{
    const uni20__batch_views *views = group->views;
    const member first = a < b ? a : b, second = a < b ? b : a;
    const int lists = views->other_lists + 1;
    return uni20__fail(UNI20_ERROR_OVERLAP, "%s[%td] and %s[%td] overlap",
                       views->name ? views->name : first->role, (first - views->placed) / lists,
                       views->name ? views->name : second->role, (second - views->placed) / lists);
}

/* UNI20_PENDING if some pair is too intricate to decide. */
static uni20_status compare_pairs(const cluster *group)
{
    uni20_status status = UNI20_OK;
    for (int64_t j = 1; j < group->count; ++j) {
        for (int64_t i = 0; i < j; ++i) {
            const uni20__overlap found = uni20__overlap_of(group->members[i], group->members[j]);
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
    const int size = (int)uni20__dtype_size(block->view->dtype);
    uni20__loop loop;
    uni20__loop_init(&loop, block->view->rank, block->view->extents,
                     &(uni20__loop_operand){block->data, block->view->strides, size}, 1);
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

static uni20_status compare_marks(const cluster *group)
{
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

static uni20_status check_cluster(const cluster *group)
{
    const uni20_status status =
        group->count <= SMALL_CLUSTER ? compare_pairs(group) : UNI20_PENDING;
    return status == UNI20_PENDING ? compare_marks(group) : status;
}

static void admit(cluster *group, member block)
{
    const int64_t size = uni20__dtype_size(block->view->dtype);
    group->unit = size < group->unit ? size : group->unit;
    group->end = block->end > group->end ? block->end : group->end;
    ++group->count;
}

static void add_stretch(uni20__batch_list *list, const cluster *group)
{
    const uni20__stretch next = {(int64_t)(group->begin - group->views->base),
                                 (int64_t)(group->end - group->views->base)};
    if (list->stretch_count > 0 && list->stretches[list->stretch_count - 1].end == next.begin)
        list->stretches[list->stretch_count - 1].end = next.end;
    else
        list->stretches[list->stretch_count++] = next;
}

const uni20__placed **uni20__batch_sort(int64_t *used, const uni20__batch_views *views,
                                        int64_t count)
{
    member *sorted = uni20__malloc((size_t)count, sizeof(member));
    if (!sorted)
        return NULL;
    *used = 0;
    for (int64_t i = 0; i < count; ++i)
        if (views->placed[i].size > 0)
            sorted[(*used)++] = &views->placed[i];
    qsort(sorted, (size_t)*used, sizeof(member), by_address);
    return sorted;
}

/* Gives how many are left. Other blocks that start at one address overlap, so they may stay. */
static int64_t drop_repeats(member *sorted, int64_t count)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < count; ++i) {
        const member last = kept > 0 ? sorted[kept - 1] : NULL;
        if (!last || last->data != sorted[i]->data ||
            !uni20__same_shape(last->view, sorted[i]->view) ||
            !uni20__has_strides(last->view, sorted[i]->view->strides))
            sorted[kept++] = sorted[i];
    }
    return kept;
}

uni20_status uni20__batch_survey_list(uni20__batch_list *list, const uni20__batch_views *views,
                                      int64_t count, bool written, bool may_repeat)
{
    int64_t used = 0;
    list->stretches = uni20__malloc((size_t)count, sizeof *list->stretches);
    member *sorted = list->stretches ? uni20__batch_sort(&used, views, count) : NULL;
    if (!sorted)
        return UNI20_ERROR_OUT_OF_MEMORY;
    if (written && may_repeat)
        used = drop_repeats(sorted, used);

    uni20_status status = UNI20_OK;
    for (int64_t i = 0; i < used && !status;) {
        cluster group = {views, sorted + i, 0, sorted[i]->begin, sorted[i]->end, INT64_MAX};
        for (; i < used && sorted[i]->begin < group.end; ++i)
            admit(&group, sorted[i]);
        add_stretch(list, &group);
        status = written ? check_cluster(&group) : UNI20_OK;
    }
    uni20__free(sorted);
    return status;
}

/* It may be true where the blocks only interleave. */
static bool needs_staging(const uni20_batch *batch, const uni20__batch_views *views, int list,
                          bool elementwise)
{
    const uni20__batch_list *outputs = &batch->lists[0];
    for (int64_t i = 0; i < batch->count; ++i) {
        const uni20__placed *out = &views[0].placed[i], *in = &views[list].placed[i];
        if (in->size == 0)
            continue;
        const uni20__stretch read = {(int64_t)(in->begin - views[list].base),
                                     (int64_t)(in->end - views[list].base)};
        const bool in_place = elementwise && (int64_t)(out->begin - views[0].base) == read.begin &&
                              uni20__has_strides(out->view, in->view->strides);
        if (!in_place &&
            uni20__stretches_share(outputs->stretches, outputs->stretch_count, read) > 0)
            return true;
    }
    return false;
}

uni20_status uni20__batch_survey(uni20_batch *batch, const uni20__batch_views *views,
                                 const uni20__batch_kind *kind)
{
    uni20_status status = UNI20_OK;
    for (int k = 0; k < batch->list_count && !status; ++k) {
        status = uni20__batch_survey_list(&batch->lists[k], &views[k], batch->count,
                                          k == 0 && kind->writes, kind->products);
        batch->lists[k].needs_staging = k > 0 && needs_staging(batch, views, k, !kind->products);
    }
    return status;
}
