/* Small matrices that outnumber the multiprocessors form *crowds*, with an ordinary launch and a
 * small block each. The others share one launch, in *waves* that each fit on the chip. Within a
 * wave the teams are sized to finish together, and matrices that are quicker share a block. */
#include "linalg/condense/plan.h"

#include <stdlib.h>

typedef uni20__condense_setting setting;
typedef uni20__condense_task task;

enum {
    CHUNK = UNI20__CONDENSE_CHUNK,
    WORKERS = UNI20__CONDENSE_THREADS - UNI20__CONDENSE_SCALAR_THREADS,
    MOST_ACROSS = 24 /* blocks across a tall matrix, each of which repeats its rows' vectors */
};

/* Measured on an H100, in microseconds and bytes a microsecond for one multiprocessor. */
static const double lone_latency = 0.55, team_latency = 1.1, trip_latency = 0.4;
static const double chunk_latency = 0.06, spilled_chunk_latency = 0.5;
static const double shared_rate = 190e3, cache_rate = 35e3, mail_rate = 70e3;

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int parts(int whole, int part)
{
    return (whole - 1) / part + 1;
}

static int group_of(const setting *s)
{
    return UNI20__CONDENSE_GROUP_BYTES / s->element_bytes;
}

static int team_size(const task *t)
{
    return t->grid_rows * t->grid_columns;
}

static int64_t vector_bytes(const setting *s, const task *t)
{
    return uni20__condense_vectors(s->form, t) * s->element_bytes;
}

static bool vectors_fit(const setting *s, const task *t)
{
    return UNI20__CONDENSE_SCALAR_BYTES + vector_bytes(s, t) <= s->shared_bytes;
}

/* With the padding that spreads a row over the banks. */
static int64_t group_bytes(const task *t)
{
    return (int64_t)t->tile_rows * UNI20__CONDENSE_GROUP_BYTES + 16;
}

static int64_t shared_bytes(const setting *s, const task *t)
{
    return UNI20__CONDENSE_SCALAR_BYTES + (vectors_fit(s, t) ? vector_bytes(s, t) : 0) +
           (t->tile_columns - t->spilled) / group_of(s) * group_bytes(t);
}

/* Deals the matrix out over a grid of at most down x across blocks. */
static void lay_out(const setting *s, task *t, int down, int across)
{
    const int group = group_of(s), chunks = parts(t->m, CHUNK), groups = parts(t->n, group);
    t->tile_rows = parts(chunks, down) * CHUNK;
    t->tile_columns = parts(groups, across) * group;
    t->grid_rows = parts(t->m, t->tile_rows);
    t->grid_columns = parts(t->n, t->tile_columns);
    t->spilled = t->tile_columns;
    if (vectors_fit(s, t))
        t->spilled -= group * (int)least(t->tile_columns / group,
                                         (s->shared_bytes - shared_bytes(s, t)) / group_bytes(t));
}

static double steps_of(const task *t)
{
    return (double)least(t->m, t->n);
}

static double exchanges_of(const setting *s)
{
    return s->form == UNI20__BIDIAGONAL ? 2 : 1;
}

/* The bytes that a step moves for each element of the matrix, on average as its live part shrinks.
 */
static double traffic_of(const setting *s, const task *t)
{
    const double a = steps_of(t) / t->m, b = steps_of(t) / t->n;
    return (1 + exchanges_of(s)) * s->element_bytes * (1 - (a + b) / 2 + a * b / 3);
}

/* An average step's wait for the mail, for `entries` that have `values` each. */
static double mail_time(const setting *s, double entries, int values)
{
    const double trips = fmax(entries / WORKERS, 1) * parts(values, UNI20__CONDENSE_BATCH);
    return (trips - 1) * trip_latency + entries * values * s->element_bytes / mail_rate;
}

/* The expected time of a task as it is laid out. */
static double time_of(const setting *s, const task *t)
{
    const double rows = t->tile_rows * (1 - steps_of(t) / t->m / 2) + CHUNK / 2.0;
    const double retired = t->tile_columns * steps_of(t) / t->n;
    const double columns = t->tile_columns - retired / 2 + group_of(s) / 2.0;
    const double spilled =
        t->spilled < retired ? 0.5 * t->spilled * t->spilled / retired : t->spilled - retired / 2;
    const double bytes = (1 + exchanges_of(s)) * s->element_bytes * rows;
    double step =
        exchanges_of(s) * (team_size(t) > 1 ? team_latency : lone_latency) +
        bytes * (columns / shared_rate + spilled / cache_rate) +
        rows / CHUNK * (chunk_latency + fmin(t->spilled / retired, 1) * spilled_chunk_latency);
    if (s->form == UNI20__TRIDIAGONAL && team_size(t) > 1)
        step += mail_time(s, rows + columns, 1 + t->grid_rows);
    else if (t->grid_rows > 1)
        step += mail_time(s, columns, 1 + t->grid_rows);
    if (s->form != UNI20__TRIDIAGONAL && t->grid_columns > 1)
        step += mail_time(s, rows, s->form == UNI20__BIDIAGONAL ? 1 + t->grid_columns : 1);
    return steps_of(t) * step;
}

static int most_across(const setting *s, const task *t)
{
    const int groups = parts(t->n, group_of(s));
    return (int)least(t->m < t->n ? groups : least(groups, MOST_ACROSS), s->processors);
}

/* Whether no team could be quicker than one block, for which the task must be laid out. */
static bool is_loner(const setting *s, const task *t)
{
    return !t->spilled && time_of(s, t) <= steps_of(t) * exchanges_of(s) * team_latency;
}

/* Gives the task the quickest grid of at most `blocks`. */
static void choose_grid(const setting *s, task *t, int blocks)
{
    lay_out(s, t, 1, 1);
    double best = time_of(s, t);
    task trial = *t;
    for (int down = (int)least(parts(t->m, CHUNK), blocks); down > 0; down = trial.grid_rows - 1) {
        lay_out(s, &trial, down, 1);
        lay_out(s, &trial, down, (int)least(blocks / trial.grid_rows, most_across(s, t)));
        const double time = time_of(s, &trial);
        if (time < best) {
            best = time;
            *t = trial;
        }
    }
}

/* The smallest team that keeps nearly all of the matrix on the chip, if any does. */
static int least_team(const setting *s, const task *t)
{
    const int64_t needed = (int64_t)t->m * t->n / (s->shared_bytes / s->element_bytes) + 1;
    return t->spilled ? (int)least(most(needed, 2), s->processors) : 1;
}

/* The team that finishes by `deadline`, as near as a smooth estimate can tell. */
static int team_for(const setting *s, const task *t, double deadline)
{
    const double spare = deadline / steps_of(t) - exchanges_of(s) * team_latency;
    const double work = traffic_of(s, t) * t->m * t->n / shared_rate;
    const double size = spare * s->processors > work ? ceil(work / spare) : s->processors;
    return (int)most(most((int64_t)size, 2), least_team(s, t));
}

/* Gives a wave's tasks their first blocks, the quickest first, and returns the blocks taken. With
 * `settle`, it also chooses their grids, and what one team leaves goes to the next. */
static int place(const setting *s, task *tasks, int64_t count, double deadline, int spare,
                 bool settle)
{
    int used = 0, shared_block = 0;
    double load = INFINITY;
    for (task *t = tasks + count; t-- > tasks;) {
        if (!t->spilled && (t->lone_time <= deadline || is_loner(s, t))) {
            if (load + t->lone_time > deadline) {
                shared_block = used++;
                load = 0;
            }
            load += t->lone_time;
            t->first_block = shared_block;
            continue;
        }
        int size = team_for(s, t, deadline);
        if (settle) {
            spare += size;
            choose_grid(s, t, t == tasks ? spare : (int)least(spare, size + size / 4));
            size = team_size(t);
            spare -= size;
        }
        t->first_block = used;
        used += size;
    }
    return used;
}

/* Finds the earliest deadline that the GPU has blocks for. */
static int plan_wave(const setting *s, task *tasks, int64_t count)
{
    double early = 0, late = 0;
    for (int64_t i = 0; i < count; ++i) {
        early = fmax(early, steps_of(&tasks[i]) * lone_latency);
        late += 2 * tasks[i].lone_time + 2 * steps_of(&tasks[i]) * team_latency;
    }
    while (late > 1.02 * early) {
        const double middle = sqrt(early * late);
        *(place(s, tasks, count, middle, 0, false) <= s->processors ? &late : &early) = middle;
    }
    return place(s, tasks, count, late, s->processors - place(s, tasks, count, late, 0, false),
                 true);
}

static void swap(task *a, task *b)
{
    const task kept = *a;
    *a = *b;
    *b = kept;
}

/* Moves to the front the first task and those that fit beside it, and counts them. */
static int64_t fill_wave(const setting *s, task *tasks, int64_t count)
{
    const double span = tasks->lone_time / least_team(s, tasks) + steps_of(tasks) * team_latency;
    double room = s->processors;
    int64_t taken = 0;
    for (int64_t i = 0; i < count && room > 0; ++i) {
        const double share =
            tasks[i].spilled ? least_team(s, &tasks[i]) : fmin(tasks[i].lone_time / span, 1);
        if (share <= room) {
            room -= share;
            swap(&tasks[taken++], &tasks[i]);
        }
    }
    return taken;
}

static int longest_first(const void *left, const void *right)
{
    const task *a = left, *b = right;
    return (a->lone_time < b->lone_time) - (a->lone_time > b->lone_time);
}

static uni20__condense_launch plan_waves(const setting *s, task *tasks, int64_t count)
{
    uni20__condense_launch launch = {.count = count, .threads = UNI20__CONDENSE_THREADS};
    for (int64_t i = 0; i < count; ++i)
        tasks[i].lone_time = time_of(s, &tasks[i]);
    qsort(tasks, (size_t)count, sizeof *tasks, longest_first);
    for (int64_t done = 0, taken; done < count; done += taken) {
        taken = fill_wave(s, tasks + done, count - done);
        launch.blocks = most(launch.blocks, plan_wave(s, tasks + done, taken));
    }
    for (int64_t i = 0; i < count; ++i) {
        launch.shared_bytes = most(launch.shared_bytes, shared_bytes(s, &tasks[i]));
        launch.cooperative |= team_size(&tasks[i]) > 1;
    }
    return launch;
}

/* Moves to the front the tasks that fit `sharers` to a multiprocessor, if they are many. */
static uni20__condense_launch plan_crowd(const setting *s, task *tasks, int64_t count, int sharers)
{
    uni20__condense_launch launch = {.threads = UNI20__CONDENSE_THREADS / sharers, .crowd = true};
    for (int64_t i = 0; i < count; ++i) {
        const int64_t bytes = shared_bytes(s, &tasks[i]);
        if (tasks[i].spilled || bytes > s->shared_bytes / sharers)
            continue;
        launch.shared_bytes = most(launch.shared_bytes, bytes);
        tasks[i].first_block = (int32_t)launch.count;
        swap(&tasks[launch.count++], &tasks[i]);
    }
    launch.blocks = launch.count = launch.count > s->processors ? launch.count : 0;
    return launch;
}

static int64_t mail_bytes(const setting *s, const task *t)
{
    return 2 * uni20__condense_mail_of(s->form, t).end * s->element_bytes;
}

uni20__condense_plan uni20__condense_make_plan(const setting *s, task *tasks, int64_t count,
                                               char *room)
{
    uni20__condense_plan plan = {0};
    for (int64_t i = 0; i < count; ++i)
        lay_out(s, &tasks[i], 1, 1);
    plan.launches[0] = plan_crowd(s, tasks, count, 4);
    int64_t done = plan.launches[0].count;
    plan.launches[1] = plan_crowd(s, tasks + done, count - done, 2);
    done += plan.launches[1].count;
    plan.launches[2] = plan_waves(s, tasks + done, count - done);
    for (task *t = tasks + done; t < tasks + count; ++t) {
        t->mail = room + plan.mail_bytes;
        plan.mail_bytes += mail_bytes(s, t);
    }
    room += plan.mail_bytes;
    for (task *t = tasks + done; t < tasks + count; ++t) {
        t->vectors = vectors_fit(s, t) ? NULL : room;
        room += t->vectors ? team_size(t) * vector_bytes(s, t) : 0;
    }
    return plan;
}

int64_t uni20__condense_room(const setting *s, int64_t m, int64_t n)
{
    task t = {.m = (int32_t)m, .n = (int32_t)n};
    lay_out(s, &t, 1, 1);
    if (is_loner(s, &t))
        return 0;
    const int64_t down = least(parts(t.m, CHUNK), s->processors), across = most_across(s, &t);
    /* A block's entries are at most its even share and one more chunk and group. */
    const int64_t entries = across * m + down * n + (int64_t)s->processors * 3 * CHUNK;
    const int64_t one = vector_bytes(s, &t) / uni20__condense_padded(t.tile_rows + t.tile_columns);
    const int64_t vectors = vectors_fit(s, &t) ? 0 : entries * one;
    t.tile_rows = parts(t.m, (int)down) + 2 * CHUNK;
    t.tile_columns = parts(t.n, (int)across) + 2 * group_of(s);
    t.grid_rows = (int32_t)down;
    t.grid_columns = (int32_t)across;
    return mail_bytes(s, &t) + vectors;
}

double uni20__condense_microseconds(const setting *s, int64_t m, int64_t n)
{
    task t = {.m = (int32_t)m, .n = (int32_t)n};
    choose_grid(s, &t, s->processors);
    return time_of(s, &t);
}
