/* Factorizations of tensors whose axes are grouped by labels. */
#include <math.h>

#include "stack.h"

static uni20_scope *scope;

static void destroy_scope(void)
{
    CHECK_OK(uni20_scope_destroy(scope));
    scope = NULL;
}

static uni20_scope *the_scope(void)
{
    (void)the_stream();
    if (!scope && CHECK_OK(uni20_scope_create(&scope)))
        tap_after_test(destroy_scope);
    return scope;
}

static uni20_tensor random_tensor(uni20_dtype dtype, int rank, const int64_t *extents)
{
    const shape of = shape_of(rank, extents);
    return input_shaped(dtype, stack_random(dtype, 1, shape_size(&of), 1), rank, extents);
}

/* The tensor's axes in this order, as a matrix of that many rows. */
static stack grouped(uni20_tensor x, int64_t rows, int rank, const int *axes)
{
    return (stack){1, rows, view_size(&x) / rows, columns_of(uni20_permute(x, rank, axes)).at};
}

static bool has_extents(uni20_tensor x, int rank, const int64_t *extents)
{
    bool same = CHECK_EQ(x.rank, rank) && CHECK(uni20_tensor_is_dense(x, UNI20_ROW_MAJOR));
    for (int axis = 0; same && axis < rank; ++axis)
        same = CHECK_EQ(x.extents[axis], extents[axis]);
    return same;
}

static stack diagonal_of(uni20_tensor values)
{
    const stack column = columns_of(values), x = stack_zeros(1, column.rows, column.rows);
    for (int64_t i = 0; i < x.rows; ++i)
        *entry(x, 0, i, i) = column.at[i];
    return x;
}

static void check_isometry(uni20_dtype dtype, stack q)
{
    check_near(stack_product(stack_adjoint(q), q), stack_identity(q.columns),
               50 * epsilon_of(dtype));
}

TEST_IF(needs_linalg, an_svd_groups_any_axes_and_orders_those_of_its_results)
{
    for (EACH_DTYPE(dtype)) {
        const uni20_tensor a = random_tensor(dtype, EXTENTS(2, 3, 4, 5));
        uni20_tensor u, s, vh;
        double discarded = 1;
        if (!CHECK_OK(uni20_tensor_svd(the_stream(), &u, &s, &vh, the_scope(), &discarded, a,
                                       "ijkl -> kβi, lβj", NULL)) ||
            !has_extents(u, EXTENTS(4, 8, 2)) || !has_extents(s, EXTENTS(8)) ||
            !has_extents(vh, EXTENTS(5, 8, 3)))
            return;
        const stack left = grouped(u, 8, AXES(2, 0, 1)), right = grouped(vh, 8, AXES(1, 2, 0));
        check_isometry(dtype, left);
        check_isometry(dtype, stack_adjoint(right));
        check_near(stack_product(stack_product(left, diagonal_of(s)), right),
                   grouped(a, 8, AXES(0, 2, 1, 3)), 50 * epsilon_of(dtype));
        CHECK(discarded == 0 && !u.owner && s.dtype == uni20_dtype_real(dtype));
    }
}

/* Whether the product lacks that weight of the matrix. */
static void check_loss(stack product, stack whole, double discarded)
{
    const stack difference = stack_copy(whole);
    for (int64_t i = 0; i < stack_size(whole); ++i)
        difference.at[i] -= product.at[i];
    CHECK(discarded > 0 &&
          fabsl(stack_norm(difference, 0) / stack_norm(whole, 0) - sqrt(discarded)) < 1e-12);
}

TEST_IF(needs_linalg, a_truncated_result_has_just_the_values_that_are_kept)
{
    const uni20_tensor a = random_tensor(UNI20_C128, EXTENTS(3, 2, 2, 4));
    const uni20_truncation by_rank = {sizeof by_rank, .max_rank = 4, .absorb = UNI20_ABSORB_LEFT},
                           by_weight = {sizeof by_weight, .max_weight = 0.2};
    uni20_tensor left, s, right;
    double discarded;
    if (CHECK_OK(uni20_tensor_svd(the_stream(), &left, NULL, &right, the_scope(), &discarded, a,
                                  "lstr->lsm,mtr", &by_rank)) &&
        has_extents(left, EXTENTS(3, 2, 4)) && has_extents(right, EXTENTS(4, 2, 4)))
        check_loss(stack_product(grouped(left, 6, AXES(0, 1, 2)), grouped(right, 4, AXES(0, 1, 2))),
                   grouped(a, 6, AXES(0, 1, 2, 3)), discarded);
    for (uni20_split_method method = UNI20_SPLIT_SVD; method <= UNI20_SPLIT_DENSITY_MATRIX;
         ++method) {
        if (!CHECK_OK(uni20_tensor_split(the_stream(), &right, &s, &left, the_scope(), &discarded,
                                         a, "lstr->mtr,lsm", &by_weight, method)))
            return;
        const int64_t rank = s.extents[0];
        if (!CHECK(rank < 6 && discarded <= 0.2) || !has_extents(left, EXTENTS(3, 2, rank)) ||
            !has_extents(right, EXTENTS(rank, 2, 4)))
            return;
        check_isometry(UNI20_C128, grouped(right, 8, AXES(1, 2, 0)));
        check_loss(
            stack_product(grouped(left, 6, AXES(0, 1, 2)), grouped(right, rank, AXES(0, 1, 2))),
            grouped(a, 6, AXES(0, 1, 2, 3)), discarded);
    }
}

TEST_IF(needs_linalg, eigh_pairs_the_axes_in_their_order)
{
    const stack root = stack_random(UNI20_C128, 1, 6, 6),
                whole = stack_product(root, stack_adjoint(root));
    const uni20_tensor a =
        uni20_permute(input_shaped(UNI20_C128, whole, EXTENTS(2, 3, 2, 3)), AXES(0, 2, 1, 3));
    const uni20_truncation two = {sizeof two, .max_rank = 2};
    for (int64_t rank = 2; rank <= 6; rank += 4) {
        uni20_tensor w, v;
        double discarded;
        if (!CHECK_OK(uni20_tensor_eigh(the_stream(), &w, &v, the_scope(), &discarded, a,
                                        "ikjl->mji", rank == 2 ? &two : NULL)) ||
            !has_extents(w, EXTENTS(rank)) || !has_extents(v, EXTENTS(rank, 3, 2)))
            return;
        const stack vectors = grouped(v, 6, AXES(2, 1, 0)), values = columns_of(w);
        check_isometry(UNI20_C128, vectors);
        check_product(UNI20_C128, whole, vectors, stack_product(vectors, diagonal_of(w)), 32);
        CHECK_EQ(creall(values.at[0]) > creall(values.at[1]), rank == 2);
        CHECK_EQ(discarded > 0, rank == 2);
    }
}

TEST_IF(needs_linalg, results_without_a_scope_own_their_storage)
{
    const uni20_tensor a = random_tensor(UNI20_C64, EXTENTS(5, 2, 4));
    uni20_tensor q, l;
    if (!CHECK_OK(uni20_tensor_qr(the_stream(), &q, &l, NULL, a, "lsr->msr,lm")))
        return;
    if (has_extents(q, EXTENTS(5, 2, 4)) && has_extents(l, EXTENTS(5, 5))) {
        check_isometry(UNI20_C64, grouped(q, 8, AXES(1, 2, 0)));
        check_near(stack_product(stack_of(l), grouped(q, 5, AXES(0, 1, 2))),
                   grouped(a, 5, AXES(0, 1, 2)), 1e-5);
        CHECK(*entry(stack_of(l), 0, 1, 3) == 0);
    }
    CHECK_OK(uni20_tensor_destroy(&q));
    CHECK_OK(uni20_tensor_destroy(&l));
}

TEST_IF(needs_linalg, a_factor_may_have_only_the_new_axis_and_an_extent_may_be_zero)
{
    const uni20_truncation limits = {sizeof limits, .max_rank = 3};
    uni20_tensor u, s, vh;
    if (CHECK_OK(uni20_tensor_qr(the_stream(), &u, &vh, the_scope(),
                                 input_of(UNI20_F64, MATRIX(1, 2, 3, 4)), "ij->ijm,m")) &&
        has_extents(u, EXTENTS(1, 2, 1)))
        check_near(columns_of(vh), MATRIX(1, 1, 5), 1e-15);
    for (int limited = 0; limited < 2; ++limited)
        if (CHECK_OK(uni20_tensor_svd(the_stream(), &u, &s, &vh, the_scope(), NULL,
                                      output_shaped(UNI20_F32, EXTENTS(2, 0, 3)), "lsr->lsm,mr",
                                      limited ? &limits : NULL)))
            CHECK(has_extents(u, EXTENTS(2, 0, 0)) && has_extents(s, EXTENTS(0)) &&
                  has_extents(vh, EXTENTS(0, 3)));
}

TEST_IF(needs_linalg, bad_labels_are_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"lsr", "a form such as"},
        {"lsr->lsm", "a form such as"},
        {"lsr->lm,sm,rm", "a form such as"},
        {"...r->...m,mr", "a form such as"},
        {"lsr->lsm,m1", "'1' at position 10"},
        {"llr->lm,mr", "'l' is repeated in a"},
        {"lsr->lsm,mrr", "'r' is repeated in r"},
        {"lsr->ls,r", "q must have one label that a lacks, but has 0"},
        {"lsr->lsm,mnr", "r must have one label that a lacks, but has 2"},
        {"lsr->lsm,nr", "'m' is the new axis"},
        {"lsr->lm,mr", "'s' must be in one factor, but is in neither"},
        {"lsr->lsm,msr", "'s' must be in one factor, but is in both"},
    };
    const uni20_tensor a = output_shaped(UNI20_F64, EXTENTS(2, 3, 6));
    uni20_tensor q = {0}, r = {0};
    for (int i = 0; i < COUNT_OF(cases); ++i)
        CHECK_FAILS(uni20_tensor_qr(the_stream(), &q, &r, NULL, a, cases[i][0]),
                    UNI20_ERROR_INVALID_ARGUMENT, cases[i][1]);
    CHECK_FAILS(uni20_tensor_qr(the_stream(), &q, &r, NULL, a, "lr->lm,mr"), UNI20_ERROR_RANK,
                "rank 3");
    CHECK_FAILS(uni20_tensor_eigh(the_stream(), &q, &r, NULL, NULL, a, "lsr->lsm", NULL),
                UNI20_ERROR_RANK, "(2, 3) and (6)");
    CHECK_FAILS(
        uni20_tensor_eigh(the_stream(), &q, &r, NULL, NULL, uni20_select(a, 0, 0), "sr->sm", NULL),
        UNI20_ERROR_SHAPE, "(3) and (6)");
    CHECK_FAILS(uni20_tensor_qr(the_stream(), &q, &q, NULL, a, "lsr->lsm,mr"), UNI20_ERROR_OVERLAP,
                "q and r");
    CHECK_NULL(uni20_tensor_qr(the_stream(), &q, NULL, NULL, a, "lsr->lsm,mr"), "r");
    CHECK_NULL(uni20_tensor_qr(the_stream(), &q, &r, NULL, a, NULL), "labels");
    CHECK_FAILS(uni20_tensor_qr(the_stream(), &q, &r, NULL,
                                input_of(UNI20_F64, MATRIX(1, 2, 1, NAN)), "ij->im,mj"),
                UNI20_ERROR_NOT_FINITE, "uni20_tensor_qr: a ");
    CHECK(!q.buffer.id && !r.buffer.id);
}
