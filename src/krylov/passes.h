/* The passes over whole vectors: one extends the basis, and one combines its vectors.
 *
 * To extend, classical Gram-Schmidt takes all the inner products in one sweep, and subtracts them
 * in the next. That is repeated until a sweep finds almost nothing to subtract. The teams agree on
 * every decision, since each adds up all the teams' sums in the same order. */
#ifndef UNI20_KRYLOV_PASSES_H
#define UNI20_KRYLOV_PASSES_H

#include "krylov/team.h"
#include "ops/random/philox.h"

enum {
    GROUP = 8, /* real sums of inner products that a lane holds at once */
    MOST_ROUNDS = 4,
    MOST_DRAWS = 2 /* random vectors that must vanish before the space counts as full */
};

/* A team's shared memory. */
typedef struct extension {
    /* Inner products with the known vectors. After them: the vector's squared norm, and as the
     * imaginary part the sum of its magnitudes, which cannot underflow. */
    number latest[UNI20__KRYLOV_MOST_VECTORS];
    number total[UNI20__KRYLOV_MOST_VECTORS]; /* all that has been subtracted */
} extension;

/* Each device defines these two. The first stores the sums over a team's lanes of the first `count`
 * of `terms`, and of the last two, which follow a GROUP. The second makes `latest` the sum of all
 * the teams' `length` sums. */
INLINED void sum_over_lanes(double *sums, const double *terms, int count);
INLINED void sum_over_teams(number *latest, const number *sums, int length);

typedef enum change {
    AS_IT_IS,
    SCALED,
    REDUCED, /* less its components along the known vectors, and then scaled */
    RANDOM
} change;

INLINED number changed_element(const uni20__krylov_extend *task, const extension *shared,
                               uni20_dtype dtype, int64_t i, change how, double factor)
{
    if (how == RANDOM) {
        const uni20__philox_block place = {
            {(uint32_t)i, (uint32_t)(i >> 32), (uint32_t)task->known, (uint32_t)factor}};
        const uni20__philox_block bits = uni20__philox(place, (uint64_t)task->column);
        return uni20__make_c128(bits.words[0] * 0x1p-31 - 1,
                                is_complex(dtype) ? bits.words[1] * 0x1p-31 - 1 : 0);
    }
    number z = load(task->vectors[task->known], dtype, i);
    for (int j = 0; how == REDUCED && j < task->known; ++j) {
        const number v = load(task->vectors[j], dtype, i), c = shared->latest[j];
        if (is_complex(dtype))
            z = minus(z, uni20__multiply_c128(c, v));
        else
            z.re -= c.re * v.re;
    }
    return uni20__make_c128(z.re * factor, is_complex(dtype) ? z.im * factor : 0);
}

/* Changes the vector, and sets `latest`. A random vector's `factor` is its number. Teams alternate
 * between two lists of sums, since one may start its next sweep while another still reads. */
INLINED void sweep(const uni20__krylov_extend *task, extension *shared, uni20_dtype dtype,
                   change how, double factor, int list)
{
    const int parts = is_complex(dtype) ? 2 : 1, width = GROUP / parts, known = task->known;
    number *sums = task->arrays.sums + list * TEAMS * (known + 1),
           *ours = sums + TEAM * (known + 1);
    char *vector = task->vectors[known];
    for (int first = 0; first == 0 || first < known; first += width) {
        const int count = known - first < width ? known - first : width;
        double terms[GROUP + 2] = {0}, totals[GROUP + 2];
        for (int64_t i = TEAM * LANES + LANE; i < task->size; i += TEAMS * LANES) {
            const number z = changed_element(task, shared, dtype, i, how, factor);
            UNROLLED
            for (int j = 0; j < width; ++j)
                if (j < count) {
                    const number v = load(task->vectors[first + j], dtype, i);
                    terms[parts * j] += parts == 2 ? v.re * z.re + v.im * z.im : v.re * z.re;
                    if (parts == 2)
                        terms[2 * j + 1] += v.re * z.im - v.im * z.re;
                }
            if (how != AS_IT_IS)
                store(vector, dtype, i, z);
            terms[GROUP] += parts == 2 ? uni20__abs2_c128(z) : z.re * z.re;
            terms[GROUP + 1] += parts == 2 ? size_of(z) : fabs(z.re);
        }
        sum_over_lanes(totals, terms, parts * count);
        UNROLLED
        for (int j = 0; j < width; ++j)
            if (LANE == 0 && j < count)
                ours[first + j] =
                    uni20__make_c128(totals[parts * j], parts == 2 ? totals[2 * j + 1] : 0);
        if (LANE == 0 && first == 0)
            ours[known] = uni20__make_c128(totals[GROUP], totals[GROUP + 1]);
        how = AS_IT_IS, factor = 1;
    }
    sum_over_teams(shared->latest, sums, known + 1);
}

/* Notes what the given vector turned out to be: 2^exponent (known vectors times `total`, plus
 * `length` times the new one). */
INLINED void record(const uni20__krylov_extend *task, const extension *shared, double length,
                    int exponent)
{
    const uni20__krylov_arrays *arrays = &task->arrays;
    const int row = task->known - task->excluded;
    if (TEAM == 0 && LANE == 0 && row == 0) {
        uni20__krylov_progress *progress = arrays->progress;
        progress->alive = 0;
        progress->norm = progress->elapsed = progress->residuals[0] = 0;
        progress->weight = length;
        progress->exponent = exponent;
    }
    for (int i = LANE; TEAM == 0 && task->column >= 0 && i < arrays->room; i += LANES) {
        const number entry =
            i < row ? shared->total[task->excluded + i] : real_number(i == row ? length : 0);
        arrays->projection[i + task->column * arrays->room] = times(entry, ldexp(1.0, exponent));
    }
}

/* A vector with nothing left is replaced by a random one, so the basis goes on growing after a
 * breakdown. One of the excluded vectors, or one for which no room is left, becomes zero. */
INLINED void extend(const uni20__krylov_extend *task, extension *shared, uni20_dtype dtype)
{
    const int known = task->known;
    const bool excluded = known < task->excluded;
    const double negligible = (excluded ? 128 : 8) * epsilon_of(dtype);
    change how = task->random ? RANDOM : AS_IT_IS;
    double factor = 1, before = 0, length = 0;
    for (int list = 0, round = 0, draws = 0, exponent = 0;; list ^= 1) {
        sweep(task, shared, dtype, how, factor, list);
        const double squares = shared->latest[known].re, size = shared->latest[known].im;
        if (round == 0 && how != SCALED && size > 0 && !(size > 0x1p-40 && size < 0x1p60)) {
            exponent = exponent_of(size);
            how = SCALED, factor = ldexp(1.0, -exponent);
            continue;
        }
        double along = 0;
        for (int j = 0; j < known; ++j)
            along += uni20__abs2_c128(shared->latest[j]);
        for (int j = LANE; j < known; j += LANES)
            shared->total[j] =
                round ? uni20__add_c128(shared->total[j], shared->latest[j]) : shared->latest[j];
        before = round ? before : squares;
        if (!isfinite(squares + along)) {
            length = NAN;
        } else if (squares <= negligible * negligible * before || round == MOST_ROUNDS) {
            length = 0;
        } else if (along <= squares / 64) {
            length = sqrt(squares - along);
        } else {
            how = REDUCED, factor = 1, ++round;
            continue;
        }
        MEET();
        if (draws == 0)
            record(task, shared, length, exponent);
        if (length != 0 || excluded || task->unused || draws == MOST_DRAWS)
            break;
        how = RANDOM, factor = 1 + ++draws, round = 0;
    }
    if (TEAM == 0 && LANE == 0 && !excluded && length != 0)
        task->arrays.progress->alive = known - task->excluded + 1;
    factor = length == 0 ? 0 : 1 / length;
    for (int64_t i = TEAM * LANES + LANE; !task->unused && i < task->size; i += TEAMS * LANES)
        store(task->vectors[known], dtype, i,
              changed_element(task, shared, dtype, i, REDUCED, factor));
}

INLINED void deliver(const uni20__krylov_numbers *to, int i, number value)
{
    if (to->data)
        store(to->data, to->dtype, i * to->stride, value);
}

/* A team reads a tile of every input into `tile` before it writes that of any output. */
INLINED void combine(const uni20__krylov_combine *task, number *tile)
{
    for (int i = LANE;
         TEAM == 0 && (task->values.data || task->residuals.data) && i < task->outputs;
         i += LANES) {
        deliver(&task->values, i, task->progress->values[i]);
        deliver(&task->residuals, i, real_number(task->progress->residuals[i]));
    }
    const int shift = task->shift, rows = 1 << shift;
    for (int64_t first = (int64_t)TEAM << shift; first < task->size;
         first += (int64_t)TEAMS << shift) {
        for (int at = LANE; at < task->inputs << shift; at += LANES) {
            const int64_t i = first + (at & (rows - 1));
            tile[at] =
                i < task->size ? load(task->vectors[at >> shift], task->dtype, i) : real_number(0);
        }
        MEET();
        for (int at = LANE; at < task->outputs << shift; at += LANES) {
            const int row = at & (rows - 1), j = at >> shift;
            if (first + row >= task->size)
                continue;
            const number *coefficients = task->coefficients + j * task->room;
            number sum = real_number(0);
            if (is_complex(task->output_dtype))
                for (int k = 0; k < task->inputs; ++k)
                    sum = plus_product(sum, tile[(k << shift) + row], coefficients[k]);
            else
                for (int k = 0; k < task->inputs; ++k)
                    sum.re += tile[(k << shift) + row].re * coefficients[k].re;
            store(task->vectors[task->first_output + j], task->output_dtype, first + row, sum);
        }
        MEET();
    }
}

#endif
