/* A tensor as text. Only the elements that are shown leave the device. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <uni20/copy.h>

#include "base/memory.h"
#include "ops/common/operand.h"
#include "ops/copy/transfer.h"

enum {
    PRINT_ALL_UP_TO = 1000, /* elements */
    EDGE = 3                /* indices shown at each end of a cut axis */
};

typedef struct printer {
    FILE *file;
    const uni20_tensor *tensor;
    bool summary;
    const void *numbers; /* the real numbers of the elements that are shown, in order */
    int64_t next;
    bool failed;
} printer;

static bool is_cut(const printer *p, int axis)
{
    return p->summary && p->tensor->extents[axis] > 2 * (int64_t)EDGE;
}

static void append_axis(uni20_tensor *view, int64_t extent, int64_t stride)
{
    view->extents[view->rank] = extent;
    view->strides[view->rank++] = stride;
}

/* A cut axis becomes two: which end, and where in it. With the axes of extent 1 left out, each new
 * axis at least halves a size that fits in 63 bits, so the rank stays in range. */
static int64_t select_shown(uni20_tensor *shown, const printer *p)
{
    int64_t size = 1;
    *shown = *p->tensor;
    shown->rank = 0;
    for (int axis = 0; axis < p->tensor->rank; ++axis) {
        const int64_t extent = p->tensor->extents[axis], stride = p->tensor->strides[axis];
        if (is_cut(p, axis)) {
            append_axis(shown, 2, (extent - EDGE) * stride);
            append_axis(shown, EDGE, stride);
        } else if (extent != 1) {
            append_axis(shown, extent, stride);
        }
    }
    for (int axis = 0; axis < shown->rank; ++axis)
        size *= shown->extents[axis];
    return size;
}

static void put(printer *p, const char *text)
{
    p->failed = p->failed || fputs(text, p->file) == EOF;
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
    const int64_t count = is_cut(p, axis) ? 2 * (int64_t)EDGE : p->tensor->extents[axis];
    put(p, "[");
    for (int64_t i = 0; i < count && !p->failed; ++i) {
        if (i > 0)
            put_separator(p, axis);
        if (i == EDGE && is_cut(p, axis)) {
            put(p, "...");
            put_separator(p, axis);
        }
        put_axis(p, axis + 1);
    }
    put(p, "]");
}

static uni20_status put_tensor(printer *p, bool empty)
{
    put(p, uni20_dtype_name(p->tensor->dtype));
    put(p, " (");
    for (int axis = 0; axis < p->tensor->rank; ++axis) {
        char text[32];
        (void)snprintf(text, sizeof text, "%s%" PRId64, axis > 0 ? ", " : "",
                       p->tensor->extents[axis]);
        put(p, text);
    }
    put(p, ")\n");
    if (empty)
        put(p, "[]");
    else
        put_axis(p, 0);
    put(p, "\n");
    if (p->failed || fflush(p->file) == EOF)
        return uni20__fail(UNI20_ERROR_IO, "file cannot be written: %m");
    return UNI20_OK;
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

    printer p = {.file = file, .tensor = &tensor, .summary = placed.size > PRINT_ALL_UP_TO};
    uni20_tensor shown;
    const int64_t count = select_shown(&shown, &p);
    void *array = uni20__malloc((size_t)count + 1, (size_t)uni20__dtype_size(tensor.dtype));
    if (!array)
        return UNI20_ERROR_OUT_OF_MEMORY;
    p.numbers = array;
    status =
        uni20__transfer_run(stream, &(uni20__transfer){.tensor = &shown, .array = array}, "tensor");
    if (!status)
        status = put_tensor(&p, count == 0);
    uni20__free(array);
    return status;
}
