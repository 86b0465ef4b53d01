/* Moves a tensor through three streams. No event is written here: the leases order it all. */
#include <stdlib.h>

#include "pipeline.h"
#include "program.h"

static const char usage[] =
    "Usage: pipeline [--device NAME] [--extent N]\n"
    "Uploads a complex N x N x N tensor, conjugate-permutes it on a second stream, runs its own\n"
    "kernel on it on a third, downloads it, and verifies every element.\n"
    "\n"
    "  --extent N     1 to 2048 (default: 256 on a GPU, 128 on the host)\n";

/* A different value for each place in the input. */
static uni20_c128 input_value(int64_t position)
{
    return (uni20_c128){.re = (double)position + 1, .im = 0.5 - 3 * (double)position};
}

/* The view v[k][i][j] = conj(x[i][j][k]). Making it moves no data. */
static uni20_tensor conjugate_permuted(uni20_tensor x)
{
    return uni20_conj(uni20_permute(x, 3, (const int[]){2, 0, 1}));
}

static void rotate_on_host(void *argument)
{
    uni20_write_span_c128 *y = argument;
    for (int64_t n = 0; n < y->mapping.size; ++n)
        rotate_element(y, n);
    free(y);
}

static void submit_rotate(uni20_stream *stream, uni20_write_span_c128 y)
{
#if UNI20_WITH_CUDA
    if (uni20_device_kind_of(uni20_stream_device(stream)) == UNI20_DEVICE_CUDA) {
        const char *error = launch_rotate(uni20_stream_native(stream), y);
        if (error)
            die(error);
        return;
    }
#endif
    /* The loop runs later, on the stream's thread, so it needs a copy of the span. */
    uni20_write_span_c128 *copy = allocate(1, sizeof *copy);
    *copy = y;
    check(uni20_stream_call(stream, rotate_on_host, copy));
}

static void run_pipeline(uni20_stream *streams[3], uni20_tensor y, uni20_tensor x,
                         uni20_c128 *array)
{
    check(uni20_upload(streams[0], x, array));
    check(uni20_copy(streams[1], y, conjugate_permuted(x)));

    /* The third stream now waits for the copy. This thread does not. */
    uni20_write_access_c128 w;
    check(uni20_acquire_write_access_async(&w, y, streams[2]));
    submit_rotate(streams[2], w.span);
    check(uni20_release(&w));

    check(uni20_download(streams[0], array, y));
}

static void verify(const uni20_c128 *result, int64_t n)
{
    for (int64_t position = 0; position < n * n * n; ++position) {
        const int64_t k = position / (n * n), i = position / n % n, j = position % n;
        const uni20_c128 x = input_value((i * n + j) * n + k);
        if (result[position].re != 2 * x.im || result[position].im != 2 * x.re)
            die("the result is not 2i times the conjugate of the permuted input");
    }
    printf("verified:  all %lld elements\n", (long long)n * n * n);
}

static void print_device(uni20_device *device)
{
    uni20_device_properties properties = {.struct_size = sizeof properties};
    check(uni20_device_get_properties(&properties, device));
    printf("device:    %s (%s)\n", uni20_device_name(device), properties.model);
}

static void print_waits(uni20_device *device)
{
    uni20_device_counters counters = {.struct_size = sizeof counters};
    check(uni20_device_get_counters(&counters, device));
    printf("waits:     %lld issued, %lld skipped\n", (long long)counters.waits_issued,
           (long long)counters.waits_skipped);
}

static double seconds_for_copies(uni20_stream *stream, uni20_tensor y, uni20_tensor x, int copies)
{
    const double start = now();
    for (int i = 0; i < copies; ++i)
        check(uni20_copy(stream, y, conjugate_permuted(x)));
    check(uni20_stream_synchronize(stream));
    return now() - start;
}

static void print_bandwidth(uni20_stream *stream, uni20_tensor y, uni20_tensor x)
{
    const int copies = 20;
    seconds_for_copies(stream, y, x, copies); /* warms the clocks up */
    const double seconds = seconds_for_copies(stream, y, x, copies) / copies;
    const double bytes = (double)uni20_tensor_size(x) * sizeof(uni20_c128);
    printf("bandwidth: %.1f GB/s, reads and writes, to conjugate-permute %.4g MB\n",
           2e-9 * bytes / seconds, 1e-6 * bytes);
}

static void run(uni20_device *device, int64_t n)
{
    uni20_stream *streams[3];
    for (int i = 0; i < 3; ++i)
        check(uni20_stream_create(&streams[i], device));

    const int64_t extents[] = {n, n, n};
    uni20_tensor x, y;
    check(uni20_tensor_create(&x, streams[0], UNI20_C128, 3, extents, UNI20_ROW_MAJOR));
    check(uni20_tensor_create(&y, streams[1], UNI20_C128, 3, extents, UNI20_ROW_MAJOR));

    uni20_c128 *array = allocate(n * n * n, sizeof *array);
    for (int64_t position = 0; position < n * n * n; ++position)
        array[position] = input_value(position);

    run_pipeline(streams, y, x, array);
    verify(array, n);
    print_waits(device);
    print_bandwidth(streams[1], y, x);

    free(array);
    check(uni20_tensor_destroy(&y));
    check(uni20_tensor_destroy(&x));
    for (int i = 0; i < 3; ++i)
        check(uni20_stream_destroy(streams[i]));
}

int main(int argc, char **argv)
{
    int64_t extent = 0;
    const program_option option = {"--extent", 1, 2048, .whole = &extent};
    uni20_device *device = start_program(argc, argv, usage, &option, 1);
    print_device(device);
    if (extent == 0)
        extent = uni20_device_kind_of(device) == UNI20_DEVICE_CUDA ? 256 : 128;
    run(device, extent);
    finish_program(device);
    return EXIT_SUCCESS;
}
