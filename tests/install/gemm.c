/* A user's program that squares a matrix. */
#include <uni20/uni20.h>

int main(void)
{
    double values[] = {1, 2, 3, 4};
    uni20_device *device;
    uni20_stream *stream;
    uni20_tensor x;
    if (uni20_device_open(&device, "auto") || uni20_stream_create(&stream, device) ||
        uni20_tensor_create(&x, stream, UNI20_F64, 2, (int64_t[]){2, 2}, UNI20_ROW_MAJOR) ||
        uni20_upload(stream, x, values) || uni20_gemm(stream, x, 1, x, x, 0) ||
        uni20_download(stream, values, x) || uni20_tensor_destroy(&x) ||
        uni20_stream_destroy(stream) || uni20_device_close(device)) {
        fprintf(stderr, "%s\n", uni20_last_error());
        return 1;
    }
    if (values[0] != 7 || values[1] != 10 || values[2] != 15 || values[3] != 22) {
        fprintf(stderr, "the square is %g %g %g %g\n", values[0], values[1], values[2], values[3]);
        return 1;
    }
    return 0;
}
