#include "ops/reduce/sum_axes_plan.h"

#include "tensor/layout.h"

enum {
    AMPLE_BLOCKS = 2048, /* fill any GPU */
    MOST_BLOCKS = 16384, /* beyond these, a block takes several groups */
    LEAST_TURNS = 4      /* of a thread in a split, each a batch */
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static bool is_summed(const uni20__loop_axis *axis)
{
    return axis->strides[1] == 0;
}

/* Lists the axes of one kind, and gives the product of their extents. */
static int64_t add_axes(uni20__sum_pass *pass, const uni20__loop *loop, const uint8_t *order,
                        bool summed)
{
    int64_t count = 1;
    for (int i = 0; i < loop->rank; ++i) {
        const uni20__loop_axis *axis = &loop->axes[order[i]];
        if (is_summed(axis) == summed) {
            pass->axes[pass->rank++] = (uni20__sum_axis){
                uni20__divisor64_of((uint64_t)axis->extent), axis->strides[0], axis->strides[1]};
            count *= axis->extent;
        }
    }
    return count;
}

/* A warp's bits follow the axes in memory order, so that it reads neighbours. The block's other
 * bits go to the terms, which leaves more groups. But a thread keeps a batch of terms to itself
 * where it can: the cache holds a short sum's line for it, and joining threads is dearer than that.
 */
static void share_threads(uni20__sum_pass *pass, const uni20__loop *loop, const uint8_t *order)
{
    const int own = pass->from_dtype == UNI20_F32 ? 2 * UNI20__SUM_BATCH : UNI20__SUM_BATCH;
    const int wanted = (int)uni20__bits_below((uint64_t)(pass->terms / own / 2 + 1));
    int64_t covered[2] = {1, 1}; /* outputs, terms */
    int taken[2] = {0, 0}, bit = 0;
    pass->term_bits = 0;
    for (int i = 0; i < loop->rank; ++i) {
        const bool summed = is_summed(&loop->axes[order[i]]);
        covered[summed] *= loop->axes[order[i]].extent;
        const int64_t bits =
            smaller(uni20__bits_below((uint64_t)covered[summed]), summed ? wanted : INT64_MAX);
        for (; taken[summed] < bits && bit < UNI20__SUM_WARP_BITS; ++taken[summed])
            pass->term_bits |= (unsigned)summed << bit++;
    }
    /* With outputs to spare, longer sums for each thread cost less than more threads for each sum.
     */
    const bool few_groups = pass->outputs >> taken[0] < MOST_BLOCKS;
    for (; taken[1] < wanted && few_groups && bit < UNI20__SUM_THREAD_BITS; ++taken[1])
        pass->term_bits |= 1U << bit++;
    pass->group = UNI20__SUM_THREADS >> taken[1];
}

void uni20__sum_pass_init(uni20__sum_pass *pass, const uni20__loop *loop)
{
    uint8_t order[UNI20_MAX_RANK];
    uni20__loop_order(order, loop, 0);
    pass->from = loop->data[0];
    pass->to = loop->data[1];
    pass->rank = 0;
    pass->outputs = add_axes(pass, loop, order, false);
    pass->kept_rank = pass->rank;
    pass->terms = add_axes(pass, loop, order, true);
    share_threads(pass, loop, order);
    const int64_t groups = uni20__divide_up(pass->outputs, pass->group);
    pass->blocks = (unsigned)uni20__divide_up(groups, uni20__divide_up(groups, MOST_BLOCKS));
    pass->splits = 1;
    pass->split_stride = 0;
}

static uni20_dtype partial_dtype(const uni20__sum_pass *pass)
{
    return uni20_dtype_is_complex(pass->from_dtype) ? UNI20_C128 : UNI20_F64;
}

unsigned uni20__sum_pass_splits(const uni20__sum_pass *pass, int64_t room)
{
    const int turn = UNI20__SUM_THREADS / pass->group * UNI20__SUM_BATCH;
    const int64_t fitting = room / uni20__dtype_size(partial_dtype(pass)) / pass->outputs;
    const int64_t splits =
        smaller(smaller(AMPLE_BLOCKS / pass->blocks, pass->terms / turn / LEAST_TURNS), fitting);
    return splits > 1 ? (unsigned)splits : 1;
}

/* The partial sums are a dense array of splits by outputs. */
void uni20__sum_pass_split(uni20__sum_pass *first, uni20__sum_pass *second, unsigned splits,
                           char *partial)
{
    *second = (uni20__sum_pass){.from_dtype = partial_dtype(first), .to_dtype = first->to_dtype};
    uni20__loop loop = {.rank = first->kept_rank + 1, .operands = 2, .data = {partial, first->to}};
    int64_t stride = uni20__dtype_size(second->from_dtype);
    for (int a = 0; a < first->kept_rank; ++a) {
        uni20__sum_axis *axis = &first->axes[a];
        loop.axes[a] = (uni20__loop_axis){(int64_t)axis->extent.value, {stride, axis->to}};
        axis->to = stride;
        stride *= loop.axes[a].extent;
    }
    loop.axes[first->kept_rank] = (uni20__loop_axis){splits, {stride, 0}};
    uni20__sum_pass_init(second, &loop);
    first->to = partial;
    first->to_dtype = second->from_dtype;
    first->blocks *= splits;
    first->splits = splits;
    first->split_stride = stride;
}
