/* Loops: the index space that several views share, in as few axes as their strides allow. */
#ifndef UNI20_KERNEL_LOOP_H
#define UNI20_KERNEL_LOOP_H

#include <uni20/span.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__MAX_OPERANDS = 5,
    UNI20__VECTOR_BYTES = 16 /* the widest access */
};

typedef struct uni20__loop_axis {
    int64_t extent;
    int64_t strides[UNI20__MAX_OPERANDS]; /* in bytes */
} uni20__loop_axis;

/* Operand 0 leads: its strides are not negative, and rise from axis to axis. A loop has at least
 * one axis, and only a loop of one axis has an extent below 2. */
typedef struct uni20__loop {
    int rank;
    int operands;
    int64_t size;
    char *data[UNI20__MAX_OPERANDS]; /* the first element visited */
    int element_sizes[UNI20__MAX_OPERANDS];
    uni20__loop_axis axes[UNI20_MAX_RANK]; /* last, so that a copy may stop at `rank` */
} uni20__loop;

/* One view of the loop's shape. */
typedef struct uni20__loop_operand {
    char *data;             /* the element whose indices are all zero */
    const int64_t *strides; /* in elements */
    int element_size;
} uni20__loop_operand;

/* Drops axes of extent 1, turns and sorts the others by operand 0, and merges those that every
 * operand steps through as one. The views are in bounds, so nothing overflows. */
void uni20__loop_init(uni20__loop *loop, int rank, const int64_t *extents,
                      const uni20__loop_operand *operands, int count);

/* Merges each two neighbouring axes that every operand steps through as one. Gives how many are
 * left. */
int uni20__axes_merge(uni20__loop_axis *axes, int count, int operands);

/* The largest element size. */
int uni20__loop_widest(const uni20__loop *loop);

/* Joins each two neighbours into one element, if they are adjacent and aligned in every operand
 * and fit in a vector. Tells whether it did. */
bool uni20__loop_widen(uni20__loop *loop);

/* Whether each of an operand's lines along `axis` starts on a multiple of `bytes`, a power of 2. */
bool uni20__loop_is_aligned(const uni20__loop *loop, int operand, int axis, int bytes);

/* Lists the axes from an operand's fastest to its slowest. Those that it is broadcast along come
 * last, since they move through no memory. */
void uni20__loop_order(uint8_t *order, const uni20__loop *loop, int operand);

UNI20__END_DECLS

#endif
