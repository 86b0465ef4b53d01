#include "bench/contract_problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHECKED_ELEMENTS = 24
};

void contract_problem_create(contract_problem *p, uni20_stream *stream, const contract_case *c,
                             uni20_dtype dtype)
{
    *p = (contract_problem){.stream = stream, .of = c};
    snprintf(p->labels, sizeof p->labels, "%s,%s->%s", c->labels[CONTRACT_A], c->labels[CONTRACT_B],
             c->labels[CONTRACT_C]);
    for (int k = 0; k < CONTRACT_OPERANDS; ++k) {
        int64_t extents[UNI20_MAX_RANK];
        int rank = 0;
        for (const char *label = c->labels[k]; *label; ++label)
            extents[rank++] = c->extents[(int)*label];
        const uni20_dtype own = c->real[k] ? uni20_dtype_real(dtype) : dtype;
        BENCH_OK(uni20_tensor_create(&p->owners[k], stream, own, rank, extents, UNI20_ROW_MAJOR));
        BENCH_OK(uni20_random_normal(stream, p->owners[k], (uint64_t)k));
        p->views[k] = c->conjugate[k] ? uni20_conj(p->owners[k]) : p->owners[k];
    }
}

void contract_problem_run(void *context)
{
    const contract_problem *p = context;
    BENCH_OK(uni20_contract(p->stream, p->views[CONTRACT_C], 1, p->views[CONTRACT_A],
                            p->views[CONTRACT_B], 0, p->labels));
}

/* An operand with the output's labels fixed at `index`, and an axis for each of `others`. */
static uni20_tensor fix(const contract_problem *p, int k, const int64_t *index, const char *others)
{
    const uni20_tensor *whole = &p->views[k];
    uni20_tensor view = *whole;
    view.owner = false;
    view.rank = (int)strlen(others);
    for (int axis = 0; axis < view.rank; ++axis) {
        view.extents[axis] = p->of->extents[(int)others[axis]];
        view.strides[axis] = 0;
    }
    for (int axis = 0; axis < whole->rank; ++axis) {
        const char label = p->of->labels[k][axis], *other = strchr(others, label);
        if (other)
            view.strides[other - others] += whole->strides[axis];
        else
            view.offset += index[(int)label] * whole->strides[axis];
    }
    return view;
}

static void widen(uni20_c128 *number)
{
    uni20_c64 single;
    memcpy(&single, number, sizeof single);
    *number = (uni20_c128){single.re, single.im};
}

void contract_problem_check(const contract_problem *p)
{
    char others[CONTRACT_LETTERS] = "";
    for (int k = 0; k < CONTRACT_C; ++k)
        for (const char *label = p->of->labels[k]; *label; ++label)
            if (!strchr(p->of->labels[CONTRACT_C], *label) && !strchr(others, *label))
                others[strlen(others)] = *label;
    for (int sample = 0; sample < CHECKED_ELEMENTS; ++sample) {
        int64_t index[CONTRACT_LETTERS];
        for (int label = 0; label < CONTRACT_LETTERS; ++label) {
            const int64_t extent = p->of->extents[label];
            index[label] = sample > 0 && extent > 0 ? lrand48() % extent : extent - 1;
        }
        uni20_c128 got = {0, 0}, want = {0, 0};
        const uni20_tensor a = fix(p, CONTRACT_A, index, others);
        BENCH_OK(uni20_dot_to_host(p->stream, (void *)&want, a, fix(p, CONTRACT_B, index, others)));
        BENCH_OK(uni20_download(p->stream, (void *)&got, fix(p, CONTRACT_C, index, "")));
        const bool single = uni20_dtype_real(a.dtype) == UNI20_F32;
        const double terms = (double)uni20_tensor_size(a);
        if (single) {
            widen(&got);
            widen(&want);
        }
        if (!(hypot(got.re - want.re, got.im - want.im) <=
              (single ? 1e-4 * sqrt(terms) : 1e-14 * terms)))
            bench_fail("%s: an element is %g%+gi, not %g%+gi", p->of->name, got.re, got.im, want.re,
                       want.im);
    }
}

double contract_problem_destroy(contract_problem *p)
{
    double bytes = 0;
    for (int k = 0; k < CONTRACT_OPERANDS; ++k) {
        bytes += (double)(uni20_tensor_size(p->owners[k]) * uni20_dtype_size(p->owners[k].dtype));
        BENCH_OK(uni20_tensor_destroy(&p->owners[k]));
    }
    return bytes;
}
