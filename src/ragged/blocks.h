/* A caller's lists of views, checked, as compact descriptors. Block i of every list forms row i,
 * which is one piece of work: a copy, a product or a factorization. Nothing here knows which. */
#ifndef UNI20_RAGGED_BLOCKS_H
#define UNI20_RAGGED_BLOCKS_H

#include "ops/common/op.h"

enum {
    UNI20__MOST_LISTS = 4
};

/* As a placed view, but it points to its extents and strides, which the caller keeps. */
typedef struct uni20__block {
    uni20_buffer buffer;
    char *data;
    uintptr_t begin, end;
    int64_t size;
    const int64_t *extents, *strides;
    uni20_dtype dtype;
    uint8_t rank;
    bool conjugate;
} uni20__block;

typedef struct uni20__list {
    const char *name; /* NULL for a list that the call lacks; its blocks are all zero */
    const uni20_tensor *views;
    bool written;
} uni20__list;

/* The caller sets all but the last two. */
typedef struct uni20__blocks {
    int64_t count; /* of rows */
    int list_count;
    uni20__list lists[UNI20__MOST_LISTS];
    bool lone;                         /* the call takes single views, so messages give no index */
    const uni20__placed *also_written; /* NULL, or an output of the call that is in no list */
    uni20_device *device;
    uni20__block *rows; /* for uni20__free() */
} uni20__blocks;

static inline uni20__block *uni20__row(const uni20__blocks *blocks, int64_t number)
{
    return blocks->rows + number * blocks->list_count;
}

static inline int64_t uni20__row_of(const uni20__blocks *blocks, const uni20__block *block)
{
    return (block - blocks->rows) / blocks->list_count;
}

/* blocks.c */

uni20_status uni20__blocks_check_count(int64_t count);

/* Checks that a row's views suit each other. A row that fails is checked again, for its message. */
typedef uni20_status uni20__row_check(void *context, const uni20__placed *row, int64_t number);

/* Checks the count, each view and each row, and sets the descriptors. Free them even if it fails.
 */
uni20_status uni20__blocks_read(uni20__blocks *blocks, const uni20_stream *stream,
                                uni20__row_check *check, void *context);

uni20__block uni20__block_of(const uni20__placed *placed);

/* Describes a block as a view, for code that takes one. The view's offset is not set. */
void uni20__block_view(uni20__own_view *view, const uni20__blocks *blocks,
                       const uni20__block *block);

/* What messages call a block, such as "a[3]". */
typedef struct uni20__block_name {
    char text[sizeof "outputs[9223372036854775807]"];
} uni20__block_name;

const char *uni20__block_name_set(uni20__block_name *name, const uni20__blocks *blocks,
                                  const uni20__block *block);

/* Claims every block's buffer, and leases. The op has no other claims yet. */
uni20_status uni20__blocks_lease(uni20__op *op, const uni20__blocks *blocks);

/* survey.c */

/* The blocks that have elements, from the lists that have a bit in `lists`, by address and then by
 * row. For uni20__free(). */
const uni20__block **uni20__blocks_sort(int64_t *count, const uni20__blocks *blocks,
                                        unsigned lists);

/* The bytes that some blocks reach. */
typedef struct uni20__footprint {
    uni20__stretch *stretches; /* for uni20__free(), even after a failure */
    int64_t count;
} uni20__footprint;

typedef enum uni20__sharing {
    UNI20__MAY_OVERLAP,
    UNI20__MAY_REPEAT, /* two blocks are apart, or the very same */
    UNI20__ALL_APART
} uni20__sharing;

/* Finds the footprint of those lists, counted from the address `base`. Refuses blocks that share
 * more than they may. */
uni20_status uni20__blocks_survey(uni20__footprint *footprint, const uni20__blocks *blocks,
                                  unsigned lists, uintptr_t base, uni20__sharing sharing);

/* Whether the footprint holds any of these addresses. */
static inline bool uni20__footprint_meets(const uni20__footprint *footprint, uintptr_t base,
                                          uintptr_t begin, uintptr_t end)
{
    const uni20__stretch other = {(int64_t)(begin - base), (int64_t)(end - base)};
    return begin < end && uni20__stretches_share(footprint->stretches, footprint->count, other) > 0;
}

/* Whether two blocks have the same extents, and the same strides wherever those matter. */
bool uni20__blocks_lie_alike(const uni20__block *a, const uni20__block *b);

/* skyline.c */

/* UNI20_OK if the blocks, which are sorted, are rectangles of one matrix that do not overlap.
 * UNI20_PENDING decides nothing. */
uni20_status uni20__blocks_tile_a_matrix(const uni20__block *const *blocks, int64_t count);

#endif
