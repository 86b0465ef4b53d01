/* The basis of a Krylov solver, and the launches that change it. Each vector is a buffer of its
 * own, so the caller's function can lease one for writing and another for reading, and can run
 * plans whose offsets count from a buffer's start. */
#include "krylov/solver.h"

#include <inttypes.h>
#include <string.h>

#include "ops/copy/transfer.h"
#include "ops/map/elementwise.h"

enum {
    ELEMENTS_FOR_A_TEAM = 2 * UNI20__EXTEND_THREADS,
    SHARED_BYTES = 48 * 1024, /* what any kernel may have */
    WARP = 32,
    PROGRESS_DOUBLES = sizeof(uni20__krylov_progress) / sizeof(double)
};

static int processors_of(const uni20__solver *solver)
{
    return uni20__op_on_gpu(&solver->op)
               ? uni20__device_properties(uni20__op_device(&solver->op))->processors
               : 1;
}

static int at_most(int64_t wanted, int most)
{
    return wanted < 1 ? 1 : wanted < most ? (int)wanted : most;
}

static uni20_status make_arrays(uni20__solver *solver)
{
    /* A cooperative launch's blocks must all be resident, and one of any size always fits. */
    solver->teams = at_most(solver->size / ELEMENTS_FOR_A_TEAM, processors_of(solver));
    const int64_t count = solver->count, room = solver->most_columns + count, square = room * room;
    const int64_t work = 3 * square + 2 * count * room;
    const int64_t sums = 2 * solver->teams * (solver->excluded + room);
    const int64_t numbers = 2 * square + count * room + work + sums;
    const uni20_status status = uni20__op_memory(&solver->op, &solver->memory,
                                                 (int64_t)sizeof(uni20__krylov_progress) +
                                                     numbers * (int64_t)sizeof(uni20_c128));
    if (status)
        return status;
    uni20__krylov_arrays *arrays = &solver->arrays;
    arrays->progress = (uni20__krylov_progress *)solver->memory->placed.data;
    arrays->projection = (uni20_c128 *)(arrays->progress + 1);
    arrays->kept = arrays->projection + square;
    arrays->results = arrays->kept + square;
    arrays->work = arrays->results + count * room;
    arrays->sums = arrays->work + work;
    arrays->room = (int)room;
    return UNI20_OK;
}

static uni20_status make_vector(uni20__solver *solver, int index)
{
    return solver->vectors[index] ? UNI20_OK
                                  : uni20__op_temporary(&solver->op, &solver->vectors[index],
                                                        solver->starts[0].view, solver->strides);
}

/* What a launch uses of the caller's, besides the solver's own memory. */
typedef struct footprint {
    const uni20__solver *solver;
    const uni20__placed *input, *outputs[UNI20_MAX_KRYLOV_COUNT + 2];
    int output_count;
} footprint;

static void list_footprint(const void *plan, uni20__range_sink *sink)
{
    const footprint *used = plan;
    const uni20__solver *solver = used->solver;
    uni20__list_addresses(sink, solver->memory->placed.begin, solver->memory->placed.end, true);
    for (uni20__own_view *const *each = solver->vectors;
         each < solver->vectors + UNI20__KRYLOV_MOST_VECTORS && *each; ++each)
        uni20__list_addresses(sink, (*each)->placed.begin, (*each)->placed.end, true);
    if (used->input)
        uni20__list_addresses(sink, used->input->begin, used->input->end, false);
    for (int i = 0; i < used->output_count; ++i)
        uni20__list_addresses(sink, used->outputs[i]->begin, used->outputs[i]->end, true);
}

/* The launch names both a kernel and a host routine. */
static uni20_status launch_either(const footprint *used, uni20__launch *launch)
{
    if (uni20__op_on_gpu(&used->solver->op))
        launch->routine = NULL;
    else
        launch->kernel = NULL;
    launch->list_ranges = list_footprint;
    launch->plan = used;
    return uni20__op_launch(&used->solver->op, launch);
}

static uni20_status launch_extend(const uni20__solver *solver, int known, int column, bool random)
{
    uni20__krylov_extend task = {.arrays = solver->arrays,
                                 .size = solver->size,
                                 .dtype = solver->starts[0].view->dtype,
                                 .known = known,
                                 .excluded = solver->excluded,
                                 .column = column,
                                 .random = random,
                                 .unused = solver->tolerance == 0 && column >= 0 &&
                                           uni20__solver_is_spent(solver)};
    for (int i = 0; i <= known; ++i)
        task.vectors[i] = solver->vectors[i]->placed.data;
    uni20__launch launch = {.kernel = UNI20__KRYLOV_KERNEL(extend[task.dtype - UNI20_F32]),
                            .routine = uni20__krylov_extend_host,
                            .params = &task,
                            .params_size = sizeof task,
                            .blocks = (unsigned)solver->teams,
                            .threads = UNI20__EXTEND_THREADS,
                            .cooperative = solver->teams > 1};
    return launch_either(&(footprint){.solver = solver}, &launch);
}

static const uni20__placed *input_of(const uni20__solver *solver, int index)
{
    return index < solver->excluded ? &solver->orthogonal[index]
                                    : &solver->starts[index - solver->excluded];
}

uni20_status uni20__solver_start(uni20__solver *solver, bool random)
{
    uni20__op *op = &solver->op;
    const int first = random ? solver->excluded : 0, end = solver->excluded + solver->count;
    uni20_status status = solver->memory ? UNI20_OK : make_arrays(solver);
    for (int i = first; i < end && !status; ++i)
        status = make_vector(solver, i);
    for (int i = first; i < end && !random; ++i)
        uni20__op_reads(op, input_of(solver, i));
    if (!status)
        status = uni20__op_lease(op);
    for (int i = first; i < end && !status; ++i) {
        if (!random)
            status = uni20__map_copy(op, &solver->vectors[i]->placed, input_of(solver, i));
        if (!status)
            status = launch_extend(solver, i, -1, random);
    }
    solver->columns = 0;
    return uni20__op_release(op, status, NULL);
}

/* The caller's function may have made calls of its own, which change the name in messages. */
static uni20_status apply(const uni20__solver *solver, uni20_tensor y, uni20_tensor x)
{
    y.owner = x.owner = false;
    x.read_only = true;
    uni20__saved_error before, after;
    uni20__error_save(&before);
    const uni20_status status = solver->h.apply(solver->h.context, solver->op.stream, y, x);
    if (!status)
        return uni20__enter(solver->call);
    uni20__error_save(&after);
    uni20__error_restore(&before);
    const bool explained = strcmp(before.message, after.message) != 0;
    return uni20__fail(status, "the operator returned %s at step %" PRId64 "%s%s",
                       uni20_status_name(status), solver->steps, explained ? ": " : "",
                       explained ? after.message : "");
}

uni20_status uni20__solver_step(uni20__solver *solver)
{
    const int column = solver->columns++, x = solver->excluded + column, y = x + solver->count;
    ++solver->steps;
    uni20_status status = make_vector(solver, y);
    if (status ||
        (status = apply(solver, solver->vectors[y]->tensor, solver->vectors[x]->tensor)) ||
        (status = uni20__op_lease(&solver->op)))
        return status;
    return uni20__op_release(&solver->op, launch_extend(solver, y, column, false), NULL);
}

uni20_status uni20__solver_grow(uni20__solver *solver)
{
    const int least = 3 + solver->count, grown = solver->columns + 1 + solver->columns / 3;
    const int goal = solver->tolerance == 0 || solver->steps > 2 * solver->most_columns
                         ? solver->most_columns
                     : grown > least ? grown
                                     : least;
    uni20_status status = UNI20_OK;
    while (!status && solver->columns < goal && !uni20__solver_is_full(solver) &&
           !uni20__solver_is_spent(solver))
        status = uni20__solver_step(solver);
    return status;
}

uni20_status uni20__solver_project(uni20__solver *solver, uni20__launch *launch,
                                   uni20__krylov_projected *problem, int matrices,
                                   const uni20__placed *input)
{
    const int order = solver->columns;
    const size_t bytes =
        (size_t)(matrices * uni20__krylov_pitch(order) + 2) * (size_t)order * sizeof(uni20_c128);
    *problem = (uni20__krylov_projected){.arrays = solver->arrays,
                                         .dtype = solver->starts[0].view->dtype,
                                         .columns = order,
                                         .count = solver->count,
                                         .in_shared = bytes <= SHARED_BYTES,
                                         .tolerance = solver->tolerance};
    launch->params = problem;
    launch->blocks = 1;
    launch->threads = WARP * (unsigned)at_most(uni20__divide_up(launch->threads, WARP),
                                               UNI20__PROJECTED_MOST_THREADS / WARP);
    launch->shared_bytes = problem->in_shared ? bytes : 0;
    if (input)
        uni20__op_reads(&solver->op, input);
    uni20_status status = uni20__op_lease(&solver->op);
    if (!status)
        status = launch_either(&(footprint){.solver = solver, .input = input}, launch);
    return uni20__op_release(&solver->op, status, NULL);
}

uni20_status uni20__solver_fetch(uni20__solver *solver, uni20__krylov_progress *progress)
{
    uni20_tensor view = solver->memory->tensor;
    view.extents[0] = PROGRESS_DOUBLES;
    const uni20__transfer transfer = {.tensor = &view, .array = progress};
    return uni20__transfer_run(solver->op.stream, &transfer, "a temporary");
}

/* The task has its outputs and coefficients. */
static uni20_status launch_combine(const footprint *used, uni20__krylov_combine *task)
{
    const uni20__solver *solver = used->solver;
    task->progress = solver->arrays.progress;
    task->room = solver->arrays.room;
    task->size = solver->size;
    task->dtype = solver->starts[0].view->dtype;
    task->inputs = solver->columns;
    for (int i = 0; i < task->inputs; ++i)
        task->vectors[i] = solver->vectors[solver->excluded + i]->placed.data;
    while (2 << task->shift <= UNI20__COMBINE_THREADS &&
           task->inputs * (2 << task->shift) <= UNI20__COMBINE_TILE)
        ++task->shift;
    uni20__launch launch = {.kernel = UNI20__KRYLOV_KERNEL(combine),
                            .routine = uni20__krylov_combine_host,
                            .params = task,
                            .params_size = sizeof *task,
                            .blocks =
                                (unsigned)at_most(uni20__divide_up(solver->size, 1 << task->shift),
                                                  24 * processors_of(solver)),
                            .threads = UNI20__COMBINE_THREADS};
    return launch_either(used, &launch);
}

uni20_status uni20__solver_compress(uni20__solver *solver, int keep)
{
    uni20__krylov_combine task = {.coefficients = solver->arrays.kept,
                                  .output_dtype = solver->starts[0].view->dtype,
                                  .outputs = keep};
    uni20_status status = uni20__op_lease(&solver->op);
    if (!status)
        status = launch_combine(&(footprint){.solver = solver}, &task);
    uni20__own_view **basis = solver->vectors + solver->excluded;
    for (int i = 0; i < solver->count; ++i) {
        uni20__own_view *pending = basis[solver->columns + i];
        basis[solver->columns + i] = basis[keep + i];
        basis[keep + i] = pending;
    }
    solver->columns = keep;
    return uni20__op_release(&solver->op, status, NULL);
}

uni20__krylov_numbers uni20__krylov_numbers_of(const uni20__placed *placed)
{
    if (!placed->view)
        return (uni20__krylov_numbers){0};
    return (uni20__krylov_numbers){placed->data, placed->size > 1 ? placed->view->strides[0] : 0,
                                   placed->view->dtype};
}

/* An output that does not lie as the basis does goes through a temporary. */
uni20_status uni20__solver_deliver(uni20__solver *solver)
{
    uni20__op *op = &solver->op;
    const int count = solver->count;
    uni20__krylov_combine task = {.coefficients = solver->arrays.results,
                                  .output_dtype = solver->outputs[0].view->dtype,
                                  .outputs = count,
                                  .first_output = solver->columns,
                                  .values = uni20__krylov_numbers_of(&solver->values),
                                  .residuals = uni20__krylov_numbers_of(&solver->residuals)};
    footprint used = {.solver = solver, .output_count = count};
    uni20_status status = UNI20_OK;
    for (int i = 0; i < count && !status; ++i) {
        const uni20__placed *output = &solver->outputs[i];
        uni20__own_view *staged = NULL;
        if (output->size && !uni20__has_strides(output->view, solver->strides))
            status = uni20__op_temporary(op, &staged, output->view, solver->strides);
        used.outputs[i] = staged ? &staged->placed : output;
        task.vectors[task.first_output + i] = used.outputs[i]->data;
        uni20__op_writes(op, output);
    }
    const uni20__placed *numbers[] = {&solver->values, &solver->residuals};
    for (int i = 0; i < 2; ++i)
        if (numbers[i]->view)
            uni20__op_writes(op, used.outputs[used.output_count++] = numbers[i]);
    if (!status && !(status = uni20__op_lease(op)))
        status = launch_combine(&used, &task);
    for (int i = 0; i < count && !status; ++i)
        if (used.outputs[i] != &solver->outputs[i])
            status = uni20__map_copy(op, &solver->outputs[i], used.outputs[i]);
    return uni20__op_release(op, status, NULL);
}
