/* The library's own way through matrices of any size. Reflectors condense each to a real
 * tridiagonal or bidiagonal matrix, divide and conquer solves that, and the reflectors are applied
 * to the vectors that are kept. Each stage takes the whole list at once. */
#include "base/memory.h"
#include "linalg/condense/condense.h"
#include "linalg/divide/divide.h"
#include "linalg/products/products.h"
#include "linalg/ragged_factorize/list.h"
#include "linalg/ragged_factorize/passes.h"
#include "linalg/reflect/reflect.h"

/* Room for what any stage is told about one task. */
typedef union job {
    uni20__products_job product;
    uni20__tridiagonalize_job tridiagonalize;
    uni20__triangularize_job triangularize;
    uni20__bidiagonalize_job bidiagonalize;
    uni20__tridiagonal_solve_job tridiagonal;
    uni20__bidiagonal_solve_job bidiagonal;
    uni20__reflect_job reflect[2];
} job;

/* A walk through the stages, which either launches them or only notes the room that they need. */
typedef struct walk {
    uni20__factor_list *list;
    const uni20__factor_params *params;
    char *room;     /* NULL to measure */
    int64_t needed; /* the most bytes so far */
} walk;

/* A task that takes the stages. */
typedef struct cursor {
    int64_t number, place; /* in the list, and among the staged tasks */
    const uni20__factor_task *task;
    uni20__staging staging;
    int kept;
} cursor;

#define START                                                                                      \
    {                                                                                              \
        .number = -1, .place = -1                                                                  \
    }

/* After the last task, `place` is their count. */
static bool advance(cursor *at, const walk *w)
{
    const uni20__factor_params *host = &w->list->host;
    ++at->place;
    while (++at->number < host->count) {
        if (!host->verdicts[at->number].staged)
            continue;
        at->task = &host->tasks[at->number];
        at->staging = uni20__task_staging(w->params, at->task);
        at->kept = host->verdicts[at->number].kept;
        return true;
    }
    return false;
}

static uni20_status need(walk *w, int64_t bytes)
{
    w->needed = bytes > w->needed ? bytes : w->needed;
    return UNI20_OK;
}

#define RUN(w, stage, jobs, count)                                                                 \
    ((w)->room ? stage(&(w)->list->op, (w)->params->dtype, jobs, count, (w)->room)                 \
               : need(w, stage##_room((w)->list->blocks.device, (w)->params->dtype, jobs, count)))

static uni20__products_matrix plain(const char *data, int64_t rows)
{
    return (uni20__products_matrix){.data = data, .strides = {1, rows}};
}

static uni20__products_matrix transposed(const char *data, int64_t rows)
{
    return (uni20__products_matrix){.data = data, .strides = {rows, 1}};
}

/* a a^H */
static uni20_status form_densities(walk *w)
{
    uni20__products_job *jobs = w->list->jobs;
    cursor at = START;
    while (advance(&at, w)) {
        const int64_t rows = at.task->rows;
        jobs[at.place] = (uni20__products_job){plain(at.staging.square, rows),
                                               plain(at.staging.work, rows),
                                               transposed(at.staging.work, rows),
                                               rows,
                                               rows,
                                               at.task->columns,
                                               .alpha = 1,
                                               .conjugate_b = true};
    }
    return RUN(w, uni20__products, jobs, at.place);
}

/* a^H times the isometry */
static uni20_status form_remainders(walk *w)
{
    uni20__products_job *jobs = w->list->jobs;
    cursor at = START;
    while (advance(&at, w)) {
        const int64_t rows = at.task->rows, columns = at.task->columns;
        jobs[at.place] =
            (uni20__products_job){plain(uni20__task_factor(w->params, at.task, 1), columns),
                                  transposed(at.staging.work, rows),
                                  plain(uni20__task_factor(w->params, at.task, 0), rows),
                                  columns,
                                  at.kept,
                                  rows,
                                  .alpha = 1,
                                  .conjugate_a = true};
    }
    return RUN(w, uni20__products, jobs, at.place);
}

static char *hermitian_of(const walk *w, const cursor *at)
{
    return w->params->method == UNI20__BY_DENSITY ? at->staging.square : at->staging.work;
}

static uni20_status tridiagonalize(walk *w)
{
    uni20__tridiagonalize_job *jobs = w->list->jobs;
    cursor at = START;
    for (const uni20__staging *s = &at.staging; advance(&at, w);)
        jobs[at.place] = (uni20__tridiagonalize_job){
            hermitian_of(w, &at), s->side, s->side, s->d, s->e, s->taus[0]};
    return RUN(w, uni20__tridiagonalize, jobs, at.place);
}

static uni20_status triangularize(walk *w)
{
    uni20__triangularize_job *jobs = w->list->jobs;
    cursor at = START;
    while (advance(&at, w))
        jobs[at.place] = (uni20__triangularize_job){
            at.staging.work, at.task->rows, at.task->columns, at.task->rows, at.staging.taus[0]};
    return RUN(w, uni20__triangularize, jobs, at.place);
}

static uni20_status bidiagonalize(walk *w)
{
    uni20__bidiagonalize_job *jobs = w->list->jobs;
    cursor at = START;
    for (const uni20__staging *s = &at.staging; advance(&at, w);)
        jobs[at.place] =
            (uni20__bidiagonalize_job){s->work, at.task->rows, s->side,    at.task->rows, s->d,
                                       s->e,    s->taus[0],    s->taus[1], s->square,     s->side};
    return RUN(w, uni20__bidiagonalize, jobs, at.place);
}

static uni20_status condense(walk *w)
{
    const uni20__method method = w->params->method;
    if (method == UNI20__BY_SVD)
        return bidiagonalize(w);
    if (method == UNI20__BY_QR)
        return triangularize(w);
    const uni20_status status = method == UNI20__BY_DENSITY ? form_densities(w) : UNI20_OK;
    return status ? status : tridiagonalize(w);
}

/* Gives their count. */
static int64_t describe_condensed(const walk *w)
{
    cursor at = START;
    for (const uni20__staging *s = &at.staging; advance(&at, w);) {
        int *failed = &w->params->tasks[at.number].failed;
        if (w->params->method == UNI20__BY_SVD)
            ((uni20__bidiagonal_solve_job *)w->list->jobs)[at.place] =
                (uni20__bidiagonal_solve_job){s->side,       s->d,          s->e,    s->values,
                                              s->vectors[0], s->vectors[1], s->side, failed};
        else
            ((uni20__tridiagonal_solve_job *)w->list->jobs)[at.place] =
                (uni20__tridiagonal_solve_job){s->side,       s->d,    s->e,  s->values,
                                               s->vectors[0], s->side, failed};
    }
    return at.place;
}

static int64_t room_to_divide(const walk *w, int64_t first, int64_t count)
{
    const uni20_device *device = w->list->blocks.device;
    const uni20__bidiagonal_solve_job *bidiagonal = w->list->jobs;
    const uni20__tridiagonal_solve_job *tridiagonal = w->list->jobs;
    return w->params->method == UNI20__BY_SVD
               ? uni20__bidiagonal_solve_room(device, bidiagonal + first, count)
               : uni20__tridiagonal_solve_room(device, tridiagonal + first, count);
}

/* A list that would need too much room goes in parts. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves the count. */
static uni20_status divide(const walk *w, int64_t first, int64_t count)
{
    if (count > 1 && room_to_divide(w, first, count) > w->list->shared_bytes) {
        const uni20_status status = divide(w, first, count / 2);
        return status ? status : divide(w, first + count / 2, count - count / 2);
    }
    const uni20__bidiagonal_solve_job *bidiagonal = w->list->jobs;
    const uni20__tridiagonal_solve_job *tridiagonal = w->list->jobs;
    return w->params->method == UNI20__BY_SVD
               ? uni20__bidiagonal_solve(&w->list->op, bidiagonal + first, count, w->room)
               : uni20__tridiagonal_solve(&w->list->op, tridiagonal + first, count, w->room);
}

/* Reflectors that begin `skipped` rows down, on the kept columns of a factor. */
static uni20__reflect_job reflection(const walk *w, const cursor *at, int which,
                                     const char *reflectors, int skipped)
{
    const int64_t rows = which ? at->task->columns : at->task->rows;
    const int64_t offset = skipped * uni20__dtype_size(w->params->dtype);
    return (uni20__reflect_job){.v = reflectors + offset,
                                .tau = at->staging.taus[which],
                                .c = uni20__task_factor(w->params, at->task, which) + offset,
                                .ldv = rows,
                                .ldc = rows,
                                .count = at->kept > 0 ? at->staging.side - skipped : 0,
                                .rows = rows - skipped,
                                .columns = at->kept,
                                .identity = w->params->method == UNI20__BY_QR};
}

static uni20_status form_vectors(walk *w)
{
    const uni20__method method = w->params->method;
    const bool hermitian = method == UNI20__BY_EIGH || method == UNI20__BY_DENSITY;
    uni20__reflect_job *jobs = w->list->jobs, *next = jobs;
    for (cursor at = START; advance(&at, w);) {
        *next++ = reflection(w, &at, 0, hermitian_of(w, &at), hermitian);
        if (method == UNI20__BY_SVD)
            *next++ = reflection(w, &at, 1, at.staging.square, 1);
    }
    const uni20_status status = RUN(w, uni20__reflect, jobs, next - jobs);
    return status || method != UNI20__BY_DENSITY ? status : form_remainders(w);
}

/* No address that is worked out from the host's table is used. */
uni20_status uni20__stages_room(uni20__stage_room *room, uni20__factor_list *list)
{
    *room = (uni20__stage_room){0};
    if (list->counts[UNI20__STAGES] == 0)
        return UNI20_OK;
    uni20__free(list->jobs);
    if (!(list->jobs = uni20__malloc((size_t)list->counts[UNI20__STAGES], sizeof(job))))
        return UNI20_ERROR_OUT_OF_MEMORY;
    walk values = {list, &list->host, NULL, 0}, vectors = values;
    (void)form_vectors(&vectors);
    (void)condense(&values);
    room->vectors = vectors.needed;
    const int64_t count = list->host.method == UNI20__BY_QR ? 0 : describe_condensed(&values);
    for (int64_t i = 0; i < count; ++i)
        (void)need(&values, room_to_divide(&values, i, 1));
    room->least = values.needed;
    (void)need(&values, count > 0 ? room_to_divide(&values, 0, count) : 0);
    room->enough = values.needed;
    return UNI20_OK;
}

static double microseconds_to_condense(const uni20__factor_list *list,
                                       const uni20__factor_task *task)
{
    const uni20_device *device = list->blocks.device;
    const uni20_dtype dtype = list->host.dtype;
    const int64_t m = task->rows, n = task->columns;
    if (list->host.method == UNI20__BY_SVD)
        return uni20__bidiagonalize_microseconds(device, dtype,
                                                 &(uni20__bidiagonalize_job){.m = m, .n = n});
    if (list->host.method == UNI20__BY_QR)
        return uni20__triangularize_microseconds(device, dtype,
                                                 &(uni20__triangularize_job){.m = m, .n = n});
    return uni20__tridiagonalize_microseconds(device, dtype, &(uni20__tridiagonalize_job){.n = m});
}

/* Fitted on an H100. The later stages add a share of the first one's time, and more for a tall
 * matrix. */
double uni20__stages_microseconds(const uni20__factor_list *list, const uni20__factor_task *task)
{
    const int k = uni20__task_rank(task);
    const uni20__reflect_job tall = {.count = k, .rows = task->rows, .columns = k};
    return 1.25 * microseconds_to_condense(list, task) +
           uni20__reflect_tall_microseconds(list->blocks.device, list->host.dtype, &tall);
}

uni20_status uni20__stages_solve(uni20__factor_list *list)
{
    if (list->counts[UNI20__STAGES] == 0)
        return UNI20_OK;
    walk w = {list, &list->device, list->device.workspace + list->shared, 0};
    uni20_status status = uni20__factor_pass(list, UNI20__MEASURE);
    if (!status && !(status = uni20__factor_pass(list, UNI20__LOAD)))
        status = condense(&w);
    if (!status && list->host.method != UNI20__BY_QR)
        status = divide(&w, 0, describe_condensed(&w));
    return status ? status : uni20__factor_pass(list, UNI20__CONCLUDE);
}

uni20_status uni20__stages_vectors(uni20__factor_list *list)
{
    if (list->counts[UNI20__STAGES] == 0 || list->asked->call == UNI20__CALL_SVD_VALUES)
        return UNI20_OK;
    walk w = {list, &list->device, list->device.workspace + list->shared + list->factor_bytes, 0};
    const uni20_status status =
        list->host.method == UNI20__BY_QR ? UNI20_OK : uni20__factor_pass(list, UNI20__EXPAND);
    return status ? status : form_vectors(&w);
}
