/* Plans of sums over axes. The kept axes are numbered as one index, the outputs, and the summed
 * axes as another, the terms; both count in the input's memory order. */
#ifndef UNI20_OPS_SUM_AXES_PLAN_H
#define UNI20_OPS_SUM_AXES_PLAN_H

#include <uni20/dtype.h>
#include <uni20/kernel/tile.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__SUM_THREAD_BITS = 8,
    UNI20__SUM_THREADS = 1 << UNI20__SUM_THREAD_BITS,
    UNI20__SUM_WARP_BITS = 5,
    UNI20__SUM_BATCH = 4 /* terms that a thread loads before it uses the first */
};

typedef struct uni20__sum_axis {
    uni20__divisor64 extent;
    int64_t from, to; /* strides in bytes */
} uni20__sum_axis;

/* A block adds one of `splits` shares of the terms, for a group of neighbouring outputs. */
typedef struct uni20__sum_pass {
    const char *from;
    char *to;
    uni20_dtype from_dtype, to_dtype;
    bool conjugate;
    int64_t outputs, terms;
    int kept_rank, rank;
    unsigned term_bits; /* the bits of a thread's index that choose a term; the rest, an output */
    int group;          /* outputs */
    unsigned blocks, splits;
    int64_t split_stride; /* in `to` */
    /* The kept axes, then the summed ones. An extent is at least 2, so they number below 64. */
    uni20__sum_axis axes[UNI20_MAX_RANK];
} uni20__sum_pass;

/* The loop's operands are the input and the output, whose stride is 0 on a summed axis. The caller
 * has set the pass's dtypes and `conjugate`. The pass has one split. */
void uni20__sum_pass_init(uni20__sum_pass *pass, const uni20__loop *loop);

/* How many splits would keep a GPU busy, if their sums have `room` bytes. */
unsigned uni20__sum_pass_splits(const uni20__sum_pass *pass, int64_t room);

/* Makes `first` leave the sums of its splits at `partial`, for `second` to add up. */
void uni20__sum_pass_split(uni20__sum_pass *first, uni20__sum_pass *second, unsigned splits,
                           char *partial);

/* By the input's dtype, from UNI20_F32 on. Each takes a pass. */
extern void (*const uni20__sum_axes_routines[])(const void *pass);
extern const void *const uni20__sum_axes_kernels[];

/* The arithmetic that reads a plan, shared by the kernels and the host loops. */

typedef struct uni20__sum_offsets {
    int64_t from, to;
} uni20__sum_offsets;

/* Where an output, or a term, lies along the axes from `begin` to `end`. */
UNI20_INLINE uni20__sum_offsets uni20__sum_locate(const uni20__sum_pass *pass, int begin, int end,
                                                  int64_t number)
{
    uni20__sum_offsets at = {0, 0};
    uint64_t rest = (uint64_t)number;
    UNI20__ROLLED
    for (int a = begin; a < end; ++a) {
        const int64_t index =
            (int64_t)(a + 1 < end ? uni20__take_index64(&rest, &pass->axes[a].extent) : rest);
        at.from += index * pass->axes[a].from;
        at.to += index * pass->axes[a].to;
    }
    return at;
}

UNI20__END_DECLS

#endif
