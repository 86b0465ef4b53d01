#include "ragged/blocks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

static const uni20__list *list_of(const uni20__blocks *blocks, const uni20__block *block)
{
    return &blocks->lists[(block - blocks->rows) % blocks->list_count];
}

const char *uni20__block_name_set(uni20__block_name *name, const uni20__blocks *blocks,
                                  const uni20__block *block)
{
    const char *list = list_of(blocks, block)->name;
    if (blocks->lone)
        return list;
    (void)snprintf(name->text, sizeof name->text, "%.7s[%" PRIu32 "]", list,
                   (uint32_t)uni20__row_of(blocks, block));
    return name->text;
}

uni20__block uni20__block_of(const uni20__placed *placed)
{
    const uni20_tensor *view = placed->view;
    return (uni20__block){view->buffer,        placed->data,   placed->begin, placed->end,
                          placed->size,        view->extents,  view->strides, view->dtype,
                          (uint8_t)view->rank, view->conjugate};
}

void uni20__block_view(uni20__own_view *view, const uni20__blocks *blocks,
                       const uni20__block *block)
{
    uni20_tensor *tensor = &view->tensor;
    *tensor = (uni20_tensor){.buffer = block->buffer,
                             .dtype = block->dtype,
                             .rank = block->rank,
                             .conjugate = block->conjugate};
    memcpy(tensor->extents, block->extents, block->rank * sizeof *block->extents);
    memcpy(tensor->strides, block->strides, block->rank * sizeof *block->strides);
    view->placed = (uni20__placed){tensor,         list_of(blocks, block)->name,
                                   blocks->device, block->data,
                                   block->size,    block->begin,
                                   block->end,     false};
}

/* Formatting an index takes longer than the checks, so only a row that has failed gets `names`. */
static uni20_status read_row(const uni20__blocks *blocks, int64_t number, uni20__block_name *names,
                             const uni20_stream *stream, uni20__row_check *check, void *context)
{
    uni20__block *row = uni20__row(blocks, number);
    uni20__placed placed[UNI20__MOST_LISTS] = {0};
    for (int k = 0; k < blocks->list_count; ++k) {
        const uni20__list *list = &blocks->lists[k];
        if (!list->name)
            continue;
        const char *role = names ? uni20__block_name_set(&names[k], blocks, &row[k]) : list->name;
        const uni20_status status =
            uni20__operand_check(&placed[k], stream, &list->views[number], list->written, 0, role);
        if (status)
            return status;
        row[k] = uni20__block_of(&placed[k]);
    }
    return check(context, placed, number);
}

uni20_status uni20__blocks_check_count(int64_t count)
{
    if (count < 0)
        return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT,
                           "count is %" PRId64 ", but must not be negative", count);
    if (count > INT32_MAX)
        return uni20__fail(UNI20_ERROR_OVERFLOW, "count is %" PRId64 ", above the limit of %d",
                           count, INT32_MAX);
    return UNI20_OK;
}

static uni20_status check_lists(const uni20__blocks *blocks)
{
    const uni20_status status = uni20__blocks_check_count(blocks->count);
    for (const uni20__list *list = blocks->lists; list < blocks->lists + blocks->list_count; ++list)
        if (!status && blocks->count > 0 && list->name && !list->views)
            return uni20__fail_null(list->name);
    return status;
}

uni20_status uni20__blocks_read(uni20__blocks *blocks, const uni20_stream *stream,
                                uni20__row_check *check, void *context)
{
    blocks->device = uni20_stream_device(stream);
    uni20_status status = check_lists(blocks);
    if (!status && !(blocks->rows = uni20__calloc((size_t)(blocks->count * blocks->list_count),
                                                  sizeof *blocks->rows)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < blocks->count && !status; ++i) {
        uni20__block_name names[UNI20__MOST_LISTS];
        if ((status = read_row(blocks, i, NULL, stream, check, context)))
            (void)read_row(blocks, i, names, stream, check, context);
    }
    return status;
}

/* A block whose buffer is that of the one above it needs no claim of its own. */
static uni20_status claim_and_lease(uni20__op *op, const uni20__blocks *blocks,
                                    uni20__block_name *names)
{
    for (int64_t i = 0; i < blocks->count * blocks->list_count; ++i) {
        const uni20__block *block = &blocks->rows[i];
        const uni20__list *list = list_of(blocks, block);
        if (list->name &&
            (i < blocks->list_count || block[-blocks->list_count].buffer.id != block->buffer.id))
            uni20__op_claim(op, block->buffer, list->written,
                            names ? uni20__block_name_set(&names[i], blocks, block) : list->name);
    }
    if (blocks->also_written)
        uni20__op_writes(op, blocks->also_written);
    return uni20__op_lease(op);
}

/* Here too only a second try has the indices. */
uni20_status uni20__blocks_lease(uni20__op *op, const uni20__blocks *blocks)
{
    uni20_status status = claim_and_lease(op, blocks, NULL);
    if (status != UNI20_ERROR_BUSY)
        return status;
    op->claim_count = 0;
    uni20__block_name *names =
        uni20__malloc((size_t)(blocks->count * blocks->list_count), sizeof *names);
    status = names ? claim_and_lease(op, blocks, names) : UNI20_ERROR_OUT_OF_MEMORY;
    uni20__free(names);
    return status;
}
