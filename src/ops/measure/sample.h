/* What the kernels and host loops of uni20_sample() share.
 *
 * One pass sums the squares of each leaf, which is a few rows. A tree of sums is built over the
 * leaves. Each draw then takes a random share of the root's weight, and goes down to the element at
 * which the running weight passes that target. It enters only what is not zero, and where rounding
 * leaves the target beyond the end, it takes the last of those. */
#ifndef UNI20_OPS_MEASURE_SAMPLE_H
#define UNI20_OPS_MEASURE_SAMPLE_H

#include "generated/reduce/reduce_rules.h"
#include "ops/measure/rows.h"
#include "ops/random/random_values.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__SAMPLE_FAN = 32, /* a node's children: one for each thread of a warp */
    UNI20__SAMPLE_MOST_LEAVES = 1 << 19,
    UNI20__SAMPLE_MOST_LEVELS = 5
};

/* In place of every index. */
enum {
    UNI20__SAMPLE_ALL_ZERO = -1,
    UNI20__SAMPLE_NOT_FINITE = -2
};

/* A node is a total of the norm's rule, so no square overflows or underflows. */
typedef struct uni20__sample_level {
    uni20__total *nodes;
    int count;
} uni20__sample_level;

typedef struct uni20__sampling {
    int64_t *draws;
    int64_t count;
    uint64_t seed;
    int64_t leaf_rows;
    int height;                                            /* the root's level */
    uni20__sample_level levels[UNI20__SAMPLE_MOST_LEVELS]; /* from the leaves up */
    uni20__rows rows;
} uni20__sampling;

/* `join` takes two levels, and fills the second from the first. The others take the sampling. */
typedef struct uni20__sample_kernels {
    const void *weigh, *join, *draw;
} uni20__sample_kernels;

/* By dtype, from UNI20_F32 on. A host routine does all the steps. */
extern void (*const uni20__sample_routines[])(const void *sampling);
extern const uni20__sample_kernels uni20__kernels_of_sample[];

/* One past a leaf's last row. */
UNI20_INLINE int64_t uni20__leaf_end(const uni20__sampling *sampling, int leaf)
{
    const int64_t end = (leaf + 1) * sampling->leaf_rows;
    return end < sampling->rows.count ? end : sampling->rows.count;
}

/* True if any of its elements is not zero, even where the weight underflows. */
UNI20_INLINE bool uni20__is_drawable(uni20__total node)
{
    return node.parts[0] != 0 || node.parts[1] != 0 || node.parts[2] != 0;
}

/* The sum of squares, at the scale of the highest part that the root uses. */
UNI20_INLINE double uni20__sample_weight(uni20__total node, uni20__total root)
{
    const double middling = node.parts[0], huge = node.parts[1], tiny = node.parts[2];
    if (root.parts[1] != 0)
        return huge + middling * 0x1p-600 * 0x1p-600;
    return root.parts[0] != 0 ? middling + tiny * 0x1p-600 * 0x1p-600 : tiny;
}

/* What stands for every index if nothing can be drawn, or else 0. */
UNI20_INLINE int uni20__sample_obstacle(uni20__total root)
{
    if (!uni20__is_finite(root.parts[0]) || !uni20__is_finite(root.parts[1]))
        return UNI20__SAMPLE_NOT_FINITE;
    return uni20__is_drawable(root) ? 0 : UNI20__SAMPLE_ALL_ZERO;
}

/* The counter's last word keeps these numbers apart from those of a random fill with that seed. */
UNI20_INLINE double uni20__sample_target(uint64_t seed, int64_t draw, uni20__total root)
{
    const uni20__philox_block counter = {{(uint32_t)draw, (uint32_t)(draw >> 32), 0, 1}};
    const uni20__philox_block block = uni20__philox(counter, seed);
    return uni20__uniform_double((uint64_t)block.words[1] << 32 | block.words[0]) *
           uni20__sample_weight(root, root);
}

UNI20__END_DECLS

#endif
