/* Plans of sums, and other reductions, over axes. The kept axes are numbered as one index, the
 * outputs, and the summed axes as another, the terms; both count in the input's memory order.
 *
 * Finding a term takes a division for each summed axis. So where those are several, a few of them
 * are set apart as a run: a table of offsets, at each of which every term has an element. */
#ifndef UNI20_OPS_SUM_AXES_PLAN_H
#define UNI20_OPS_SUM_AXES_PLAN_H

#include <uni20/dtype.h>
#include <uni20/kernel/tile.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__SUM_THREAD_BITS = 8,
    UNI20__SUM_THREADS = 1 << UNI20__SUM_THREAD_BITS,
    UNI20__SUM_WARP_BITS = 5,
    UNI20__SUM_BATCH = 4, /* terms that a thread loads before it uses the first */
    UNI20__SUM_LONGEST_RUN = 32,
    UNI20__SUM_SHORT_RUN = 4 /* a sum of no more elements is short */
};

/* The elements of a run that a thread loads at once, by their size. */
#define UNI20__SUM_RUN_BATCH(size) ((size) < 16 ? 8 : 4)

/* The short sums that a thread takes at once. */
#define UNI20__SUM_SHORT_BATCH(size) ((size) < 8 ? 4 : 2)

/* Each takes a pass. `totals` joins the totals that the splits of another pass left. */
typedef struct uni20__axes_kernels {
    const void *terms, *runs, *short_sums, *totals;
} uni20__axes_kernels;

/* What the generator makes of a reduction. Its arrays are by the input's dtype, from UNI20_F32 on.
 */
typedef struct uni20__axes_reduction {
    const char *result; /* names it in messages */
    bool real;          /* the result is */
    int parts[4];       /* of a total */
    void (*routines[4])(const void *pass);
    const uni20__axes_kernels *kernels; /* NULL without CUDA */
} uni20__axes_reduction;

typedef struct uni20__sum_axis {
    uni20__divisor64 extent;
    int64_t from, to; /* strides in bytes */
} uni20__sum_axis;

/* A block adds one of `splits` shares of the terms, for a group of neighbouring outputs. */
typedef struct uni20__sum_pass {
    const char *from;
    char *to;
    const uni20__axes_reduction *reduction;
    int instance;           /* in its arrays */
    int from_size, to_size; /* of an element or a total */
    bool conjugate;
    int64_t outputs, terms;
    int kept_rank, rank;
    unsigned term_bits; /* the bits of a thread's index that choose a term; the rest, an output */
    int group;          /* outputs */
    unsigned blocks, splits;
    int64_t split_stride;                /* in `to` */
    int run_length;                      /* 1 without a run, and 0 if there is nothing to sum */
    int64_t run[UNI20__SUM_LONGEST_RUN]; /* in bytes; the last is the largest */
    /* The kept axes, then the summed ones. An extent is at least 2, so they number below 64. */
    uni20__sum_axis axes[UNI20_MAX_RANK];
} uni20__sum_pass;

/* The loop's operands are the input and the output, whose stride is 0 on a summed axis. The caller
 * has set the pass's reduction, instance and `conjugate`. The pass has one split. Uses the loop up.
 */
void uni20__sum_pass_init(uni20__sum_pass *pass, uni20__loop *loop);

static inline bool uni20__sum_pass_is_short(const uni20__sum_pass *pass)
{
    return pass->terms == 1 && pass->run_length <= UNI20__SUM_SHORT_RUN;
}

/* How many splits would keep a GPU busy, if their totals have `room` bytes. */
unsigned uni20__sum_pass_splits(const uni20__sum_pass *pass, int64_t room);

/* Makes `first` leave the totals of its splits at `partial`, for `second` to join. */
void uni20__sum_pass_split(uni20__sum_pass *first, uni20__sum_pass *second, unsigned splits,
                           char *partial);

/* The arithmetic that reads a plan, shared by the kernels and the host loops. */

typedef struct uni20__sum_offsets {
    int64_t from, to;
} uni20__sum_offsets;

/* Where an output, or a term, lies along the axes from `begin` to `end`. */
UNI20_INLINE uni20__sum_offsets uni20__sum_locate(const uni20__sum_axis *axes, int begin, int end,
                                                  int64_t number)
{
    uni20__sum_offsets at = {0, 0};
    uint64_t rest = (uint64_t)number;
    UNI20__ROLLED
    for (int a = begin; a < end; ++a) {
        const int64_t index =
            (int64_t)(a + 1 < end ? uni20__take_index64(&rest, &axes[a].extent) : rest);
        at.from += index * axes[a].from;
        at.to += index * axes[a].to;
    }
    return at;
}

UNI20__END_DECLS

#endif
