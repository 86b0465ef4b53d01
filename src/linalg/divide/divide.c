/* Plans a list's divide and conquer, and enqueues its steps. */
#include "linalg/divide/divide.h"

#include <stdlib.h>

#include <uni20/config.h>

#include "base/memory.h"
#include "linalg/divide/steps.h"
#include "ragged/table.h"

/* Either kind of jobs. */
typedef struct list {
    const void *jobs;
    int64_t count;
    bool singular;
    const uni20_device *device;
} list;

typedef struct plan {
    uni20__op *op;
    divide_entry *entries; /* on the host */
    divide_params params;
} plan;

static size_t piece_bytes(int rows, bool singular)
{
    return PIECE_DOUBLES(rows, sides(singular)) * sizeof(double);
}

static divide_entry entry_at(const list *all, int64_t i)
{
    uni20__bidiagonal_solve_job job;
    if (all->singular) {
        job = ((const uni20__bidiagonal_solve_job *)all->jobs)[i];
    } else {
        const uni20__tridiagonal_solve_job *x = (const uni20__tridiagonal_solve_job *)all->jobs + i;
        job = (uni20__bidiagonal_solve_job){x->n, x->d, x->e,   x->values,
                                            NULL, x->z, x->ldz, x->failed};
    }
    const tree whole = {(int)job.n,     false,  job.d, job.e, job.values,
                        {job.v, job.u}, job.ld, NULL,  NULL};
    const bool large = (int64_t)piece_bytes(LARGE_PIECE, all->singular) <=
                       uni20__device_properties(all->device)->shared_bytes;
    return (divide_entry){whole, job.failed, depth_for(job.n, large ? LARGE_PIECE : SMALL_PIECE),
                          0};
}

/* A matrix of one piece needs only the check's arrays. */
static int64_t arrays_size(const divide_entry *entry)
{
    return (int64_t)entry->whole.n * (entry->levels ? ROW_DOUBLES : 2);
}

static int64_t entry_bytes(const divide_entry *entry, bool singular)
{
    const int64_t elements =
        entry->levels ? sides(singular) * MATRICES_SIZE((int64_t)entry->whole.n) : 0;
    return (arrays_size(entry) + elements) * (int64_t)sizeof(double);
}

static int64_t room(const list *all)
{
    int64_t bytes = all->count * (int64_t)sizeof(divide_entry);
    for (int64_t i = 0; i < all->count; ++i) {
        const divide_entry entry = entry_at(all, i);
        bytes += entry_bytes(&entry, all->singular);
    }
    return bytes;
}

static void pieces_on_host(const void *params)
{
    const divide_params *p = params;
    double memory[PIECE_DOUBLES(SMALL_PIECE, 2)];
    for (int piece = 0; piece < p->pieces; ++piece)
        solve_piece(p, p->singular, (team){.lanes = 1}, piece, memory);
}

static void step_on_host(const void *params)
{
    const divide_params *p = params;
    for (int piece = 0; piece < p->pieces; ++piece)
        for (int row = 0; row < p->rows; ++row)
            take_step(p, p->singular, (team){.lanes = 1}, piece, row);
}

static void products_on_host(const void *params)
{
    const divide_params *p = params;
    for (int piece = 0; piece < p->pieces; piece += 1 << p->level) {
        const divide_entry entry = entry_of(p, piece);
        const node m = node_above(p, p->singular, &entry, piece);
        for (int side = 0; side < sides(p->singular); ++side)
            for (int j = 0; j < m.size; ++j)
                multiply_column(&m, (team){.lanes = 1}, side, vectors_of(&m, side), j);
    }
}

#if UNI20_WITH_CUDA
#define KERNEL(address) (address)
#else
#define KERNEL(address) NULL
#endif

static uni20_status start(const plan *run, uni20__launch launch)
{
    launch.params = &run->params;
    launch.params_size = sizeof run->params;
    int resident;
    const uni20_status status =
        launch.shared_bytes > 48 << 10
            ? uni20__kernel_prepare(&resident, uni20__op_device(run->op), &launch)
            : UNI20_OK;
    return status ? status : uni20__op_launch(run->op, &launch);
}

static uni20_status launch_pieces(const plan *run)
{
    const divide_params *p = &run->params;
    return start(run, (uni20__launch){.kernel = KERNEL(uni20__divide_pieces_kernels[p->singular]),
                                      .routine = pieces_on_host,
                                      .blocks = (unsigned)p->pieces,
                                      .threads = (unsigned)(p->rows * NARROW_TEAM + 31) / 32 * 32,
                                      .shared_bytes = piece_bytes(p->rows, p->singular)});
}

static uni20_status launch_steps(plan *run, divide_step first, divide_step last, bool wide)
{
    divide_params *p = &run->params;
    const int64_t threads = (int64_t)p->pieces * p->rows * (wide ? WIDE_TEAM : NARROW_TEAM);
    const uni20__launch launch = {.kernel = KERNEL(uni20__divide_step_kernels[p->singular][wide]),
                                  .routine = step_on_host,
                                  .blocks = (unsigned)((threads + STEP_THREADS - 1) / STEP_THREADS),
                                  .threads = STEP_THREADS};
    uni20_status status = UNI20_OK;
    for (p->step = first; !status && p->step <= last; ++p->step)
        status = start(run, launch);
    return status;
}

static uni20_status launch_products(const plan *run)
{
    const divide_params *p = &run->params;
    const int halves = 2 * sides(p->singular) * (p->pieces >> p->level);
    const int tiles = tiles_along(p->rows << (p->level - 1)) * tiles_along(p->rows << p->level);
    return start(run, (uni20__launch){.kernel = KERNEL(uni20__divide_products_kernel),
                                      .routine = products_on_host,
                                      .blocks = (unsigned)(halves * tiles),
                                      .threads = TILE_THREADS});
}

/* Leaves out the matrices that have fewer levels. */
static void select_level(plan *run, int level, int count)
{
    while (run->entries[count - 1].levels < level)
        --count;
    const divide_entry *last = &run->entries[count - 1];
    run->params.count = count;
    run->params.pieces = last->first_piece + (1 << last->levels);
    run->params.level = level;
}

static uni20_status enqueue(plan *run, int count)
{
    const int levels = run->entries[0].levels;
    select_level(run, 0, count);
    uni20_status status = launch_pieces(run);
    for (int level = 1; !status && level <= levels; ++level) {
        select_level(run, level, count);
        status = launch_steps(run, STEP_SORT, STEP_MIX, level > 1);
        status = status ? status : launch_products(run);
    }
    select_level(run, 0, count);
    return status ? status : launch_steps(run, STEP_CHECK_COLUMNS, STEP_CHECK_ROWS, levels > 1);
}

static int by_falling_levels(const void *a, const void *b)
{
    return ((const divide_entry *)b)->levels - ((const divide_entry *)a)->levels;
}

/* The workspace holds the entries, and then each one's arrays and matrices. */
static void lay_out(plan *run, const list *all, char *workspace)
{
    for (int64_t i = 0; i < all->count; ++i)
        run->entries[i] = entry_at(all, i);
    qsort(run->entries, (size_t)all->count, sizeof *run->entries, by_falling_levels);
    int64_t used = all->count * (int64_t)sizeof(divide_entry);
    int pieces = 0;
    for (divide_entry *entry = run->entries; entry < run->entries + all->count; ++entry) {
        entry->whole.arrays = (double *)(workspace + used);
        entry->whole.matrices = entry->whole.arrays + arrays_size(entry);
        const int rows = ((entry->whole.n - 1) >> entry->levels) + 1;
        run->params.rows = rows > run->params.rows ? rows : run->params.rows;
        entry->first_piece = pieces;
        used += entry_bytes(entry, all->singular);
        pieces += 1 << entry->levels;
    }
}

static uni20_status solve(uni20__op *op, const list *all, char *workspace)
{
    if (!all->count)
        return UNI20_OK;
    plan run = {.op = op,
                .entries = uni20__malloc((size_t)all->count, sizeof(divide_entry)),
                .params = {.entries = (const divide_entry *)workspace, .singular = all->singular}};
    if (!run.entries)
        return UNI20_ERROR_OUT_OF_MEMORY;
    lay_out(&run, all, workspace);
    uni20_status status =
        uni20__ragged_send(op, workspace, run.entries, (size_t)all->count * sizeof(divide_entry));
    if (!status)
        status = enqueue(&run, (int)all->count);
    uni20__free(run.entries);
    return status;
}

int64_t uni20__tridiagonal_solve_room(const uni20_device *device,
                                      const uni20__tridiagonal_solve_job *jobs, int64_t count)
{
    return room(&(list){jobs, count, false, device});
}

int64_t uni20__bidiagonal_solve_room(const uni20_device *device,
                                     const uni20__bidiagonal_solve_job *jobs, int64_t count)
{
    return room(&(list){jobs, count, true, device});
}

uni20_status uni20__tridiagonal_solve(uni20__op *op, const uni20__tridiagonal_solve_job *jobs,
                                      int64_t count, char *workspace)
{
    return solve(op, &(list){jobs, count, false, uni20__op_device(op)}, workspace);
}

uni20_status uni20__bidiagonal_solve(uni20__op *op, const uni20__bidiagonal_solve_job *jobs,
                                     int64_t count, char *workspace)
{
    return solve(op, &(list){jobs, count, true, uni20__op_device(op)}, workspace);
}
