/* The gathering method of a contraction: its offer, its plan and its launches. */
#include <math.h>

#include "linalg/contract/contraction.h"

enum {
    OUT = UNI20__GATHER_OUT,
    LEFT = UNI20__GATHER_LEFT,
    RIGHT = UNI20__GATHER_RIGHT,
    PLAIN_SHARED_BYTES = 48 * 1024,
    SLICES_OF_A_THREAD = 8 /* that it can read at once */
};

bool uni20__gather_pose(uni20__gather_problem *problem, uni20__contraction *work,
                        const uni20__contraction_choice *choice)
{
    const int left = choice->wide, right = uni20__other_input(left);
    const unsigned kinds[] = {uni20__free_kind(left), uni20__free_kind(right), UNI20__DEPTH,
                              UNI20__BATCH};
    uni20__gather_key *key = &problem->key;
    key->machine = work->machine;
    key->dtype = (int32_t)work->dtype;
    key->count = 0;
    uni20__modes_pack_in_order(work, choice->packed);
    for (int kind = 0; kind < UNI20__GATHER_KINDS; ++kind) {
        uni20__mode_list list;
        uni20__loop_axis merged[UNI20_MAX_RANK];
        uni20__modes_of_kind(&list, work, kinds[kind],
                             kind == UNI20__GATHER_COLUMNS ? right : left);
        const int count = uni20__modes_merge(merged, &list, UNI20__BATCH);
        if (key->count + count > UNI20__GATHER_AXES)
            return false;
        for (const uni20__loop_axis *axis = merged; axis < merged + count; ++axis)
            key->axes[key->count++] = (uni20__problem_axis){
                axis->extent,
                {axis->strides[UNI20__C], axis->strides[left], axis->strides[right]},
                kind};
    }
    uni20__gather_survey(problem);
    return true;
}

/* An overlap is undone by packing the inputs that cause it, or c if that is smaller. */
void uni20__gather_offer(uni20__contraction_choice *choice, uni20__contraction *work)
{
    const unsigned packed = work->lone | work->must_pack;
    const unsigned overlapping =
        packed & UNI20__IN_C ? 0 : work->overlapping & UNI20__DEPTH & ~work->lone;
    int64_t spare = uni20__operand_size(work, UNI20__C);
    for (int k = UNI20__A; k <= UNI20__B && spare >= 0; ++k)
        spare -= overlapping >> k & 1 ? uni20__operand_size(work, k) : 0;
    choice->packed = packed | (spare < 0 ? UNI20__IN_C : overlapping);
    choice->wide = uni20__kind_size(work, UNI20__ROWS) >= uni20__kind_size(work, UNI20__COLUMNS)
                       ? UNI20__A
                       : UNI20__B;
    uni20__gather_problem problem;
    choice->cost = uni20__gather_pose(&problem, work, choice)
                       ? uni20__gather_recall(&choice->shape, &problem)
                       : INFINITY;
}

/* The slices go to dense copies of the output, in its own order. */
static void divert_output(uni20__gather_join *join, uni20__gather_problem *problem, uint32_t slices)
{
    join->size = 1;
    join->slices = slices;
    join->rank = problem->ranks[OUT];
    for (int i = 0; i < join->rank; ++i) {
        uni20__problem_axis *axis = &problem->key.axes[problem->orders[OUT][i]];
        join->axes[i].extent = uni20__divisor32_of((uint32_t)axis->extent);
        join->axes[i].stride = axis->strides[OUT] * problem->size;
        axis->strides[OUT] = join->size;
        join->size *= (uint32_t)axis->extent;
    }
    const int64_t threads = (int64_t)problem->key.machine.processors * 4 * UNI20__GATHER_THREADS;
    for (join->team = 1; join->team < UNI20__GATHER_THREADS &&
                         join->team * SLICES_OF_A_THREAD < slices &&
                         (int64_t)join->team * join->size < threads;)
        join->team *= 2;
}

void uni20__gather_plan(uni20__contraction *work)
{
    uni20__gather *params = &work->gather.params;
    uni20__gather_problem problem;
    uni20__gather_geometry geometry;
    (void)uni20__gather_pose(&problem, work, &work->choice);
    (void)uni20__gather_measure(&geometry, &problem, &work->choice.shape);
    params->slice_bytes = 0;
    if (geometry.slices > 1) {
        divert_output(&work->gather.join, &problem, (uint32_t)geometry.slices);
        params->slice_bytes = (int64_t)work->gather.join.size * problem.size;
    }
    uni20__gather_describe(params, &problem, &work->choice.shape, &geometry);
    work->launch = (uni20__launch){.kernel = geometry.core->kernel,
                                   .routine = uni20__gather_routines[work->dtype - UNI20_F32],
                                   .params_size = sizeof *params,
                                   .blocks = (unsigned)geometry.blocks,
                                   .threads = (unsigned)geometry.threads,
                                   .shared_bytes = (size_t)geometry.shared_bytes};
}

int64_t uni20__gather_room_bytes(const uni20__contraction *work)
{
    const uni20__gather *params = &work->gather.params;
    return work->on_gpu ? params->slices * params->slice_bytes : UNI20__SCRATCH_BYTES;
}

uni20_status uni20__gather_claim(uni20__op *op, const uni20__contraction *work,
                                 uni20__own_view **room)
{
    const int64_t bytes = uni20__gather_room_bytes(work);
    *room = NULL;
    op->wants_scratch |= bytes > 0 && bytes <= UNI20__SCRATCH_BYTES;
    int resident = 0;
    uni20_status status = UNI20_OK;
    if (work->on_gpu && work->launch.shared_bytes + UNI20__GATHER_STATIC_BYTES > PLAIN_SHARED_BYTES)
        status = uni20__kernel_prepare(&resident, uni20__op_device(op), &work->launch);
    return !status && bytes > UNI20__SCRATCH_BYTES ? uni20__op_memory(op, room, bytes) : status;
}

typedef struct gather_run {
    const uni20__contraction *work;
    const uni20__contraction_operands *used;
    char *room;
} gather_run;

static void list_operand(uni20__range_sink *sink, const gather_run *run, int k)
{
    const uni20__contraction *work = run->work;
    int64_t low = 0, high = 1;
    for (const uni20__mode *mode = work->modes; mode < work->modes + work->mode_count; ++mode)
        *(mode->used[k] < 0 ? &low : &high) += (mode->extent - 1) * mode->used[k];
    const int64_t size = uni20__dtype_size(work->dtype);
    sink(run->used->tensors[k].data + low * size, (size_t)((high - low) * size), k == UNI20__C);
}

static void list_output(const gather_run *run, uni20__range_sink *sink)
{
    list_operand(sink, run, UNI20__C);
    uni20__list_scalars(sink, run->used);
}

static void list_boxes(const void *plan, uni20__range_sink *sink)
{
    const gather_run *run = plan;
    list_operand(sink, run, UNI20__A);
    list_operand(sink, run, UNI20__B);
    if (uni20__gather_room_bytes(run->work) > 0)
        sink(run->room, (size_t)uni20__gather_room_bytes(run->work), true);
    if (run->work->gather.params.slices == 1)
        list_output(run, sink);
}

#if UNI20_WITH_CUDA
static void list_join(const void *plan, uni20__range_sink *sink)
{
    const gather_run *run = plan;
    sink(run->room, (size_t)uni20__gather_room_bytes(run->work), false);
    list_output(run, sink);
}

static uni20_status launch_sliced(const uni20__op *op, const uni20__launch *boxes,
                                  uni20__map_arguments *arguments)
{
    const gather_run *run = boxes->plan;
    const uni20_dtype dtype = run->work->dtype;
    uni20__gather_join join = run->work->gather.join;
    join.arguments = *arguments;
    join.arguments.data[LEFT] = run->room;
    *arguments =
        (uni20__map_arguments){.data = {run->room, arguments->data[LEFT], arguments->data[RIGHT]},
                               .flips[RIGHT] = arguments->flips[RIGHT]};
    uni20__element_set(arguments->scalars, dtype, 1, 0);
    const uni20__launch launch = {
        .kernel = uni20__gather_join_kernels[dtype - UNI20_F32],
        .params = &join,
        .params_size = sizeof join,
        .blocks = (unsigned)uni20__divide_up(join.size, UNI20__GATHER_THREADS / join.team),
        .threads = UNI20__GATHER_THREADS,
        .list_ranges = list_join,
        .plan = run};
    const uni20_status status = uni20__op_launch(op, boxes);
    return status ? status : uni20__op_launch(op, &launch);
}
#endif

uni20_status uni20__gather_launch(const uni20__op *op, const uni20__contraction *work,
                                  const uni20__contraction_operands *used,
                                  const uni20__own_view *room)
{
    const gather_run run = {work, used, room ? room->placed.data : op->scratch};
    uni20__gather params = work->gather.params;
    params.arguments = uni20__contraction_arguments(work, used);
    params.host_memory = run.room;
    uni20__launch launch = work->launch;
    launch.params = &params;
    launch.list_ranges = list_boxes;
    launch.plan = &run;
#if UNI20_WITH_CUDA
    if (params.slices > 1)
        return launch_sliced(op, &launch, &params.arguments);
#endif
    return uni20__op_launch(op, &launch);
}
