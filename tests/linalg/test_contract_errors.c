/* What contractions refuse. */
#include <string.h>

#include "einsum.h"

static uni20_stream *stream;
static uni20_tensor a, b, c;

static void start(void)
{
    stream = test_stream();
    a = counting_tensor(stream, UNI20_F64, EXTENTS(2, 3));
    b = counting_tensor(stream, UNI20_F64, EXTENTS(3, 2));
    c = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
}

static void check_unchanged(void)
{
    CHECK(view_holds(stream, c, NUMBERS(0, 1, 2, 3)));
}

TEST_IF(needs_linalg, bad_labels_are_named)
{
    static const struct {
        const char *labels;
        uni20_status status;
        const char *message;
    } cases[] = {
        {"", UNI20_ERROR_INVALID_ARGUMENT, "its end at position 0, but the call has 2 operands"},
        {"ik,kj-ij", UNI20_ERROR_INVALID_ARGUMENT, "'-' at position 5, which is not part of"},
        {"ik->ij", UNI20_ERROR_INVALID_ARGUMENT, "'-' at position 2, but the call has 2"},
        {"ik,kj,jl->ij", UNI20_ERROR_INVALID_ARGUMENT, "',' at position 5, but the call has 2"},
        {"ik,kj->i,j", UNI20_ERROR_INVALID_ARGUMENT, "position 8, but there is only one result"},
        {"i1,1j->ij", UNI20_ERROR_INVALID_ARGUMENT, "'1' at position 1, but a label must be"},
        {"..k,kj", UNI20_ERROR_INVALID_ARGUMENT, "'.' at position 0, which is not part of"},
        {"...k...,kj", UNI20_ERROR_INVALID_ARGUMENT, "position 4, but that tensor has had its"},
        {"...k,kj->jk", UNI20_ERROR_INVALID_ARGUMENT, "the result needs \"...\""},
        {"αβ,β?", UNI20_ERROR_INVALID_ARGUMENT, "'?' at position 4"},
        {"i\n,kj", UNI20_ERROR_INVALID_ARGUMENT, "\"i\\x0a,kj\" has the byte 0x0a at position 1"},
        {"i\xc1\xa1,kj", UNI20_ERROR_INVALID_ARGUMENT, "0xc1 at position 1, which is not valid"},
        {"i\xed\xa0\x80,kj", UNI20_ERROR_INVALID_ARGUMENT, "which is not valid UTF-8"},
        {"iα,jα", UNI20_ERROR_SHAPE, "label 'α' has extent 3"},
        {"i腿,j腿", UNI20_ERROR_SHAPE, "label '腿' has extent 3"},
        {"i𝛼,j𝛼", UNI20_ERROR_SHAPE, "label '𝛼' has extent 3"},
        {"...,...", UNI20_ERROR_SHAPE, "'...' has extent 2 on axis 0 of a, but 3 on axis 0 of b"},
        {"ikl...,kj", UNI20_ERROR_RANK, "has 3 letters for a, which has rank 2"},
        {"ij,kl", UNI20_ERROR_RANK, "gives 4 axes to c, which has rank 2"},
        {"ik,kj->ij*", UNI20_ERROR_INVALID_ARGUMENT, "'*' at position 9"},
        {"i\xce,kj->ij", UNI20_ERROR_INVALID_ARGUMENT, "the byte 0xce at position 1"},
        {"ikl,kj->ij", UNI20_ERROR_RANK, "has 3 letters for a, which has rank 2"},
        {"ik,kj->", UNI20_ERROR_RANK, "gives 0 axes to c, which has rank 2"},
        {"ik,kj->ii", UNI20_ERROR_INVALID_ARGUMENT, "label 'i' of c is repeated"},
        {"ik,kj->iJ", UNI20_ERROR_INVALID_ARGUMENT, "label 'J' of c is in no input"},
        {"ik,jk->ij", UNI20_ERROR_SHAPE, "'k' has extent 3 on axis 1 of a, but 2 on axis 1 of b"},
        {"ii,kj->ij", UNI20_ERROR_SHAPE, "'i' has extent 2 on axis 0 of a, but 3 on axis 1 of a"},
        {"ik,kj->ik", UNI20_ERROR_SHAPE, "'k' has extent 3 on axis 1 of a, but 2 on axis 1 of c"},
    };
    start();
    for (int i = 0; i < COUNT_OF(cases); ++i)
        CHECK_FAILS(uni20_contract(stream, c, 1, a, b, 0, cases[i].labels), cases[i].status,
                    cases[i].message);
    char many[200] = "";
    memset(many, 'k', 100);
    memcpy(many + 100, ",kj->ij", sizeof ",kj->ij");
    CHECK_FAILS(uni20_contract(stream, c, 1, a, b, 0, many), UNI20_ERROR_RANK,
                "has 100 letters for a");
    CHECK_FAILS(
        uni20_contract_arrays(stream, c, 1, a, b, 0, (int[]){1, 2}, (int[]){1, -7}, (int[]){2, -7}),
        UNI20_ERROR_SHAPE, "label -7 has extent 3");
    check_unchanged();
    CHECK_OK(uni20_contract(stream, c, 1, a, b, 0, " iK, Kj -> ij "));
    CHECK(view_holds(stream, c, NUMBERS(10, 13, 28, 40)));
}

TEST_IF(needs_linalg, null_arguments_are_named)
{
    static const int ik[] = {0, 2}, kj[] = {2, 1}, ij[] = {0, 1};
    start();
    CHECK_NULL(uni20_gemm(NULL, c, 1, a, b, 0), "stream");
    CHECK_NULL(uni20_gemm(stream, c, uni20_device_scalar(NULL), a, b, 0), "alpha");
    CHECK_NULL(uni20_contract(stream, c, 1, a, b, 0, NULL), "labels");
    CHECK_NULL(uni20_contract_arrays(stream, c, 1, a, b, 0, ij, NULL, kj), "a_labels");
    CHECK_NULL(uni20_contract_arrays(stream, c, 1, a, b, 0, ij, ik, NULL), "b_labels");
    CHECK_NULL(uni20_contract_arrays(stream, c, 1, a, b, 0, NULL, ik, kj), "c_labels");
    check_unchanged();
    const uni20_tensor corner = uni20_select(uni20_select(c, 0, 0), 0, 0);
    CHECK_OK(uni20_contract_arrays(stream, corner, 1, a, a, 0, NULL, ik, ik));
    CHECK(view_holds(stream, corner, NUMBERS(55)));
}

TEST_IF(needs_linalg, bad_operands_are_named)
{
    start();
    const uni20_tensor single = counting_tensor(stream, UNI20_F32, EXTENTS(3, 2));
    const uni20_tensor z = counting_tensor(stream, UNI20_C128, EXTENTS(2, 2));
    const uni20_tensor far = counting_tensor(test_other_host_stream(), UNI20_F64, EXTENTS(3, 2));
    CHECK_FAILS(uni20_gemm(stream, c, 1, a, single, 0), UNI20_ERROR_DTYPE,
                "b has dtype f32, but c has f64; precisions must match, so convert one with "
                "uni20_convert()");
    CHECK_FAILS(uni20_gemm(stream, z, 1, a, single, 0), UNI20_ERROR_DTYPE, "b has dtype f32");
    CHECK_FAILS(uni20_gemm(stream, c, 1, c, z, 0), UNI20_ERROR_DTYPE,
                "c has dtype f64, but must be complex, since b has c128");
    CHECK_FAILS(uni20_gemm(stream, c, 1, a, b, I), UNI20_ERROR_DTYPE, "beta has the imaginary");
    CHECK_FAILS(uni20_gemm(stream, c, &a, a, b, 0), UNI20_ERROR_RANK, "alpha has rank 2");
    CHECK_FAILS(uni20_gemm(stream, c, 1, uni20_select(a, 0, 0), b, 0), UNI20_ERROR_RANK,
                "a has rank 1");
    CHECK_FAILS(uni20_gemm(stream, c, 1, a, a, 0), UNI20_ERROR_SHAPE,
                "c has extents (2, 2), which are not those of a, (2, 3), times b, (2, 3)");
    CHECK_FAILS(uni20_gemm(stream, c, 1, a, far, 0), UNI20_ERROR_WRONG_DEVICE, "b is on");
    CHECK_FAILS(uni20_gemm(stream, uni20_conj(z), 1, z, z, 0), UNI20_ERROR_READ_ONLY, "c ");
    CHECK_FAILS(
        uni20_gemm(stream, uni20_broadcast(uni20_select(c, 0, 0), EXTENTS(2, 2)), 1, a, b, 0),
        UNI20_ERROR_OVERLAP, "c, with");
    check_unchanged();
}

static const char *needs_no_linalg(void)
{
    return needs_linalg() ? NULL : "the device has linear algebra";
}

TEST_IF(needs_no_linalg, a_host_without_lapack_says_so)
{
    start();
    CHECK_FAILS(uni20_gemm(stream, c, 1, a, b, 0), UNI20_ERROR_UNSUPPORTED, "LAPACK");
    CHECK_FAILS(uni20_contract(stream, c, 1, a, b, 0, "ik,kj->ij"), UNI20_ERROR_UNSUPPORTED,
                "LAPACK");
    check_unchanged();
}
