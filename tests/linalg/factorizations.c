#include "factorizations.h"

#include <stdlib.h>

factorization factorization_of(uni20_stream *stream, method how, uni20_tensor a)
{
    const int64_t m = a.extents[0], n = a.extents[1], k = m < n ? m : n;
    return (factorization){
        .stream = stream,
        .method = how,
        .options = {.struct_size = sizeof(uni20_svd_options)},
        .a = a,
        .left = counting_tensor(stream, a.dtype, EXTENTS(m, k)),
        .values = counting_tensor(stream, uni20_dtype_real(a.dtype), EXTENTS(k)),
        .right = counting_tensor(stream, a.dtype, EXTENTS(k, n)),
    };
}

bool has_driver(uni20_svd_driver driver)
{
    return test_on_gpu() || driver != UNI20_SVD_POLAR;
}

uni20_status factorization_run(const factorization *f)
{
    switch (f->method) {
    case SVD:
        return uni20_svd(f->stream, f->left, f->values, f->right, f->a, &f->options);
    case EIGH:
        return uni20_eigh(f->stream, f->values, f->left, f->a);
    case QR:
        return uni20_qr(f->stream, f->left, f->right, f->a);
    default:
        return uni20_lq(f->stream, f->left, f->right, f->a);
    }
}

bool factorization_check(const factorization *f)
{
    switch (f->method) {
    case SVD:
        return check_svd(f->stream, f->left, f->values, f->right, f->a, 0);
    case EIGH:
        return check_eigh(f->stream, f->values, f->left, f->a);
    case QR:
        return check_qr(f->stream, f->left, f->right, f->a);
    default:
        return check_qr(f->stream, uni20_transpose(f->right), uni20_transpose(f->left),
                        uni20_transpose(f->a));
    }
}

static bool still_counts(uni20_stream *stream, uni20_tensor view)
{
    const matrix x = matrix_download(stream, view);
    bool same = true;
    for (int64_t i = 0; i < x.rows * x.columns; ++i) {
        const double n = (double)i;
        same &= x.at[i] == (uni20_dtype_is_complex(view.dtype) ? 2 * n + (2 * n + 1) * I : n);
    }
    free(x.at);
    return same;
}

bool factorization_is_untouched(const factorization *f)
{
    return still_counts(f->stream, f->left) && still_counts(f->stream, f->values) &&
           still_counts(f->stream, f->right);
}
