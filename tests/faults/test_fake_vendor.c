/* The callers of cuBLAS and cuSOLVER, on the fake ones. */
#include <stdlib.h>

#include <uni20/uni20.h>

#include "fake_cuda.h"
#include "tests/support/tap.h"

enum {
    SIDE = 1024
};

static uni20_device *device;
static uni20_stream *stream;
static uni20_tensor a, left, right, values, ballast;

static void close_gpu(void)
{
    uni20_tensor *tensors[] = {&a, &left, &right, &values, &ballast};
    for (int i = 0; i < COUNT_OF(tensors); ++i)
        CHECK_OK(uni20_tensor_destroy(tensors[i]));
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_OK(uni20_device_close(device));
    CHECK_EQ(fake_objects_live(), 0);
    fake.failing_call = NULL;
}

static void open_gpu(void)
{
    uni20_tensor *tensors[] = {&values, &a, &left, &right};
    CHECK_OK(uni20_device_open(&device, "cuda"));
    CHECK_OK(uni20_stream_create(&stream, device));
    for (int i = 0; i < COUNT_OF(tensors); ++i)
        CHECK_OK(uni20_tensor_create(tensors[i], stream, UNI20_F32, i ? 2 : 1,
                                     (int64_t[]){SIDE, SIDE}, UNI20_ROW_MAJOR));
}

static uni20_status multiply(void)
{
    return uni20_gemm(stream, left, 1, a, a, 0);
}

static uni20_status decompose(void)
{
    return uni20_svd(stream, left, values, right, a,
                     &(uni20_svd_options){sizeof(uni20_svd_options), UNI20_SVD_QR});
}

static void fill_gpu_but_for(int64_t bytes)
{
    CHECK_OK(uni20_device_trim(device));
    const int64_t elements = ((int64_t)fake_free_bytes(0) - bytes) / 4;
    CHECK_OK(uni20_tensor_create(&ballast, stream, UNI20_F32, 1, &elements, UNI20_ROW_MAJOR));
}

/* Leaves room for the operation's own memory, but not for the library's too. */
static void fill_gpu(void)
{
    fill_gpu_but_for(60 << 20);
}

TEST(products_on_a_nearly_full_gpu_ask_no_slow_questions)
{
    open_gpu();
    fill_gpu_but_for(200 << 20);
    CHECK_OK(multiply());
    fake.memory_queries = 0;
    CHECK_OK(multiply());
    CHECK_EQ(fake.memory_queries, 0);
    close_gpu();
}

TEST(a_tiny_contraction_does_without_cublas)
{
    open_gpu();
    uni20_tensor x;
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_C128, 3, (int64_t[]){2, 8, 8}, UNI20_ROW_MAJOR));
    const uni20_tensor c = uni20_select(x, 0, 0), factor = uni20_select(x, 0, 1);
    const uni20_tensor sum = uni20_select(uni20_select(c, 0, 0), 0, 0);
    const uni20_tensor term = uni20_select(uni20_select(factor, 0, 0), 0, 0);
    fake.failing_call = "cublasCreate_v2";
    fake.error = 13; /* CUBLAS_STATUS_EXECUTION_FAILED */
    CHECK_OK(uni20_contract(stream, sum, 1, term, term, 1, ",->"));
    CHECK_OK(uni20_gemm(stream, c, 1, factor, factor, 1));
    CHECK(multiply() != UNI20_OK);
    CHECK_OK(uni20_tensor_destroy(&x));
    close_gpu();
}

TEST(a_full_gpu_is_out_of_memory_and_works_again_once_it_is_freed)
{
    uni20_status (*const calls[])(void) = {multiply, decompose};
    for (int i = 0; i < COUNT_OF(calls); ++i) {
        open_gpu();
        /* The first round makes the handle, and the second has it already. */
        for (int round = 0; round < 2; ++round) {
            fill_gpu();
            CHECK_FAILS(calls[i](), UNI20_ERROR_OUT_OF_MEMORY, "bytes are free");
            CHECK_OK(uni20_tensor_destroy(&ballast));
            CHECK_OK(calls[i]());
        }
        fill_gpu();
        CHECK_OK(uni20_tensor_destroy(&ballast));
        CHECK_OK(calls[i]());
        /* That took slow questions, which stop once the pool has settled. */
        CHECK_OK(calls[i]());
        fake.memory_queries = 0;
        CHECK_OK(calls[i]());
        CHECK_EQ(fake.memory_queries, 0);
        close_gpu();
    }
}

TEST(a_status_of_cusolver_is_named)
{
    open_gpu();
    fake.failing_call = "cusolverDnCreate";
    fake.error = 7;
    CHECK_FAILS(decompose(), UNI20_ERROR_DRIVER,
                "cusolverDnCreate gave CUSOLVER_STATUS_INTERNAL_ERROR");
    fake.error = 1234;
    CHECK_FAILS(decompose(), UNI20_ERROR_DRIVER, "1234");
    close_gpu();
}

TEST(cublas_is_pedantic_only_if_the_environment_would_lower_its_precision)
{
    const struct {
        const char *variable, *value;
        bool pedantic;
    } cases[] = {{"NVIDIA_TF32_OVERRIDE", "1", true},
                 {"NVIDIA_TF32_OVERRIDE", "0", false},
                 {"CUBLAS_EMULATE_SINGLE_PRECISION", "1", true},
                 {"CUBLAS_EMULATE_DOUBLE_PRECISION", "1", true},
                 {"CUBLAS_EMULATION_STRATEGY", "eager", false}};
    for (int i = 0; i < COUNT_OF(cases); ++i)
        unsetenv(cases[i].variable);
    for (int i = 0; i < COUNT_OF(cases); ++i) {
        setenv(cases[i].variable, cases[i].value, 1);
        fake.products = fake.pedantic_products = 0;
        open_gpu();
        CHECK_OK(multiply());
        CHECK_EQ(fake.products, 1);
        CHECK_EQ(fake.pedantic_products, cases[i].pedantic);
        close_gpu();
        unsetenv(cases[i].variable);
    }
}
