/* A tensor as text. Only the elements that are shown leave the device. */
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <poll.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

#include <uni20/copy.h>

#include "base/memory.h"
#include "ops/common/operand.h"
#include "ops/copy/transfer.h"

enum {
    PRINT_ALL_UP_TO = 1000, /* elements */
    EDGE = 3,               /* the most indices that a summary shows at each end of an axis */
    MOST_IN_SUMMARY = 500   /* elements */
};

typedef struct printer {
    FILE *text; /* in memory */
    const uni20_tensor *tensor;
    int64_t counts[UNI20_MAX_RANK]; /* how many indices of each axis are shown */
    const void *numbers;            /* the real numbers of the elements that are shown, in order */
    int64_t next;
} printer;

/* The inner axes choose first. When little room is left, an axis shows only its first and last
 * index, and then only its first. */
static void choose_counts(printer *p, bool summary)
{
    int64_t room = MOST_IN_SUMMARY;
    for (int axis = p->tensor->rank - 1; axis >= 0; --axis) {
        int64_t count = p->tensor->extents[axis];
        if (summary) {
            count = count < 2 * (int64_t)EDGE ? count : 2 * (int64_t)EDGE;
            if (count > room)
                count = room >= 2 ? 2 : 1;
            room /= count;
        }
        p->counts[axis] = count;
    }
}

static void append_axis(uni20_tensor *view, int64_t extent, int64_t stride)
{
    view->extents[view->rank] = extent;
    view->strides[view->rank++] = stride;
}

/* Makes a view of the elements that are shown, and returns their number. An axis that is cut
 * becomes two: which end, and where in it. Axes that show one index are left out, so the rank stays
 * in range. */
static int64_t select_shown(uni20_tensor *shown, const printer *p)
{
    int64_t size = 1;
    *shown = *p->tensor;
    shown->rank = 0;
    for (int axis = 0; axis < p->tensor->rank; ++axis) {
        const int64_t extent = p->tensor->extents[axis], stride = p->tensor->strides[axis];
        const int64_t count = p->counts[axis];
        if (count > 1 && count < extent) {
            append_axis(shown, 2, (extent - count / 2) * stride);
            append_axis(shown, count / 2, stride);
        } else if (count != 1) {
            append_axis(shown, count, stride);
        }
    }
    for (int axis = 0; axis < shown->rank; ++axis)
        size *= shown->extents[axis];
    return size;
}

static void put(printer *p, const char *text)
{
    (void)fputs(text, p->text);
}

/* With the fewest digits, from 6 on, that read back as the same number. */
static void put_number(printer *p, bool with_sign)
{
    const bool single = uni20_dtype_real(p->tensor->dtype) == UNI20_F32;
    const int64_t i = p->next++;
    const double value = single ? ((const float *)p->numbers)[i] : ((const double *)p->numbers)[i];
    char text[32];
    for (int digits = 6; digits <= 17; ++digits) {
        (void)snprintf(text, sizeof text, with_sign ? "%+.*g" : "%.*g", digits, value);
        if (isnan(value) || (single ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    put(p, text);
}

static void put_element(printer *p)
{
    put_number(p, false);
    if (uni20_dtype_is_complex(p->tensor->dtype)) {
        put_number(p, true);
        put(p, "i");
    }
}

static void put_separator(printer *p, int axis)
{
    const bool innermost = axis == p->tensor->rank - 1;
    put(p, innermost ? ", " : ",\n");
    for (int i = 0; !innermost && i <= axis; ++i)
        put(p, " ");
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the rank */
static void put_axis(printer *p, int axis)
{
    if (axis == p->tensor->rank) {
        put_element(p);
        return;
    }
    const int64_t count = p->counts[axis];
    put(p, "[");
    for (int64_t i = 0; i < count; ++i) {
        if (i > 0)
            put_separator(p, axis);
        put_axis(p, axis + 1);
        if (i == (count - 1) / 2 && count < p->tensor->extents[axis]) {
            put_separator(p, axis);
            put(p, "...");
        }
    }
    put(p, "]");
}

static void put_tensor(printer *p, bool empty)
{
    put(p, uni20_dtype_name(p->tensor->dtype));
    put(p, " (");
    for (int axis = 0; axis < p->tensor->rank; ++axis)
        (void)fprintf(p->text, "%s%" PRId64, axis > 0 ? ", " : "", p->tensor->extents[axis]);
    put(p, ")\n");
    if (empty)
        put(p, "[]");
    else
        put_axis(p, 0);
    put(p, "\n");
}

static void wait_for_room(int descriptor)
{
    struct pollfd wanted = {.fd = descriptor, .events = POLLOUT};
    while (poll(&wanted, 1, -1) < 0 && errno == EINTR)
        continue;
}

/* When a signal interrupts a write, stdio drops what it had buffered. So the caller's buffered text
 * is flushed only once there is room for it, and ours goes straight to the descriptor. */
static bool write_all(FILE *file, const char *text, size_t length)
{
    const int descriptor = fileno(file);
    if (descriptor < 0)
        return fwrite(text, 1, length, file) == length && fflush(file) == 0;
    if (__fpending(file) > 0)
        wait_for_room(descriptor);
    if (fflush(file) == EOF)
        return false;
    for (const char *end = text + length; text < end;) {
        const ssize_t count = write(descriptor, text, (size_t)(end - text));
        if (count >= 0)
            text += count;
        else if (errno == EINTR || errno == EAGAIN)
            wait_for_room(descriptor);
        else
            return false;
    }
    return true;
}

/* Formats the tensor in the C locale, whatever the caller's is. The caller frees the text. */
static bool format_tensor(char **text, size_t *length, printer *p, bool empty)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    const locale_t callers = uselocale(plain);
    p->text = open_memstream(text, length);
    if (p->text)
        put_tensor(p, empty);
    freelocale(uselocale(callers));
    const bool complete = p->text && !ferror(p->text);
    return p->text && fclose(p->text) == 0 && complete;
}

static uni20_status write_tensor(FILE *file, printer *p, bool empty)
{
    char *text = NULL;
    size_t length = 0;
    uni20_status status = UNI20_OK;
    flockfile(file);
    if (!format_tensor(&text, &length, p, empty))
        status = uni20__fail(UNI20_ERROR_OUT_OF_MEMORY, "there is no memory for the text");
    else if (!write_all(file, text, length))
        status = uni20__fail(UNI20_ERROR_IO, "file cannot be written: %m");
    funlockfile(file);
    free(text);
    return status;
}

uni20_status uni20_print(uni20_stream *stream, FILE *file, uni20_tensor tensor)
{
    uni20__placed placed;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__stream_check(stream)) ||
        (status = uni20__operand_check(&placed, stream, &tensor, false, 0, "tensor")))
        return status;
    if (!file)
        return uni20__fail_null("file");

    printer p = {.tensor = &tensor};
    choose_counts(&p, placed.size > PRINT_ALL_UP_TO);
    uni20_tensor shown;
    const int64_t count = select_shown(&shown, &p);
    void *array = uni20__malloc((size_t)count + 1, (size_t)uni20__dtype_size(tensor.dtype));
    if (!array)
        return UNI20_ERROR_OUT_OF_MEMORY;
    p.numbers = array;
    status =
        uni20__transfer_run(stream, &(uni20__transfer){.tensor = &shown, .array = array}, "tensor");
    if (!status)
        status = write_tensor(file, &p, count == 0);
    uni20__free(array);
    return status;
}
