/* The estimated times of packing, of BLAS and of the fused kernels. On a GPU each is a smooth
 * maximum of what the memory, the arithmetic and the instructions would need by themselves. */
#include <math.h>
#include <stdlib.h>

#include "linalg/contract/contraction.h"

enum {
    WARP = 32,
    LINE_BYTES = 128,
    SECTOR_BYTES = 32,
    BLAS_TILE = 32
};

typedef struct blas_prices {
    double vector_bytes, vector_gap, vector_batch_gap;
    double bytes, gap, terms, least_long, least_short, edge, least_depth, idle;
} blas_prices;

/* Nanoseconds and factors, fitted to timings of random contractions on an H100. */
static const struct {
    double pack_launch, pack_bytes;
    double blas_launch, shallow, batch_terms, dense_gap, blas_batch, vector_term, matrix_term;
    blas_prices blas[4]; /* by dtype */
    double fused_launch, fused_bytes, fused_terms, narrow_block;
    double row, row_read, row_line, column, column_line, column_sector, column_word, shared_sector;
    double point_bytes, axis, scattered_read, point, point_line, point_sector, point_read,
        point_read_line;
} other_fit = {
    .pack_launch = 6320,
    .pack_bytes = 2.31,
    .blas_launch = 8270,
    .shallow = 0.222,
    .batch_terms = 1.11,
    .dense_gap = 0.274,
    .blas_batch = 1.32,
    .vector_term = 5.81,
    .matrix_term = 18.9,
    .blas =
        {
            {.vector_bytes = 1.02,
             .vector_gap = 90.5,
             .vector_batch_gap = 81.4,
             .bytes = 1.33,
             .gap = 8.61,
             .terms = 1.21,
             .least_long = 44,
             .least_short = 31.1,
             .edge = 9.03,
             .least_depth = 17.7,
             .idle = 0.452},
            {.vector_bytes = 1.01,
             .vector_gap = 71.7,
             .vector_batch_gap = 73.4,
             .bytes = 1.02,
             .gap = 134,
             .terms = 0.856,
             .least_long = 30.6,
             .least_short = 25.8,
             .edge = 3.95,
             .least_depth = 67.4,
             .idle = 1.02},
            {.vector_bytes = 1.01,
             .vector_gap = 47.4,
             .vector_batch_gap = 63,
             .bytes = 1.09,
             .gap = 144,
             .terms = 1.03,
             .least_long = 23.2,
             .least_short = 26.5,
             .edge = 0.417,
             .least_depth = 13.4,
             .idle = 0.387},
            {.vector_bytes = 0.989,
             .vector_gap = 85.1,
             .vector_batch_gap = 62.4,
             .bytes = 0.984,
             .gap = 440,
             .terms = 0.959,
             .least_long = 3.5,
             .least_short = 16.3,
             .edge = 0.46,
             .least_depth = 47.4,
             .idle = 0.438},
        },
    .fused_launch = 10900,
    .fused_bytes = 0.961,
    .fused_terms = 1.75,
    .narrow_block = 0.921,
    .row = 0.108,
    .row_read = 0.036,
    .row_line = 0.5,
    .column = 1.12,
    .column_line = 1.6,
    .column_sector = 1.72,
    .column_word = 0.301,
    .shared_sector = 258,
    .point_bytes = 0.232,
    .axis = 5.71,
    .scattered_read = 0.506,
    .point = 4.04,
    .point_line = 1.86,
    .point_sector = 1,
    .point_read = 2.42,
    .point_read_line = 0.223,
};

static double size_of(const uni20__contraction *work)
{
    return (double)uni20__dtype_size(work->dtype);
}

double uni20__operand_bytes(const uni20__contraction *work, int operand)
{
    return (double)uni20__operand_size(work, operand) * size_of(work);
}

double uni20__moving_cost(const uni20__contraction *work)
{
    return (uni20__operand_bytes(work, UNI20__C) * (1 + work->reads_c) +
            uni20__operand_bytes(work, UNI20__A) + uni20__operand_bytes(work, UNI20__B)) /
           work->rates.bytes;
}

/* The host also pays for the first touch of a temporary's pages. */
double uni20__packing_cost(const uni20__contraction *work, unsigned packed)
{
    double cost = 0;
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k) {
        if (!(packed >> k & 1))
            continue;
        const double copies = (1 + (double)uni20__kind_size(work, 1U << k)) / 2;
        const double moving = copies * uni20__operand_bytes(work, k) / work->rates.bytes;
        cost += work->on_gpu ? other_fit.pack_launch + other_fit.pack_bytes * moving
                             : 1000 + 8 * moving;
    }
    return cost;
}

/* The time to move a matrix of each product, if a jump from one line to the next costs `gap` bytes.
 */
static double matrix_cost(const uni20__contraction *work, const uni20__matrix *x, double rows,
                          double columns, double gap)
{
    const bool down = rows > 1 && x->row_stride == 1, across = columns > 1 && x->column_stride == 1;
    const double line = down ? rows : across ? columns : 1;
    const bool dense =
        line == rows * columns || (double)(down ? x->column_stride : x->row_stride) == line;
    return rows * columns * (size_of(work) + (dense ? other_fit.dense_gap : 1) * gap / line) /
           work->rates.bytes;
}

static double matrices_cost(const uni20__product *p, const uni20__contraction *work, double gap)
{
    const double m = (double)p->m, n = (double)p->n, k = (double)p->k, batch = (double)p->batch;
    return batch * matrix_cost(work, &p->c, m, n, gap) +
           (p->a.batch_stride ? batch : 1) * matrix_cost(work, &p->a, m, k, gap) +
           (p->b.batch_stride ? batch : 1) * matrix_cost(work, &p->b, k, n, gap);
}

/* A matrix whose lines lie beyond the limit goes to cuBLAS a line at a time. */
static double passes_of(const uni20__matrix *x, int64_t rows, int64_t columns)
{
    return (double)(x->row_stride > UNI20__CUBLAS_LIMIT ? rows : 1) *
           (double)(x->column_stride > UNI20__CUBLAS_LIMIT ? columns : 1);
}

/* cuBLAS splits the depth of a single product, but not that of a batch. */
static double cublas_cost(const uni20__product *p, const uni20__contraction *work)
{
    const blas_prices *of = &other_fit.blas[work->dtype - UNI20_F32];
    const double k = (double)p->k, batch = (double)p->batch;
    const double longer = (double)(p->m > p->n ? p->m : p->n),
                 shorter = (double)(p->m > p->n ? p->n : p->m);
    const double in_a_row = p->batch > 1 ? k : 0;
    if (shorter == 1)
        return uni20__smooth_max(
            (const double[]){
                of->vector_bytes *
                    matrices_cost(p, work, p->batch > 1 ? of->vector_batch_gap : of->vector_gap),
                other_fit.blas_batch * batch, other_fit.vector_term * in_a_row},
            3);
    const double rows = hypot(longer + of->edge, of->least_long),
                 columns = hypot(shorter + of->edge, of->least_short);
    const double tiles = batch * ceil(longer / BLAS_TILE) * ceil(shorter / BLAS_TILE);
    const double terms =
        batch * rows * columns * (k + of->least_depth * k / (k + other_fit.shallow)) *
        (1 + of->idle * sqrt(work->machine.processors / (tiles + work->machine.processors)));
    return uni20__smooth_max(
        (const double[]){of->bytes * matrices_cost(p, work, of->gap),
                         (p->batch > 1 ? other_fit.batch_terms : 1) * of->terms * terms /
                             fmax(work->rates.terms, work->rates.tensor_terms),
                         other_fit.matrix_term * in_a_row},
        3);
}

double uni20__blas_cost(const uni20__product *p, const uni20__contraction *work)
{
    if (!work->on_gpu) {
        const double terms = (double)(p->m + 2) * (double)(p->n + 2) * (double)p->k;
        return (double)p->batch * (60 + terms / work->rates.terms) + matrices_cost(p, work, 16);
    }
    const double passes = fmax(passes_of(&p->c, p->m, p->n),
                               fmax(passes_of(&p->a, p->m, p->k), passes_of(&p->b, p->k, p->n)));
    return other_fit.blas_launch + passes * cublas_cost(p, work);
}

/* The pieces of `bytes` that a warp touches when each thread takes one element of an operand. */
static double touched_by_warp(const uni20__mode_list *threads, int operand, double size,
                              double bytes)
{
    double left = WARP, stretches = 1, span = size;
    for (int i = 0; i < threads->count && left > 1; ++i) {
        const double extent = fmin((double)threads->modes[i]->extent, left);
        const double stride = (double)llabs(threads->modes[i]->given[operand]) * size;
        if (stride <= fmax(span, bytes))
            span += (extent - 1) * stride;
        else
            stretches *= extent;
        left /= extent;
    }
    return fmin(WARP, stretches * fmax(1, span / bytes));
}

/* The sectors of c that several warps write parts of, for each element. */
static double shared_sectors(const uni20__contraction *work,
                             const uni20__contraction_choice *choice,
                             const uni20__mode_list *threads)
{
    int64_t stretch = 1;
    for (int i = 0; i < threads->count && threads->modes[i]->given[UNI20__C] == stretch; ++i)
        stretch *= threads->modes[i]->extent;
    const bool by_one_thread =
        !choice->pointwise &&
        uni20__fastest_kind(work) == uni20__free_kind(uni20__other_input(choice->wide));
    return by_one_thread || stretch * uni20__dtype_size(work->dtype) % SECTOR_BYTES == 0
               ? 0
               : 1 / (double)(stretch + 8);
}

/* Whether a thread's own terms are neighbours in an input. */
static bool sums_fastest(const uni20__contraction *work, int input)
{
    for (const uni20__mode *mode = work->modes; mode < work->modes + work->mode_count; ++mode)
        if (mode->in == UNI20__DEPTH && llabs(mode->given[input]) == 1)
            return true;
    return false;
}

/* What the warps of a fused kernel would take on one multiprocessor. */
static double fused_instructions(const uni20__contraction *work,
                                 const uni20__contraction_choice *choice,
                                 const uni20__mode_list *threads, double outputs, double depth)
{
    const double size = size_of(work), rows = (double)uni20__modes_size(threads);
    const int narrow = uni20__other_input(choice->wide);
    const double wide = touched_by_warp(threads, choice->wide, size, LINE_BYTES);
    const double lines = touched_by_warp(threads, UNI20__C, size, LINE_BYTES);
    const double partial = fmax(0, touched_by_warp(threads, UNI20__C, size, SECTOR_BYTES) - size);
    const double scattered =
        fmax(0, touched_by_warp(threads, choice->wide, size, SECTOR_BYTES) - size);
    const double overhead =
        other_fit.axis * threads->count +
        (sums_fastest(work, choice->wide) ? 0 : other_fit.scattered_read * scattered * depth);
    if (choice->pointwise)
        return outputs / WARP *
               (overhead + other_fit.point + other_fit.point_line * lines +
                other_fit.point_sector * partial +
                depth * (other_fit.point_read +
                         other_fit.point_read_line *
                             (wide + touched_by_warp(threads, narrow, size, LINE_BYTES))));
    const double columns = (double)uni20__kind_size(work, uni20__free_kind(narrow));
    const double batch = outputs / rows / columns, passes = ceil(columns / UNI20__FUSED_COLUMNS);
    const double warps = ceil(rows / WARP), blocks = ceil(rows / UNI20__FUSED_THREADS);
    return batch *
           (passes * (blocks * other_fit.narrow_block +
                      warps * (overhead + other_fit.row +
                               depth * (other_fit.row_read + other_fit.row_line * wide))) +
            warps * columns *
                (other_fit.column + other_fit.column_line * lines +
                 other_fit.column_sector * partial + other_fit.column_word * depth * size / 4));
}

/* The bytes of large inputs that a pointwise kernel fetches for each term. Threads that want the
 * same element, or the rest of its line, may be far apart. */
static double fetched_bytes(const uni20__contraction *work, const uni20__mode_list *threads)
{
    double bytes = 0;
    for (int k = UNI20__A; k <= UNI20__B; ++k)
        if (uni20__operand_bytes(work, k) > work->machine.shared_bytes && !sums_fastest(work, k))
            bytes += touched_by_warp(threads, k, size_of(work), LINE_BYTES) * LINE_BYTES / WARP;
    return bytes;
}

double uni20__fused_cost(const uni20__contraction *work, const uni20__contraction_choice *choice,
                         const uni20__mode_list *threads)
{
    const double depth = (double)uni20__kind_size(work, UNI20__DEPTH);
    const double outputs =
        (double)uni20__operand_size(work, UNI20__C) * (double)uni20__kind_size(work, UNI20__IN_C);
    if (!work->on_gpu) {
        const double term =
            (uni20_dtype_is_complex(work->dtype) ? 1.2 : 0.6) * (choice->pointwise ? 2
                                                                 : depth > 4       ? 1.3
                                                                                   : 0.5);
        const double setup =
            choice->pointwise ? 0 : (20 + 2 * depth) / (double)uni20__modes_size(threads);
        return uni20__moving_cost(work) / 2 + outputs * (0.5 + depth * term + setup);
    }
    const double times[] = {
        other_fit.fused_bytes * uni20__moving_cost(work) +
            other_fit.shared_sector * shared_sectors(work, choice, threads) * outputs /
                work->rates.bytes,
        other_fit.fused_terms * outputs * depth / work->rates.terms,
        choice->pointwise ? other_fit.point_bytes * fetched_bytes(work, threads) * outputs * depth /
                                work->rates.bytes
                          : 0,
        fused_instructions(work, choice, threads, outputs, depth) / work->machine.processors};
    return other_fit.fused_launch + uni20__smooth_max(times, sizeof times / sizeof *times);
}
