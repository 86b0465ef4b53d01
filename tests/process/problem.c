#include "problem.h"

#include <math.h>
#include <stdlib.h>

#include "tests/support/numbers.h"
#include "tests/support/support.h"

problem problem_make(uni20_device *device, uni20_dtype dtype, int64_t side, uint64_t seed)
{
    problem p = {.side = side};
    uni20_tensor *tensors[] = {&p.values, &p.a, &p.left, &p.right, &p.product};
    CHECK_OK(uni20_stream_create(&p.stream, device));
    for (int i = 0; i < COUNT_OF(tensors); ++i)
        CHECK_OK(uni20_tensor_create(tensors[i], p.stream, dtype, i ? 2 : 1, INT64S(side, side),
                                     UNI20_ROW_MAJOR));
    CHECK_OK(uni20_random_normal(p.stream, p.left, seed));
    CHECK_OK(uni20_add(p.stream, p.a, p.left, uni20_transpose(p.left)));
    return p;
}

void problem_destroy(problem *p)
{
    uni20_tensor *tensors[] = {&p->values, &p->a, &p->left, &p->right, &p->product};
    for (int i = 0; i < COUNT_OF(tensors); ++i)
        CHECK_OK(uni20_tensor_destroy(tensors[i]));
    CHECK_OK(uni20_stream_destroy(p->stream));
}

static double *download(const problem *p, uni20_tensor x)
{
    double *values = test_allocate((size_t)view_size(&x) * sizeof *values);
    float *singles = test_allocate((size_t)view_size(&x) * sizeof *singles);
    const bool single = x.dtype == UNI20_F32;
    CHECK_OK((uni20_download)(p->stream, single ? (void *)singles : values, x));
    for (int64_t i = 0; single && i < view_size(&x); ++i)
        values[i] = singles[i];
    free(singles);
    return values;
}

/* TF32 would be some 20 times too far off. */
void check_product(const problem *p, uni20_tensor c, uni20_tensor a, const uni20_tensor *scales,
                   uni20_tensor b)
{
    const int64_t n = p->side;
    double *z = download(p, c), *x = download(p, a), *y = download(p, b);
    double *s = scales ? download(p, *scales) : NULL;
    double error = 0, size = 0;
    const int64_t step = n > 64 ? n / 3 : 1;
    for (int64_t i = 0; i < n; i += step)
        for (int64_t j = 0; j < n; ++j) {
            double sum = 0;
            for (int64_t k = 0; k < n; ++k)
                sum += x[i * n + k] * (s ? s[k] : 1) * y[k * n + j];
            error += (sum - z[i * n + j]) * (sum - z[i * n + j]);
            size += sum * sum;
        }
    const double epsilons = sqrt(error / size) / (double)epsilon_of(c.dtype);
    if (!(epsilons < 150))
        FAIL("a product of side %d is off by %g epsilons", (int)n, epsilons);
    free(z), free(x), free(y), free(s);
}

void multiply(const problem *p)
{
    CHECK_OK(uni20_gemm(p->stream, p->product, 1, p->a, p->a, 0));
}

void check_factorizations(const problem *p)
{
    CHECK_OK(uni20_qr(p->stream, p->left, p->right, p->a));
    check_product(p, p->a, p->left, NULL, p->right);
    CHECK_OK(uni20_eigh(p->stream, p->values, p->left, p->a));
    check_product(p, p->a, p->left, &p->values, uni20_transpose(p->left));
    CHECK_OK(uni20_svd(p->stream, p->left, p->values, p->right, p->a, NULL));
    check_product(p, p->a, p->left, &p->values, p->right);
}

void check_all(const problem *p)
{
    multiply(p);
    check_product(p, p->product, p->a, NULL, p->a);
    check_factorizations(p);
}
