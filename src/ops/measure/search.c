#include "ops/measure/search.h"

#include "ops/copy/transfer.h"

uni20_status uni20__search_check(uni20__placed *placed, const uni20__op *op, const uni20_tensor *x,
                                 const int64_t *indices, int64_t count, const char *role)
{
    uni20_status status = uni20__operand_check(placed, op->stream, x, false, 0, "x");
    if (status || (status = uni20__stream_check_eager(op->stream, "a result on the host")))
        return status;
    if (placed->size == 0)
        return uni20__fail(UNI20_ERROR_SHAPE, "x has extents %s, and so no element to choose",
                           UNI20__TUPLE(x->rank, x->extents));
    if (count == 0)
        return UNI20_OK;
    if (!indices)
        return uni20__fail_null(role);
    bool pinned;
    return uni20__host_array_check(&pinned, placed->device, indices,
                                   count * (int64_t)sizeof *indices);
}

static void add_axis(uni20__rows *rows, const uni20__loop_axis *axis, int64_t extent, int64_t step)
{
    if (extent < 1)
        __builtin_unreachable(); /* x has elements */
    rows->axes[rows->rank++] = (uni20__sum_axis){uni20__divisor64_of((uint64_t)extent),
                                                 step * axis->strides[0], step * axis->strides[1]};
}

/* The row-major index joins the loop as a second operand, of one byte an element, so that it is
 * turned and merged along with x. It is never read. */
void uni20__rows_init(uni20__rows *rows, const uni20__placed *x)
{
    const uni20_tensor *view = x->view;
    int64_t row_major[UNI20_MAX_RANK];
    uni20__dense_strides(row_major, view->rank, view->extents, UNI20_ROW_MAJOR);
    const uni20__loop_operand operands[] = {
        {x->data, view->strides, (int)uni20__dtype_size(view->dtype)}, {x->data, row_major, 1}};
    uni20__loop loop;
    uni20__loop_init(&loop, view->rank, view->extents, operands, 2);
    rows->data = loop.data[0];
    rows->first_index = loop.data[1] - x->data;
    rows->element_size = loop.element_sizes[0];
    rows->rank = 0;

    const uni20__loop_axis *axis = loop.axes, *end = loop.axes + loop.rank;
    int64_t whole = 1;
    for (; axis + 1 < end && whole * axis->extent <= UNI20__ROW_LENGTH; ++axis) {
        add_axis(rows, axis, axis->extent, 1);
        whole *= axis->extent;
    }
    const int64_t piece = UNI20__ROW_LENGTH / whole;
    add_axis(rows, axis, piece, 1);
    rows->row_rank = rows->rank;
    rows->count = uni20__divide_up(axis->extent, piece);
    rows->length = (int)(whole * piece);
    rows->last_length = (int)(whole * (axis->extent - (rows->count - 1) * piece));
    add_axis(rows, axis, rows->count, piece);
    while (++axis < end) {
        add_axis(rows, axis, axis->extent, 1);
        rows->count *= axis->extent;
    }
}

typedef struct reach {
    const uni20__rows *rows;
    const uni20__placed *written;
} reach;

/* No stride of the rows is negative, so the last row ends the range. */
static void list_ranges(const void *plan, uni20__range_sink *sink)
{
    const reach *of = plan;
    const uni20__rows *rows = of->rows;
    const uni20__row last = uni20__row_at(rows, rows->count - 1);
    const char *highest =
        last.data + uni20__sum_locate(rows->axes, 0, rows->row_rank, last.length - 1).from;
    sink(rows->data, (size_t)(highest - rows->data + rows->element_size), false);
    uni20__list_addresses(sink, of->written->begin, of->written->end, true);
}

uni20_status uni20__search_launch(const uni20__op *op, uni20__launch launch,
                                  const uni20__rows *rows, const uni20__own_view *memory)
{
    const reach plan = {rows, &memory->placed};
    launch.threads = UNI20__ROW_THREADS;
    launch.list_ranges = list_ranges;
    launch.plan = &plan;
    return uni20__op_launch(op, &launch);
}

uni20_status uni20__search_download(uni20__op *op, uni20_status status, void *array,
                                    const uni20__own_view *memory, int64_t bytes)
{
    uni20_tensor start = memory->tensor;
    start.extents[0] = bytes / (int64_t)sizeof(double);
    const uni20__transfer transfer = {.tensor = &start, .array = array};
    status = uni20__op_release(op, status, NULL);
    return status ? status : uni20__transfer_run(op->stream, &transfer, memory->placed.role);
}
