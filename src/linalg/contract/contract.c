/* The public contractions: checking their arguments. */
#include <uni20/contract.h>

#include <inttypes.h>

#include "linalg/contract/contraction.h"

static const char *const roles[] = {"c", "a", "b", "alpha", "beta"};

/* The arguments that all the calls have. */
typedef struct arguments {
    const uni20_tensor *operands[UNI20__CONTRACTION_OPERANDS];
    uni20_scalar alpha, beta;
} arguments;

static uni20_status check(uni20__contraction *work, uni20_stream *stream, const arguments *given)
{
    work->stream = stream;
    work->dtype = given->operands[UNI20__C]->dtype;
    work->alpha = given->alpha;
    work->beta = given->beta;
    uni20_status status = UNI20_OK;
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS && !status; ++k) {
        const uni20_tensor *view = given->operands[k];
        status = uni20__operand_check(&work->tensors[k], stream, view, k == UNI20__C, 0, roles[k]);
        if (!status && view->dtype != work->dtype)
            return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but c has %s", roles[k],
                               uni20_dtype_name(view->dtype), uni20_dtype_name(work->dtype));
    }
    for (int k = UNI20__ALPHA; k <= UNI20__BETA && !status; ++k) {
        uni20_c128 number;
        work->tensors[k] = (uni20__placed){0};
        status = uni20__scalar_check(&number, &work->tensors[k], stream,
                                     k == UNI20__ALPHA ? &work->alpha : &work->beta, work->dtype,
                                     roles[k]);
    }
    return status;
}

static uni20_status contract(uni20__contraction *work, const uni20__labels *labels)
{
    const uni20_status status = uni20__labels_bind(work, labels);
    return status ? status : uni20__contraction_run(work);
}

uni20_status(uni20_gemm)(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha, uni20_tensor a,
                         uni20_tensor b, uni20_scalar beta)
{
    static const int ij[] = {'i', 'j'}, ik[] = {'i', 'k'}, kj[] = {'k', 'j'};
    uni20__contraction work;
    uni20_status status = uni20__linalg_begin(__func__, stream);
    if (!status)
        status = check(&work, stream, &(arguments){{&c, &a, &b}, alpha, beta});
    if (!status)
        status = uni20__gemm_check(&work.tensors[UNI20__C], &work.tensors[UNI20__A],
                                   &work.tensors[UNI20__B]);
    return status ? status : contract(&work, &(uni20__labels){{ij, ik, kj}, true});
}

uni20_status(uni20_contract)(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                             uni20_tensor a, uni20_tensor b, uni20_scalar beta, const char *labels)
{
    uni20__contraction work;
    uni20__labels parsed;
    uni20__label_room room;
    uni20_status status = uni20__linalg_begin(__func__, stream);
    if (!status)
        status = check(&work, stream, &(arguments){{&c, &a, &b}, alpha, beta});
    if (!status)
        status = uni20__labels_parse(&parsed, room, labels, &work);
    return status ? status : contract(&work, &parsed);
}

uni20_status(uni20_contract_arrays)(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                                    uni20_tensor a, uni20_tensor b, uni20_scalar beta,
                                    const int *c_labels, const int *a_labels, const int *b_labels)
{
    const uni20__labels labels = {{c_labels, a_labels, b_labels}, false};
    uni20__contraction work;
    uni20_status status = uni20__linalg_begin(__func__, stream);
    if (!status)
        status = check(&work, stream, &(arguments){{&c, &a, &b}, alpha, beta});
    return status ? status : contract(&work, &labels);
}
