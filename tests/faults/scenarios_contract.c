/* Scenarios for contractions. */
#include "sweep.h"

enum {
    DEEP = 5 /* windows that take a sum beyond the fused kernels */
};

SCENARIO_IF(needs_linalg_kernels, uni20_gemm, squared_into_itself)
{
    subject *x = busy_subject(HOME);
    x->if_written = SUBJECT_EXTENT * x->value * x->value;
    ATTEMPT(uni20_gemm(main_stream(), x->tensor, 1, x->tensor, x->tensor, 0));
}

static uni20_tensor as_complex(const subject *x)
{
    return uni20_view(x->tensor.buffer, UNI20_C128, 0, 2,
                      (const int64_t[]){SUBJECT_EXTENT, SUBJECT_EXTENT / 2},
                      (const int64_t[]){SUBJECT_EXTENT / 2, 1});
}

/* Both parts of z are equal, so i conj(z) is z. */
SCENARIO_IF(needs_linalg_kernels, uni20_gemm, real_with_complex)
{
    subject *c = busy_subject(HOME), *z = busy_subject(HOME);
    c->if_written = SUBJECT_EXTENT * z->value * z->value + c->value;
    ATTEMPT(uni20_gemm(main_stream(), as_complex(c), uni20_host_scalar(0, 1), z->tensor,
                       uni20_conj(as_complex(z)), 1));
}

SCENARIO_IF(needs_linalg_kernels, uni20_contract, packed_for_blas)
{
    subject *c = busy_subject(HOME), *a = busy_subject(HOME);
    const int64_t extents[] = {DEEP, SUBJECT_EXTENT, SUBJECT_EXTENT};
    const uni20_tensor x =
        uni20_view(a->tensor.buffer, UNI20_F64, 0, 3, extents, (const int64_t[]){1, 1, 1});
    const uni20_tensor beta = uni20_select(uni20_select(c->tensor, 0, 0), 0, 0);
    c->if_written = DEEP * SUBJECT_EXTENT * a->value * a->value + c->value * c->value;
    ATTEMPT(uni20_contract(main_stream(), c->tensor, 1, x, x, &beta, "rik,rkj->ij"));
}

SCENARIO_IF(needs_linalg_kernels, uni20_contract_arrays, with_summed_labels)
{
    static const int ik[] = {0, 2}, lj[] = {3, 1}, ij[] = {0, 1};
    subject *c = busy_subject(HOME), *a = busy_subject(HOME);
    c->if_written = SUBJECT_SIZE * a->value * a->value;
    ATTEMPT(
        uni20_contract_arrays(main_stream(), c->tensor, 1, a->tensor, a->tensor, 0, ij, ik, lj));
}

/* Windows that overlap make a long sum of few elements, which no method may copy. */
SCENARIO_IF(needs_linalg_kernels, uni20_contract, gathered)
{
    subject *c = busy_subject(HOME), *a = busy_subject(HOME);
    const int64_t extents[] = {SUBJECT_EXTENT, 4, 4, 4, 4, 4, 4, 4, 4},
                  ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    const uni20_tensor x =
        uni20_view(a->tensor.buffer, UNI20_F64, 0, COUNT_OF(extents), extents, ones);
    c->if_written = (1 << 16) * a->value * a->value;
    ATTEMPT(uni20_contract(main_stream(), c->tensor, 1, x, x, 0, "ipqrstuvw,jpqrstuvw->ij"));
}
