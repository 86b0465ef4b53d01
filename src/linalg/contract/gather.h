/* Planning a gathering contraction: a problem is given a shape, from which all else follows. */
#ifndef UNI20_LINALG_CONTRACT_GATHER_H
#define UNI20_LINALG_CONTRACT_GATHER_H

#include "linalg/contract/gather_params.h"
#include "linalg/contract/rates.h"

enum {
    UNI20__GATHER_AXES = 40
};

/* Strides are in elements. */
typedef struct uni20__problem_axis {
    int64_t extent, strides[UNI20__GATHER_OPERANDS], kind;
} uni20__problem_axis;

/* All that a shape depends on. It has no padding, so that it can be compared as bytes up to the end
 * of its axes. Those are sorted by kind, and then as they will lie in shared memory. */
typedef struct uni20__gather_key {
    uni20__machine machine;
    int32_t dtype, count;
    uni20__problem_axis axes[UNI20__GATHER_AXES];
} uni20__gather_key;

typedef struct uni20__gather_problem {
    uni20__gather_key key;
    uni20__rates rates;
    const uni20__gather_core *cores;
    int size;                          /* of an element, in bytes */
    double sizes[UNI20__GATHER_KINDS]; /* the number of indices */
    double elements[UNI20__GATHER_OPERANDS];
    int ranks[UNI20__GATHER_OPERANDS];
    uint8_t orders[UNI20__GATHER_OPERANDS]
                  [UNI20__GATHER_AXES]; /* an operand's axes, fastest first */
    int crossing; /* the summed axis that is the fastest in the smaller input only, or -1 */
} uni20__gather_problem;

/* What the search chooses. */
typedef struct uni20__gather_shape {
    uint8_t core, stages;
    uint8_t warps; /* the most in a block */
    uint8_t waves; /* how often the slices of a deep sum may fill the GPU; 0 for no slices */
    uint16_t box[UNI20__GATHER_AXES]; /* the extents */
} uni20__gather_shape;

/* How the threads share a box of one operand: they take the first `whole_axes` of its order, and
 * `part` indices of the next. */
typedef struct uni20__gather_share {
    int elements, whole_axes, part, threads, turns;
    int bytes;  /* of the box in shared memory */
    bool fixed; /* it is the same box at every step */
    bool cut;   /* some box reaches beyond the tensor */
} uni20__gather_share;

/* What follows from a shape. */
typedef struct uni20__gather_geometry {
    const uni20__gather_core *core;
    int sizes[UNI20__GATHER_KINDS], units[UNI20__GATHER_KINDS]; /* the depth's units are groups */
    int depth_turns, threads, resident;
    int64_t tiles, chunks, slices, blocks;
    bool countable; /* by the kernel; if not, the shape is only a step on the way to larger boxes */
    bool reuses_stages; /* for the sums, since a block has just one tile */
    int stages_bytes, shared_bytes;
    uni20__gather_share shares[UNI20__GATHER_OPERANDS];
    uni20__gather_layout layouts[UNI20__GATHER_OPERANDS];
} uni20__gather_geometry;

static inline bool uni20__gather_has(int operand, int64_t kind)
{
    static const int lacks[] = {UNI20__GATHER_DEPTH, UNI20__GATHER_COLUMNS, UNI20__GATHER_ROWS};
    return kind != lacks[operand];
}

/* gather_geometry.c */

/* Completes a problem whose key is set. */
void uni20__gather_survey(uni20__gather_problem *problem);

/* The distance, among the indices of its kind, from one index of an axis to the next. `before` is
 * the number of those indices that the earlier axes make. */
int uni20__gather_spacing(const uni20__gather_problem *problem, const uni20__gather_shape *shape,
                          int axis, int before);

/* False if the shape is beyond a limit of the kernel or of the device. */
bool uni20__gather_measure(uni20__gather_geometry *made, const uni20__gather_problem *problem,
                           const uni20__gather_shape *shape);

/* gather_cost.c */

/* An estimate in nanoseconds, which is infinite beyond those limits. */
double uni20__gather_cost(const uni20__gather_problem *problem, const uni20__gather_shape *shape);

/* gather_search.c */

/* Finds a cheap shape, always the same for one problem, and gives its cost. */
double uni20__gather_search(uni20__gather_shape *shape, const uni20__gather_problem *problem);

/* gather_cache.c */

/* The same, from a bounded cache of earlier searches if it can. */
double uni20__gather_recall(uni20__gather_shape *shape, const uni20__gather_problem *problem);

/* gather_describe.c */

/* Sets all but the arguments and `slice_bytes`. */
void uni20__gather_describe(uni20__gather *params, const uni20__gather_problem *problem,
                            const uni20__gather_shape *shape,
                            const uni20__gather_geometry *geometry);

#endif
