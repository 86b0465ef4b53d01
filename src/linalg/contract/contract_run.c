/* A contraction's one submission: pack what the plan says, multiply, and unpack. */
#include "generated/map/map_operations.h"
#include "linalg/contract/contraction.h"
#include "ops/common/staging.h"
#include "ops/map/map.h"
#include "ops/reduce/sum_axes.h"
#include "tensor/overlap.h"

typedef enum method {
    NOTHING, /* c is empty, or stays as it is */
    SCALING, /* there are no terms */
    FUSED,
    BLAS
} method;

/* A packed tensor: the caller's with an axis for each mode, and its temporary. */
typedef struct packing {
    uni20_tensor view;
    uni20__placed given;
    uint64_t summed_axes;
    uni20__temporary temporary;
} packing;

typedef struct run {
    uni20__contraction *work;
    method method;
    uni20__product product;
    uni20__fused_choice choice;
    uni20__placed used[UNI20__CONTRACTION_TENSORS]; /* each tensor, or its temporary */
    unsigned made;                                  /* a bit for each temporary */
    packing packings[UNI20__CONTRACTION_TENSORS];
    char *scratch;
} run;

static bool has_terms(const uni20__contraction *work)
{
    return work->tensors[UNI20__A].size > 0 && work->tensors[UNI20__B].size > 0 &&
           !uni20__scalar_is_zero(&work->alpha);
}

static bool is_one(const uni20_scalar *scalar)
{
    return !scalar->on_device && scalar->re == 1 && scalar->im == 0;
}

static unsigned find_overlaps(const uni20__contraction *work)
{
    unsigned overlapping = 0;
    for (int k = UNI20__A; k < UNI20__CONTRACTION_TENSORS; ++k)
        if (work->tensors[k].view &&
            uni20__overlap_of(&work->tensors[UNI20__C], &work->tensors[k]) != UNI20__DISJOINT)
            overlapping |= 1U << k;
    return overlapping;
}

static method plan(run *r)
{
    uni20__contraction *work = r->work;
    const bool terms = has_terms(work);
    work->packed = 0;
    if (work->tensors[UNI20__C].size == 0 || (!terms && is_one(&work->beta)))
        return NOTHING;
    if (!terms)
        uni20__modes_drop_inputs(work);
    work->overlapping = find_overlaps(work);
    uni20__modes_simplify(work);
    method chosen = SCALING;
    if (terms) {
        uni20__gemm_plan(&r->product, work);
        chosen = uni20__fused_plan(&r->choice, work) ? FUSED : BLAS;
    } else {
        r->choice = (uni20__fused_choice){.wide = UNI20__A, .pointwise = true};
        uni20__modes_reset(work, 0);
    }
    work->packed |= work->overlapping & (1U << UNI20__ALPHA | 1U << UNI20__BETA);
    return chosen;
}

/* A scalar is in no mode, so it gets rank 0. */
static uni20_status create_packing(packing *made, const uni20__contraction *work, int k)
{
    const uni20__placed *tensor = &work->tensors[k];
    uni20_tensor *view = &made->view;
    *view = (uni20_tensor){.dtype = tensor->view->dtype, .conjugate = tensor->view->conjugate};
    uni20_tensor kept = {.dtype = view->dtype};
    made->given = *tensor;
    made->given.view = view;
    made->given.size = 1;
    made->summed_axes = 0;
    for (const uni20__mode *mode = work->modes; mode < work->modes + work->mode_count; ++mode) {
        if (!(mode->in >> k & 1))
            continue;
        if (k != UNI20__C && mode->in == 1U << k) {
            made->summed_axes |= UINT64_C(1) << view->rank;
        } else {
            kept.extents[kept.rank] = mode->extent;
            kept.strides[kept.rank++] = mode->used[k];
        }
        view->extents[view->rank] = mode->extent;
        view->strides[view->rank++] = mode->given[k];
        made->given.size *= mode->extent;
    }
    return uni20__temporary_create(&made->temporary, work->stream, &(uni20__placed){.view = &kept},
                                   kept.strides);
}

static uni20_status create_packings(run *r)
{
    for (int k = 0; k < UNI20__CONTRACTION_TENSORS; ++k) {
        r->used[k] = r->work->tensors[k];
        if (!(r->work->packed >> k & 1))
            continue;
        const uni20_status status = create_packing(&r->packings[k], r->work, k);
        if (status)
            return status;
        r->made |= 1U << k;
        r->used[k] = r->packings[k].temporary.placed;
    }
    return UNI20_OK;
}

static uni20_status begin(uni20__linalg_submission *begun, uni20__claim *claims, run *r)
{
    const uni20__contraction *work = r->work;
    uni20_stream *stream = work->stream;
    int count = 0;
    for (int k = 0; k < UNI20__CONTRACTION_TENSORS; ++k) {
        if (work->tensors[k].view)
            claims[count++] = uni20__claim_of(&work->tensors[k], k == UNI20__C);
        if (r->made >> k & 1)
            claims[count++] = uni20__claim_of(&r->used[k], true);
    }
    if (r->method >= FUSED && work->lone & UNI20__DEPTH && uni20__linalg_on_gpu(stream)) {
        const uni20_status status = uni20__scratch_claim(claims, count++, &r->scratch, &stream);
        if (status)
            return status;
    }
    return r->method == BLAS ? uni20__linalg_submission_begin(begun, stream, claims, count)
                             : uni20__submission_begin(&begun->submission, stream, claims, count);
}

static uni20_status pack(const uni20__submission *submission, const packing *input, char *scratch)
{
    const uni20__placed *packed = &input->temporary.placed;
    if (!input->summed_axes)
        return uni20__map_copy(submission, packed, &input->given);
    uni20__sum_pass pass;
    (void)uni20__sum_axes_plan(&pass, packed, &input->given, input->summed_axes);
    return uni20__sum_axes_submit(submission, &pass, packed, scratch);
}

/* c = alpha (the packed product) + beta c */
static uni20_status unpack(const uni20__submission *submission, const run *r,
                           const uni20_scalar *alpha)
{
    const uni20__contraction *work = r->work;
    const uni20__placed *c = &r->packings[UNI20__C].given, *product = &r->used[UNI20__C];
    if (is_one(alpha) && uni20__scalar_is_zero(&work->beta))
        return uni20__map_copy(submission, c, product);
    uni20_c128 scalars[2];
    uni20__contraction_scalars(scalars, work->dtype, alpha, &work->beta);
    uni20__map_job job = {.operation = &uni20__axpby_operation,
                          .instance = (int)work->dtype - UNI20_F32,
                          .tensors = {c, product, c},
                          .scalars = scalars};
    for (int k = UNI20__ALPHA; k <= UNI20__BETA; ++k)
        job.tensors[UNI20__MAX_OPERANDS + k - UNI20__ALPHA] = r->used[k].view ? &r->used[k] : NULL;
    return uni20__map(submission, &job);
}

/* BLAS applies the scalars that it can, and unpacking the others. */
static uni20_status multiply(const uni20__linalg_submission *begun, run *r)
{
    static const uni20_scalar one = {.re = 1};
    const uni20__contraction *work = r->work;
    const bool packed = r->made & UNI20__IN_C, late = work->alpha.on_device;
    uni20__product *product = &r->product;
    product->c.data = r->used[UNI20__C].data;
    product->a.data = r->used[UNI20__A].data;
    product->b.data = r->used[UNI20__B].data;
    product->alpha = late ? (uni20_c128){1, 0} : (uni20_c128){work->alpha.re, work->alpha.im};
    product->beta = packed ? (uni20_c128){0, 0} : (uni20_c128){work->beta.re, work->beta.im};
    const uni20_status status = uni20__gemm_submit(begun, product);
    return !status && packed ? unpack(&begun->submission, r, late ? &work->alpha : &one) : status;
}

static uni20_status submit(run *r)
{
    uni20__claim claims[2 * UNI20__CONTRACTION_TENSORS + 2];
    uni20__linalg_submission begun;
    uni20__submission *submission = &begun.submission;
    uni20_status status = begin(&begun, claims, r);
    if (status)
        return status;
    for (int k = UNI20__A; k < UNI20__CONTRACTION_TENSORS && !status; ++k)
        if (r->made >> k & 1)
            status = pack(submission, &r->packings[k], r->scratch);
    if (!status && r->method == BLAS)
        status = multiply(&begun, r);
    else if (!status && r->method != NOTHING)
        status = uni20__fused_submit(submission, r->work, r->used, r->choice, r->method == FUSED);
    return uni20__submission_end(submission, status, NULL);
}

uni20_status uni20__contraction_run(uni20__contraction *work)
{
    run r;
    r.work = work;
    r.made = 0;
    r.scratch = NULL;
    r.method = plan(&r);
    uni20_status status = create_packings(&r);
    if (!status)
        status = submit(&r);
    for (int k = 0; k < UNI20__CONTRACTION_TENSORS; ++k)
        if (r.made >> k & 1)
            status = uni20__temporary_destroy(&r.packings[k].temporary, status);
    return status;
}
