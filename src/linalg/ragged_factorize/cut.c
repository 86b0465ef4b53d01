/* One cut through the spectra of all jobs. */
#include <stdlib.h>

#include "base/memory.h"
#include "linalg/ragged_factorize/list.h"

typedef struct candidate {
    double value;
    int64_t job;
} candidate;

static int by_precedence(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

/* Lists the values that the outputs have room for, as they fall, and then the others. Gives the
 * number of the former. */
static int64_t rank_values(double *values, int64_t total, candidate *candidates,
                           const uni20__factor_job *jobs, int64_t count)
{
    int64_t room = 0;
    for (int64_t i = 0; i < count; ++i) {
        for (int64_t j = 0; j < jobs[i].k; ++j) {
            if (j < jobs[i].wanted)
                candidates[room++] = (candidate){jobs[i].spectrum[j], i};
            else
                values[--total] = jobs[i].spectrum[j];
        }
    }
    qsort(candidates, (size_t)room, sizeof *candidates, by_precedence);
    for (int64_t j = 0; j < room; ++j)
        values[j] = candidates[j].value;
    return room;
}

uni20_status uni20__factor_cut(int64_t *ranks, double *discarded_weight,
                               const uni20_truncation *limits, const uni20__factor_job *jobs,
                               int64_t count)
{
    int64_t total = 0;
    for (int64_t i = 0; i < count; ++i)
        total += jobs[i].k;
    double *values = uni20__malloc((size_t)total, sizeof *values);
    candidate *candidates = values ? uni20__malloc((size_t)total, sizeof *candidates) : NULL;
    if (!candidates) {
        uni20__free(values);
        return UNI20_ERROR_OUT_OF_MEMORY;
    }
    const int64_t room = rank_values(values, total, candidates, jobs, count);
    const int64_t rank = uni20__truncation_cut(discarded_weight, limits, values, total, room);
    for (int64_t i = 0; i < count; ++i)
        ranks[i] = 0;
    for (int64_t j = 0; j < room && j < rank; ++j)
        ++ranks[candidates[j].job];
    uni20__free(candidates);
    uni20__free(values);
    return UNI20_OK;
}
