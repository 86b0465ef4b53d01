/* The memory of the kernel that bidiagonalizes in panels, as the planner and the kernel see it.
 *
 * The matrix stays in memory, and lacks the updates of the current panel's steps: it stands for
 * A - L R^H, where each step adds two *terms*, which are columns of L and R. A block has every Pth
 * column of A with its row of R, and a run of rows of L. */
#ifndef UNI20_LINALG_CONDENSE_PANELS_H
#define UNI20_LINALG_CONDENSE_PANELS_H

#include "linalg/condense/team.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__PANEL_TERMS = 32,    /* at most */
    UNI20__PANEL_SCALARS = 1280 /* the elements of shared memory for a block's sums */
};

/* Offsets, in elements. */
typedef struct uni20__panel_layout {
    int own_rows, own_columns;
    /* In shared memory, after the scalars. The rest of it, from `cache` on, holds columns. */
    int x, left, right, by_column, cache;
    /* In the mail, after the barrier's counter. */
    int64_t all_x, all_left, heads, sums[2], products, end;
} uni20__panel_layout;

/* The rows of a column that a thread holds. */
UNI20_INLINE int uni20__panel_depth(int element_bytes)
{
    return element_bytes == 16 ? 8 : 16;
}

UNI20_INLINE uni20__panel_layout uni20__panel_layout_of(const uni20__condense_task *task,
                                                        int element_bytes)
{
    const int blocks = uni20__condense_blocks(task), depth = uni20__panel_depth(element_bytes);
    const int rows = (int)uni20__condense_padded(task->m), terms = 2 * depth;
    const int64_t sums = (terms + 1) * uni20__condense_padded(blocks);
    uni20__panel_layout at;
    at.own_rows = (int)uni20__condense_padded((task->m - 1) / blocks + 1);
    at.own_columns = (task->n - 1) / blocks + 1;
    at.x = UNI20__PANEL_SCALARS;
    at.left = at.x + rows;
    at.right = at.left + (terms + 1) * at.own_rows;
    at.by_column = at.right + terms * at.own_columns;
    at.cache = at.by_column + (int)uni20__condense_padded(INT64_C(3) * at.own_columns);
    at.all_x = 2 * (int64_t)UNI20__PANEL_TERMS;
    at.all_left = at.all_x + rows;
    at.heads = at.all_left + (int64_t)terms * rows;
    at.sums[0] = at.heads + 2 * (int64_t)UNI20__PANEL_TERMS;
    at.sums[1] = at.sums[0] + sums;
    at.products = at.sums[1] + sums;
    at.end = at.products + (int64_t)blocks * rows;
    return at;
}

/* Gives the task all the blocks, its steps and its expected time, if it should start in panels. */
bool uni20__panel_lay_out(const uni20__condense_setting *s, uni20__condense_task *t);

int64_t uni20__panel_shared_bytes(const uni20__condense_setting *s);
int64_t uni20__panel_mail_bytes(const uni20__condense_setting *s, const uni20__condense_task *t);

/* The most mail that an m x n matrix, or what a round leaves of it, can need. */
int64_t uni20__panel_room(const uni20__condense_setting *s, int64_t m, int64_t n);

/* By dtype. */
extern const void *const uni20__panel_kernels[4];

UNI20__END_DECLS

#endif
