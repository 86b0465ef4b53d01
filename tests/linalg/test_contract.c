/* Contractions on seeded random labels and views. */
#include <string.h>

#include "einsum.h"

enum {
    IN_C = 1 << C,
    IN_A = 1 << A,
    IN_B = 1 << B,
    MOST_ELEMENTS = 40000
};

/* The most indices that the labels of each kind have together. */
typedef struct regime {
    int64_t rows, columns, depth, batch, summed;
} regime;

typedef struct draft {
    einsum call;
    shape shapes[OPERANDS];
    char next_letter;
} draft;

static void insert_axis(draft *d, rng *random, int k, int64_t extent)
{
    shape *of = &d->shapes[k];
    char *labels = d->call.labels[k];
    const int place = (int)rng_between(random, 0, of->rank);
    for (int axis = of->rank++; axis > place; --axis) {
        labels[axis] = labels[axis - 1];
        of->extents[axis] = of->extents[axis - 1];
    }
    labels[place] = d->next_letter;
    of->extents[place] = extent;
}

/* Up to three labels, whose extents come near `most` together. */
static void add_labels(draft *d, rng *random, unsigned in, int64_t most)
{
    for (int left = (int)rng_between(random, 1, 3); left > 0 && most > 1; --left) {
        int64_t extent = left == 1 ? rng_between(random, most / 2, most)
                                   : rng_between(random, 1, most < 6 ? most : 6);
        most /= extent;
        extent = rng_one_in(random, 150) ? 0 : extent;
        for (int k = 0; k < OPERANDS; ++k) {
            if (!(in >> k & 1))
                continue;
            insert_axis(d, random, k, extent);
            if (k != C && extent <= 3 && rng_one_in(random, 10))
                insert_axis(d, random, k, extent);
        }
        ++d->next_letter;
    }
}

static bool draw_labels(draft *d, rng *random, regime of)
{
    const bool swapped = rng_one_in(random, 2);
    *d = (draft){.next_letter = 'a'};
    add_labels(d, random, IN_C | (swapped ? IN_B : IN_A), of.rows);
    add_labels(d, random, IN_C | (swapped ? IN_A : IN_B), of.columns);
    add_labels(d, random, IN_A | IN_B, rng_between(random, 1, of.depth));
    add_labels(d, random, IN_A | IN_B | IN_C, rng_one_in(random, 3) ? of.batch : 1);
    add_labels(d, random, IN_A, rng_one_in(random, 6) ? of.summed : 1);
    add_labels(d, random, IN_B, rng_one_in(random, 6) ? of.summed : 1);
    return shape_size(&d->shapes[A]) <= MOST_ELEMENTS && shape_size(&d->shapes[B]) <= MOST_ELEMENTS;
}

/* Dense, with the axes in the order of their labels or its reverse, as BLAS often takes them. */
static uni20_tensor orderly_layout(int64_t *storage, rng *random, uni20_dtype dtype,
                                   const shape *of, const char *labels)
{
    uni20_tensor view = {.dtype = dtype, .rank = of->rank};
    const bool rising = rng_one_in(random, 2);
    *storage = 1;
    for (int i = 0; i < LETTERS; ++i) {
        for (int axis = 0; axis < of->rank; ++axis) {
            if (labels[axis] != (rising ? 'a' + i : 'z' - i))
                continue;
            view.extents[axis] = of->extents[axis];
            view.strides[axis] = *storage;
            *storage *= of->extents[axis];
        }
    }
    return view;
}

/* With `together` all three share a buffer, and so mostly overlap. A complex c may have real
 * inputs.
 */
static void place(draft *d, arena *arenas, rng *random, uni20_stream *stream, bool together)
{
    const uni20_dtype of_c = random_dtype(random);
    const bool orderly = rng_one_in(random, 2);
    int64_t storage[OPERANDS], most = 1;
    for (int k = 0; k < OPERANDS; ++k) {
        uni20_tensor *view = &d->call.views[k];
        const uni20_dtype dtype = k != C && rng_one_in(random, 3) ? uni20_dtype_real(of_c) : of_c;
        *view = orderly
                    ? orderly_layout(&storage[k], random, dtype, &d->shapes[k], d->call.labels[k])
                    : random_layout(&storage[k], random, dtype, &d->shapes[k], k != C);
        view->conjugate = k != C && rng_one_in(random, 3);
        most = storage[k] > most ? storage[k] : most;
    }
    for (int k = 0; k < OPERANDS; ++k) {
        arenas[k] =
            arena_create(random, stream, d->call.views[k].dtype, together ? most : storage[k] + 1);
        d->call.homes[k] = &arenas[together && (k == A || rng_one_in(random, 2)) ? C : k];
        d->call.views[k].buffer = d->call.homes[k]->whole.buffer;
    }
}

/* One on the device is some element of an operand's buffer, perhaps one that the call writes. */
static void draw_scalar(einsum *call, int index, uni20_tensor *element, rng *random)
{
    static const double numbers[] = {0, 1, 1, 1, -0.5, 2.25};
    const arena *home = call->homes[rng_between(random, C, B)];
    const bool is_complex = uni20_dtype_is_complex(call->views[C].dtype);
    uni20_scalar *scalar = &call->scalars[index];
    scalar->re = index == 1 && rng_one_in(random, 3) ? 0 : numbers[rng_between(random, !index, 5)];
    scalar->im = is_complex && rng_one_in(random, 4) ? 0.75 : 0;
    if (!rng_one_in(random, 6))
        return;
    *element = uni20_select(home->whole, 0, rng_between(random, 0, home->whole.extents[0] - 1));
    element->conjugate = rng_one_in(random, 2);
    *scalar = uni20_device_scalar_times(element, scalar->re, scalar->im);
    call->scalar_homes[index] = home;
}

static void try_one(rng *random, uni20_stream *stream, regime of, bool together)
{
    draft d;
    arena arenas[OPERANDS];
    uni20_tensor elements[2];
    while (!draw_labels(&d, random, of))
        ;
    place(&d, arenas, random, stream, together);
    int64_t operand_bytes = 0;
    for (int k = 0; k < OPERANDS; ++k)
        operand_bytes += (int64_t)view_bytes(&d.call.views[k]);
    for (int i = 0; i < 2; ++i) {
        draw_scalar(&d.call, i, &elements[i], random);
        operand_bytes += d.call.scalars[i].on_device ? (int64_t)view_bytes(&elements[i]) : 0;
    }
    d.call.as_arrays = rng_one_in(random, 2);
    CHECK(check_einsum(stream, &d.call).packed_bytes <= operand_bytes);
    for (int k = 0; k < OPERANDS; ++k)
        arena_destroy(&arenas[k]);
}

/* A quarter of the trials overlap. Each method gets some of them, whatever it would cost. */
static void try_regime(regime of, int trials)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    static const uni20__contraction_method methods[] = {
        UNI20__NOTHING, UNI20__GATHER,      UNI20__BLAS,  UNI20__GATHER,
        UNI20__FUSED,   UNI20__ELEMENTWISE, UNI20__GATHER};
    for (int trial = 0; trial < trials && !tap_failed(); ++trial) {
        const int turn = trial % COUNT_OF(methods);
        force_method(methods[turn], turn == 1 || turn == 3 ? draw_shape : NULL, &random);
        try_one(&random, stream, of, trial % 4 == 3);
    }
    force_method(UNI20__NOTHING, NULL, NULL);
}

TEST_IF(needs_linalg, tiny_products_and_elementwise_ones_match_a_plain_loop)
{
    try_regime((regime){1, 1, 1, 300, 3}, 100);
    try_regime((regime){4, 4, 6, 40, 4}, 400);
}

TEST_IF(needs_linalg, dots_and_matrix_vector_products_match_a_plain_loop)
{
    try_regime((regime){1, 1, 3000, 3, 3}, 60);
    try_regime((regime){200, 1, 60, 3, 3}, 60);
}

TEST_IF(needs_linalg, gates_match_a_plain_loop)
{
    try_regime((regime){1400, 4, 4, 3, 2}, 100);
    try_regime((regime){300, 12, 36, 2, 2}, 100);
}

TEST_IF(needs_linalg, shallow_products_of_two_large_inputs_match_a_plain_loop)
{
    try_regime((regime){260, 140, 5, 1, 1}, 20);
}

TEST_IF(needs_linalg, matrix_products_match_a_plain_loop)
{
    try_regime((regime){24, 20, 70, 4, 3}, 200);
    try_regime((regime){600, 3, 50, 1, 1}, 60);
}

TEST_IF(needs_linalg, long_sums_with_few_results_match_a_plain_loop)
{
    try_regime((regime){6, 5, 3000, 3, 2}, 100);
}
