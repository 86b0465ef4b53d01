/* Contractions with few terms, in one pass over the operands as they lie. */
#include <math.h>
#include <stdlib.h>

#include "linalg/contract/contraction.h"

enum {
    WARP = 32
};

/* A state that is also c is the wide input. Where neither input is small, a warp's rows must be
 * neighbours in c. */
static int choose_wide(const uni20__contraction *work, int64_t m, int64_t n)
{
    if (uni20__is_gate_in_place(work))
        return work->identical & UNI20__IN_A ? UNI20__A : UNI20__B;
    if (m <= UNI20__FUSED_COLUMNS || n <= UNI20__FUSED_COLUMNS)
        return m >= n ? UNI20__A : UNI20__B;
    return uni20__fastest_kind(work) == UNI20__COLUMNS ? UNI20__B : UNI20__A;
}

/* Whether each thread writes just the elements of the input that it has read, as when a gate is
 * applied to a state in place. */
static bool works_in_place(const uni20__contraction *work, const uni20__contraction_choice *choice,
                           int input)
{
    const unsigned columns = uni20__free_kind(uni20__other_input(choice->wide));
    if (!(work->identical >> input & 1) ||
        (!choice->pointwise &&
         (input != choice->wide || uni20__kind_size(work, columns) > UNI20__FUSED_COLUMNS)))
        return false;
    for (const uni20__mode *mode = work->modes; mode < work->modes + work->mode_count; ++mode) {
        const bool one_thread =
            !choice->pointwise && (mode->in == columns || mode->in == UNI20__DEPTH);
        if (!one_thread && mode->given[input] != mode->given[UNI20__C])
            return false;
    }
    return true;
}

static unsigned what_must_be_packed(const uni20__contraction *work,
                                    const uni20__contraction_choice *choice)
{
    unsigned packed = (work->lone & UNI20__DEPTH) | work->must_pack;
    for (int k = UNI20__A; k <= UNI20__B && !work->must_pack; ++k)
        if (work->overlapping >> k & 1 && !works_in_place(work, choice, k))
            packed |= 1U << k;
    return packed;
}

/* Rows go in c's order. Once they fill a warp, the wide input's fastest comes next, so that its
 * neighbours are still in the cache when they are wanted. */
static void favour_input(uni20__mode_list *rows, int input)
{
    int next = 0, fastest = 0;
    for (int64_t size = 1; next < rows->count && size < WARP; ++next)
        size *= rows->modes[next]->extent;
    for (int i = 0; i < rows->count; ++i) {
        const int64_t stride = llabs(rows->modes[i]->used[input]);
        const int64_t least = llabs(rows->modes[fastest]->used[input]);
        fastest = stride != 0 && (least == 0 || stride < least) ? i : fastest;
    }
    for (; fastest > next; --fastest) {
        uni20__mode *mode = rows->modes[fastest];
        rows->modes[fastest] = rows->modes[fastest - 1];
        rows->modes[fastest - 1] = mode;
    }
}

/* The modes that neighbouring threads step through. */
static void list_threads(uni20__mode_list *list, uni20__contraction *work,
                         const uni20__contraction_choice *choice)
{
    uni20__modes_select(list, work, UNI20__IN_C,
                        choice->pointwise ? 0 : 1U << uni20__other_input(choice->wide), UNI20__C);
    if (!choice->pointwise)
        favour_input(list, choice->wide);
}

static double cost_of(uni20__contraction *work, const uni20__contraction_choice *choice)
{
    uni20__mode_list threads;
    list_threads(&threads, work, choice);
    return uni20__fused_cost(work, choice, &threads);
}

void uni20__fused_offer(uni20__contraction_choice *choice, uni20__contraction *work)
{
    choice->cost = INFINITY;
    if (uni20__kind_size(work, UNI20__DEPTH) > UNI20__FUSED_DEPTH || work->lone & work->must_pack)
        return;
    choice->wide = choose_wide(work, uni20__kind_size(work, UNI20__ROWS),
                               uni20__kind_size(work, UNI20__COLUMNS));
    uni20__contraction_choice other = *choice;
    other.pointwise = true;
    choice->packed = what_must_be_packed(work, choice);
    other.packed = what_must_be_packed(work, &other);
    choice->cost = cost_of(work, choice);
    other.cost = cost_of(work, &other);
    const bool in_place = uni20__is_gate_in_place(work) && !(choice->packed & work->identical);
    if (!in_place && other.cost + uni20__packing_cost(work, other.packed) <
                         choice->cost + uni20__packing_cost(work, choice->packed))
        *choice = other;
}

/* What describing the parameters needs throughout. */
typedef struct draft {
    uni20__fused *params;
    int operands[UNI20__FUSED_OPERANDS]; /* the contraction's, in the kernels' order */
    int64_t element_size;
    int axis_count;
} draft;

static uni20__fused_range add_axes(draft *d, const uni20__mode_list *list)
{
    uni20__loop_axis merged[UNI20_MAX_RANK];
    const int count = uni20__modes_merge(merged, list, UNI20__BATCH);
    for (int a = 0; a < count; ++a) {
        uni20__fused_axis *axis = &d->params->axes[d->axis_count++];
        axis->extent = uni20__divisor64_of((uint64_t)merged[a].extent);
        for (int k = 0; k < UNI20__FUSED_OPERANDS; ++k)
            axis->strides.of[k] = merged[a].strides[d->operands[k]] * d->element_size;
    }
    return (uni20__fused_range){uni20__modes_size(list), d->axis_count - count, count};
}

static void add_terms(const draft *d, const uni20__mode_list *list)
{
    uni20__fused *params = d->params;
    params->depth = (int)uni20__modes_size(list);
    for (int term = 0; term < params->depth; ++term) {
        int64_t wide = 0, narrow = 0, rest = term;
        for (int i = 0; i < list->count; ++i) {
            const uni20__mode *mode = list->modes[i];
            wide += rest % mode->extent * mode->used[d->operands[UNI20__FUSED_WIDE]];
            narrow += rest % mode->extent * mode->used[d->operands[UNI20__FUSED_NARROW]];
            rest /= mode->extent;
        }
        params->wide_terms[term] = wide * d->element_size;
        params->narrow_terms[term] = narrow * d->element_size;
    }
}

/* For the pointwise kernel each element of c is a batch of its own. */
static void describe_modes(draft *d, uni20__contraction *work,
                           const uni20__contraction_choice *choice)
{
    uni20__fused *params = d->params;
    uni20__mode_list list;
    uni20__modes_of_kind(&list, work, UNI20__DEPTH, choice->wide);
    add_terms(d, &list);
    uni20__modes_select(&list, work, choice->pointwise ? UNI20__IN_C : UNI20__BATCH, 0, UNI20__C);
    params->batch = add_axes(d, &list);
    params->rows = params->columns = (uni20__fused_range){.size = 1};
    if (choice->pointwise)
        return;
    list_threads(&list, work, choice);
    params->rows = add_axes(d, &list);
    uni20__modes_of_kind(&list, work, uni20__free_kind(uni20__other_input(choice->wide)), UNI20__C);
    params->columns = add_axes(d, &list);
}

#if UNI20_WITH_CUDA
/* The output is real memory, so its blocks are far fewer than a launch can have. */
static void choose_kernel(uni20__launch *launch, uni20__fused *params, int instance, bool pointwise)
{
    launch->threads = UNI20__FUSED_THREADS;
    if (pointwise) {
        launch->kernel = uni20__fused_point_kernels[instance];
        launch->blocks = (unsigned)uni20__divide_up(params->batch.size, UNI20__FUSED_THREADS);
        return;
    }
    const uni20__fused_kernel *kernel = uni20__fused_row_kernels[instance];
    while (kernel->depth < params->depth)
        ++kernel;
    params->row_blocks = (uint32_t)uni20__divide_up(params->rows.size, kernel->rows_per_block);
    params->column_blocks = (uint32_t)uni20__divide_up(params->columns.size, UNI20__FUSED_COLUMNS);
    launch->kernel = kernel->address;
    launch->blocks = params->row_blocks * params->column_blocks * (unsigned)params->batch.size;
}
#endif

void uni20__fused_plan(uni20__contraction *work)
{
    const uni20__contraction_choice *choice = &work->choice;
    const int instance = (int)work->dtype - UNI20_F32;
    uni20__fused *params = &work->fused;
    draft d = {params,
               {UNI20__C, choice->wide, uni20__other_input(choice->wide)},
               uni20__dtype_size(work->dtype),
               0};
    uni20__modes_pack_in_order(work, choice->packed);
    describe_modes(&d, work, choice);
    if (choice->method == UNI20__SCALING)
        params->depth = 0;
    work->launch =
        (uni20__launch){.routine = uni20__fused_routines[instance], .params_size = sizeof *params};
#if UNI20_WITH_CUDA
    choose_kernel(&work->launch, params, instance, choice->pointwise);
#endif
}

typedef struct fused_run {
    uni20__fused params;
    const uni20__contraction_operands *used;
    int64_t element_size;
} fused_run;

static void list_operand(uni20__range_sink *sink, const fused_run *run, int k)
{
    const uni20__fused *params = &run->params;
    const int64_t *terms = k == UNI20__FUSED_WIDE ? params->wide_terms : params->narrow_terms;
    int64_t low = 0, high = 0;
    for (int term = 0; k != UNI20__FUSED_OUT && term < params->depth; ++term) {
        low = terms[term] < low ? terms[term] : low;
        high = terms[term] > high ? terms[term] : high;
    }
    for (int a = 0; a < params->batch.count + params->rows.count + params->columns.count; ++a) {
        const int64_t reach =
            ((int64_t)params->axes[a].extent.value - 1) * params->axes[a].strides.of[k];
        *(reach < 0 ? &low : &high) += reach;
    }
    sink(params->arguments.data[k] + low, (size_t)(high - low + run->element_size),
         k == UNI20__FUSED_OUT);
}

static void list_ranges(const void *plan, uni20__range_sink *sink)
{
    const fused_run *run = plan;
    for (int k = 0; k < (run->params.depth > 0 ? UNI20__FUSED_OPERANDS : 1); ++k)
        list_operand(sink, run, k);
    uni20__list_scalars(sink, run->used);
}

uni20_status uni20__fused_launch(const uni20__op *op, const uni20__contraction *work,
                                 const uni20__contraction_operands *used)
{
    fused_run run = {work->fused, used, uni20__dtype_size(work->dtype)};
    run.params.arguments = uni20__contraction_arguments(work, used);
    uni20__launch launch = work->launch;
    launch.params = &run.params;
    launch.list_ranges = list_ranges;
    launch.plan = &run;
    return uni20__op_launch(op, &launch);
}
