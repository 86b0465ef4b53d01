/* A user's CUDA program that squares a vector under a lease: by a kernel, if there is a GPU. */
#include <uni20/uni20.h>

#include <stdio.h>

static __host__ __device__ void square_element(const uni20_write_span_f64 &x, int64_t n)
{
    double &element = uni20_accessor_access(x.data, uni20_mapping_nth(&x.mapping, n));
    element *= element;
}

static __global__ void square_kernel(uni20_write_span_f64 x)
{
    square_element(x, threadIdx.x);
}

static uni20_status square(uni20_stream *stream, uni20_tensor x)
{
    const bool on_gpu = uni20_device_kind_of(uni20_stream_device(stream)) == UNI20_DEVICE_CUDA;
    uni20_write_access_f64 w;
    const uni20_status status = on_gpu ? uni20_acquire_write_access_async(&w, x, stream)
                                       : uni20_acquire_write_access_sync(&w, x);
    if (status != UNI20_OK)
        return status;
    if (on_gpu) {
        square_kernel<<<1, w.span.mapping.size, 0, uni20_stream_native(stream)>>>(w.span);
    } else {
        for (int64_t n = 0; n < w.span.mapping.size; ++n)
            square_element(w.span, n);
    }
    return uni20_release(&w);
}

int main()
{
    double values[] = {2, 3, 4};
    const int64_t extent = 3;
    uni20_device *device;
    uni20_stream *stream;
    uni20_tensor x;
    if (uni20_device_open(&device, "auto") || uni20_stream_create(&stream, device) ||
        uni20_tensor_create(&x, stream, UNI20_F64, 1, &extent, UNI20_ROW_MAJOR) ||
        uni20_upload(stream, x, values) || square(stream, x) || uni20_download(stream, values, x) ||
        uni20_tensor_destroy(&x) || uni20_stream_destroy(stream) || uni20_device_close(device)) {
        fprintf(stderr, "%s\n", uni20_last_error());
        return 1;
    }
    if (values[0] != 4 || values[1] != 9 || values[2] != 16) {
        fprintf(stderr, "the squares are %g %g %g\n", values[0], values[1], values[2]);
        return 1;
    }
    return 0;
}
