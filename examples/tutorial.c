/* A contraction and a truncated SVD. docs/tutorial.md explains each step. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <uni20/uni20.h>

static void check(uni20_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", uni20_last_error());
        exit(EXIT_FAILURE);
    }
}

static uni20_tensor create(uni20_stream *stream, int rank, const int64_t *extents)
{
    uni20_tensor tensor;
    check(uni20_tensor_create(&tensor, stream, UNI20_F64, rank, extents, UNI20_ROW_MAJOR));
    return tensor;
}

int main(void)
{
    uni20_device *device;
    uni20_stream *stream;
    check(uni20_device_open(&device, NULL));
    check(uni20_stream_create(&stream, device));

    const double a_values[] = {1, 2, 0, 0, 1, 3, 2, 0, 1, 1, 1, 1};
    const double b_values[] = {1, 0, 2, 1, 0, 1, 1, 0, 2, 1, 0, 1};
    uni20_tensor a = create(stream, 3, (int64_t[]){2, 2, 3});
    uni20_tensor b = create(stream, 2, (int64_t[]){3, 4});
    check(uni20_upload(stream, a, a_values));
    check(uni20_upload(stream, b, b_values));

    uni20_tensor c = create(stream, 3, (int64_t[]){2, 2, 4});
    check(uni20_contract(stream, c, 1, a, b, 0, "ijk,kl->ijl"));

    const uni20_tensor matrix = uni20_reshape(c, 2, (int64_t[]){4, 4}, UNI20_ROW_MAJOR);
    check(uni20_print(stream, stdout, matrix));

    uni20_tensor u = create(stream, 2, (int64_t[]){4, 4});
    uni20_tensor s = create(stream, 1, (int64_t[]){4});
    uni20_tensor vh = create(stream, 2, (int64_t[]){4, 4});
    const uni20_truncation limits = {.struct_size = sizeof limits, .max_rank = 2};
    int64_t rank;
    double discarded_weight;
    check(uni20_svd_truncated(stream, u, s, vh, &rank, &discarded_weight, matrix, &limits, NULL));

    const uni20_tensor kept_u = uni20_slice(u, 1, 0, rank, 1);
    const uni20_tensor kept_s = uni20_slice(s, 0, 0, rank, 1);
    const uni20_tensor kept_vh = uni20_slice(vh, 0, 0, rank, 1);
    double values[4];
    check(uni20_download(stream, values, kept_s));
    for (int i = 0; i < rank; ++i)
        printf("s[%d] = %.4f\n", i, values[i]);

    uni20_stream *second;
    check(uni20_stream_create(&second, device));
    double norm, error;
    check(uni20_norm_to_host(stream, &norm, matrix));
    check(uni20_multiply_real(stream, kept_u, kept_u, kept_s)); /* u = u diag(s) */
    check(uni20_gemm(second, matrix, -1, kept_u, kept_vh, 1));  /* matrix -= u vh */
    check(uni20_norm_to_host(second, &error, matrix));
    printf("error %.4f, predicted %.4f\n", error, sqrt(discarded_weight) * norm);

    uni20_tensor *tensors[] = {&a, &b, &c, &u, &s, &vh};
    for (size_t i = 0; i < sizeof tensors / sizeof tensors[0]; ++i)
        check(uni20_tensor_destroy(tensors[i]));
    check(uni20_stream_destroy(second));
    check(uni20_stream_destroy(stream));
    check(uni20_device_close(device));
    return EXIT_SUCCESS;
}
