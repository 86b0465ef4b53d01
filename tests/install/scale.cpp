/* A user's C++ program that multiplies a vector by i. */
#include <uni20/uni20.h>

#include <complex>
#include <cstdio>

int main()
{
    uni20_c128 values[] = {{1, 2}, {3, 4}};
    const int64_t extent = 2;
    uni20_device *device;
    uni20_stream *stream;
    uni20_tensor x;
    if (uni20_device_open(&device, "auto") || uni20_stream_create(&stream, device) ||
        uni20_tensor_create(&x, stream, UNI20_C128, 1, &extent, UNI20_ROW_MAJOR) ||
        uni20_upload(stream, x, values) || uni20_scale(stream, x, std::complex<double>(0, 1), x) ||
        uni20_download(stream, values, x) || uni20_tensor_destroy(&x) ||
        uni20_stream_destroy(stream) || uni20_device_close(device)) {
        std::fprintf(stderr, "%s\n", uni20_last_error());
        return 1;
    }
    if (values[0].re != -2 || values[0].im != 1 || values[1].re != -4 || values[1].im != 3) {
        std::fprintf(stderr, "the product is (%g, %g) (%g, %g)\n", values[0].re, values[0].im,
                     values[1].re, values[1].im);
        return 1;
    }
    return 0;
}
