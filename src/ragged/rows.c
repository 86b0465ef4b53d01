/* Reads the blocks of a plan from a caller's table. A block that is plainly right takes a few
 * instructions. Any other is checked as a view, which decides, and words the message. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "ragged/plan.h"

/* The reading of one list. */
typedef struct reader {
    uni20__draft *draft;
    const uni20__rows *rows;
    int list;
    uni20__block unread; /* all that its blocks share */
    char *data;          /* its buffer's start */
    int64_t element_size, capacity;
} reader;

/* Whether each axis steps over all that the shorter ones reach. The reach is known to fit. */
static inline bool is_nested(int rank, const int64_t *extents, const int64_t *strides)
{
    for (int axis = 0; axis < rank; ++axis) {
        int64_t reach = 0;
        if (extents[axis] == 1)
            continue;
        for (int other = 0; other < rank; ++other)
            if (other != axis && extents[other] > 1 &&
                llabs(strides[other]) <= llabs(strides[axis]))
                reach += (extents[other] - 1) * llabs(strides[other]);
        if (llabs(strides[axis]) <= reach)
            return false;
    }
    return true;
}

/* Sets the size and the addresses, if the block has elements and is plainly right. */
static inline bool place_quickly(uni20__block *block, const reader *from, int rank, int64_t offset)
{
    const int64_t *extents = block->extents, *strides = block->strides;
    int64_t size = 1, low = offset, high = offset, length = 0;
    for (int axis = 0; axis < rank; ++axis)
        if (extents[axis] <= 0 || __builtin_mul_overflow(size, extents[axis], &size) ||
            __builtin_mul_overflow(extents[axis] - 1, strides[axis], &length) ||
            (length < 0 ? __builtin_add_overflow(low, length, &low)
                        : __builtin_add_overflow(high, length, &high)))
            return false;
    if (size > INT64_MAX / (int64_t)sizeof(uni20_c128) || low < 0 || high >= from->capacity ||
        (from->list == 0 && !is_nested(rank, extents, strides)))
        return false;
    block->size = size;
    block->data = from->data + offset * from->element_size;
    block->begin = (uintptr_t)(from->data + low * from->element_size);
    block->end = (uintptr_t)(from->data + (high + 1) * from->element_size);
    return true;
}

static uni20_status place_as_view(uni20__block *block, const uni20__draft *draft, bool written,
                                  int64_t offset)
{
    uni20__own_view view;
    uni20__block_name name;
    uni20__block_view(&view, &draft->blocks, block);
    view.tensor.offset = offset;
    const uni20_status status =
        uni20__operand_check(&view.placed, draft->op.stream, &view.tensor, written, 0,
                             uni20__block_name_set(&name, &draft->blocks, block));
    if (status)
        return status;
    block->size = view.placed.size;
    block->data = view.placed.data;
    block->begin = view.placed.begin;
    block->end = view.placed.end;
    return UNI20_OK;
}

/* The arrays of extents or strides that a list's table does not spell out. */
static int count_spare_arrays(const uni20__rows *rows, int list)
{
    return (rows->lists[list].axes != NULL) + !rows->lists[list].table->strides;
}

/* Those go to `spare`. Dense strides may wrap around, since the extents are not checked yet. It is
 * inlined so that matrices get loops of a known length. */
__attribute__((always_inline)) static inline uni20_status read_blocks(reader from, int rank,
                                                                      int64_t *spare)
{
    const uni20__rows rows = *from.rows;
    const uni20_block_table table = *from.rows->lists[from.list].table;
    const char *axes = from.rows->lists[from.list].axes;
    const uni20_c128 *coefficients = from.list > 0 ? rows.coefficients : NULL;
    const int lists = from.draft->blocks.list_count;
    uni20__block *const first = from.draft->blocks.rows + from.list;
    for (int64_t i = 0; i < rows.count; ++i) {
        uni20__block *block = first + i * lists;
        const int64_t *extents = rows.rank > 0 ? rows.extents + i * rows.rank : spare;
        *block = from.unread;
        block->extents = axes ? spare : extents;
        for (int axis = 0; axes && axis < rank; ++axis)
            *spare++ = extents[axes[axis] - '0'];
        block->strides = table.strides ? table.strides + i * rank : spare;
        if (!table.strides) {
            uint64_t stride = 1;
            for (int axis = rank; axis-- > 0; stride *= (uint64_t)block->extents[axis])
                spare[axis] = (int64_t)stride;
            spare += rank;
        }
        if ((coefficients && coefficients[i].re == 0 && coefficients[i].im == 0) ||
            place_quickly(block, &from, rank, table.offsets[i]))
            continue;
        const uni20_status status =
            place_as_view(block, from.draft, from.list == 0, table.offsets[i]);
        if (status)
            return status;
    }
    return UNI20_OK;
}

/* Checks what does not depend on the row, by way of a view without elements. */
static uni20_status start_list(reader *from, uni20__draft *draft, const uni20__rows *rows, int list)
{
    const uni20_block_table *table = rows->lists[list].table;
    const char *name = draft->blocks.lists[list].name, *axes = rows->lists[list].axes;
    if (!table)
        return uni20__fail_null(name);
    if (!table->offsets && rows->count > 0)
        return uni20__fail(UNI20_ERROR_NULL_ARGUMENT, "%s->offsets is NULL", name);
    const uni20_dtype dtype = rows->lists[list].real ? uni20_dtype_real(rows->dtype) : rows->dtype;
    const uni20_tensor view = {.buffer = table->buffer,
                               .dtype = dtype,
                               .rank = 1,
                               .conjugate = table->conjugate && uni20_dtype_is_complex(dtype)};
    uni20__placed placed;
    uni20__buffer_facts buffer;
    uni20_status status =
        uni20__operand_check(&placed, draft->op.stream, &view, list == 0, 0, name);
    if (status || (status = uni20__buffer_describe(&buffer, view.buffer, name)))
        return status;
    const int64_t size = uni20_dtype_size(view.dtype);
    *from = (reader){
        draft, rows, list, uni20__block_of(&placed), buffer.data, size, buffer.bytes / size};
    from->unread.rank = (uint8_t)(axes ? (int)strlen(axes) : rows->rank);
    return uni20__draft_find_whole(draft, list, &placed, true);
}

static uni20_status check_rows(const uni20__rows *rows)
{
    const uni20_status status = uni20__blocks_check_count(rows->count);
    if (status)
        return status;
    if (rows->rank < 0 || rows->rank > UNI20_MAX_RANK)
        return uni20__fail(UNI20_ERROR_RANK, "rank is %d, outside 0 to %d", rows->rank,
                           UNI20_MAX_RANK);
    if (rows->count > 0 && rows->rank > 0 && !rows->extents)
        return uni20__fail_null("extents");
    const bool real = rows->dtype == UNI20_F32 || rows->dtype == UNI20_F64;
    for (int64_t i = 0; real && rows->coefficients && i < rows->count; ++i)
        if (rows->coefficients[i].im != 0)
            return uni20__fail(UNI20_ERROR_DTYPE,
                               "coefficients[%" PRId64
                               "] has the imaginary part %g, but dtype is %s",
                               i, rows->coefficients[i].im, uni20_dtype_name(rows->dtype));
    return UNI20_OK;
}

static uni20_status read_rows(uni20__draft *draft, const uni20__rows *rows)
{
    uni20__blocks *blocks = &draft->blocks;
    const int lists = blocks->list_count;
    reader readers[UNI20__MOST_LISTS] = {0};
    size_t row_bytes = 0;
    uni20_status status = check_rows(rows);
    for (int k = 0; k < lists && !status && !(status = start_list(&readers[k], draft, rows, k));
         ++k)
        row_bytes += sizeof(uni20__block) +
                     sizeof(int64_t) * readers[k].unread.rank * (size_t)count_spare_arrays(rows, k);
    if (status)
        return status;
    if (!(blocks->rows = uni20__malloc((size_t)rows->count, row_bytes)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    int64_t *spare = (int64_t *)uni20__row(blocks, rows->count);
    for (int k = 0; k < lists && !status; ++k) {
        const int rank = readers[k].unread.rank;
        status =
            rank == 2 ? read_blocks(readers[k], 2, spare) : read_blocks(readers[k], rank, spare);
        spare += rows->count * rank * count_spare_arrays(rows, k);
    }
    return status;
}

uni20_status uni20__plan_from_rows(const char *call, uni20_batch **plan, uni20_stream *stream,
                                   const uni20__rows *rows, const uni20__plan_kind *kind)
{
    int lists = kind->required;
    while (lists < kind->lists && rows->lists[lists].table)
        ++lists;
    uni20__draft draft;
    uni20_status status = uni20__draft_begin(&draft, call, plan, stream, kind, rows->count, lists);
    if (!status) {
        draft.plan->dtype = rows->dtype;
        draft.coefficients = rows->coefficients;
        status = read_rows(&draft, rows);
    }
    return uni20__draft_end(&draft, status, plan);
}
