/* A user's program that only takes leases. */
#include <uni20/uni20.h>

int main(void)
{
    uni20_device *device;
    uni20_stream *stream;
    uni20_tensor x;
    uni20_write_access_f64 writer;
    uni20_read_access_f64 reader;
    if (uni20_device_open(&device, "auto") || uni20_stream_create(&stream, device) ||
        uni20_tensor_create(&x, stream, UNI20_F64, 1, (int64_t[]){8}, UNI20_ROW_MAJOR) ||
        uni20_acquire_write_access_async(&writer, x, stream) || uni20_release(&writer) ||
        uni20_acquire_owning_read_access_sync(&reader, &x) || uni20_release(&reader) ||
        uni20_stream_destroy(stream) || uni20_device_close(device)) {
        fprintf(stderr, "%s\n", uni20_last_error());
        return 1;
    }
    return 0;
}
