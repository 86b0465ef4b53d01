/* Small matrices that outnumber the multiprocessors form *crowds*, with an ordinary launch and a
 * small block each. The others share one launch, in *waves* that each fit on the chip. Within a
 * wave the slowest team gets more blocks while there are any. Matrices that need no team come last,
 * each on the block that will be free first. */
#include "linalg/condense/plan.h"

#include <stdlib.h>

#include "linalg/condense/panels.h"

typedef uni20__condense_setting setting;
typedef uni20__condense_task task;

enum {
    FEWEST_STEPS = 16, /* that repay a round's loading and storing of a matrix */
    LOOK_AHEAD = 32    /* the tasks that a wave passes over, in search of one that fits */
};

/* A round leaves at least this share of the longest task's steps, and the last round fills at most
 * this share of the chip, so that it has blocks to spare for its slowest teams. */
static const double round_ratio = 0.75, fullness = 0.65;
static const double launch_time = 6;

static int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int side_of(const task *t)
{
    return t->m < t->n ? t->m : t->n;
}

static void swap(task *a, task *b)
{
    const task kept = *a;
    *a = *b;
    *b = kept;
}

/* Waves. */

typedef struct schedule {
    const setting *setting;
    task *next;   /* the first task that has no blocks yet */
    task *loners; /* from here on, each is laid out for one block */
    task *end;
    double free_at[UNI20__CONDENSE_MOST_BLOCKS];
} schedule;

/* Moves up the next task and the teams that fit beside it. Gives their end. */
static task *fill_wave(const schedule *plan, int *spare)
{
    task *end = plan->next;
    for (task *t = end; t < plan->loners && t - end < LOOK_AHEAD; ++t) {
        if (uni20__condense_blocks(t) <= *spare) {
            *spare -= uni20__condense_blocks(t);
            swap(end++, t);
        }
    }
    return end;
}

/* Gives the task some of the spare blocks, or all if it takes that to make it quicker. */
static bool grow(const setting *s, task *t, int spare, int busy)
{
    const int had = uni20__condense_blocks(t);
    for (int more = 1 + spare * had / (busy + had); spare > 0; more *= 2) {
        if (uni20__team_improve(s, t, had + (more < spare ? more : spare)))
            return true;
        if (more >= spare)
            break;
    }
    return false;
}

/* Hands the spare blocks to the wave's slowest tasks. The last wave also makes teams of loners that
 * would be slower still, and leaves the others enough blocks. Gives the wave's new end. */
static task *grow_wave(schedule *plan, task *end, int spare)
{
    const bool last = end == plan->loners;
    double lone_work = 0;
    for (const task *t = end; last && t < plan->end; ++t)
        lone_work += t->time;
    for (;;) {
        task *slowest = plan->next;
        for (task *t = slowest; t < end + (last && end < plan->end); ++t)
            slowest = t->time > slowest->time ? t : slowest;
        const bool joins = slowest == end;
        const int had = joins ? 0 : uni20__condense_blocks(slowest);
        const double work = lone_work - (joins ? slowest->time : 0);
        const double reserved = ceil(1.25 * work / slowest->time - 1e-6) + joins;
        if (reserved >= spare || !grow(plan->setting, slowest, spare - (int)reserved,
                                       plan->setting->processors - spare + (int)reserved))
            return end;
        spare -= uni20__condense_blocks(slowest) - had;
        lone_work = work;
        end += joins;
        plan->loners += joins;
    }
}

static void place_wave(schedule *plan)
{
    int spare = plan->setting->processors, block = 0;
    task *end = fill_wave(plan, &spare);
    for (end = grow_wave(plan, end, spare); plan->next < end; ++plan->next) {
        task *t = plan->next;
        double start = 0;
        t->first_block = block;
        for (; block < t->first_block + uni20__condense_blocks(t); ++block)
            start = plan->free_at[block] > start ? plan->free_at[block] : start;
        for (int i = t->first_block; i < block; ++i)
            plan->free_at[i] = start + t->time;
    }
}

static void place_loner(schedule *plan, task *t)
{
    t->first_block = 0;
    for (int i = 1; i < plan->setting->processors && plan->free_at[t->first_block] > 0; ++i)
        if (plan->free_at[i] < plan->free_at[t->first_block])
            t->first_block = i;
    plan->free_at[t->first_block] += t->time;
}

static bool needs_team(const task *t)
{
    return t->spilled || uni20__condense_blocks(t) > 1;
}

static int teams_first_then_longest(const void *left, const void *right)
{
    const task *a = left, *b = right;
    if (needs_team(a) != needs_team(b))
        return needs_team(b) - needs_team(a);
    return (a->time < b->time) - (a->time > b->time);
}

static uni20__condense_launch plan_waves(const setting *s, task *tasks, int64_t count)
{
    uni20__condense_launch launch = {.count = count, .threads = UNI20__CONDENSE_THREADS};
    if (count == 0)
        return launch;
    schedule plan = {.setting = s, .next = tasks, .loners = tasks, .end = tasks + count};
    for (task *t = tasks; t < plan.end; ++t) {
        if (t->spilled)
            uni20__team_choose_least(s, t);
        plan.loners += needs_team(t);
    }
    qsort(tasks, (size_t)count, sizeof *tasks, teams_first_then_longest);
    do
        place_wave(&plan);
    while (plan.next < plan.loners);
    for (task *t = tasks; t < plan.end; ++t) {
        if (t >= plan.loners)
            place_loner(&plan, t);
        launch.blocks = most(launch.blocks, t->first_block + uni20__condense_blocks(t));
        launch.shared_bytes = most(launch.shared_bytes, uni20__team_shared_bytes(s, t));
        launch.cooperative |= uni20__condense_blocks(t) > 1;
    }
    return launch;
}

/* Moves to the front the tasks that fit `sharers` to a multiprocessor, if they are many. */
static uni20__condense_launch plan_crowd(const setting *s, task *tasks, int64_t count, int sharers)
{
    uni20__condense_launch launch = {.threads = UNI20__CONDENSE_THREADS / sharers, .crowd = true};
    for (int64_t i = 0; count > s->processors && i < count; ++i) {
        const int64_t bytes = uni20__team_shared_bytes(s, &tasks[i]);
        if (tasks[i].spilled || bytes > s->shared_bytes / sharers)
            continue;
        launch.shared_bytes = most(launch.shared_bytes, bytes);
        tasks[i].first_block = (int32_t)launch.count;
        swap(&tasks[launch.count++], &tasks[i]);
    }
    launch.blocks = launch.count = launch.count > s->processors ? launch.count : 0;
    return launch;
}

/* Rounds. A round's *level* is the number of steps that it leaves to each of its tasks. */

static int steps_down_to(const task *t, int level)
{
    return t->spilled && side_of(t) - level >= FEWEST_STEPS ? side_of(t) - level : 0;
}

/* Whether the matrices that need teams would fit in one wave, after a round to this level. */
static bool fits_after(const setting *s, const task *tasks, int64_t count, int level)
{
    double elements = 0;
    for (const task *t = tasks; t < tasks + count; ++t) {
        const int steps = steps_down_to(t, level);
        elements += t->spilled ? (double)(t->m - steps) * (t->n - steps) : 0;
    }
    return elements * s->element_bytes <= fullness * s->processors * (double)s->shared_bytes;
}

/* Zero if this is the last round. Each task is laid out for one block. */
static int choose_level(const setting *s, const task *tasks, int64_t count)
{
    int top = 0;
    for (const task *t = tasks; t < tasks + count; ++t)
        top = t->spilled && side_of(t) > top ? side_of(t) : top;
    int low = (int)(round_ratio * top), high = top - FEWEST_STEPS;
    if (low > high || fits_after(s, tasks, count, top))
        return 0;
    while (low < high) {
        const int middle = (low + high + 1) / 2;
        if (fits_after(s, tasks, count, middle))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Moves to the front the tasks that take steps in this round, and counts them. */
static int64_t choose_steps(const setting *s, task *tasks, int64_t count)
{
    const int level = choose_level(s, tasks, count);
    if (level == 0)
        return count;
    int64_t taken = 0;
    for (task *t = tasks; t < tasks + count; ++t) {
        t->steps = steps_down_to(t, level);
        if (t->steps)
            swap(&tasks[taken++], t);
    }
    return taken;
}

/* A round of the tasks that start in panels, which may be none. */
static uni20__condense_round plan_panels(const setting *s, task *tasks, int64_t count, char *room)
{
    uni20__condense_round round = {0};
    for (task *t = tasks; t < tasks + count; ++t) {
        if (!uni20__panel_lay_out(s, t))
            continue;
        t->mail = room + round.mail_bytes;
        round.mail_bytes += uni20__panel_mail_bytes(s, t);
        swap(&tasks[round.count++], t);
    }
    round.launches[0] = (uni20__condense_launch){.count = round.count,
                                                 .blocks = s->processors,
                                                 .shared_bytes = uni20__panel_shared_bytes(s),
                                                 .threads = UNI20__CONDENSE_THREADS,
                                                 .cooperative = true,
                                                 .in_panels = true};
    return round;
}

uni20__condense_round uni20__condense_plan_round(const setting *s, task *tasks, int64_t count,
                                                 char *room)
{
    uni20__condense_round round = plan_panels(s, tasks, count, room);
    if (round.count)
        return round;
    for (task *t = tasks; t < tasks + count; ++t) {
        t->steps = side_of(t);
        t->mail = t->vectors = NULL;
        uni20__team_lay_out(s, t, 1, 1);
    }
    round.launches[0] = plan_crowd(s, tasks, count, 4);
    int64_t done = round.launches[0].count;
    round.launches[1] = plan_crowd(s, tasks + done, count - done, 2);
    done += round.launches[1].count;
    round.launches[2] = plan_waves(s, tasks + done, choose_steps(s, tasks + done, count - done));
    round.count = done + round.launches[2].count;
    for (task *t = tasks + done; t < tasks + round.count; ++t) {
        t->mail = room + round.mail_bytes;
        round.mail_bytes += uni20__team_mail_bytes(s, t);
    }
    room += round.mail_bytes;
    for (task *t = tasks + done; t < tasks + round.count; ++t) {
        const int64_t bytes = uni20__team_vector_bytes(s, t);
        t->vectors = bytes ? room : NULL;
        room += bytes;
    }
    return round;
}

static void skip_steps(const setting *s, task *t)
{
    const int64_t k = t->steps, size = s->element_bytes;
    t->m -= t->steps;
    t->n -= t->steps;
    t->a += k * (t->lda + 1) * size;
    t->tau += k * size;
    if (s->form != UNI20__TRIANGULAR) {
        t->d += k;
        t->e += k;
    }
    if (s->form == UNI20__BIDIAGONAL) {
        t->right += k * (t->ld_right + 1) * size;
        t->right_tau += k * size;
    }
}

int64_t uni20__condense_remainder(const setting *s, task *tasks, int64_t count,
                                  const uni20__condense_round *round)
{
    int64_t left = 0;
    for (int64_t i = 0; i < count; ++i) {
        if (i < round->count && !uni20__condense_stops_early(&tasks[i]))
            continue;
        if (i < round->count)
            skip_steps(s, &tasks[i]);
        tasks[left++] = tasks[i];
    }
    return left;
}

int64_t uni20__condense_room(const setting *s, int64_t m, int64_t n)
{
    return most(uni20__panel_room(s, m, n), uni20__team_room(s, m, n));
}

double uni20__condense_microseconds(const setting *s, int64_t m, int64_t n)
{
    double time = 0;
    for (task t = {.m = (int32_t)m, .n = (int32_t)n}; side_of(&t); t.m -= t.steps, t.n -= t.steps) {
        if (!uni20__panel_lay_out(s, &t)) {
            t.steps = side_of(&t);
            uni20__team_lay_out(s, &t, 1, 1);
            choose_steps(s, &t, 1);
            uni20__team_lay_out(s, &t, 1, 1);
            uni20__team_improve(s, &t, s->processors);
        }
        time += launch_time + t.time;
    }
    return time;
}
