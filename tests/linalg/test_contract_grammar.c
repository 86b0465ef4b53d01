/* NumPy's grammar in uni20_contract(). */
#include <stdlib.h>
#include <string.h>

#include "einsum.h"
#include "linalg/contract/equation.h"

static uni20_tensor counting(int rank, const int64_t *extents)
{
    return counting_tensor(test_stream(), UNI20_F64, rank, extents);
}

TEST_IF(needs_linalg, an_implicit_result_has_the_single_labels_in_order)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor a = counting(EXTENTS(2, 3)), b = counting(EXTENTS(3, 2));
    const uni20_tensor c = counting(EXTENTS(2, 2)), outer = counting(EXTENTS(3, 2));
    CHECK_OK(uni20_contract(stream, c, 1, a, b, 0, "ij,jk"));
    CHECK(view_holds(stream, c, NUMBERS(10, 13, 28, 40)));
    CHECK_OK(uni20_contract(stream, c, 1, a, b, 0, "𝛼β,βα"));
    CHECK(view_holds(stream, c, NUMBERS(10, 28, 13, 40)));
    CHECK_OK(
        uni20_contract(stream, outer, 1, uni20_select(b, 0, 1), uni20_select(a, 0, 1), 0, "b,A"));
    CHECK(view_holds(stream, outer, NUMBERS(6, 9, 8, 12, 10, 15)));
}

TEST_IF(needs_linalg, dots_and_extents_of_1_broadcast)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = counting(EXTENTS(2, 3, 1)), sums = counting(EXTENTS(3));
    CHECK_OK(uni20_contract(stream, c, 1, counting(EXTENTS(2, 1, 1, 2)), counting(EXTENTS(3, 2)), 0,
                            "...ik,...k->...i"));
    CHECK(view_holds(stream, c, NUMBERS(1, 3, 5, 3, 13, 23)));
    const uni20_tensor tall = counting(EXTENTS(7, 3)), row = counting(EXTENTS(1, 3));
    CHECK_OK(uni20_contract(stream, sums, 1, tall, row, 0, "ij,ij->j"));
    CHECK_OK(uni20_contract(stream, sums, 1, row, tall, 1, "ij,ij->j"));
    CHECK(view_holds(stream, sums, NUMBERS(0, 140, 308)));
    static const int ij[] = {1, 2};
    CHECK_FAILS(uni20_contract_arrays(stream, sums, 1, tall, row, 0, ij + 1, ij, ij),
                UNI20_ERROR_SHAPE, "label 1 has extent 7 on axis 0 of a, but 1 on axis 0 of b");
    CHECK_FAILS(uni20_contract(stream, sums, 1, sums, row, 0, "i,ii->i"), UNI20_ERROR_SHAPE,
                "extent 1 on axis 0 of b, but 3 on axis 1 of b");
    CHECK_OK(uni20_contract(stream, sums, 1, row, uni20_slice(tall, 0, 0, 0, 1), 0, "ij,ij->j"));
    CHECK(view_holds(stream, sums, NUMBERS(0, 0, 0)));
}

/* Exactly as long as it must be, so that a sanitizer sees a read past its end. */
static char *random_text(rng *random)
{
    static const char *const pieces[] = {"a",
                                         "b",
                                         "c",
                                         "Z",
                                         "a",
                                         "b",
                                         ",",
                                         ",",
                                         "->",
                                         "...",
                                         " ",
                                         "α",
                                         "𝛼",
                                         ".",
                                         "\xf0",
                                         "\xe2\x82",
                                         "-",
                                         "...",
                                         "defghijklmnopqrstuvwxyzABCDEFGHIJ"};
    char text[512];
    size_t length = 0;
    for (int64_t left = rng_between(random, 0, 9); left > 0; --left) {
        const char *piece = pieces[rng_between(random, 0, COUNT_OF(pieces) - 1)];
        memcpy(text + length, piece, strlen(piece) + 1);
        length += strlen(piece);
    }
    if (length > 0 && rng_one_in(random, 8))
        text[rng_between(random, 0, (int64_t)length - 1)] = (char)rng_between(random, 1, 255);
    return memcpy(test_allocate(length + 1), text, length);
}

static void check_bound(const uni20__equation *equation)
{
    for (int k = 0; k <= equation->inputs; ++k) {
        const uni20__subscripts *term = &equation->terms[k];
        CHECK(term->view ? term->rank == term->view->rank : term->rank <= UNI20_MAX_RANK);
        for (int axis = 0; axis < term->rank; ++axis) {
            const uni20__index *index = &equation->indices[term->indices[axis]];
            CHECK_EQ(index->label, term->labels[axis]);
            CHECK(!term->view || term->view->extents[axis] == 1 ||
                  term->view->extents[axis] == index->extent);
        }
    }
}

/* UNI20_FUZZ_STRINGS asks for a longer run. */
TEST(random_strings_are_bound_or_refused_with_a_cause)
{
    static const int ranks[] = {0, 1, 1, 2, 2, 3, 33, UNI20_MAX_RANK};
    const char *asked = getenv("UNI20_FUZZ_STRINGS");
    const long strings = asked ? strtol(asked, NULL, 10) : 30000;
    rng random = rng_start();
    long bound = 0;
    for (long i = 0; i < strings && !tap_failed(); ++i) {
        uni20_tensor views[3];
        uni20__subscripts terms[COUNT_OF(views) + 1];
        uni20__index indices[COUNT_OF(views) * UNI20_MAX_RANK];
        uni20__equation equation = {.inputs = 1 + (int)rng_between(&random, 0, COUNT_OF(views) - 1),
                                    .terms = terms,
                                    .indices = indices};
        for (int k = 0; k < equation.inputs; ++k) {
            views[k].rank = ranks[rng_between(&random, 0, COUNT_OF(ranks) - 1)];
            for (int axis = 0; axis < views[k].rank; ++axis)
                views[k].extents[axis] = rng_between(&random, 0, 2);
            terms[k] = (uni20__subscripts){.view = &views[k], .role = "an input"};
        }
        terms[equation.inputs] = (uni20__subscripts){.role = "the result"};
        char *text = random_text(&random);
        uni20__set_message("nothing");
        if (uni20__equation_parse(&equation, text) || uni20__equation_bind(&equation)) {
            CHECK_CONTAINS(uni20_last_error(), "label");
        } else {
            check_bound(&equation);
            ++bound;
        }
        free(text);
    }
    CHECK(bound > strings / 200);
}
