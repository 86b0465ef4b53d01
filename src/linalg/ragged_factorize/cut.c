/* One cut through the spectra of all tasks. */
#include <float.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/sized.h"
#include "linalg/factorize/step.h"
#include "linalg/ragged_factorize/list.h"

uni20_status uni20__truncation_read(uni20_truncation *read, const uni20_truncation *limits)
{
    const uni20_status status = uni20__sized_read(
        read, sizeof *read, UNI20__SIZE_THROUGH(uni20_truncation, max_weight), limits, "limits");
    if (status)
        return status;
    if (read->max_rank < 0 || read->min_rank < 0)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "limits->%s is %" PRId64 ", but must not be negative",
                           read->max_rank < 0 ? "max_rank" : "min_rank",
                           read->max_rank < 0 ? read->max_rank : read->min_rank);
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"max_weight", read->max_weight},
                   {"absolute_cutoff", read->absolute_cutoff},
                   {"relative_cutoff", read->relative_cutoff},
                   {"multiplet_tolerance", read->multiplet_tolerance}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; ++i)
        if (!(numbers[i].value >= 0))
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "limits->%s is %g, but must be zero or more", numbers[i].name,
                               numbers[i].value);
    if ((unsigned)read->absorb > UNI20_ABSORB_BOTH)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "limits->absorb is %d, which is no uni20_absorb", (int)read->absorb);
    return UNI20_OK;
}

typedef struct value {
    double magnitude;
    int32_t task;
    bool fits;  /* its task's outputs have room for it */
    bool whole; /* to keep the values that fit, up to this one, splits no multiplet */
} value;

/* The values as they fall. Those that fit come first in the end. */
typedef struct spectrum {
    value *values;
    int64_t count, room;
    double largest;
    double spilled; /* the squares of those that do not fit */
} spectrum;

/* Relative to the largest value's, so that it cannot overflow. */
static double square(const spectrum *s, int64_t i)
{
    const double ratio = s->values[i].magnitude > 0 ? s->values[i].magnitude / s->largest : 0;
    return ratio * ratio;
}

/* Lists a task's values as their magnitudes fall, which for eigenvalues is from both ends. */
static void list_task(value *to, const uni20__factor_params *host, int32_t number)
{
    const uni20__factor_task *task = &host->tasks[number];
    const char *values = uni20__task_values(host, task);
    const uni20_dtype real = uni20_dtype_real(host->dtype);
    for (int place = 0, low = 0, high = uni20__task_rank(task) - 1; low <= high; ++place) {
        const double first = fabs(uni20__number_get(values, real, low).re);
        const double last = host->order ? fabs(uni20__number_get(values, real, high).re) : 0;
        const int index = last > first ? high-- : low++;
        to[place] = (value){last > first ? last : first, number, place < task->wanted, false};
        if (host->order)
            host->order[task->first_value + place] = index;
    }
}

/* Lists the values of some tasks as they fall, those of an earlier task first among equals, and
 * gives their count. Sorting them would take a tenth of a GPU's time for the factorization. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves the count. */
static int64_t merge(value *to, value *spare, const uni20__factor_params *host, int32_t first,
                     int32_t count)
{
    if (count == 1 && host->verdicts[first].status)
        return 0;
    if (count == 1) {
        list_task(to, host, first);
        return uni20__task_rank(&host->tasks[first]);
    }
    const int64_t middle = merge(spare, to, host, first, count / 2);
    const int64_t end =
        middle + merge(spare + middle, to, host, first + count / 2, count - count / 2);
    for (int64_t at = 0, a = 0, b = middle; at < end; ++at)
        to[at] = b == end || (a < middle && spare[a].magnitude >= spare[b].magnitude) ? spare[a++]
                                                                                      : spare[b++];
    return end;
}

/* A multiplet that fits only in part can never be kept whole, and nor can what follows it. */
static void find_multiplets(const spectrum *s, double tolerance)
{
    value *values = s->values;
    for (int64_t first = 0, end; first < s->count; first = end) {
        bool mixed = false;
        for (end = first + 1; tolerance > 0 && end < s->count &&
                              values[end - 1].magnitude - values[end].magnitude <=
                                  tolerance * values[end - 1].magnitude;
             ++end)
            mixed |= values[end].fits != values[first].fits;
        if (mixed)
            return;
        values[end - 1].whole = true;
    }
}

static void spill(spectrum *s)
{
    for (int64_t i = s->count; i--;)
        s->spilled += s->values[i].fits ? 0 : square(s, i);
    for (int64_t i = 0; i < s->count; ++i)
        if (s->values[i].fits)
            s->values[s->room++] = s->values[i];
}

/* The squares of all but the first `rank`: the small ones first, lest they be rounded away. */
static double squares_after(const spectrum *s, int64_t rank)
{
    double sum = s->spilled;
    for (int64_t i = s->room; i > rank;)
        sum += square(s, --i);
    return sum;
}

/* By the cut-offs and the weight. With no limit on the weight, a value whose square underflows is
 * still kept. */
static int64_t drop_small(const spectrum *s, const uni20_truncation *limits, int64_t least,
                          int64_t rank)
{
    const double cutoff = fmax(limits->absolute_cutoff, limits->relative_cutoff * s->largest);
    const double total = squares_after(s, 0);
    for (double dropped = squares_after(s, rank); rank > least; --rank) {
        dropped += square(s, rank - 1);
        if (s->values[rank - 1].magnitude > cutoff &&
            (limits->max_weight == 0 || dropped / total > limits->max_weight))
            break;
    }
    return rank;
}

static int64_t choose_rank(const spectrum *s, const uni20_truncation *limits)
{
    const int64_t most =
        limits->max_rank > 0 && limits->max_rank < s->room ? limits->max_rank : s->room;
    const int64_t least = limits->min_rank > 1 ? limits->min_rank : 1;
    const int64_t rank = drop_small(s, limits, least, most);
    for (int64_t more = rank; more > 0 && more <= most; ++more)
        if (s->values[more - 1].whole)
            return more;
    for (int64_t fewer = rank - 1; fewer >= least; --fewer)
        if (s->values[fewer - 1].whole)
            return fewer;
    return rank;
}

static uni20_status renormalize(uni20__cut *cut, const spectrum *s, int64_t rank, uni20_dtype dtype)
{
    double kept = 0;
    while (rank > 0)
        kept += square(s, --rank);
    if (kept > 0)
        cut->scale = sqrt(squares_after(s, 0) / kept);
    if (kept > 0 && !(cut->scale * s->values[0].magnitude <=
                      (uni20_dtype_real(dtype) == UNI20_F32 ? FLT_MAX : DBL_MAX)))
        return uni20__fail(UNI20_ERROR_NOT_FINITE,
                           "renormalizing would multiply the value %g by %g, which overflows %s",
                           s->values[0].magnitude, cut->scale, uni20_dtype_name(dtype));
    return UNI20_OK;
}

uni20_status uni20__factor_cut(uni20__cut *cut, const uni20__factor_list *list)
{
    const uni20__factor_params *host = &list->host;
    *cut = (uni20__cut){uni20__calloc((size_t)host->count, sizeof *cut->ranks), 0, 1};
    spectrum s = {.values = cut->ranks ? uni20__malloc((size_t)list->value_count, 2 * sizeof(value))
                                       : NULL};
    if (!s.values)
        return UNI20_ERROR_OUT_OF_MEMORY;
    s.count = merge(s.values, s.values + list->value_count, host, 0, (int32_t)host->count);
    s.largest = s.count > 0 ? s.values[0].magnitude : 0;
    find_multiplets(&s, list->limits.multiplet_tolerance);
    spill(&s);
    const int64_t rank = choose_rank(&s, &list->limits);
    for (int64_t i = 0; i < rank; ++i)
        ++cut->ranks[s.values[i].task];
    if (s.largest > 0)
        cut->discarded_weight = squares_after(&s, rank) / squares_after(&s, 0);
    const uni20_status status =
        list->limits.renormalize ? renormalize(cut, &s, rank, host->dtype) : UNI20_OK;
    uni20__free(s.values);
    return status;
}
