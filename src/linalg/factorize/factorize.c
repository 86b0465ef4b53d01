/* The public factorizations of one matrix. */
#include "base/memory.h"
#include "linalg/factorize/problem.h"

static uni20_status check_call(uni20__factor_problem *problem, const char *call,
                               const uni20_stream *stream, uni20__factor_kind kind,
                               const uni20_tensor *const views[UNI20__FACTOR_TENSORS],
                               const uni20_svd_options *options)
{
    static const char *const roles[][UNI20__FACTOR_TENSORS] = {
        [UNI20__SVD] = {"u", "s", "vh", "a"},
        [UNI20__SVD_TRUNCATED] = {"u", "s", "vh", "a"},
        [UNI20__SVD_VALUES] = {NULL, "s", NULL, "a"},
        [UNI20__EIGH] = {"v", "w", NULL, "a"},
        [UNI20__QR] = {"q", NULL, "r", "a"},
        [UNI20__LQ] = {"l", NULL, "q", "a"},
    };
    uni20_status status = uni20__factor_begin(call, stream);
    if (!status)
        status = uni20__factor_check(problem, stream, kind, views, roles[kind]);
    return status ? status : uni20__svd_driver_read(&problem->driver, stream, options);
}

static uni20_status solve(uni20_stream *stream, const uni20__factor_problem *problem,
                          double *spectrum)
{
    bool solved = false;
    const uni20_status status = uni20__factor_solve_small(&solved, stream, problem, spectrum);
    return status || solved ? status : uni20__factor_solve(stream, problem, spectrum);
}

static uni20_status factorize(const char *call, uni20_stream *stream, uni20__factor_kind kind,
                              const uni20_tensor *const views[UNI20__FACTOR_TENSORS],
                              const uni20_svd_options *options)
{
    uni20__factor_problem problem;
    const uni20_status status = check_call(&problem, call, stream, kind, views, options);
    return status ? status : solve(stream, &problem, NULL);
}

uni20_status uni20_svd(uni20_stream *stream, uni20_tensor u, uni20_tensor s, uni20_tensor vh,
                       uni20_tensor a, const uni20_svd_options *options)
{
    const uni20_tensor *const views[] = {&u, &s, &vh, &a};
    return factorize(__func__, stream, UNI20__SVD, views, options);
}

uni20_status uni20_svd_values(uni20_stream *stream, uni20_tensor s, uni20_tensor a,
                              const uni20_svd_options *options)
{
    const uni20_tensor *const views[] = {NULL, &s, NULL, &a};
    return factorize(__func__, stream, UNI20__SVD_VALUES, views, options);
}

uni20_status uni20_svd_truncated(uni20_stream *stream, uni20_tensor u, uni20_tensor s,
                                 uni20_tensor vh, int64_t *rank, double *discarded_weight,
                                 uni20_tensor a, const uni20_truncation *limits,
                                 const uni20_svd_options *options)
{
    const uni20_tensor *const views[] = {&u, &s, &vh, &a};
    uni20__factor_problem problem;
    uni20_truncation read;
    uni20_status status =
        check_call(&problem, __func__, stream, UNI20__SVD_TRUNCATED, views, options);
    if (!status)
        status = rank ? uni20__truncation_read(&read, limits) : uni20__fail_null("rank");
    if (status)
        return status;
    double *spectrum = uni20__malloc((size_t)problem.k + 1, sizeof *spectrum);
    if (!spectrum)
        return UNI20_ERROR_OUT_OF_MEMORY;
    status = solve(stream, &problem, spectrum);
    if (!status)
        *rank = uni20__truncation_cut(discarded_weight, &read, spectrum, problem.k, problem.wanted);
    uni20__free(spectrum);
    return status;
}

uni20_status uni20_eigh(uni20_stream *stream, uni20_tensor w, uni20_tensor v, uni20_tensor a)
{
    const uni20_tensor *const views[] = {&v, &w, NULL, &a};
    return factorize(__func__, stream, UNI20__EIGH, views, NULL);
}

uni20_status uni20_qr(uni20_stream *stream, uni20_tensor q, uni20_tensor r, uni20_tensor a)
{
    const uni20_tensor *const views[] = {&q, NULL, &r, &a};
    return factorize(__func__, stream, UNI20__QR, views, NULL);
}

uni20_status uni20_lq(uni20_stream *stream, uni20_tensor l, uni20_tensor q, uni20_tensor a)
{
    const uni20_tensor *const views[] = {&l, NULL, &q, &a};
    uni20__factor_problem lq;
    const uni20_status status = check_call(&lq, __func__, stream, UNI20__LQ, views, NULL);
    if (status)
        return status;
    uni20__matrix_transpose(&l);
    uni20__matrix_transpose(&q);
    uni20__matrix_transpose(&a);
    uni20__factor_problem qr = lq;
    qr.kind = UNI20__QR;
    qr.m = lq.n;
    qr.n = lq.m;
    qr.tensors[UNI20__LEFT] = lq.tensors[UNI20__RIGHT];
    qr.tensors[UNI20__RIGHT] = lq.tensors[UNI20__LEFT];
    return solve(stream, &qr, NULL);
}
