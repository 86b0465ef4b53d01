#include "linalg/condense/team.h"

typedef uni20__condense_setting setting;
typedef uni20__condense_task task;

enum {
    CHUNK = UNI20__CONDENSE_CHUNK,
    WORKERS = UNI20__CONDENSE_THREADS - UNI20__CONDENSE_SCALAR_THREADS,
    LONER_BYTES = 36 * 1024, /* no team would be quicker than one block */
    LEAST_SHARE = 8 * 1024,  /* of the matrix, for each block; this bounds the team's workspace */
    MOST_ACROSS = 24 /* blocks across a tall matrix, each of which repeats its rows' vectors */
};

/* The microseconds that each of these adds to a step, fitted to times on an H100. A *piece* is a
 * chunk of a group. */
typedef struct costs {
    double step, is_complex, is_single, is_loose;
    double down, across; /* an exchange in that direction */
    double block, many_terms, mail_kilobyte, extra_trip;
    double chunk, piece, complex_piece, cached_piece, uncached_piece;
    double idle_warps; /* for a chunk, when too few groups have spilled to hide memory's latency */
} costs;

static const costs costs_by_form[] = {
    [UNI20__TRIANGULAR] = {0.55, 0.12, 0.24, 0.54, 0.24, 0.17, 0, 0.09, 0.012, 0.28, 0.0097, 0.022,
                           0.0026, 0.078, 0.16, 0.27},
    [UNI20__BIDIAGONAL] = {0.77, 0.2, 0.43, 0.61, 0.54, 0.38, 0.0011, 0.17, 0, 0.27, 0.082, 0.036,
                           0.014, 0.087, 0.18, 0.57},
    [UNI20__TRIDIAGONAL] = {0.57, 0.15, 0.32, 0.85, 0.45, 0, 0.0037, 0.12, 0.018, 0, 0.017, 0.024,
                            0.0067, 0.085, 0.16, 0.26},
};
static const double start_time = 5, loaded_piece_time = 0.04;

static int least(int64_t a, int64_t b)
{
    return (int)(a < b ? a : b);
}

static double lower(double a, double b)
{
    return a < b ? a : b;
}

static int parts(int whole, int part)
{
    return (whole - 1) / part + 1;
}

static int group_of(const setting *s)
{
    return UNI20__CONDENSE_GROUP_BYTES / s->element_bytes;
}

static int64_t block_vector_bytes(const setting *s, const task *t)
{
    return uni20__condense_vectors(s->form, t) * s->element_bytes;
}

static bool vectors_fit(const setting *s, const task *t)
{
    return UNI20__CONDENSE_SCALAR_BYTES + block_vector_bytes(s, t) <= s->shared_bytes;
}

/* With the padding that spreads a row over the banks. */
static int64_t group_bytes(const task *t)
{
    return (int64_t)t->tile_rows * UNI20__CONDENSE_GROUP_BYTES + 16;
}

int64_t uni20__team_shared_bytes(const setting *s, const task *t)
{
    return UNI20__CONDENSE_SCALAR_BYTES + (vectors_fit(s, t) ? block_vector_bytes(s, t) : 0) +
           (t->tile_columns - t->spilled) / group_of(s) * group_bytes(t);
}

int64_t uni20__team_mail_bytes(const setting *s, const task *t)
{
    return 2 * uni20__condense_mail_of(s->form, t).end * s->element_bytes;
}

int64_t uni20__team_vector_bytes(const setting *s, const task *t)
{
    return vectors_fit(s, t) ? 0 : uni20__condense_blocks(t) * block_vector_bytes(s, t);
}

/* An exchange for `entries` rows or columns of a block, each of which reads `values`. */
static double mail_time(const setting *s, double entries, int values)
{
    const costs *c = &costs_by_form[s->form];
    const double turns = entries > 0.6 * WORKERS ? entries / WORKERS + 0.4 : 1;
    return (values > 5) * c->many_terms +
           (turns * parts(values, UNI20__CONDENSE_BATCH) - 1) * c->extra_trip +
           entries * values * s->element_bytes / 1e3 * c->mail_kilobyte;
}

/* A pass over `chunks` of the groups that stay in the matrix. They are the first to retire. */
static double spill_time(const setting *s, const task *t, double chunks, double retired)
{
    const costs *c = &costs_by_form[s->form];
    const double columns =
        t->spilled < retired ? 0.5 * t->spilled * t->spilled / retired : t->spilled - retired / 2;
    const double pieces = (chunks - 0.5) * columns / group_of(s); /* retired rows are not read */
    const double bytes = pieces * uni20__condense_blocks(t) * CHUNK * UNI20__CONDENSE_GROUP_BYTES;
    const double missed = fmax(lower(2 * bytes / (double)(s->l2_bytes + 1) - 1, 1), 0);
    const double idle = lower(t->spilled / retired, 1) * fmax(1 - columns / group_of(s) / 8, 0);
    return pieces * (c->cached_piece + missed * c->uncached_piece) + chunks * idle * c->idle_warps;
}

/* The steps' time is taken to be that of a step over the tile's average live part. */
static double time_of(const setting *s, const task *t)
{
    const costs *c = &costs_by_form[s->form];
    const bool is_complex = uni20_dtype_is_complex(s->dtype);
    const int blocks = uni20__condense_blocks(t), group = group_of(s);
    const double rows =
        lower(t->tile_rows * (1 - 0.5 * t->steps / t->m) + CHUNK / 2.0, t->tile_rows);
    const double retired = (double)t->tile_columns * t->steps / t->n;
    const double columns = lower(t->tile_columns - (retired - group) / 2, t->tile_columns);
    const double chunks = rows / CHUNK;
    double step =
        c->step + is_complex * c->is_complex +
        (s->element_bytes == 4 << is_complex) * c->is_single +
        !uni20__condense_is_snug(s->form, t, UNI20__CONDENSE_THREADS) * c->is_loose +
        blocks * c->block +
        chunks * (c->chunk + columns / group * (c->piece + is_complex * c->complex_piece));
    if (t->spilled)
        step += spill_time(s, t, chunks, retired);
    const bool symmetric = s->form == UNI20__TRIDIAGONAL;
    if (symmetric ? blocks > 1 : t->grid_rows > 1)
        step += c->down + mail_time(s, columns + symmetric * rows, 1 + t->grid_rows);
    if (!symmetric && t->grid_columns > 1)
        step +=
            c->across + mail_time(s, rows, s->form == UNI20__BIDIAGONAL ? 1 + t->grid_columns : 1);
    const double loaded = (double)t->tile_rows / CHUNK * (t->tile_columns - t->spilled) / group;
    return start_time + loaded * loaded_piece_time * (1 + uni20__condense_stops_early(t)) +
           t->steps * step;
}

void uni20__team_lay_out(const setting *s, task *t, int down, int across)
{
    const int group = group_of(s), chunks = parts(t->m, CHUNK), groups = parts(t->n, group);
    t->tile_rows = parts(chunks, down) * CHUNK;
    t->tile_columns = parts(groups, across) * group;
    t->grid_rows = parts(t->m, t->tile_rows);
    t->grid_columns = parts(t->n, t->tile_columns);
    t->spilled = t->tile_columns;
    if (vectors_fit(s, t))
        t->spilled -=
            group * least(t->tile_columns / group,
                          (s->shared_bytes - uni20__team_shared_bytes(s, t)) / group_bytes(t));
    t->time = time_of(s, t);
}

static int most_blocks(const setting *s, const task *t)
{
    return least((int64_t)t->m * t->n / (LEAST_SHARE / s->element_bytes) + 2, s->processors);
}

static int most_across(const setting *s, const task *t)
{
    const int most = s->form == UNI20__BIDIAGONAL ? UNI20__CONDENSE_BATCH - 1
                     : t->m < t->n                ? s->processors
                                                  : MOST_ACROSS;
    return least(parts(t->n, group_of(s)), least(most, most_blocks(s, t)));
}

static bool is_loner(const setting *s, const task *t)
{
    const int64_t rows = uni20__condense_padded(t->m),
                  columns = (int64_t)parts(t->n, group_of(s)) * group_of(s);
    return (rows * columns + 4 * (rows + columns)) * s->element_bytes <= LONER_BYTES;
}

/* Tries the grids that use nearly all of `blocks`. */
static bool try_grids(const setting *s, task *t, int blocks)
{
    const double before = t->time;
    const int chunks = parts(t->m, CHUNK), widest = most_across(s, t);
    task trial = *t;
    for (int down = least(chunks, blocks); down > 0;) {
        down = parts(chunks, parts(chunks, down));
        const int across = least(blocks / down, widest);
        uni20__team_lay_out(s, &trial, down, across);
        if (trial.time < t->time)
            *t = trial;
        down = least(down - 1, blocks / (across + 1));
    }
    return t->time < before;
}

bool uni20__team_improve(const setting *s, task *t, int blocks)
{
    if (is_loner(s, t))
        return false;
    const double before = t->time;
    const int had = uni20__condense_blocks(t);
    blocks =
        least(least(blocks, most_blocks(s, t)), (int64_t)parts(t->m, CHUNK) * most_across(s, t));
    /* Past some size, a team's exchanges cost more than its passes gain. */
    for (int misses = 0; misses < 2 && blocks > had; blocks = blocks * 2 / 3)
        misses += !try_grids(s, t, blocks);
    return t->time < before;
}

void uni20__team_choose_least(const setting *s, task *t)
{
    const int most = most_blocks(s, t);
    int blocks = least((int64_t)t->m * t->n / (s->shared_bytes / s->element_bytes) + 1, most);
    for (;; blocks = least(blocks + 1 + blocks / 16, most)) {
        t->time = INFINITY;
        try_grids(s, t, blocks);
        if (!t->spilled || blocks == most)
            return;
    }
}

int64_t uni20__team_room(const setting *s, int64_t m, int64_t n)
{
    task t = {.m = (int32_t)m, .n = (int32_t)n};
    if (is_loner(s, &t))
        return 0;
    const int blocks = most_blocks(s, &t);
    const int down = least(parts(t.m, CHUNK), blocks), across = most_across(s, &t);
    /* A block's entries are at most its even share and one more chunk and group. */
    const int64_t entries = across * m + down * n + (int64_t)blocks * 3 * CHUNK;
    t.tile_rows = (int32_t)uni20__condense_padded(m);
    t.tile_columns = parts(t.n, group_of(s)) * group_of(s);
    const int64_t one =
        block_vector_bytes(s, &t) / uni20__condense_padded((int64_t)t.tile_rows + t.tile_columns);
    const int64_t vectors = vectors_fit(s, &t) ? 0 : entries * one;
    t.tile_rows = parts(t.m, down) + 2 * CHUNK;
    t.tile_columns = parts(t.n, across) + 2 * group_of(s);
    t.grid_rows = down;
    t.grid_columns = across;
    return uni20__team_mail_bytes(s, &t) + vectors;
}
