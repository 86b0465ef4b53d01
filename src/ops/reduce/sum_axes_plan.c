#include "ops/reduce/sum_axes_plan.h"

enum {
    AMPLE_BLOCKS = 2048, /* fill any GPU */
    MOST_BLOCKS = 16384, /* beyond these, a block takes several groups */
    LEAST_SHARE = 16     /* elements, of a thread in a split */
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
        if (is_summed(axis) == summed && axis->extent > 1) {
            pass->axes[pass->rank++] = (uni20__sum_axis){
                uni20__divisor64_of((uint64_t)axis->extent), axis->strides[0], axis->strides[1]};
            count *= axis->extent;
        }
    }
    return count;
}

/* Chooses the factor that each axis gives to the run, from the slowest summed axis on, and gives
 * their product. Beyond one batch, the run leaves enough terms for a warp to read neighbours. */
static int choose_factors(int *factors, const uni20__loop *loop, const uint8_t *order,
                          int64_t terms, int batch)
{
    const int64_t spare = smaller(terms >> UNI20__SUM_WARP_BITS, UNI20__SUM_LONGEST_RUN);
    const int64_t most = spare > batch ? spare : batch;
    int length = 1;
    for (int i = loop->rank; i-- > 0;) {
        const uni20__loop_axis *axis = &loop->axes[order[i]];
        factors[i] = is_summed(axis) ? (int)smaller(most / length, axis->extent) : 1;
        while (axis->extent % factors[i] != 0)
            --factors[i];
        length *= factors[i];
    }
    return length;
}

/* Moves a run out of the loop's summed axes, if it takes them all, or saves divisions and fills
 * most of a batch. */
static void take_run(uni20__sum_pass *pass, uni20__loop *loop, const uint8_t *order)
{
    int64_t terms = 1;
    int summed_rank = 0, factors[UNI20_MAX_RANK];
    for (int a = 0; a < loop->rank; ++a) {
        summed_rank += is_summed(&loop->axes[a]);
        terms *= is_summed(&loop->axes[a]) ? loop->axes[a].extent : 1;
    }
    const int batch = UNI20__SUM_RUN_BATCH(pass->from_size);
    const int length = choose_factors(factors, loop, order, terms, batch);
    if (length < terms && (summed_rank < 2 || 2 * length <= batch))
        return;
    for (int i = 0; i < loop->rank; ++i) {
        uni20__loop_axis *axis = &loop->axes[order[i]];
        const int before = pass->run_length;
        axis->extent /= factors[i];
        pass->run_length *= factors[i];
        for (int j = before; j < pass->run_length; ++j)
            pass->run[j] = pass->run[j - before] + axis->extent * axis->strides[0];
    }
}

/* A warp's bits follow the axes in memory order, so that it reads neighbours. The block's other
 * bits go to the terms, which leaves more groups. But a thread keeps a batch of terms to itself
 * where it can: the cache holds a short sum's line for it, and joining threads is dearer than that.
 */
static void share_threads(uni20__sum_pass *pass, const uni20__loop *loop, const uint8_t *order)
{
    const int batch = pass->from_size == sizeof(float) ? 2 * UNI20__SUM_BATCH : UNI20__SUM_BATCH;
    const int own = pass->run_length > 1 ? 1 : batch;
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

static void init(uni20__sum_pass *pass, uni20__loop *loop, bool may_have_run)
{
    uint8_t order[UNI20_MAX_RANK];
    uni20__loop_order(order, loop, 0);
    pass->from = loop->data[0];
    pass->to = loop->data[1];
    pass->from_size = loop->element_sizes[0];
    pass->to_size = loop->element_sizes[1];
    pass->run_length = 1;
    pass->run[0] = 0;
    if (may_have_run)
        take_run(pass, loop, order);
    pass->rank = 0;
    pass->outputs = add_axes(pass, loop, order, false);
    pass->kept_rank = pass->rank;
    pass->terms = add_axes(pass, loop, order, true);
    share_threads(pass, loop, order);
    if (uni20__sum_pass_is_short(pass))
        pass->group *= UNI20__SUM_SHORT_BATCH(pass->from_size);
    const int64_t groups = uni20__divide_up(pass->outputs, pass->group);
    pass->blocks = (unsigned)uni20__divide_up(groups, uni20__divide_up(groups, MOST_BLOCKS));
    pass->splits = 1;
    pass->split_stride = 0;
}

void uni20__sum_pass_init(uni20__sum_pass *pass, uni20__loop *loop)
{
    init(pass, loop, true);
}

static int total_size(const uni20__sum_pass *pass)
{
    return pass->reduction->parts[pass->instance] * (int)sizeof(double);
}

unsigned uni20__sum_pass_splits(const uni20__sum_pass *pass, int64_t room)
{
    const int64_t each = pass->terms >> __builtin_popcount(pass->term_bits);
    const int64_t worthwhile = smaller(each, each * pass->run_length / LEAST_SHARE);
    const int64_t fitting = room / total_size(pass) / pass->outputs;
    const int64_t splits = smaller(smaller(AMPLE_BLOCKS / pass->blocks, worthwhile), fitting);
    return splits > 1 ? (unsigned)splits : 1;
}

/* The totals are a dense array of splits by outputs. */
void uni20__sum_pass_split(uni20__sum_pass *first, uni20__sum_pass *second, unsigned splits,
                           char *partial)
{
    *second = (uni20__sum_pass){.reduction = first->reduction, .instance = first->instance};
    uni20__loop loop = {.rank = first->kept_rank + 1,
                        .operands = 2,
                        .data = {partial, first->to},
                        .element_sizes = {total_size(first), first->to_size}};
    int64_t stride = total_size(first);
    for (int a = 0; a < first->kept_rank; ++a) {
        uni20__sum_axis *axis = &first->axes[a];
        loop.axes[a] = (uni20__loop_axis){(int64_t)axis->extent.value, {stride, axis->to}};
        axis->to = stride;
        stride *= loop.axes[a].extent;
    }
    loop.axes[first->kept_rank] = (uni20__loop_axis){splits, {stride, 0}};
    init(second, &loop, false);
    first->to = partial;
    first->to_size = second->from_size;
    first->blocks *= splits;
    first->splits = splits;
    first->split_stride = stride;
}
