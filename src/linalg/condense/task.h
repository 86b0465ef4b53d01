/* What the reductions' kernels and host routine are given, and the arithmetic that they share.
 *
 * A *team* is the CUDA blocks that reduce one matrix. It forms a grid, over which chunks of 32 rows
 * and groups of a few columns are dealt out in turn. A block's share is its *tile*. */
#ifndef UNI20_LINALG_CONDENSE_TASK_H
#define UNI20_LINALG_CONDENSE_TASK_H

#include <math.h>

#include <uni20/dtype.h>

UNI20__BEGIN_DECLS

typedef enum uni20__condense_form {
    UNI20__TRIANGULAR,
    UNI20__BIDIAGONAL,
    UNI20__TRIDIAGONAL
} uni20__condense_form;

enum {
    UNI20__CONDENSE_THREADS = 512,
    UNI20__CONDENSE_SCALAR_THREADS = 96, /* the first warps, which make no pass over the tile */
    UNI20__CONDENSE_MOST_BLOCKS = 256,
    UNI20__CONDENSE_CHUNK = 32,
    UNI20__CONDENSE_GROUP_BYTES = 64,  /* in each row */
    UNI20__CONDENSE_BATCH = 13,        /* the values that a thread awaits at once */
    UNI20__CONDENSE_SCALAR_BYTES = 256 /* of shared memory */
};

typedef struct uni20__condense_task {
    char *a, *tau, *right, *right_tau;
    double *d, *e;
    int64_t lda, ld_right;
    char *mail;    /* zeroed; the team exchanges values through it */
    char *vectors; /* for all the team, or NULL if each block's are in its shared memory */
    int32_t m, n;
    int32_t steps; /* if fewer than both sides, the rest of the matrix goes back to `a` */
    int32_t first_block, grid_rows, grid_columns;
    int32_t tile_rows, tile_columns; /* whole chunks and groups */
    int32_t spilled;                 /* the tile's first columns, which stay in `a` */
    double time;                     /* for planning: the microseconds expected */
} uni20__condense_task;

typedef struct uni20__condense_params {
    const uni20__condense_task *tasks;
    int64_t count;
    uni20__condense_form form;
    uni20_dtype dtype;
    bool crowd; /* block i takes task i alone */
} uni20__condense_params;

/* Memory to be zeroed. Its start and size are multiples of 16. */
typedef struct uni20__condense_range {
    char *start;
    int64_t bytes;
} uni20__condense_range;

UNI20_INLINE int uni20__condense_blocks(const uni20__condense_task *task)
{
    return task->grid_rows * task->grid_columns;
}

UNI20_INLINE bool uni20__condense_stops_early(const uni20__condense_task *task)
{
    return task->steps < task->m && task->steps < task->n;
}

UNI20_INLINE int64_t uni20__condense_padded(int64_t count)
{
    return (count + UNI20__CONDENSE_CHUNK - 1) & -UNI20__CONDENSE_CHUNK;
}

/* The elements of a block's vectors, each of which has an entry for every row and column. */
UNI20_INLINE int64_t uni20__condense_vectors(uni20__condense_form form,
                                             const uni20__condense_task *task)
{
    return (form == UNI20__TRIDIAGONAL ? 4 : 3) *
           uni20__condense_padded((int64_t)task->tile_rows + task->tile_columns);
}

/* Whether the tile is all in shared memory, with a thread for each row and column, and each sum has
 * few terms. That is the usual case, and has code of its own. */
UNI20_INLINE bool uni20__condense_is_snug(uni20__condense_form form,
                                          const uni20__condense_task *task, int threads)
{
    const int down = task->grid_rows, across = task->grid_columns;
    const bool merged = form == UNI20__TRIDIAGONAL && down * across == 1;
    return !task->spilled && down < UNI20__CONDENSE_BATCH && down * across < 5 * 32 &&
           (form != UNI20__BIDIAGONAL || across < UNI20__CONDENSE_BATCH) &&
           task->tile_rows + (merged ? 0 : task->tile_columns) <=
               threads - UNI20__CONDENSE_SCALAR_THREADS;
}

/* A sum over the whole team has copies, since a line of the cache is slow if many blocks write it
 * while many others poll it. */
UNI20_INLINE int uni20__condense_copies(const uni20__condense_task *task)
{
    return task->grid_columns < 32 ? task->grid_columns : 32;
}

/* The mailbox for one step, in elements. Each sum over some blocks has a slot for each one's term,
 * after one for a value that a single block supplies. */
typedef struct uni20__condense_mail {
    int64_t note_size;     /* the box begins with notes, which are sums of scalars */
    int64_t columns, rows; /* where the sums for each column, and for each row, begin */
    int64_t end;
} uni20__condense_mail;

UNI20_INLINE uni20__condense_mail uni20__condense_mail_of(uni20__condense_form form,
                                                          const uni20__condense_task *task)
{
    const int64_t down = task->grid_rows, across = task->grid_columns;
    uni20__condense_mail mail = {0, 0, 0, 0};
    if (down * across == 1)
        return mail;
    const bool symmetric = form == UNI20__TRIDIAGONAL, two_sided = form == UNI20__BIDIAGONAL;
    const int64_t for_a_column = down > 1 || symmetric ? 1 + down : 0;
    const int64_t for_a_row = across == 1 || symmetric ? 0 : two_sided ? 1 + across : 1;
    mail.note_size = uni20__condense_padded(1 + (two_sided && across > down ? across : down));
    mail.columns = two_sided
                       ? (across + 2 * down) * mail.note_size
                       : (across + 1) * mail.note_size +
                             uni20__condense_copies(task) * uni20__condense_padded(down * across);
    mail.rows = mail.columns + for_a_column * uni20__condense_padded(across * task->tile_columns);
    mail.end = mail.rows + for_a_row * down * task->tile_rows;
    return mail;
}

/* A vector is multiplied by this before it is reflected, so that the squares of entries far below
 * the matrix's largest do not underflow. */
UNI20_INLINE double uni20__reflector_boost(bool single)
{
    return single ? 0x1p36 : 0x1p450;
}

/* H^H x = beta e_1, where H = I - tau v v^H and v is `scale` times x after its first entry. */
typedef struct uni20__reflector {
    double beta; /* without the boost */
    uni20_c128 tau, scale;
} uni20__reflector;

/* From a boosted x: its first entry, and the sum of the squared magnitudes of the rest. */
UNI20_INLINE uni20__reflector uni20__make_reflector(uni20_c128 head, double rest, bool is_complex,
                                                    bool single)
{
    const double shrink = 1 / uni20__reflector_boost(single);
    const double others = is_complex ? rest + head.im * head.im : rest;
    const double square = others + head.re * head.re;
    uni20__reflector h = {head.re * shrink, {0, 0}, {0, 0}};
    if (others == 0 || square < (single ? 0x1p-100 : 0x1p-900))
        return h;
        /* One inverse root and a Newton step take half the time of a root and a division. */
#ifdef __CUDA_ARCH__
    const double over_beta = -copysign(rsqrt(square), head.re);
#else
    const double over_beta = -copysign(1 / sqrt(square), head.re);
#endif
    const double rough = square * over_beta;
    const double beta = fma(fma(-rough, rough, square), over_beta / 2, rough), gap = head.re - beta;
    h.beta = beta * shrink;
    h.tau.re = fma(-head.re, over_beta, 1.0);
    if (is_complex) {
        const double inverse = 1 / (gap * gap + head.im * head.im);
        h.tau.im = -head.im * over_beta;
        h.scale.re = gap * inverse;
        h.scale.im = -head.im * inverse;
    } else {
        h.scale.re = 1 / gap;
    }
    return h;
}

/* By form and dtype. */
extern const void *const uni20__condense_kernels[3][4];
extern const void *const uni20__condense_clear_kernel;

void uni20__condense_on_host(const void *params);

UNI20__END_DECLS

#endif
