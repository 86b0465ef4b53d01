/* The host's loop of a reduction over axes, for a pass of one split. It is inlined into a routine
 * for each rule, so that the rule's functions are inlined too. */
#ifndef UNI20_OPS_SUM_AXES_HOST_H
#define UNI20_OPS_SUM_AXES_HOST_H

#include "ops/reduce/reduce_params.h"
#include "ops/reduce/sum_axes_plan.h"

/* As in reduce_rules.h, but `take` loads its element. */
typedef struct uni20__host_rule {
    void (*take)(uni20__total *total, const char *element, const bool *conjugate);
    void (*carry)(uni20__total *total, uni20__total *lost, uni20__total other);
    void (*finish)(void *out, uni20__total total);
} uni20__host_rule;

/* One of the outputs that are summed together. */
typedef struct uni20__host_sum {
    uni20__sum_offsets at;
    uni20__total recent, total, lost;
} uni20__host_sum;

/* Adds `length` elements, `stride` apart, to each sum's recent total. */
static inline __attribute__((always_inline)) void
uni20__sum_stretch(uni20__host_sum *sums, int count, const uni20__sum_pass *pass,
                   uni20__host_rule rule, const char *from, int64_t length, int64_t stride)
{
    for (int i = 0; i < count; ++i) {
        uni20__total recent = sums[i].recent;
        for (int64_t j = 0; j < length; ++j)
            rule.take(&recent, from + sums[i].at.from + j * stride, &pass->conjugate);
        sums[i].recent = recent;
    }
}

/* Goes along the fastest summed axis, in stretches that end where the recent totals are carried. */
static inline __attribute__((always_inline)) void uni20__sum_group(uni20__host_sum *sums, int count,
                                                                   const uni20__sum_pass *pass,
                                                                   uni20__host_rule rule)
{
    const uni20__sum_axis *axis = &pass->axes[pass->kept_rank];
    const int64_t extent = pass->terms > 1 ? (int64_t)axis->extent.value : 1;
    const int64_t stride = pass->terms > 1 ? axis->from : 0;
    const int64_t lines = pass->terms / extent;
    /* More rows at once than this would compete for one set of the cache. */
    const int64_t longest = count > 1 ? UNI20__SUM_BATCH : UNI20__REDUCE_STRETCH;
    int64_t uncarried = 0;
    for (int r = 0; r < pass->run_length; ++r) {
        for (int64_t line = 0; line < lines; ++line) {
            const char *from =
                pass->from + pass->run[r] +
                uni20__sum_locate(pass->axes, pass->kept_rank + 1, pass->rank, line).from;
            for (int64_t j = 0; j < extent; j += longest) {
                const int64_t length = extent - j < longest ? extent - j : longest;
                uni20__sum_stretch(sums, count, pass, rule, from + j * stride, length, stride);
                if ((uncarried += length) < UNI20__REDUCE_STRETCH)
                    continue;
                uncarried = 0;
                for (int i = 0; i < count; ++i) {
                    rule.carry(&sums[i].total, &sums[i].lost, sums[i].recent);
                    sums[i].recent = (uni20__total){0};
                }
            }
        }
    }
}

/* Where the terms are the neighbours in memory, the outputs are taken one at a time. */
static inline __attribute__((always_inline)) void uni20__sum_on_host(const uni20__sum_pass *pass,
                                                                     uni20__host_rule rule)
{
    const int most = pass->term_bits & 1 ? 1 : UNI20__SUM_THREADS;
    uni20__host_sum sums[UNI20__SUM_THREADS];
    for (int64_t start = 0; start < pass->outputs; start += most) {
        const int count = pass->outputs - start < most ? (int)(pass->outputs - start) : most;
        for (int i = 0; i < count; ++i) {
            sums[i].at = uni20__sum_locate(pass->axes, 0, pass->kept_rank, start + i);
            sums[i].recent = sums[i].total = sums[i].lost = (uni20__total){0};
        }
        uni20__sum_group(sums, count, pass, rule);
        for (int i = 0; i < count; ++i) {
            rule.carry(&sums[i].total, &sums[i].lost, sums[i].recent);
            rule.finish(pass->to + sums[i].at.to, sums[i].total);
        }
    }
}

#endif
