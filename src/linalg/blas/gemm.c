#include "linalg/blas/gemm.h"

#include "linalg/blas/blas.h"

static uni20__matrix transposed(uni20__matrix x)
{
    return (uni20__matrix){x.data, x.column_stride, x.row_stride, x.batch_stride, x.conjugate};
}

/* The leading dimension of a column-major matrix, or 0 if it is not one. */
static int64_t leading_of(uni20__matrix x, int64_t rows, int64_t columns)
{
    if (rows > 1 && x.row_stride != 1)
        return 0;
    if (columns == 1)
        return rows;
    return x.column_stride >= rows ? x.column_stride : 0;
}

/* BLAS conjugates only what it transposes. */
static bool describe_input(uni20__blas_matrix *made, uni20__matrix x, int64_t rows, int64_t columns)
{
    *made = (uni20__blas_matrix){x.data, leading_of(x, rows, columns), x.batch_stride,
                                 UNI20__BLAS_PLAIN};
    if (made->leading == 0 || x.conjugate) {
        made->leading = leading_of(transposed(x), columns, rows);
        made->op = x.conjugate ? UNI20__BLAS_ADJOINT : UNI20__BLAS_TRANSPOSE;
    }
    return made->leading != 0 && x.batch_stride >= 0;
}

static bool describe_as(uni20__blas_product *made, int64_t m, int64_t n, uni20__matrix c,
                        uni20__matrix a, uni20__matrix b)
{
    made->m = m;
    made->n = n;
    made->c = (uni20__blas_matrix){c.data, leading_of(c, m, n), c.batch_stride, UNI20__BLAS_PLAIN};
    return made->c.leading != 0 && c.batch_stride >= 0 && describe_input(&made->a, a, m, made->k) &&
           describe_input(&made->b, b, made->k, n);
}

static uni20__matrix simplified(uni20__matrix x, const uni20__product *product)
{
    x.conjugate = x.conjugate && uni20_dtype_is_complex(product->dtype);
    x.batch_stride = product->batch > 1 ? x.batch_stride : 0;
    return x;
}

/* A row-major c is the product of the transposes, the other way round. */
static bool describe(uni20__blas_product *made, const uni20__product *product)
{
    const uni20__matrix c = simplified(product->c, product), a = simplified(product->a, product),
                        b = simplified(product->b, product);
    *made =
        (uni20__blas_product){.dtype = product->dtype, .k = product->k, .batch = product->batch};
    return describe_as(made, product->m, product->n, c, a, b) ||
           describe_as(made, product->n, product->m, transposed(c), transposed(b), transposed(a));
}

uni20_status uni20__gemm_check(const uni20__placed *c, const uni20__placed *a,
                               const uni20__placed *b)
{
    const uni20__placed *const operands[] = {c, a, b};
    for (size_t k = 0; k < sizeof operands / sizeof operands[0]; ++k) {
        const uni20_status status = uni20__matrix_check(operands[k]);
        if (status)
            return status;
    }
    const int64_t *mn = c->view->extents, *mk = a->view->extents, *kn = b->view->extents;
    if (mn[0] == mk[0] && mn[1] == kn[1] && mk[1] == kn[0])
        return UNI20_OK;
    return uni20__fail(
        UNI20_ERROR_SHAPE, "%s has extents %s, which are not those of %s, %s, times %s, %s",
        c->role, UNI20__TUPLE(2, mn), a->role, UNI20__TUPLE(2, mk), b->role, UNI20__TUPLE(2, kn));
}

bool uni20__gemm_fits(const uni20__product *product)
{
    uni20__blas_product made;
    return describe(&made, product);
}

static void list_matrix(uni20__range_sink *sink, const uni20__blas_product *product,
                        const uni20__blas_matrix *x, int64_t rows, int64_t columns)
{
    const bool plain = x->op == UNI20__BLAS_PLAIN;
    const int64_t reach = (product->batch - 1) * x->batch_stride +
                          ((plain ? columns : rows) - 1) * x->leading + (plain ? rows : columns);
    sink(x->data, (size_t)(reach * uni20__dtype_size(product->dtype)), x == &product->c);
}

static void list_ranges(const void *plan, uni20__range_sink *sink)
{
    const uni20__blas_product *product = plan;
    list_matrix(sink, product, &product->c, product->m, product->n);
    list_matrix(sink, product, &product->a, product->m, product->k);
    list_matrix(sink, product, &product->b, product->k, product->n);
    if (product->op->workspace)
        sink(product->op->workspace, (size_t)product->op->workspace_bytes, true);
}

uni20_status uni20__gemm_launch(const uni20__op *op, const uni20__product *product)
{
    uni20__blas_product made;
    (void)describe(&made, product);
    uni20__element_set(&made.alpha, made.dtype, product->alpha.re, product->alpha.im);
    uni20__element_set(&made.beta, made.dtype, product->beta.re, product->beta.im);
    made.op = op;
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .call = uni20__cublas_gemm,
#endif
#if UNI20_WITH_LAPACK
        .routine = uni20__cblas_gemm,
#endif
        .params = &made,
        .params_size = sizeof made,
        .list_ranges = list_ranges,
        .plan = &made,
    };
    return uni20__op_launch(op, &launch);
}
