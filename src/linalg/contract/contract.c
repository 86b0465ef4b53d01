/* The public contractions: checking their arguments. */
#include <uni20/contract.h>

#include "linalg/contract/contraction.h"

static const char *const roles[] = {"c", "a", "b", "alpha", "beta"};

/* A call, from its checks to its end. */
typedef struct job {
    uni20__op op;
    uni20__contraction_operands operands;
    uni20__equation equation;
    uni20__subscripts terms[UNI20__CONTRACTION_OPERANDS]; /* a, b and c */
    uni20__index indices[2 * UNI20_MAX_RANK];
} job;

uni20_status uni20__contraction_check_dtype(const uni20__placed *c, const uni20__placed *input)
{
    const uni20_dtype result = c->view->dtype, given = input->view->dtype;
    const uni20_status status = uni20__precisions_match(given, input->role, result, c->role);
    if (!status && uni20__dtypes_join(result, given) != result)
        return uni20__fail(UNI20_ERROR_DTYPE,
                           "%s has dtype %s, but must be complex, since %s has %s", c->role,
                           uni20_dtype_name(result), input->role, uni20_dtype_name(given));
    return status;
}

static uni20_status begin(job *work, const char *call, uni20_stream *stream,
                          const uni20_tensor *const *views, uni20_scalar alpha, uni20_scalar beta)
{
    const uni20_dtype dtype = views[UNI20__C]->dtype;
    work->operands = (uni20__contraction_operands){.alpha = alpha, .beta = beta};
    uni20__placed *tensors = work->operands.tensors;
    work->equation = (uni20__equation){.inputs = 2, .terms = work->terms, .indices = work->indices};
    for (int t = 0; t < UNI20__CONTRACTION_OPERANDS; ++t) {
        work->terms[t].view = views[(UNI20__A + t) % UNI20__CONTRACTION_OPERANDS];
        work->terms[t].role = roles[(UNI20__A + t) % UNI20__CONTRACTION_OPERANDS];
    }
    uni20_status status = uni20__linalg_begin(&work->op, call, stream);
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS && !status; ++k) {
        status = uni20__operand_check(&tensors[k], stream, views[k], k == UNI20__C, 0, roles[k]);
        if (!status && views[k]->dtype != dtype)
            status = uni20__contraction_check_dtype(&tensors[UNI20__C], &tensors[k]);
    }
    for (int k = UNI20__ALPHA; k <= UNI20__BETA && !status; ++k) {
        uni20_c128 number;
        status = uni20__scalar_check(&number, &tensors[k], stream,
                                     k == UNI20__ALPHA ? &alpha : &beta, dtype, roles[k]);
    }
    return status;
}

static uni20_status contract(job *work)
{
    uni20__contraction plan;
    uni20_status status = uni20__equation_bind(&work->equation);
    if (status)
        return status;
    uni20__modes_bind(&plan, work->operands.tensors, &work->equation);
    uni20__contraction_plan(&plan, &work->operands);
    return uni20__contraction_perform(&work->op, &plan, &work->operands);
}

static uni20_status contract_arrays(job *work, const int *c, const int *a, const int *b)
{
    uni20_status status = UNI20_OK;
    if ((status = uni20__subscripts_set(&work->terms[0], a, "a_labels")) ||
        (status = uni20__subscripts_set(&work->terms[1], b, "b_labels")) ||
        (status = uni20__subscripts_set(&work->terms[2], c, "c_labels")))
        return status;
    return contract(work);
}

uni20_status(uni20_gemm)(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha, uni20_tensor a,
                         uni20_tensor b, uni20_scalar beta)
{
    static const int ij[] = {'i', 'j'}, ik[] = {'i', 'k'}, kj[] = {'k', 'j'};
    job work;
    const uni20__placed *tensors = work.operands.tensors;
    uni20_status status =
        begin(&work, __func__, stream, (const uni20_tensor *[]){&c, &a, &b}, alpha, beta);
    if (!status)
        status = uni20__gemm_check(&tensors[UNI20__C], &tensors[UNI20__A], &tensors[UNI20__B]);
    return uni20__op_end(&work.op, status ? status : contract_arrays(&work, ij, ik, kj));
}

uni20_status(uni20_contract)(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                             uni20_tensor a, uni20_tensor b, uni20_scalar beta, const char *labels)
{
    job work;
    uni20_status status =
        begin(&work, __func__, stream, (const uni20_tensor *[]){&c, &a, &b}, alpha, beta);
    if (!status)
        status = uni20__equation_parse(&work.equation, labels);
    return uni20__op_end(&work.op, status ? status : contract(&work));
}

uni20_status(uni20_contract_arrays)(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                                    uni20_tensor a, uni20_tensor b, uni20_scalar beta,
                                    const int *c_labels, const int *a_labels, const int *b_labels)
{
    job work;
    const uni20_status status =
        begin(&work, __func__, stream, (const uni20_tensor *[]){&c, &a, &b}, alpha, beta);
    return uni20__op_end(&work.op,
                         status ? status : contract_arrays(&work, c_labels, a_labels, b_labels));
}
