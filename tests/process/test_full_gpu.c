/* A GPU that is really full. This program would starve any other on that GPU, so make runs it last,
 * and alone. It has one test, since only the first use of a library loads its code. */
#include "problem.h"
#include "tests/support/support.h"

enum {
    MOST_BUFFERS = 256,
    /* Enough for an operation's own memory, so that it is cuBLAS or cuSOLVER that runs short. */
    RESERVE_BYTES = 64 << 20,
    SMALLEST_BYTES = 1 << 20
};

static uni20_buffer ballast[MOST_BUFFERS];
static int ballast_count;

static void fill_gpu(uni20_stream *stream)
{
    for (int64_t bytes = INT64_C(1) << 40; bytes >= SMALLEST_BYTES && ballast_count < MOST_BUFFERS;)
        if (uni20_buffer_create(&ballast[ballast_count], stream, bytes, 1) == UNI20_OK)
            ++ballast_count;
        else
            bytes /= 2;
    CHECK_CONTAINS(uni20_last_error(), "out of memory");
}

/* The pool keeps the memory. */
static void destroy_ballast(void)
{
    while (ballast_count)
        CHECK_OK(uni20_buffer_destroy(&ballast[--ballast_count]));
}

/* A call may find enough in the gaps. */
static void check_done_or_short(uni20_status status)
{
    tap_note("on the full GPU: %s", status ? uni20_last_error() : "done");
    if (status)
        CHECK_STATUS(status, UNI20_ERROR_OUT_OF_MEMORY);
}

/* It is the first use of cuSOLVER, whatever the size of the matrix. */
static uni20_status svd_by_cusolver(const problem *p)
{
    return uni20_svd(p->stream, p->left, p->values, p->right, p->a,
                     &(uni20_svd_options){sizeof(uni20_svd_options), UNI20_SVD_QR});
}

static void replay_a_new_graph(const problem *p)
{
    uni20_graph *graph = NULL;
    uni20_stream *recording = NULL;
    CHECK_OK(uni20_fill(p->stream, p->product, 0.0));
    CHECK_OK(uni20_graph_begin(&graph, &recording, test_device()));
    CHECK_OK(uni20_gemm(recording, p->product, 1, p->a, p->a, 0));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_graph_replay(p->stream, graph));
    check_product(p, p->product, p->a, NULL, p->a);
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST_IF(needs_gpu, a_full_gpu_is_out_of_memory_and_every_call_works_once_it_is_free)
{
    problem p = problem_make(test_device(), UNI20_F64, 512, 1);
    uni20_buffer reserve = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_create(&reserve, p.stream, RESERVE_BYTES, 1));
    fill_gpu(p.stream);
    for (int round = 0; round < 2; ++round) {
        check_done_or_short(uni20_gemm(p.stream, p.product, 1, p.a, p.a, 0));
        check_done_or_short(svd_by_cusolver(&p));
        CHECK_OK(uni20_buffer_destroy(&reserve));
    }
    destroy_ballast();
    multiply(&p);
    check_product(&p, p.product, p.a, NULL, p.a);

    fill_gpu(p.stream);
    destroy_ballast();
    CHECK_OK(svd_by_cusolver(&p));
    check_product(&p, p.a, p.left, &p.values, p.right);
    check_factorizations(&p);

    fill_gpu(p.stream);
    destroy_ballast();
    replay_a_new_graph(&p);
    problem_destroy(&p);
}
