/* Where a truncated SVD cuts, and what it reports. */
#include <math.h>

#include "factorizations.h"

enum {
    K = 5
};

typedef struct cut {
    int64_t room, max_rank;
    double max_weight;
    int64_t rank;
} cut;

/* The outputs have room for only the leading triplets. */
static uni20_status truncate_to(int64_t *rank, double *weight, const factorization *f, int64_t room,
                                const uni20_truncation *limits)
{
    return uni20_svd_truncated(
        f->stream, uni20_slice(f->left, 1, 0, room, 1), uni20_slice(f->values, 0, 0, room, 1),
        uni20_slice(f->right, 0, 0, room, 1), rank, weight, f->a, limits, NULL);
}

static void check_cut(const factorization *f, cut c, double weight)
{
    const uni20_truncation limits = {sizeof limits, .max_rank = c.max_rank,
                                     .max_weight = c.max_weight};
    int64_t rank = -1;
    double discarded = -1;
    if (!CHECK_OK(truncate_to(&rank, &discarded, f, c.room, &limits)) || !CHECK_EQ(rank, c.rank))
        return;
    CHECK(fabs(sqrt(discarded) - sqrt(weight)) <= factor_tolerance(f->a));
    check_svd(f->stream, uni20_slice(f->left, 1, 0, c.rank, 1),
              uni20_slice(f->values, 0, 0, c.rank, 1), uni20_slice(f->right, 0, 0, c.rank, 1), f->a,
              weight);
}

/* The squares are 64, 16, 4, 1 and 1/4, times a scale at which they overflow or vanish. */
static void check_cuts(rng *random, uni20_stream *stream, uni20_dtype dtype, double scale)
{
    static const double tails[K + 1] = {85.25, 21.25, 5.25, 1.25, 0.25, 0};
    static const cut cuts[] = {
        {5, 0, 0, 5},     {5, 3, 0, 3},     {5, 9, 0, 5},        {2, 3, 0, 2},
        {5, 0, 0.002, 5}, {5, 0, 0.014, 4}, {5, 0, 0.015, 3},    {5, 2, 0.015, 2},
        {3, 0, 0.05, 3},  {5, 0, 1, 1},     {4, 0, INFINITY, 1}, {0, 0, 0, 0},
    };
    const double values[K] = {8 * scale, 4 * scale, 2 * scale, scale, scale / 2};
    const bool wide = rng_one_in(random, 2);
    const matrix a = matrix_with_singular_values(random, dtype, wide ? K : 9, wide ? 9 : K, values);
    const factorization f = factorization_of(stream, SVD, tensor_from(stream, dtype, a));
    for (int i = 0; i < COUNT_OF(cuts); ++i)
        check_cut(&f, cuts[i], tails[cuts[i].rank] / tails[0]);
}

TEST_IF(needs_linalg, the_tightest_of_room_rank_and_weight_decides)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const double huge = uni20_dtype_real(dtype) == UNI20_F32 ? 1e30 : 1e300;
        check_cuts(&random, stream, dtype, 1);
        check_cuts(&random, stream, dtype, huge);
        check_cuts(&random, stream, dtype, 1 / huge);
    }
}

TEST_IF(needs_linalg, a_tiny_discarded_weight_is_not_lost_in_rounding)
{
    enum {
        N = 140,
        KEPT = 70
    };
    double values[N], tail = 0, total = 0;
    for (int i = N - 1; i >= 0; --i) {
        values[i] = pow(1e-18, (double)i / N);
        total += values[i] * values[i];
        tail = i == KEPT ? total : tail;
    }
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    const matrix a = matrix_with_singular_values(&random, UNI20_F64, N, N + 3, values);
    const factorization f = factorization_of(stream, SVD, tensor_from(stream, UNI20_F64, a));
    check_cut(&f, (cut){N, KEPT, 0, KEPT}, tail / total);
    check_cut(&f, (cut){N, 0, 1.3 * tail / total, KEPT}, tail / total);
}

/* On a GPU, those too large for a kernel take another road than uni20_svd() does. The last shape
 * is so in every dtype. */
TEST_IF(needs_linalg, with_room_for_all_it_is_the_whole_svd_of_a_large_matrix)
{
    static const int64_t shapes[][2] = {{130, 130}, {150, 90}, {140, 279}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype)
        for (matrix_kind kind = MATRIX_RANDOM; kind < MATRIX_KINDS; ++kind) {
            const int64_t *extents = shapes[(dtype + kind) % COUNT_OF(shapes)];
            const matrix a = matrix_make(&random, dtype, kind, extents[0], extents[1]);
            const factorization f = factorization_of(stream, SVD, tensor_from(stream, dtype, a));
            int64_t rank;
            double discarded = -1;
            if (CHECK_OK(truncate_to(&rank, &discarded, &f, f.values.extents[0], NULL)))
                factorization_check(&f);
            CHECK(discarded == 0);
        }
}

TEST_IF(needs_linalg, a_zero_matrix_keeps_one_triplet_and_an_empty_one_none)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int64_t n = 0; n <= 3; n += 3) {
        const matrix a = matrix_make(&random, UNI20_C64, MATRIX_ZERO, 4, n);
        const factorization f = factorization_of(stream, SVD, tensor_from(stream, UNI20_C64, a));
        check_cut(&f, (cut){n, 0, 0, n > 0}, 0);
    }
}

TEST_IF(needs_linalg, bad_limits_are_refused_and_nothing_is_written)
{
    uni20_stream *stream = test_stream();
    const factorization f =
        factorization_of(stream, SVD, counting_tensor(stream, UNI20_F64, EXTENTS(3, 3)));
    const struct {
        uni20_truncation limits;
        const char *named;
    } bad[] = {
        {{sizeof(uni20_truncation), .max_rank = -2}, "max_rank is -2"},
        {{sizeof(uni20_truncation), .min_rank = -3}, "min_rank is -3"},
        {{sizeof(uni20_truncation), .max_weight = -1}, "max_weight is -1"},
        {{sizeof(uni20_truncation), .max_weight = NAN}, "max_weight is nan"},
        {{sizeof(uni20_truncation), .absolute_cutoff = -1}, "absolute_cutoff is -1"},
        {{sizeof(uni20_truncation), .relative_cutoff = NAN}, "relative_cutoff is nan"},
        {{sizeof(uni20_truncation), .multiplet_tolerance = -1}, "multiplet_tolerance is -1"},
        {{.struct_size = 0}, "limits->struct_size is 0"},
        {{sizeof(void *), .max_rank = 1}, "limits->struct_size"},
        {{offsetof(uni20_truncation, max_weight), .max_rank = 1}, "limits->struct_size"},
    };
    for (int i = 0; i < COUNT_OF(bad); ++i) {
        int64_t rank = 7;
        double discarded = 7;
        CHECK_FAILS(truncate_to(&rank, &discarded, &f, 2, &bad[i].limits),
                    UNI20_ERROR_INVALID_ARGUMENT, bad[i].named);
        CHECK(rank == 7 && discarded == 7);
    }
    CHECK(factorization_is_untouched(&f));
}
