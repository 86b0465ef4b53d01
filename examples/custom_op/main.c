/* Calls an operation that uni20cuda-gen wrote from fused.op, and checks it against a plain loop. */
#include <complex.h>
#include <stdlib.h>

#include <uni20/uni20.h>

#include "fused.h"

enum {
    N = 100
};

static void check(uni20_status status)
{
    if (status != UNI20_OK) {
        fprintf(stderr, "custom_op: %s\n", uni20_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    static double complex matrix[N][N], row[N], result[N][N];
    for (int i = 0; i < N; ++i) {
        row[i] = i - 2 * I;
        for (int j = 0; j < N; ++j)
            matrix[i][j] = (i - j) + (i + 2 * j) * I;
    }

    uni20_device *device;
    uni20_stream *stream;
    uni20_tensor w, x, z;
    check(uni20_device_open(&device, getenv("UNI20_DEVICE") ? NULL : "auto"));
    check(uni20_stream_create(&stream, device));
    check(uni20_tensor_create(&w, stream, UNI20_C128, 2, (int64_t[]){N, N}, UNI20_ROW_MAJOR));
    check(uni20_tensor_create(&x, stream, UNI20_C128, 2, (int64_t[]){N, N}, UNI20_ROW_MAJOR));
    check(uni20_tensor_create(&z, stream, UNI20_C128, 1, (int64_t[]){N}, UNI20_ROW_MAJOR));
    check(uni20_upload(stream, x, &matrix[0][0]));
    check(uni20_upload(stream, z, row));

    /* Any views will do: y is a transpose, and z is broadcast over the rows. */
    const double complex a = 0.5 + 2 * I;
    check(fused(stream, w, a, x, uni20_transpose(x), z));
    check(uni20_download(stream, &result[0][0], w));

    /* The values are small multiples of a half, so nothing is rounded. */
    int wrong = 0;
    for (int i = 0; i < N; ++i)
        for (int j = 0; j < N; ++j)
            wrong += result[i][j] != a * matrix[i][j] * conj(matrix[j][i]) + row[j];
    printf("%s: %d of %d elements are right\n", uni20_device_name(device), N * N - wrong, N * N);

    check(uni20_tensor_destroy(&z));
    check(uni20_tensor_destroy(&x));
    check(uni20_tensor_destroy(&w));
    check(uni20_stream_destroy(stream));
    check(uni20_device_close(device));
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
