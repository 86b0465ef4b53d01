/* The public factorizations. */
#include <uni20/ragged_factorize.h>

#include "linalg/ragged_factorize/list.h"

#define FACTORIZE(...) uni20__factorize(__func__, &(uni20__factor_request){stream, __VA_ARGS__})

/* NOLINTBEGIN(readability-non-const-parameter): the request's pointers are written through. */

uni20_status uni20_svd(uni20_stream *stream, uni20_tensor u, uni20_tensor s, uni20_tensor vh,
                       uni20_tensor a, const uni20_svd_options *options)
{
    return FACTORIZE(UNI20__CALL_SVD, 1, {&u, &s, &vh, &a}, .lone = true, .options = options);
}

uni20_status uni20_svd_values(uni20_stream *stream, uni20_tensor s, uni20_tensor a,
                              const uni20_svd_options *options)
{
    return FACTORIZE(UNI20__CALL_SVD_VALUES, 1, {NULL, &s, NULL, &a}, .lone = true,
                     .options = options);
}

uni20_status uni20_svd_truncated(uni20_stream *stream, uni20_tensor u, uni20_tensor s,
                                 uni20_tensor vh, int64_t *rank, double *discarded_weight,
                                 uni20_tensor a, const uni20_truncation *limits,
                                 const uni20_svd_options *options)
{
    return FACTORIZE(UNI20__CALL_SVD_TRUNCATED, 1, {&u, &s, &vh, &a}, .lone = true,
                     .options = options, .ranks = rank, .discarded_weight = discarded_weight,
                     .limits = limits);
}

uni20_status uni20_split(uni20_stream *stream, uni20_tensor left, uni20_tensor s,
                         uni20_tensor right, int64_t *rank, double *discarded_weight,
                         uni20_tensor a, const uni20_truncation *limits,
                         const uni20_split_options *options)
{
    return FACTORIZE(UNI20__CALL_SPLIT, 1, {&left, &s, &right, &a}, .lone = true, .split = options,
                     .ranks = rank, .discarded_weight = discarded_weight, .limits = limits);
}

uni20_status uni20_eigh(uni20_stream *stream, uni20_tensor w, uni20_tensor v, uni20_tensor a)
{
    return FACTORIZE(UNI20__CALL_EIGH, 1, {&v, &w, NULL, &a}, .lone = true);
}

uni20_status uni20_eigh_truncated(uni20_stream *stream, uni20_tensor w, uni20_tensor v,
                                  int64_t *rank, double *discarded_weight, uni20_tensor a,
                                  const uni20_truncation *limits)
{
    return FACTORIZE(UNI20__CALL_EIGH_TRUNCATED, 1, {&v, &w, NULL, &a}, .lone = true, .ranks = rank,
                     .discarded_weight = discarded_weight, .limits = limits);
}

uni20_status uni20_qr(uni20_stream *stream, uni20_tensor q, uni20_tensor r, uni20_tensor a)
{
    return FACTORIZE(UNI20__CALL_QR, 1, {&q, NULL, &r, &a}, .lone = true);
}

uni20_status uni20_lq(uni20_stream *stream, uni20_tensor l, uni20_tensor q, uni20_tensor a)
{
    return FACTORIZE(UNI20__CALL_LQ, 1, {&l, NULL, &q, &a}, .lone = true);
}

uni20_status uni20_ragged_svd(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                              const uni20_tensor *s, const uni20_tensor *vh, uni20_status *statuses,
                              const uni20_tensor *a, const uni20_svd_options *options)
{
    return FACTORIZE(UNI20__CALL_SVD, count, {u, s, vh, a}, .statuses = statuses,
                     .options = options);
}

uni20_status uni20_ragged_svd_truncated(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                                        const uni20_tensor *s, const uni20_tensor *vh,
                                        int64_t *ranks, double *discarded_weight,
                                        uni20_status *statuses, const uni20_tensor *a,
                                        const uni20_truncation *limits,
                                        const uni20_svd_options *options)
{
    return FACTORIZE(UNI20__CALL_SVD_TRUNCATED, count, {u, s, vh, a}, .statuses = statuses,
                     .options = options, .ranks = ranks, .discarded_weight = discarded_weight,
                     .limits = limits);
}

uni20_status uni20_ragged_split(uni20_stream *stream, int64_t count, const uni20_tensor *left,
                                const uni20_tensor *s, const uni20_tensor *right, int64_t *ranks,
                                double *discarded_weight, uni20_status *statuses,
                                const uni20_tensor *a, const uni20_truncation *limits,
                                const uni20_split_options *options)
{
    return FACTORIZE(UNI20__CALL_SPLIT, count, {left, s, right, a}, .statuses = statuses,
                     .split = options, .ranks = ranks, .discarded_weight = discarded_weight,
                     .limits = limits);
}

uni20_status uni20_ragged_eigh(uni20_stream *stream, int64_t count, const uni20_tensor *w,
                               const uni20_tensor *v, uni20_status *statuses, const uni20_tensor *a)
{
    return FACTORIZE(UNI20__CALL_EIGH, count, {v, w, NULL, a}, .statuses = statuses);
}

uni20_status uni20_ragged_eigh_truncated(uni20_stream *stream, int64_t count, const uni20_tensor *w,
                                         const uni20_tensor *v, int64_t *ranks,
                                         double *discarded_weight, uni20_status *statuses,
                                         const uni20_tensor *a, const uni20_truncation *limits)
{
    return FACTORIZE(UNI20__CALL_EIGH_TRUNCATED, count, {v, w, NULL, a}, .statuses = statuses,
                     .ranks = ranks, .discarded_weight = discarded_weight, .limits = limits);
}

uni20_status uni20_ragged_qr(uni20_stream *stream, int64_t count, const uni20_tensor *q,
                             const uni20_tensor *r, uni20_status *statuses, const uni20_tensor *a)
{
    return FACTORIZE(UNI20__CALL_QR, count, {q, NULL, r, a}, .statuses = statuses);
}

/* NOLINTEND(readability-non-const-parameter) */

uni20_status uni20_svd_async(uni20_stream *stream, uni20_tensor u, uni20_tensor s, uni20_tensor vh,
                             const uni20_tensor *statuses, uni20_tensor a)
{
    return FACTORIZE(UNI20__CALL_SVD, 1, {&u, &s, &vh, &a}, .lone = true, .async = true,
                     .device_statuses = statuses);
}

uni20_status uni20_ragged_svd_async(uni20_stream *stream, int64_t count, const uni20_tensor *u,
                                    const uni20_tensor *s, const uni20_tensor *vh,
                                    const uni20_tensor *statuses, const uni20_tensor *a)
{
    return FACTORIZE(UNI20__CALL_SVD, count, {u, s, vh, a}, .async = true,
                     .device_statuses = statuses);
}

uni20_status uni20_eigh_async(uni20_stream *stream, uni20_tensor w, uni20_tensor v,
                              const uni20_tensor *statuses, uni20_tensor a)
{
    return FACTORIZE(UNI20__CALL_EIGH, 1, {&v, &w, NULL, &a}, .lone = true, .async = true,
                     .device_statuses = statuses);
}

uni20_status uni20_ragged_eigh_async(uni20_stream *stream, int64_t count, const uni20_tensor *w,
                                     const uni20_tensor *v, const uni20_tensor *statuses,
                                     const uni20_tensor *a)
{
    return FACTORIZE(UNI20__CALL_EIGH, count, {v, w, NULL, a}, .async = true,
                     .device_statuses = statuses);
}

uni20_status uni20_qr_async(uni20_stream *stream, uni20_tensor q, uni20_tensor r,
                            const uni20_tensor *statuses, uni20_tensor a)
{
    return FACTORIZE(UNI20__CALL_QR, 1, {&q, NULL, &r, &a}, .lone = true, .async = true,
                     .device_statuses = statuses);
}

uni20_status uni20_ragged_qr_async(uni20_stream *stream, int64_t count, const uni20_tensor *q,
                                   const uni20_tensor *r, const uni20_tensor *statuses,
                                   const uni20_tensor *a)
{
    return FACTORIZE(UNI20__CALL_QR, count, {q, NULL, r, a}, .async = true,
                     .device_statuses = statuses);
}
