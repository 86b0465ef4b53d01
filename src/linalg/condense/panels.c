/* Decides which bidiagonalizations start in panels, and for how many steps. */
#include "linalg/condense/panels.h"

typedef uni20__condense_setting setting;
typedef uni20__condense_task task;

enum {
    FEWEST_STEPS = 32,
    STATIC_BYTES = 1024 /* the kernel's own shared memory, at most */
};

/* A team is quicker once the matrix is no more than this many times the chip's shared memory. */
static const double final_size = 2.1;

/* Measured: microseconds, and bytes a microsecond for each multiprocessor. */
static const double step_time = 12, rate = 19e3;

int64_t uni20__panel_shared_bytes(const setting *s)
{
    return s->shared_bytes - STATIC_BYTES;
}

static double final_elements(const setting *s)
{
    return final_size * s->processors * (double)s->shared_bytes / s->element_bytes;
}

static bool is_large(const setting *s, int64_t m, int64_t n)
{
    return s->form == UNI20__BIDIAGONAL && (double)m * (double)n > final_elements(s) &&
           n / 2 >= s->processors;
}

/* The threads of a block hold a column. */
static int most_rows(const setting *s)
{
    return UNI20__CONDENSE_THREADS * uni20__panel_depth(s->element_bytes);
}

bool uni20__panel_lay_out(const setting *s, task *t)
{
    if (!is_large(s, t->m, t->n) || t->m > most_rows(s))
        return false;
    const double excess = (t->m - t->n) / 2.0,
                 left = sqrt(excess * excess + final_elements(s)) - excess;
    task laid = *t;
    laid.steps = t->n - 1 - (int)left;
    laid.first_block = 0;
    laid.grid_rows = 1;
    laid.grid_columns = s->processors;
    if (laid.steps < FEWEST_STEPS ||
        (int64_t)uni20__panel_layout_of(&laid, s->element_bytes).cache * s->element_bytes >
            uni20__panel_shared_bytes(s))
        return false;
    const double k = laid.steps, elements = (t->m - k / 2) * (t->n - k / 2) + k * k / 12;
    laid.time = k * (step_time + elements * s->element_bytes / (rate * s->processors));
    *t = laid;
    return true;
}

int64_t uni20__panel_mail_bytes(const setting *s, const task *t)
{
    return uni20__panel_layout_of(t, s->element_bytes).end * s->element_bytes;
}

int64_t uni20__panel_room(const setting *s, int64_t m, int64_t n)
{
    const task t = {.m = m < most_rows(s) ? (int32_t)m : most_rows(s),
                    .n = 1,
                    .grid_rows = 1,
                    .grid_columns = s->processors};
    return is_large(s, m, n) ? uni20__panel_mail_bytes(s, &t) : 0;
}
