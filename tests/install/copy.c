/* A user's program that transposes a matrix. */
#include <uni20/uni20.h>

int main(void)
{
    const double input[] = {1, 2, 3, 4, 5, 6}, expected[] = {1, 4, 2, 5, 3, 6};
    double output[6];
    uni20_device *device;
    uni20_stream *stream;
    uni20_tensor x, y;
    if (uni20_device_open(&device, "auto") || uni20_stream_create(&stream, device) ||
        uni20_tensor_create(&x, stream, UNI20_F64, 2, (int64_t[]){2, 3}, UNI20_ROW_MAJOR) ||
        uni20_tensor_create(&y, stream, UNI20_F64, 2, (int64_t[]){3, 2}, UNI20_ROW_MAJOR) ||
        uni20_upload(stream, x, input) || uni20_copy(stream, y, uni20_transpose(x)) ||
        uni20_download(stream, output, y) || uni20_tensor_destroy(&y) || uni20_tensor_destroy(&x) ||
        uni20_stream_destroy(stream) || uni20_device_close(device)) {
        fprintf(stderr, "%s\n", uni20_last_error());
        return 1;
    }
    for (int i = 0; i < 6; ++i) {
        if (output[i] != expected[i]) {
            fprintf(stderr, "element %d is %g, not %g\n", i, output[i], expected[i]);
            return 1;
        }
    }
    return 0;
}
