/* What one launch does, on either device.
 *
 * Each matrix is cut into 2^levels pieces. The first launch solves the pieces, each in one block's
 * shared memory. Then each level takes a launch for every step of its merges. Within a step the
 * rows are independent, and each has a team of threads. */
#ifndef UNI20_LINALG_DIVIDE_STEPS_H
#define UNI20_LINALG_DIVIDE_STEPS_H

#include "linalg/divide/check.h"
#include "linalg/divide/deflate.h"
#include "linalg/divide/mixing.h"

UNI20__BEGIN_DECLS

enum {
    SMALL_PIECE = 32, /* fits the shared memory of every GPU */
    LARGE_PIECE = 64,
    NARROW_TEAM = 4, /* the lanes of a row in a piece */
    WIDE_TEAM = 32,
    STEP_THREADS = 256,
    TILE_SIDE = 64, /* of the products */
    TILE_THREADS = 128
};

typedef enum divide_step {
    STEP_SORT,
    STEP_ROTATE,
    STEP_ROOTS,
    STEP_WEIGH,
    STEP_MIX,
    STEP_MULTIPLY,
    STEP_CHECK_COLUMNS,
    STEP_CHECK_ROWS
} divide_step;

/* The list is sorted by falling `levels`, so the matrices that have a given level come first. */
typedef struct divide_entry {
    tree whole;
    int *failed;
    int levels, first_piece;
} divide_entry;

typedef struct divide_params {
    const divide_entry *entries;
    int count, pieces; /* of those that take part */
    int rows;          /* of the list's largest piece */
    bool singular;
    divide_step step;
    int level; /* 1 merges the pieces in pairs */
} divide_params;

/* A piece keeps the vectors of its even depths from 2 on, then its matrices, then its arrays. */
#define PIECE_SIDE(n) ((n) * (((n) + 3) / 4))
#define PIECE_DOUBLES(n, sides) ((sides) * (PIECE_SIDE(n) + MATRICES_SIZE(n)) + (n)*ROW_DOUBLES)

#ifdef __CUDA_ARCH__
#define PIECE_FOR(row, n) if (const int row = threadIdx.x / NARROW_TEAM; row < (n))
#define PIECE_BARRIER() __syncthreads()
#else
#define PIECE_FOR(row, n) for (int row = 0; row < (n); ++row)
#define PIECE_BARRIER()
#endif

UNI20_INLINE divide_entry entry_of(const divide_params *p, int piece)
{
    int low = 0;
    for (int high = p->count; high - low > 1;) {
        const int middle = (low + high) / 2;
        if (p->entries[middle].first_piece <= piece)
            low = middle;
        else
            high = middle;
    }
    return p->entries[low];
}

/* The node of the launch's level that holds a piece. */
UNI20_INLINE node node_above(const divide_params *p, bool singular, const divide_entry *entry,
                             int piece)
{
    return node_at(&entry->whole, singular, entry->levels - p->level,
                   (piece - entry->first_piece) >> p->level);
}

UNI20_INLINE void merge_step(const node *m, bool singular, team w, divide_step step, int i)
{
    if (step == STEP_SORT)
        sort_pole(m, singular, w, i);
    else if (step == STEP_ROTATE && !w.lane)
        rotate_run(m, singular, i);
    else if (step == STEP_ROOTS)
        find_root(m, singular, w, i);
    else if (step == STEP_WEIGH)
        weigh_row(m, singular, w, i);
    else if (step == STEP_MIX)
        mix_column(m, singular, w, i);
}

/* Takes the launch's step for one row of a piece. */
UNI20_INLINE void take_step(const divide_params *p, bool singular, team w, int piece, int row)
{
    const divide_entry entry = entry_of(p, piece);
    const tree *t = &entry.whole;
    row += node_begin(t, entry.levels, piece - entry.first_piece);
    if (row >= node_begin(t, entry.levels, piece - entry.first_piece + 1))
        return;
    if (p->step <= STEP_MIX) {
        const node m = node_above(p, singular, &entry, piece);
        merge_step(&m, singular, w, p->step, row - m.begin);
    } else if (!(p->step == STEP_CHECK_COLUMNS ? check_column(t, singular, w, row)
                                               : check_row(t, singular, w, row))) {
        *entry.failed = 1;
    }
}

/* Solves the problem of one row, less what the merges above it will add. */
UNI20_INLINE void start_leaf(const node *piece, const tree *whole, int first, bool singular,
                             int depth, int i)
{
    const int row = first + i;
    const bool last = row + 1 == whole->n;
    const double d = whole->d[row], sign = singular && last && d < 0 ? -1 : 1;
    const double torn = (row ? fabs(whole->e[row - 1]) : 0) + (last ? 0 : fabs(whole->e[row]));
    reals(piece, VALUE)[i] = !singular ? d - torn : last ? fabs(d) : 0;
    reals(piece, FIRST)[i] = reals(piece, LAST)[i] = sign;
    for (int side = 0; side < sides(singular); ++side)
        *vectors_at(piece->owner, side, depth, i).data = side ? 1 : sign;
}

/* Does a piece's merges of one depth. The last one writes its vectors to `result`'s memory. */
UNI20_INLINE void merge_depth(const tree *t, bool singular, team w, int depth, const node *result)
{
    UNROLL(6)
    for (int step = STEP_SORT; step <= STEP_MULTIPLY; ++step) {
        PIECE_BARRIER();
        PIECE_FOR(row, t->n)
        {
            const node m = node_at(t, singular, depth, (((row + 1) << depth) - 1) / t->n);
            merge_step(&m, singular, w, (divide_step)step, row - m.begin);
            for (int side = 0; step == STEP_MULTIPLY && side < sides(singular); ++side)
                multiply_column(&m, w, side,
                                depth ? vectors_of(&m, side) : vectors_of(result, side),
                                row - m.begin);
        }
    }
}

UNI20_INLINE void solve_piece(const divide_params *p, bool singular, team w, int piece,
                              double *memory)
{
    const divide_entry entry = entry_of(p, piece);
    const tree *whole = &entry.whole;
    const node result = node_above(p, singular, &entry, piece);
    const int n = result.size, first = result.begin, leaves = n > 1 ? depth_for(n, 1) : 1;
    double *matrices = memory + sides(singular) * PIECE_SIDE(n);
    const tree t = {n,
                    first + n < whole->n,
                    whole->d + first,
                    whole->e + first,
                    entry.levels ? NULL : whole->values,
                    {memory, memory + PIECE_SIDE(n)},
                    n,
                    matrices + sides(singular) * MATRICES_SIZE(n),
                    matrices};
    const node top = node_at(&t, singular, 0, 0);
    PIECE_FOR(row, n)
    {
        if (!w.lane)
            start_leaf(&top, whole, first, singular, leaves, row);
    }
    for (int depth = leaves - 1; depth >= 0; --depth)
        merge_depth(&t, singular, w, depth, &result);
    PIECE_FOR(row, n)
    {
        for (int array = VALUE + w.lane; array <= LAST && entry.levels; array += w.lanes)
            reals(&result, array)[row] = reals(&top, array)[row];
    }
}

/* The tiles along `rows` rows or columns. */
UNI20_INLINE int tiles_along(int rows)
{
    return (rows + TILE_SIDE - 1) / TILE_SIDE;
}

/* The kernels take divide_params, and are indexed by `singular`. A piece has a block, with a narrow
 * team for each row. A step has a team for each row, which the second index says is wide. */
extern const void *const uni20__divide_pieces_kernels[2];
extern const void *const uni20__divide_step_kernels[2][2];

/* Has a block for each tile that each half of each side of the level's merges may have. */
extern const void *const uni20__divide_products_kernel;

UNI20__END_DECLS

#endif
