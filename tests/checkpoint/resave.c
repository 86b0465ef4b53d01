/* resave FROM TO KIND:NAME...
 *
 * Loads each item from one file and saves it to another, on the host device. KIND is dense, sym,
 * integer, real or text. It prints a line for each item, with its status and message, and then the
 * most bytes that tensors held and the most kilobytes that the process did. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <uni20/uni20.h>

static uni20_stream *stream;
static uni20_checkpoint *from, *to;

static void report(uni20_status status)
{
    printf("%s %s\n", uni20_status_name(status), status ? uni20_last_error() : "");
}

static uni20_status resave_dense(const char *name)
{
    uni20_tensor x = UNI20_EMPTY;
    uni20_status status = uni20_checkpoint_load(stream, &x, from, name, UNI20_ROW_MAJOR);
    if (!status)
        status = uni20_checkpoint_save(stream, to, name, x);
    uni20_tensor_destroy(&x);
    return status;
}

static uni20_status resave_sym(const char *name)
{
    uni20_sym_tensor x = {0};
    uni20_status status = uni20_checkpoint_load_sym(stream, &x, from, name);
    if (!status)
        status = uni20_checkpoint_save_sym(stream, to, name, x);
    uni20_sym_destroy(&x);
    return status;
}

static uni20_status resave(const char *item)
{
    const char *name = strchrnul(item, ':') + 1;
    uni20_status status;
    int64_t integer;
    double real;
    uni20_checkpoint_text text;
    switch (*item) {
    case 'i':
        status = uni20_checkpoint_get_integer(&integer, from, name);
        return status ? status : uni20_checkpoint_set_integer(to, name, integer);
    case 'r':
        status = uni20_checkpoint_get_real(&real, from, name);
        return status ? status : uni20_checkpoint_set_real(to, name, real);
    case 't':
        status = uni20_checkpoint_get_text(&text, from, name);
        return status ? status : uni20_checkpoint_set_text(to, name, text.text);
    case 's':
        return resave_sym(name);
    default:
        return resave_dense(name);
    }
}

/* getrusage() would count what the parent held when it forked. */
static long peak_kilobytes(void)
{
    long peak = -1;
    char line[200];
    FILE *file = fopen("/proc/self/status", "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10);
    if (file)
        fclose(file);
    return peak;
}

int main(int count, char **arguments)
{
    uni20_device *device;
    uni20_device_counters counters = {.struct_size = sizeof counters};
    if (count < 3 || uni20_device_open(&device, "host") || uni20_stream_create(&stream, device))
        return 2;
    uni20_status status = uni20_checkpoint_open(&from, arguments[1]);
    if (!status)
        status = uni20_checkpoint_create(&to, arguments[2]);
    for (int i = 3; i < count; ++i)
        report(status ? status : resave(arguments[i]));
    if (!status)
        status = uni20_checkpoint_commit(to);
    if (uni20_checkpoint_close(from) || uni20_checkpoint_close(to) ||
        uni20_device_get_counters(&counters, device) || uni20_stream_destroy(stream) ||
        uni20_device_close(device))
        return 2;
    printf("%" PRId64 " %ld\n", counters.bytes_peak, peak_kilobytes());
    return status != UNI20_OK;
}
