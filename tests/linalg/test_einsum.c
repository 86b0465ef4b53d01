/* The values of contractions of any number of operands, against a plain loop. */
#include <stdlib.h>
#include <string.h>

#include "einsum.h"

enum {
    MOST = 16, /* inputs */
    LABELS = 6
};

/* Tensor `count` is c. Labels count from 0. */
typedef struct network {
    int count;
    int64_t extents[LABELS];
    uni20_einsum_operand tensors[MOST + 1];
    uni20_tensor views[MOST + 1];
    arena homes[MOST + 1];
    char text[(MOST + 1) * (LABELS + 2) + 1];
} network;

/* Integer labels do not broadcast, so `stretch` is for the string alone. Half of the complex
 * networks have real inputs too. */
static void random_network(network *made, rng *random, uni20_stream *stream, bool stretch)
{
    const uni20_dtype dtype = random_dtype(random);
    const bool mixed = rng_one_in(random, 2);
    int64_t seen[LABELS]; /* each label's extent among the inputs, or -1 */
    made->count = (int)rng_between(random, 1, rng_one_in(random, 8) ? MOST : 4);
    for (int label = 0; label < LABELS; ++label) {
        made->extents[label] = rng_one_in(random, 60) ? 0 : rng_between(random, 1, 4);
        seen[label] = -1;
    }
    char *at = made->text;
    for (int k = 0; k <= made->count; ++k) {
        const bool input = k < made->count;
        const int64_t shrunk = stretch ? rng_between(random, 0, 2 * LABELS) : -1;
        int *labels = made->tensors[k].labels;
        shape of = {0};
        for (int64_t tries = rng_between(random, 0, input ? 4 : LABELS); tries > 0; --tries) {
            const int label = (int)rng_between(random, 0, LABELS - 1);
            if (!input && seen[label] < 0)
                continue;
            const int64_t extent = !input            ? seen[label]
                                   : label == shrunk ? 1
                                                     : made->extents[label];
            seen[label] = !input ? -1 : seen[label] < 0 || extent != 1 ? extent : seen[label];
            labels[of.rank] = label;
            of.extents[of.rank++] = extent;
            *at++ = (char)('a' + label);
        }
        if (k == made->count - 1)
            for (int label = 0; label < LABELS; ++label)
                made->extents[label] = seen[label] < 0 ? 1 : seen[label];
        at = stpcpy(at, !input ? "" : k + 1 < made->count ? "," : "->");
        const bool real = mixed && input && rng_one_in(random, 2);
        made->views[k] = made->tensors[k].tensor = random_view(
            &made->homes[k], random, stream, real ? uni20_dtype_real(dtype) : dtype, &of, input);
    }
}

static int64_t position_in(const uni20_einsum_operand *of, const int64_t *indices)
{
    int64_t position = 0;
    for (int axis = 0; axis < of->tensor.rank; ++axis) {
        const int64_t extent = of->tensor.extents[axis];
        position = position * extent + indices[of->labels[axis]] % extent;
    }
    return position;
}

/* Checks c, and that no other byte of any buffer has changed. */
static void check_network(network *net, number alpha, number beta)
{
    const uni20_tensor *c = &net->views[net->count];
    const size_t size = (size_t)view_size(c);
    number *values[MOST], *wanted = mirror_numbers(&net->homes[net->count], c);
    number *got = test_allocate((size + 1) * sizeof *got);
    long double *scales = test_allocate((size + 1) * sizeof *scales);
    int64_t terms = 1;
    for (int k = 0; k < net->count; ++k)
        values[k] = mirror_numbers(&net->homes[k], &net->views[k]);
    for (size_t i = 0; i < size; ++i)
        scales[i] = magnitude_of(wanted[i] *= beta);
    for (int label = 0; label < LABELS; ++label)
        terms *= net->extents[label];
    for (int64_t t = 0; t < terms; ++t) {
        int64_t indices[LABELS], digits = t;
        for (int label = 0; label < LABELS; digits /= net->extents[label++])
            indices[label] = digits % net->extents[label];
        number term = alpha;
        for (int k = 0; k < net->count; ++k)
            term *= values[k][position_in(&net->tensors[k], indices)];
        const int64_t i = position_in(&net->tensors[net->count], indices);
        wanted[i] += term;
        scales[i] += magnitude_of(term);
    }
    arena *home = &net->homes[net->count];
    read_numbers(got, home->stream, *c);
    for (size_t i = 0; i < size && !tap_failed(); ++i) {
        if (!(magnitude_of(got[i] - wanted[i]) <= 200 * epsilon_of(c->dtype) * scales[i]))
            FAIL("%s: element %zu is %Lg, not %Lg", net->text, i, creall(got[i]),
                 creall(wanted[i]));
    }
    CHECK_OK(uni20_download(home->stream, (void *)got, *c));
    mirror_write(home, c, got);
    for (int k = 0; k <= net->count; ++k) {
        CHECK(arena_matches(&net->homes[k]));
        arena_destroy(&net->homes[k]);
        free(k < net->count ? values[k] : wanted);
    }
    free(got);
    free(scales);
}

TEST_IF(needs_linalg, random_networks_match_a_plain_loop)
{
    static network net;
    uni20_stream *stream = test_stream();
    rng random = rng_start();
    for (int i = 0; i < 300 && !tap_failed(); ++i) {
        random_network(&net, &random, stream, i % 2);
        const uni20_einsum_operand *c = &net.tensors[net.count];
        const bool turns = uni20_dtype_is_complex(c->tensor.dtype) && rng_one_in(&random, 3);
        const uni20_scalar alpha = {.re = (double)rng_between(&random, -1, 2), .im = turns};
        const double beta = i / 2 % 3;
        if (i % 2)
            CHECK_OK(uni20_einsum(stream, c->tensor, alpha, beta, net.text, net.count, net.views));
        else
            CHECK_OK(uni20_einsum_arrays(stream, c->tensor, alpha, beta, c->labels, net.count,
                                         net.tensors));
        check_network(&net, number_of(alpha.re, alpha.im), beta);
    }
}

TEST_IF(needs_linalg, any_path_and_any_slices_give_the_same_values)
{
    static network net;
    uni20_stream *stream = test_stream();
    rng random = rng_start();
    int sliced = 0;
    for (int i = 0; i < 200 && !tap_failed(); ++i) {
        random_network(&net, &random, stream, false);
        const uni20_einsum_operand *c = &net.tensors[net.count];
        uni20_einsum_options options = {.struct_size = sizeof options, .has_path = i % 2};
        for (int step = 0, length = net.count; length > 1; ++step, --length) {
            const int first = (int)rng_between(&random, 0, length - 1);
            options.path[step] = (uni20_einsum_pair){
                first, (first + (int)rng_between(&random, 1, length - 1)) % length};
        }
        options.memory_limit = net.count > 4 ? 1024 : 24 * net.count;
        uni20_einsum_plan *plan = NULL;
        uni20_einsum_info info = {.struct_size = sizeof info};
        CHECK_OK(uni20_einsum_plan_create_arrays(&plan, c->tensor, c->labels, net.count,
                                                 net.tensors, &options));
        CHECK_OK(uni20_einsum_plan_get_info(&info, plan));
        CHECK(info.peak_bytes <= options.memory_limit);
        CHECK(!options.has_path ||
              memcmp(info.path, options.path, (size_t)info.steps * sizeof *info.path) == 0);
        sliced += info.slices > 1;
        const uni20_tensor factor =
            uni20_select(vector_of(stream, c->tensor.dtype, 1, (number[]){-2}), 0, 0);
        const uni20_scalar beta = i % 3 ? uni20_device_scalar(&factor) : uni20_host_scalar(0, 0);
        const uni20_scalar alpha = i % 5 ? uni20_host_scalar(1, 0) : uni20_device_scalar(&factor);
        CHECK_OK(uni20_einsum_run(stream, plan, c->tensor, alpha, beta, net.count, net.views));
        uni20_einsum_plan_destroy(plan);
        check_network(&net, i % 5 ? 1 : -2, i % 3 ? -2 : 0);
    }
    CHECK(sliced > 20);
}

TEST_IF(needs_linalg, one_operand_gives_a_trace_a_transpose_or_a_diagonal_even_in_place)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
    const uni20_tensor row = uni20_select(x, 0, 0);
    CHECK_OK(uni20_einsum(stream, x, 1, 0, "ij->ji", 1, &x));
    CHECK(view_holds(stream, x, NUMBERS(0, 2, 1, 3)));
    CHECK_OK(uni20_einsum(stream, row, 2, 1, "ii->i", 1, &x));
    CHECK(view_holds(stream, x, NUMBERS(0, 8, 1, 3)));
    CHECK_OK(uni20_einsum(stream, uni20_select(row, 0, 0), 1, 0, "ii", 1, &x));
    CHECK(view_holds(stream, x, NUMBERS(3, 8, 1, 3)));
}

TEST_IF(needs_linalg, the_result_may_be_an_operand_with_or_without_slices)
{
    uni20_stream *stream = test_stream();
    for (int limit = 0; limit <= 16; limit += 16) {
        const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2)), all[] = {x, x, x};
        const uni20_tensor corner = uni20_select(uni20_select(x, 0, 1), 0, 0);
        const uni20_einsum_options options = {.struct_size = sizeof options, .memory_limit = limit};
        uni20_einsum_plan *plan = NULL;
        CHECK_OK(uni20_einsum_plan_create(&plan, x, "ab,bc,cd", 3, all, &options));
        CHECK_OK(uni20_einsum_run(stream, plan, x, 1, &corner, 3, all));
        CHECK(view_holds(stream, x, NUMBERS(6, 13, 26, 45)));
        uni20_einsum_plan_destroy(plan);
    }
}

/* The trace of a power of ((1, 1), (1, 0)) is a Lucas number. */
TEST_IF(needs_linalg, a_shuffled_ring_of_the_most_operands_is_contracted)
{
    enum {
        RING = UNI20_MAX_EINSUM_OPERANDS
    };
    static uni20_einsum_operand ring[RING];
    uni20_stream *stream = test_stream();
    const uni20_tensor step = uni20_reshape(vector_of(stream, UNI20_F64, 4, (number[]){1, 1, 1, 0}),
                                            EXTENTS(2, 2), UNI20_ROW_MAJOR);
    const uni20_tensor trace = counting_tensor(stream, UNI20_F64, 0, NULL);
    for (int i = 0; i < RING; ++i)
        ring[i * 27 % RING] = (uni20_einsum_operand){step, {-i, -((i + 1) % RING)}};
    CHECK_OK(uni20_einsum_arrays(stream, trace, 1, 0, NULL, RING, ring));
    CHECK(view_holds(stream, trace, NUMBERS(23725150497407)));
}
