/* The reductions on the host device: one reflector after another, in complex double arithmetic. */
#include <complex.h>

#include "linalg/condense/task.h"

typedef double complex number;

typedef struct matrix {
    char *data;
    int64_t ld;
    uni20_dtype dtype;
    bool adjoint; /* it is the conjugate transpose of what is stored */
} matrix;

static number get(const matrix *x, int64_t i, int64_t j)
{
    const int64_t at = x->adjoint ? j + i * x->ld : i + j * x->ld;
    const number z = x->dtype == UNI20_F32   ? ((const float *)x->data)[at]
                     : x->dtype == UNI20_F64 ? ((const double *)x->data)[at]
                     : x->dtype == UNI20_C64 ? ((const float complex *)x->data)[at]
                                             : ((const number *)x->data)[at];
    return x->adjoint ? conj(z) : z;
}

static void set(const matrix *x, int64_t i, int64_t j, number z)
{
    const int64_t at = x->adjoint ? j + i * x->ld : i + j * x->ld;
    z = x->adjoint ? conj(z) : z;
    if (x->dtype == UNI20_F32)
        ((float *)x->data)[at] = (float)creal(z);
    else if (x->dtype == UNI20_F64)
        ((double *)x->data)[at] = creal(z);
    else if (x->dtype == UNI20_C64)
        ((float complex *)x->data)[at] = (float complex)z;
    else
        ((number *)x->data)[at] = z;
}

/* A reflector whose vector is column `column` of `v`, from row `top` to row `end`. */
typedef struct reflector {
    const matrix *v;
    int64_t top, end, column;
    number tau;
    double beta;
} reflector;

/* Turns that part of a column into its reflector, with the leading 1, and stores tau. */
static reflector reflect_column(const matrix *v, int64_t top, int64_t end, int64_t column,
                                const matrix *taus)
{
    const bool single = uni20_dtype_real(v->dtype) == UNI20_F32;
    const double boost = uni20__reflector_boost(single);
    double rest = 0;
    for (int64_t i = top + 1; i < end; ++i) {
        const number x = boost * get(v, i, column);
        rest += creal(x) * creal(x) + cimag(x) * cimag(x);
    }
    const number head = boost * get(v, top, column);
    const uni20__reflector h = uni20__make_reflector((uni20_c128){creal(head), cimag(head)}, rest,
                                                     uni20_dtype_is_complex(v->dtype), single);
    set(v, top, column, 1);
    for (int64_t i = top + 1; i < end; ++i)
        set(v, i, column, boost * get(v, i, column) * (h.scale.re + h.scale.im * I));
    set(taus, column, 0, h.tau.re + h.tau.im * I);
    return (reflector){v, top, end, column, get(taus, column, 0), h.beta};
}

/* Multiplies columns `first` to `end` of `a` by H^H. */
static void apply(const reflector *h, const matrix *a, int64_t first, int64_t end)
{
    for (int64_t j = first; j < end; ++j) {
        number sum = 0;
        for (int64_t i = h->top; i < h->end; ++i)
            sum += conj(get(h->v, i, h->column)) * get(a, i, j);
        sum *= conj(h->tau);
        for (int64_t i = h->top; i < h->end; ++i)
            set(a, i, j, get(a, i, j) - sum * get(h->v, i, h->column));
    }
}

static void triangularize(const uni20__condense_task *t, const matrix *a, const matrix *tau)
{
    for (int k = 0; k < t->steps; ++k) {
        const reflector h = reflect_column(a, k, t->m, k, tau);
        apply(&h, a, k + 1, t->n);
        set(a, k, k, h.beta);
    }
}

static void bidiagonalize(const uni20__condense_task *t, const matrix *a, const matrix *tau)
{
    const matrix adjoint = {t->a, t->lda, a->dtype, true};
    const matrix right = {t->right, t->ld_right, a->dtype, false};
    const matrix right_tau = {t->right_tau, 0, a->dtype, false};
    for (int k = 0; k < t->steps; ++k) {
        const reflector h = reflect_column(a, k, t->m, k, tau);
        apply(&h, a, k + 1, t->n);
        t->d[k] = h.beta;
        if (k + 1 == t->n)
            break;
        for (int j = k + 1; j < t->n; ++j)
            set(&right, j, k, get(&adjoint, j, k));
        const reflector g = reflect_column(&right, k + 1, t->n, k, &right_tau);
        apply(&g, &adjoint, k + 1, t->m);
        t->e[k] = g.beta;
    }
}

static void tridiagonalize(const uni20__condense_task *t, const matrix *a, const matrix *tau)
{
    const matrix adjoint = {t->a, t->lda, a->dtype, true};
    for (int k = 0; k < t->steps; ++k) {
        t->d[k] = creal(get(a, k, k));
        if (k + 1 == t->n)
            break;
        const reflector h = reflect_column(a, k + 1, t->n, k, tau);
        apply(&h, a, k + 1, t->n);
        apply(&h, &adjoint, k + 1, t->n);
        t->e[k] = h.beta;
    }
}

void uni20__condense_on_host(const void *params)
{
    const uni20__condense_params *p = params;
    for (const uni20__condense_task *t = p->tasks; t < p->tasks + p->count; ++t) {
        const matrix a = {t->a, t->lda, p->dtype, false}, tau = {t->tau, 0, p->dtype, false};
        if (p->form == UNI20__TRIANGULAR)
            triangularize(t, &a, &tau);
        else if (p->form == UNI20__BIDIAGONAL)
            bidiagonalize(t, &a, &tau);
        else
            tridiagonalize(t, &a, &tau);
    }
}
