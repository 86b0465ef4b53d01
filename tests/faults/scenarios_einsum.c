/* Scenarios for contractions of any number of operands, and for scopes. */
#include "sweep.h"

static const char chain[] = "ab,bc,cd";
static const int ends[] = {0, 3};

static double cube_of(const subject *x)
{
    return SUBJECT_SIZE * x->value * x->value * x->value;
}

#define THRICE(x) 3, ((const uni20_tensor[]){(x)->tensor, (x)->tensor, (x)->tensor})
#define THRICE_LABELLED(x)                                                                         \
    3, ((const uni20_einsum_operand[]){                                                            \
           {(x)->tensor, {0, 1}}, {(x)->tensor, {1, 2}}, {(x)->tensor, {2, 3}}})

/* It makes two slices or more. */
static const uni20_einsum_options tight = {.struct_size = sizeof tight,
                                           .memory_limit = SUBJECT_BYTES / 2};

SCENARIO_IF(needs_linalg_kernels, uni20_einsum, of_three)
{
    subject *c = busy_subject(HOME), *x = busy_subject(HOME);
    c->if_written = cube_of(x);
    ATTEMPT(uni20_einsum(main_stream(), c->tensor, 1, 0, chain, THRICE(x)));
}

SCENARIO_IF(needs_linalg_kernels, uni20_einsum, of_one)
{
    subject *c = busy_subject(HOME), *x = busy_subject(HOME);
    const uni20_tensor stack =
        uni20_broadcast(x->tensor, 3, (const int64_t[]){2, SUBJECT_EXTENT, SUBJECT_EXTENT});
    c->if_written = 6 * x->value;
    ATTEMPT(uni20_einsum(main_stream(), c->tensor, 3, 0, "kij->ji", 1, &stack));
}

SCENARIO_IF(needs_linalg_kernels, uni20_einsum_arrays, in_place)
{
    subject *x = busy_subject(HOME);
    x->if_written = cube_of(x);
    ATTEMPT(uni20_einsum_arrays(main_stream(), x->tensor, 1, 0, ends, THRICE_LABELLED(x)));
}

SCENARIO_IF(needs_linalg_kernels, uni20_einsum_new, in_a_scope)
{
    subject *x = busy_subject(HOME);
    uni20_scope *scope = NULL;
    uni20_tensor made = {0};
    CHECK_OK(uni20_scope_create(&scope));
    const uni20_status status =
        ATTEMPT(uni20_einsum_new(main_stream(), &made, scope, chain, THRICE(x)));
    CHECK_OUTPUT(status, made.buffer.id);
    CHECK_OK(uni20_scope_destroy(scope));
}

SCENARIO(uni20_einsum_shape, of_three)
{
    subject *x = busy_subject(HOME);
    uni20_tensor_shape shape = {0};
    const uni20_status status = ATTEMPT(uni20_einsum_shape(&shape, chain, THRICE(x)));
    CHECK_OUTPUT(status, shape.rank);
}

SCENARIO(uni20_einsum_plan_create, with_a_limit)
{
    subject *x = busy_subject(HOME);
    uni20_einsum_plan *plan = NULL;
    const uni20_status status =
        ATTEMPT(uni20_einsum_plan_create(&plan, x->tensor, chain, THRICE(x), &tight));
    CHECK_OUTPUT(status, plan);
    uni20_einsum_plan_destroy(plan);
}

SCENARIO(uni20_einsum_plan_create_arrays, with_greedy_steps)
{
    static uni20_einsum_operand factors[14];
    subject *x = busy_subject(HOME);
    for (int i = 0; i < COUNT_OF(factors); ++i)
        factors[i] = (uni20_einsum_operand){x->tensor, {i, i + 1}};
    uni20_einsum_plan *plan = NULL;
    const uni20_status status = ATTEMPT(
        uni20_einsum_plan_create_arrays(&plan, x->tensor, ends, COUNT_OF(factors), factors, NULL));
    CHECK_OUTPUT(status, plan);
    uni20_einsum_plan_destroy(plan);
}

SCENARIO(uni20_einsum_plan_get_info, of_three)
{
    subject *x = busy_subject(HOME);
    uni20_einsum_plan *plan = NULL;
    uni20_einsum_info info = {.struct_size = sizeof info};
    CHECK_OK(uni20_einsum_plan_create(&plan, x->tensor, chain, THRICE(x), NULL));
    const uni20_status status = ATTEMPT(uni20_einsum_plan_get_info(&info, plan));
    CHECK_OUTPUT(status, info.steps);
    uni20_einsum_plan_destroy(plan);
}

SCENARIO_IF(needs_linalg_kernels, uni20_einsum_run, sliced_in_place)
{
    subject *x = busy_subject(HOME);
    uni20_einsum_plan *plan = NULL;
    CHECK_OK(uni20_einsum_plan_create(&plan, x->tensor, chain, THRICE(x), &tight));
    x->if_written = cube_of(x);
    ATTEMPT(uni20_einsum_run(main_stream(), plan, x->tensor, 1, 0, THRICE(x)));
    uni20_einsum_plan_destroy(plan);
}

SCENARIO(uni20_scope_create, plain)
{
    uni20_scope *scope = NULL;
    const uni20_status status = ATTEMPT(uni20_scope_create(&scope), .has_no_device = true);
    CHECK_OUTPUT(status, scope);
    CHECK_OK(uni20_scope_destroy(scope));
}

SCENARIO(uni20_scope_adopt, a_busy_tensor)
{
    subject *x = busy_subject(HOME);
    uni20_scope *scope = NULL;
    CHECK_OK(uni20_scope_create(&scope));
    const uni20_status status = ATTEMPT(uni20_scope_adopt(scope, &x->tensor));
    CHECK_OUTPUT(status, !x->tensor.owner);
    CHECK_OK(uni20_scope_destroy(scope));
    if (status == UNI20_OK)
        x->tensor = (uni20_tensor){0};
}

SCENARIO(uni20_scope_destroy, with_a_busy_tensor)
{
    subject *x = busy_subject(HOME);
    uni20_scope *scope = NULL;
    CHECK_OK(uni20_scope_create(&scope));
    CHECK_OK(uni20_scope_adopt(scope, &x->tensor));
    x->tensor = (uni20_tensor){0};
    ATTEMPT(uni20_scope_destroy(scope), .never_fails = true);
}
