/* The public contractions of any number of operands: checking their arguments. */

#include "base/memory.h"
#include "base/sized.h"
#include "linalg/einsum/network_plan.h"
#include "tensor/tensor.h"

/* A call's operands, in either form. */
typedef struct list {
    int count;
    const uni20_tensor *tensors;
    const uni20_einsum_operand *labelled;
} list;

/* A call, from its checks to its end. */
typedef struct job {
    uni20__op op; /* its stream is NULL if the call only plans */
    list given;
    uni20__network_operands operands;
    uni20__equation equation;
    uni20_einsum_plan *plan; /* for this call alone */
} job;

static const uni20_einsum_options default_options = {.struct_size = sizeof default_options};

#define TEN_ROLES(tens)                                                                            \
    "operand " tens "0", "operand " tens "1", "operand " tens "2", "operand " tens "3",            \
        "operand " tens "4", "operand " tens "5", "operand " tens "6", "operand " tens "7",        \
        "operand " tens "8", "operand " tens "9"

static const char *const roles[] = {TEN_ROLES(""),  TEN_ROLES("1"), TEN_ROLES("2"), TEN_ROLES("3"),
                                    TEN_ROLES("4"), TEN_ROLES("5"), TEN_ROLES("6")};

_Static_assert(sizeof roles / sizeof *roles >= UNI20_MAX_EINSUM_OPERANDS,
               "each operand has a name");

/* Checks a tensor against the stream, and against the first operand. */
static uni20_status check_tensor(job *work, uni20__placed *placed, const uni20_tensor *view,
                                 bool written, const char *role)
{
    const uni20__placed *first = &work->operands.inputs[0];
    const uni20_status status =
        work->op.stream ? uni20__operand_check(placed, work->op.stream, view, written, 0, role)
                        : (written ? uni20__place_output : uni20__place)(placed, view, 0, role);
    if (status)
        return status;
    if (placed->device != first->device)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "%s is on %s, but %s is on %s", role,
                           uni20_device_name(placed->device), first->role,
                           uni20_device_name(first->device));
    return uni20__precisions_match(view->dtype, role, first->view->dtype, first->role);
}

/* Checks the operands, and `c` unless it is NULL. */
static uni20_status check_tensors(job *work, const uni20_tensor *c)
{
    const list *given = &work->given;
    if (given->count < 1 || given->count > UNI20_MAX_EINSUM_OPERANDS)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "count is %d, but must be from 1 to %d",
                           given->count, UNI20_MAX_EINSUM_OPERANDS);
    if (!given->tensors && !given->labelled)
        return uni20__fail_null("operands");
    for (int k = 0; k < given->count; ++k) {
        const uni20_tensor *view = given->tensors ? &given->tensors[k] : &given->labelled[k].tensor;
        const uni20_status status =
            check_tensor(work, &work->operands.inputs[k], view, false, roles[k]);
        if (status)
            return status;
    }
    uni20__placed *placed = &work->operands.last.tensors[UNI20__C];
    uni20_status status = c ? check_tensor(work, placed, c, true, "c") : UNI20_OK;
    for (int k = 0; c && k < given->count && !status; ++k)
        status = uni20__contraction_check_dtype(placed, &work->operands.inputs[k]);
    return status;
}

static void start(job *work, list given)
{
    work->given = given;
    work->operands.last = (uni20__contraction_operands){.alpha.re = 1};
    work->equation = (uni20__equation){0};
    work->plan = NULL;
    uni20__op_init(&work->op, NULL);
}

static uni20_status begin(job *work, const char *call, uni20_stream *stream, const uni20_tensor *c,
                          list given)
{
    start(work, given);
    const uni20_status status = uni20__linalg_begin(&work->op, call, stream);
    return status ? status : check_tensors(work, c);
}

static uni20_status begin_planning(job *work, const char *call, const uni20_tensor *c, list given)
{
    start(work, given);
    const uni20_status status = uni20__enter(call);
    return status ? status : check_tensors(work, c);
}

static uni20_status end(job *work, uni20_status status)
{
    uni20_einsum_plan_destroy(work->plan);
    uni20__free(work->equation.terms);
    uni20__free(work->equation.indices);
    return uni20__op_end(&work->op, status);
}

/* The labels are `text`, unless the operands have their own. */
static uni20_status read_equation(job *work, const char *text, const int *c_labels)
{
    const int count = work->given.count;
    uni20__equation *equation = &work->equation;
    size_t axes = 1;
    for (int k = 0; k < count; ++k)
        axes += (size_t)work->operands.inputs[k].view->rank;
    if (!(equation->terms = uni20__malloc((size_t)count + 1, sizeof *equation->terms)) ||
        !(equation->indices = uni20__malloc(axes, sizeof *equation->indices)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    equation->inputs = count;
    uni20__subscripts *result = &equation->terms[count];
    result->view = work->operands.last.tensors[UNI20__C].view;
    result->role = result->view ? "c" : "the result";
    for (int k = 0; k < count; ++k) {
        equation->terms[k].view = work->operands.inputs[k].view;
        equation->terms[k].role = roles[k];
        if (work->given.labelled)
            (void)uni20__subscripts_set(&equation->terms[k], work->given.labelled[k].labels, "");
    }
    const uni20_status status = work->given.labelled
                                    ? uni20__subscripts_set(result, c_labels, "c_labels")
                                    : uni20__equation_parse(equation, text);
    return status ? status : uni20__equation_bind(equation);
}

static uni20_status check_scalars(job *work, uni20_scalar alpha, uni20_scalar beta)
{
    uni20__contraction_operands *last = &work->operands.last;
    const uni20_dtype dtype = last->tensors[UNI20__C].view->dtype;
    uni20_c128 number;
    last->alpha = alpha;
    last->beta = beta;
    const uni20_status status = uni20__scalar_check(&number, &last->tensors[UNI20__ALPHA],
                                                    work->op.stream, &alpha, dtype, "alpha");
    return status ? status
                  : uni20__scalar_check(&number, &last->tensors[UNI20__BETA], work->op.stream,
                                        &beta, dtype, "beta");
}

static uni20_status plan_and_run(job *work)
{
    const uni20_status status = uni20__network_plan(&work->plan, &work->equation,
                                                    uni20__op_device(&work->op), &default_options);
    return status ? status : uni20__network_run(&work->op, work->plan, &work->operands);
}

uni20_status(uni20_einsum)(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                           uni20_scalar beta, const char *labels, int count,
                           const uni20_tensor *operands)
{
    job work;
    uni20_status status = begin(&work, __func__, stream, &c, (list){count, operands, NULL});
    if (!status && !(status = check_scalars(&work, alpha, beta)) &&
        !(status = read_equation(&work, labels, NULL)))
        status = plan_and_run(&work);
    return end(&work, status);
}

uni20_status(uni20_einsum_arrays)(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                                  uni20_scalar beta, const int *c_labels, int count,
                                  const uni20_einsum_operand *operands)
{
    job work;
    uni20_status status = begin(&work, __func__, stream, &c, (list){count, NULL, operands});
    if (!status && !(status = check_scalars(&work, alpha, beta)) &&
        !(status = read_equation(&work, NULL, c_labels)))
        status = plan_and_run(&work);
    return end(&work, status);
}

static uni20_status find_shape(uni20_tensor_shape *shape, job *work, const char *labels)
{
    const uni20_status status = read_equation(work, labels, NULL);
    if (status)
        return status;
    const uni20__subscripts *result = &work->equation.terms[work->given.count];
    *shape = (uni20_tensor_shape){.rank = result->rank};
    for (int k = 0; k < work->given.count; ++k)
        shape->dtype = uni20__dtypes_join(shape->dtype, work->operands.inputs[k].view->dtype);
    for (int axis = 0; axis < result->rank; ++axis)
        shape->extents[axis] = work->equation.indices[result->indices[axis]].extent;
    return UNI20_OK;
}

uni20_status uni20_einsum_shape(uni20_tensor_shape *shape, const char *labels, int count,
                                const uni20_tensor *operands)
{
    job work;
    uni20_status status = begin_planning(&work, __func__, NULL, (list){count, operands, NULL});
    if (!status)
        status = shape ? find_shape(shape, &work, labels) : uni20__fail_null("shape");
    return end(&work, status);
}

static uni20_status compute_new(uni20_tensor *made, job *work, const char *labels)
{
    uni20_tensor_shape shape;
    uni20_status status = find_shape(&shape, work, labels);
    if (status ||
        (status = uni20__tensor_create_dense(made, work->op.stream, shape.dtype, shape.rank,
                                             shape.extents, UNI20_ROW_MAJOR)) ||
        (status = uni20__place(&work->operands.last.tensors[UNI20__C], made, 0, "the result")))
        return status;
    work->equation.terms[work->given.count].view = made;
    return plan_and_run(work);
}

uni20_status uni20_einsum_new(uni20_stream *stream, uni20_tensor *result, uni20_scope *scope,
                              const char *labels, int count, const uni20_tensor *operands)
{
    job work;
    uni20_tensor made = {0};
    uni20_status status = begin(&work, __func__, stream, NULL, (list){count, operands, NULL});
    if (!status && !result)
        return end(&work, uni20__fail_null("result"));
    if (!status && scope)
        status = uni20__scope_reserve(scope);
    if ((status = end(&work, status ? status : compute_new(&made, &work, labels)))) {
        if (made.owner)
            (void)uni20__buffer_destroy(made.buffer, UNI20__OWNED_BY_TENSOR);
        return status;
    }
    if (scope)
        uni20__scope_take(scope, &made);
    *result = made;
    return UNI20_OK;
}

static uni20_status make_plan(uni20_einsum_plan **plan, job *work,
                              const uni20_einsum_options *given)
{
    if (!plan)
        return uni20__fail_null("plan");
    uni20_einsum_options options;
    const uni20_status status =
        uni20__sized_read(&options, sizeof options, UNI20__SIZE_THROUGH(uni20_einsum_options, path),
                          given, "options");
    return status ? status
                  : uni20__network_plan(plan, &work->equation, work->operands.inputs[0].device,
                                        &options);
}

uni20_status uni20_einsum_plan_create(uni20_einsum_plan **plan, uni20_tensor c, const char *labels,
                                      int count, const uni20_tensor *operands,
                                      const uni20_einsum_options *options)
{
    job work;
    uni20_status status = begin_planning(&work, __func__, &c, (list){count, operands, NULL});
    if (!status)
        status = read_equation(&work, labels, NULL);
    return end(&work, status ? status : make_plan(plan, &work, options));
}

uni20_status uni20_einsum_plan_create_arrays(uni20_einsum_plan **plan, uni20_tensor c,
                                             const int *c_labels, int count,
                                             const uni20_einsum_operand *operands,
                                             const uni20_einsum_options *options)
{
    job work;
    uni20_status status = begin_planning(&work, __func__, &c, (list){count, NULL, operands});
    if (!status)
        status = read_equation(&work, NULL, c_labels);
    return end(&work, status ? status : make_plan(plan, &work, options));
}

uni20_status uni20_einsum_plan_get_info(uni20_einsum_info *info, const uni20_einsum_plan *plan)
{
    const uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!plan)
        return uni20__fail_null("plan");
    uni20_einsum_info ours = {
        .flops = plan->flops, .peak_bytes = plan->peak_bytes, .slices = plan->slices};
    if (!plan->empty) {
        ours.steps = plan->network.inputs - 1;
        uni20__network_path(ours.path, plan);
    }
    return uni20__sized_write(info, &ours, sizeof ours, "info");
}

static uni20_status check_layout(const uni20__placed *given, const uni20_tensor *planned)
{
    const uni20_tensor *view = given->view;
    const uni20_status status =
        uni20__operands_match(given, &(uni20__placed){.view = planned, .role = "the plan's"});
    if (status || given->size == 0)
        return status;
    if (!uni20__has_strides(view, planned->strides))
        return uni20__fail(UNI20_ERROR_SHAPE, "%s has strides %s, but the plan's has %s",
                           given->role, UNI20__TUPLE(view->rank, view->strides),
                           UNI20__TUPLE(view->rank, planned->strides));
    if (view->conjugate != planned->conjugate)
        return uni20__fail(UNI20_ERROR_SHAPE, "%s is%s conjugated, unlike the plan's", given->role,
                           view->conjugate ? "" : " not");
    return UNI20_OK;
}

static uni20_status check_plan(const job *work, const uni20_einsum_plan *plan)
{
    const int count = work->given.count;
    if (!plan)
        return uni20__fail_null("plan");
    if (count != plan->network.inputs)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "count is %d, but the plan has %d operands", count,
                           plan->network.inputs);
    if (plan->device != uni20__op_device(&work->op))
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "the plan is not for the stream's device, %s",
                           uni20_device_name(uni20__op_device(&work->op)));
    uni20_status status =
        check_layout(&work->operands.last.tensors[UNI20__C], &plan->layouts[count]);
    for (int k = 0; k < count && !status; ++k)
        status = check_layout(&work->operands.inputs[k], &plan->layouts[k]);
    return status;
}

uni20_status(uni20_einsum_run)(uni20_stream *stream, const uni20_einsum_plan *plan, uni20_tensor c,
                               uni20_scalar alpha, uni20_scalar beta, int count,
                               const uni20_tensor *operands)
{
    job work;
    uni20_status status = begin(&work, __func__, stream, &c, (list){count, operands, NULL});
    if (!status && !(status = check_scalars(&work, alpha, beta)) &&
        !(status = check_plan(&work, plan)))
        status = uni20__network_run(&work.op, plan, &work.operands);
    return end(&work, status);
}
