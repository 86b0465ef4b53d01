/* Runs a contraction's plan: packs what it says, multiplies, and unpacks. */
#include "linalg/contract/contraction.h"
#include "ops/map/elementwise.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/sum_axes.h"

/* One run of a plan. It points into itself, so it must not be moved. */
typedef struct contraction_run {
    const uni20__contraction *plan;
    const uni20__placed *c;           /* the caller's */
    uni20__contraction_operands used; /* each tensor, or its temporary */
    /* A packed tensor as the caller gave it, with an axis for each mode. */
    uni20__own_view given[UNI20__CONTRACTION_TENSORS];
    uint64_t summed_axes[UNI20__CONTRACTION_TENSORS];
    uni20__own_view *room; /* for a gathering contraction */
} contraction_run;

/* Replaces tensor k by a temporary. A scalar is in no mode, so it gets rank 0. */
static uni20_status make_temporary(uni20__op *op, contraction_run *run, int k)
{
    const uni20__contraction *plan = run->plan;
    uni20__placed *used = &run->used.tensors[k], *given = &run->given[k].placed;
    uni20_tensor *view = &run->given[k].tensor;
    *view = plan->in_parts >> k & 1
                ? (uni20_tensor){.dtype = plan->dtype}
                : (uni20_tensor){.dtype = used->view->dtype, .conjugate = used->view->conjugate};
    uni20_tensor kept = {.dtype = view->dtype};
    *given = *used;
    given->view = view;
    given->size = 1;
    run->summed_axes[k] = 0;
    for (const uni20__mode *mode = plan->modes; mode < plan->modes + plan->mode_count; ++mode) {
        if (!(mode->in >> k & 1))
            continue;
        if (k != UNI20__C && mode->in == 1U << k) {
            run->summed_axes[k] |= UINT64_C(1) << view->rank;
        } else {
            kept.extents[kept.rank] = mode->extent;
            kept.strides[kept.rank++] = mode->used[k];
        }
        view->extents[view->rank] = mode->extent;
        view->strides[view->rank++] = mode->given[k];
        given->size *= mode->extent;
    }
    uni20__own_view *temporary = NULL;
    const uni20_status status = uni20__op_temporary(op, &temporary, &kept, kept.strides);
    if (!status)
        *used = temporary->placed;
    return status;
}

static uni20_status claim(uni20__op *op, contraction_run *run, const uni20__contraction *plan,
                          const uni20__contraction_operands *operands)
{
    run->plan = plan;
    run->c = &operands->tensors[UNI20__C];
    run->used = *operands;
    if (plan->choice.method == UNI20__SCALING) {
        run->used.alpha = (uni20_scalar){0};
        run->used.tensors[UNI20__ALPHA].view = NULL;
    }
    uni20_status status = UNI20_OK;
    for (int k = 0; k < UNI20__CONTRACTION_TENSORS && !status; ++k) {
        uni20__placed *tensor = &run->used.tensors[k];
        if (!tensor->view)
            continue;
        uni20__op_claim(op, tensor->view->buffer, k == UNI20__C, tensor->role);
        tensor->data += plan->offsets[k];
        if (plan->packed >> k & 1)
            status = make_temporary(op, run, k);
    }
    const uni20__contraction_method method = plan->choice.method;
    op->wants_scratch |= plan->on_gpu && (method == UNI20__DOT ||
                                          (method > UNI20__SCALING && plan->lone & UNI20__DEPTH));
    if (method == UNI20__BLAS)
        uni20__linalg_claim(op);
    return !status && method == UNI20__GATHER ? uni20__gather_claim(op, plan, &run->room) : status;
}

static uni20_status pack(const uni20__op *op, const contraction_run *run, int k)
{
    const uni20__placed *packed = &run->used.tensors[k], *given = &run->given[k].placed;
    if (!run->summed_axes[k])
        return uni20__map_copy(op, packed, given);
    uni20__sum_pass pass;
    (void)uni20__sum_axes_plan(&pass, packed, given, run->summed_axes[k]);
    return uni20__sum_axes_launch(op, &pass, packed);
}

/* The caller's c, or else the product as it was written, with an axis for each of c's modes. The
 * two parts of a complex number are one element again if the product is unfinished. */
static void view_result(uni20__own_view *made, const contraction_run *run, bool product)
{
    const uni20__contraction *plan = run->plan;
    const uni20__mode *parts = plan->unfinished ? uni20__parts_mode(plan) : NULL;
    const bool joins = product ? parts != NULL : plan->unfinished;
    uni20_tensor *view = &made->tensor;
    made->placed = product ? run->used.tensors[UNI20__C] : *run->c;
    made->placed.data += product ? 0 : plan->offsets[UNI20__C];
    made->placed.view = view;
    made->placed.size = 1;
    *view = (uni20_tensor){.dtype = joins ? run->c->view->dtype : plan->dtype,
                           .conjugate = product && plan->conjugated & plan->in_parts};
    for (const uni20__mode *mode = plan->modes; mode < plan->modes + plan->mode_count; ++mode) {
        if (!(mode->in & UNI20__IN_C) || mode == parts)
            continue;
        view->extents[view->rank] = mode->extent;
        view->strides[view->rank++] = (product ? mode->used : mode->given)[UNI20__C] / (1 + joins);
        made->placed.size *= mode->extent;
    }
}

/* c = alpha (the product) + beta c, with the scalars of `with`. */
static uni20_status unpack(const uni20__op *op, const contraction_run *run,
                           const uni20__contraction_operands *with)
{
    uni20__own_view c, product;
    uni20__combination combination;
    view_result(&c, run, false);
    view_result(&product, run, true);
    uni20__combination_describe(&combination, &c.placed, &product.placed, with);
    return uni20__map(op, &combination.job);
}

static uni20_status call_blas(const uni20__op *op, const uni20__contraction *plan,
                              const uni20__contraction_operands *used)
{
    uni20__product product = plan->product;
    product.c.data = used->tensors[UNI20__C].data;
    product.a.data = used->tensors[UNI20__A].data;
    product.b.data = used->tensors[UNI20__B].data;
    product.alpha = (uni20_c128){used->alpha.re, used->alpha.im};
    product.beta = (uni20_c128){used->beta.re, used->beta.im};
    return uni20__gemm_launch(op, &product);
}

/* Operand k with an axis for each mode that is in at least two operands, or in c. The two parts of
 * a complex number are one element. */
static void spread(uni20__own_view *made, const contraction_run *run, int k)
{
    const uni20__contraction *plan = run->plan;
    const uni20__mode *parts = uni20__parts_mode(plan);
    const bool joins = parts && parts->in >> k & 1;
    uni20_tensor *view = &made->tensor;
    made->placed = run->used.tensors[k];
    *view = joins ? (uni20_tensor){.dtype = run->c->view->dtype}
                  : (uni20_tensor){.dtype = plan->dtype, .conjugate = made->placed.view->conjugate};
    made->placed.view = view;
    made->placed.size = 1;
    for (const uni20__mode *mode = plan->modes; mode < plan->modes + plan->mode_count; ++mode) {
        if (mode->in == UNI20__IN_A || mode->in == UNI20__IN_B || mode == parts)
            continue;
        view->extents[view->rank] = mode->extent;
        view->strides[view->rank++] = mode->used[k] / (1 + joins);
        made->placed.size *= mode->extent;
    }
}

static uni20_status multiply_elements(const uni20__op *op, const contraction_run *run)
{
    uni20__own_view views[UNI20__CONTRACTION_OPERANDS];
    uni20__map_job job = {.operation = &uni20__multiply_operation,
                          .instance = (int)run->c->view->dtype - UNI20_F32};
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k) {
        spread(&views[k], run, k);
        job.tensors[k] = &views[k].placed;
    }
    return uni20__map(op, &job);
}

static uni20_status add_up(uni20__op *op, const contraction_run *run)
{
    uni20__own_view a, b;
    const int first = run->plan->in_parts & UNI20__IN_B ? UNI20__B : UNI20__A;
    spread(&a, run, first);
    spread(&b, run, uni20__other_input(first));
    return uni20__reduce(op, &uni20__dot_reduction, &run->used.tensors[UNI20__C],
                         (const uni20__placed[]){a.placed, b.placed});
}

/* `used` has the run's tensors, and the scalars that the method applies. */
static uni20_status multiply(uni20__op *op, const contraction_run *run,
                             const uni20__contraction_operands *used)
{
    const uni20__contraction *plan = run->plan;
    switch (plan->choice.method) {
    case UNI20__ELEMENTWISE:
        return multiply_elements(op, run);
    case UNI20__DOT:
        return add_up(op, run);
    case UNI20__BLAS:
        return call_blas(op, plan, used);
    case UNI20__GATHER:
        return uni20__gather_launch(op, plan, used, run->room);
    default:
        return uni20__fused_launch(op, plan, used);
    }
}

/* The scalars are left to the unpacking, if there is one. But BLAS takes an alpha that it can,
 * since unpacking is then a mere copy. */
static uni20_status launch(uni20__op *op, const contraction_run *run)
{
    const uni20__contraction *plan = run->plan;
    uni20_status status = UNI20_OK;
    for (int k = UNI20__A; k < UNI20__CONTRACTION_TENSORS && !status; ++k)
        if (plan->packed >> k & 1)
            status = pack(op, run, k);
    if (status || plan->choice.method == UNI20__NOTHING)
        return status;
    if (!(plan->packed & UNI20__IN_C) && !plan->unfinished)
        return multiply(op, run, &run->used);
    uni20__contraction_operands first = {.alpha.re = 1}, rest = run->used;
    memcpy(first.tensors, rest.tensors, UNI20__CONTRACTION_OPERANDS * sizeof *first.tensors);
    if (plan->choice.method == UNI20__BLAS && !rest.alpha.on_device && !plan->unfinished) {
        first.alpha = rest.alpha;
        rest.alpha = (uni20_scalar){.re = 1};
    }
    status = multiply(op, run, &first);
    return status ? status : unpack(op, run, &rest);
}

uni20_status uni20__contraction_perform(uni20__op *op, const uni20__contraction *plan,
                                        const uni20__contraction_operands *operands)
{
    contraction_run run;
    uni20_status status = claim(op, &run, plan, operands);
    if (!status)
        status = uni20__op_lease(op);
    return status ? status : launch(op, &run);
}

int64_t uni20__contraction_temporary_bytes(const uni20__contraction *plan)
{
    const int64_t room = plan->choice.method == UNI20__GATHER ? uni20__gather_room_bytes(plan) : 0;
    int64_t bytes = room > UNI20__SCRATCH_BYTES ? room : 0;
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k)
        if (plan->packed >> k & 1)
            bytes += uni20__operand_size(plan, k) * uni20__dtype_size(plan->dtype);
    return bytes;
}
