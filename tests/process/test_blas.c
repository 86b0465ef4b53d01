/* The libraries beneath linear algebra have state for the whole process: OpenBLAS its threads and
 * buffers, and cuBLAS and cuSOLVER the environment. To try
 * another OpenBLAS, put its folder in LD_LIBRARY_PATH. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <uni20/uni20.h>

#include "problem.h"
#include "tests/support/numbers.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

static const char *needs_host_linalg(void)
{
    return UNI20_WITH_LAPACK ? NULL : "the host device was built without LAPACK";
}

static uni20_device *open_host(void)
{
    uni20_device *host = NULL;
    CHECK_OK(uni20_device_open(&host, "host"));
    return host;
}

/* OpenBLAS reads the variable when it is loaded. */
static void with_threads_on_and_off(const char *test, void (*body)(void))
{
#ifdef __SANITIZE_THREAD__ /* which cannot follow OpenBLAS's threads */
    static const char *const counts[] = {"1", NULL};
#else
    static const char *const counts[] = {"1", "4", NULL};
#endif
    const char *value = getenv("OPENBLAS_NUM_THREADS");
    char *before = strdup(value ? value : "");
    for (const char *const *threads = counts; *threads; ++threads) {
        setenv("OPENBLAS_NUM_THREADS", *threads, 1);
        test_in_new_process(test, body);
    }
    setenv("OPENBLAS_NUM_THREADS", before, 1);
    free(before);
}

/* Returns once the first product is done, so that another is under way. */
static void queue_products(const problem *p)
{
    uni20_completion *first = NULL;
    multiply(p);
    CHECK_OK(uni20_completion_record(&first, p->stream));
    for (int i = 0; i < 20; ++i)
        multiply(p);
    CHECK_OK(uni20_completion_wait(first, UNI20_FOREVER));
    uni20_completion_release(first);
}

static problem queued;

static void multiply_at_exit(void)
{
    multiply(&queued);
    check_product(&queued, queued.product, queued.a, NULL, queued.a);
    queue_products(&queued);
    usleep(1000);
    test_exit_if_failed();
}

/* Files are flushed after OpenBLAS has shut down, so this gives a product time to crash. */
static ssize_t write_slowly(void *cookie, const char *bytes, size_t count)
{
    (void)cookie, (void)bytes;
    usleep(100000);
    return (ssize_t)count;
}

static void exit_with_products_queued(void)
{
    FILE *output = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_slowly});
    CHECK(output && fputs("the results", output) >= 0);
    CHECK_EQ(atexit(multiply_at_exit), 0);
    queued = problem_make(open_host(), UNI20_F64, 512, 1);
}

TEST_IF(needs_host_linalg, exit_is_clean_with_products_queued_and_a_handler_may_still_multiply)
{
    with_threads_on_and_off(__func__, exit_with_products_queued);
}

/* The child's exit() runs the destructors, ours and OpenBLAS's. */
static void fork_and_exit(void)
{
    int status = -1;
    (void)fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        exit(EXIT_SUCCESS);
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void fork_with_products_queued(void)
{
    problem p = problem_make(open_host(), UNI20_F64, 512, 1);
    queue_products(&p);
    for (int i = 0; i < 5; ++i)
        fork_and_exit();
    check_product(&p, p.product, p.a, NULL, p.a);
}

TEST_IF(needs_host_linalg, the_parent_goes_on_after_a_fork_with_products_queued)
{
    with_threads_on_and_off(__func__, fork_with_products_queued);
}

/* One stream holds the others back, so that they all start together. */
static void multiply_on_many_streams(int count, int64_t side, int rounds)
{
    uni20_device *host = open_host();
    problem *all = test_allocate((size_t)count * sizeof *all);
    problem slow = problem_make(host, UNI20_F64, 512, 0);
    uni20_completion *start = NULL;
    for (int i = 0; i < count; ++i)
        all[i] = problem_make(host, UNI20_F64, side, (uint64_t)i);
    for (int i = 0; i < 10; ++i)
        multiply(&slow);
    CHECK_OK(uni20_completion_record(&start, slow.stream));
    for (int i = 0; i < count; ++i) {
        CHECK_OK(uni20_stream_wait(all[i].stream, start));
        CHECK_OK(uni20_fill(all[i].stream, all[i].product, 0.0));
        for (int round = 0; round < rounds; ++round)
            CHECK_OK(
                uni20_gemm(all[i].stream, all[i].product, 1.0 / rounds, all[i].a, all[i].a, 1));
    }
    for (problem *p = all; p < all + count; ++p) {
        if (!tap_failed())
            check_product(p, p->product, p->a, NULL, p->a);
        problem_destroy(p);
    }
    uni20_completion_release(start);
    problem_destroy(&slow);
    free(all);
    CHECK_OK(uni20_device_close(host));
}

static void factorize_on_a_stream(int index, void *host)
{
    problem p = problem_make(host, UNI20_F64, 48, (uint64_t)index);
    for (int i = 0; i < 10; ++i)
        check_all(&p);
    problem_destroy(&p);
}

static void use_many_streams(void)
{
    multiply_on_many_streams(8, 48, 256);
    multiply_on_many_streams(700, 128, 1);
    test_threads(8, factorize_on_a_stream, open_host());
}

TEST_IF(needs_host_linalg, many_host_streams_multiply_and_factorize_at_once)
{
    with_threads_on_and_off(__func__, use_many_streams);
}

static void work_under_a_lowering_environment(void)
{
    uni20_device *device = NULL;
    setenv("NVIDIA_TF32_OVERRIDE", "1", 1);
    setenv("CUBLAS_EMULATE_SINGLE_PRECISION", "1", 1);
    setenv("CUBLAS_EMULATE_DOUBLE_PRECISION", "1", 1);
    setenv("CUBLAS_EMULATION_STRATEGY", "eager", 1);
    setenv("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT", "23", 1);
    CHECK_OK(uni20_device_open(&device, test_device_name()));
    const problem singles = problem_make(device, UNI20_F32, 512, 1);
    const problem doubles = problem_make(device, UNI20_F64, 512, 2);
    check_all(&singles);
    check_all(&doubles);
}

TEST_IF(needs_gpu, no_variable_of_cublas_lowers_the_precision)
{
    test_in_new_process(__func__, work_under_a_lowering_environment);
}
