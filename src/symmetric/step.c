#include "symmetric/step.h"

#include <uni20/batch_gemm.h>
#include <uni20/batch_table.h>

#include "base/memory.h"
#include "ragged/sums/sums.h"

enum {
    FIRST_ROOM = 256,
    ROW_BYTES = 128 /* about what a plan keeps of a row, on the host and the device together */
};

typedef struct plan {
    uni20__object object;
    uni20_batch *batch; /* NULL if it has no rows */
} plan;

typedef struct recipe {
    uni20__step_writer *write;
    uint64_t structures[4];
    int axis;
    uni20_dtype dtype;
    struct {
        uni20__signs signs;
        char labels[UNI20__SYM_AXES];
        bool conjugate, real;
    } operands[3];
} recipe;

static void drop_plan(uni20__object *object)
{
    (void)uni20_batch_destroy(((plan *)object)->batch);
}

void uni20__table_choose_axes(uni20__step_table *table, const uni20__form *form, uint32_t wanted)
{
    for (int i = 0; i < form->rank; ++i)
        if (wanted >> i & 1 && form->spaces[i]->extent > form->spaces[i]->count)
            table->axes[table->rank++] = i;
}

/* All the arrays lie in one allocation, which starts with the coefficients. */
static bool grow(uni20__step_table *table)
{
    const size_t rank = (size_t)table->rank, count = (size_t)table->count;
    const size_t room = table->room ? 4 * (size_t)table->room : FIRST_ROOM;
    uni20_c128 *block = uni20__malloc(room, sizeof *block + (3 + 4 * rank) * sizeof(int64_t));
    if (!block)
        return false;
    int64_t *next = (int64_t *)(block + room);
    int64_t **arrays[] = {&table->offsets[0], &table->offsets[1], &table->offsets[2],
                          &table->strides[0], &table->strides[1], &table->strides[2],
                          &table->extents};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; ++i) {
        const size_t width = i < 3 ? 1 : rank;
        if (count > 0)
            memcpy(next, *arrays[i], count * width * sizeof *next);
        *arrays[i] = next;
        next += room * width;
    }
    if (count > 0)
        memcpy(block, table->coefficients, count * sizeof *block);
    uni20__free(table->coefficients);
    table->coefficients = block;
    table->room = (int64_t)room;
    return true;
}

int64_t uni20__table_add_row(uni20__step_table *table)
{
    if (!table->status && table->count == table->room && !grow(table))
        table->status = UNI20_ERROR_OUT_OF_MEMORY;
    return table->status ? -1 : table->count++;
}

void uni20__table_add_term(uni20__step_table *table, const uni20__step_term *term)
{
    const int64_t row = uni20__table_add_row(table);
    if (row < 0)
        return;
    table->coefficients[row] = (uni20_c128){term->coefficient, 0};
    table->offsets[0][row] = term->y;
    table->offsets[1][row] = term->x;
    table->offsets[2][row] = term->weight;
    for (int64_t i = 0, at = row * table->rank; i < table->rank; ++i, ++at) {
        table->extents[at] = term->extents[table->axes[i]];
        table->strides[0][at] = term->y_strides[table->axes[i]];
        table->strides[1][at] = term->x_strides[table->axes[i]];
    }
}

void uni20__table_add_zero(uni20__step_table *table, const uni20__sym_place *block)
{
    uni20__table_add_term(table, &(uni20__step_term){block->extents, block->strides, block->strides,
                                                     .y = block->offset});
}

static uni20_status create_batch(uni20_batch **batch, uni20_stream *stream, uni20_dtype dtype,
                                 const uni20__step *step, const uni20__step_table *table)
{
    uni20_block_table lists[3] = {0};
    for (int k = 0; k < 3 && step->operands[k]; ++k)
        lists[k] = (uni20_block_table){step->operands[k]->buffer, table->offsets[k],
                                       k < 2 || step->products ? table->strides[k] : NULL,
                                       step->operands[k]->conjugate};
    if (step->products)
        return uni20_batch_create_products(batch, stream, dtype, table->count, table->extents,
                                           table->coefficients, lists, lists + 1, lists + 2);
    uni20__rows rows = {dtype,          table->count,        table->rank,
                        table->extents, table->coefficients, .lists[UNI20__SUMS_WEIGHTS].axes = ""};
    for (int k = 0; k < 3 && step->operands[k]; ++k) {
        rows.lists[k].table = &lists[k];
        rows.lists[k].real = step->operands[k]->real;
    }
    return uni20__plan_from_rows(uni20__sums_plans.creator, batch, stream, &rows,
                                 &uni20__sums_plans);
}

static uni20_status make_plan(plan *made, uni20_stream *stream, uni20_dtype dtype,
                              const uni20__step *step)
{
    uni20__step_table table = {0};
    uni20_stream *outside = NULL;
    step->write(&table, step);
    uni20_status status = table.status;
    /* A graph cannot record the sending of a table, so that is done at once, on another stream. */
    if (!status && uni20__stream_check_eager(stream, "planning"))
        status = uni20__stream_create(&outside, uni20_stream_device(stream));
    if (!status && table.count > 0)
        status = create_batch(&made->batch, outside ? outside : stream, dtype, step, &table);
    if (outside)
        uni20__stream_destroy(outside);
    made->object.bytes += (size_t)table.count * ROW_BYTES;
    uni20__free(table.coefficients);
    return status;
}

static void write_recipe(recipe *key, const uni20__step *step, uni20_dtype dtype)
{
    memset(key, 0, sizeof *key);
    key->write = step->write;
    key->structures[3] = step->guide ? step->guide->object.id : 0;
    key->axis = step->axis;
    key->dtype = dtype;
    for (int k = 0; k < 3 && step->operands[k]; ++k) {
        const uni20__sym_operand *operand = step->operands[k];
        key->structures[k] = operand->structure ? operand->structure->object.id : 0;
        key->operands[k].signs = operand->signs;
        key->operands[k].conjugate = operand->conjugate;
        key->operands[k].real = operand->real;
        memcpy(key->operands[k].labels, operand->labels, strlen(operand->labels));
    }
}

uni20_status uni20__step_run(uni20__sym_call *call, const uni20__step *step)
{
    const uni20__sym_operand *const *operands = step->operands;
    const bool real = step->products ? operands[1]->real || operands[2]->real : operands[0]->real;
    const uni20_dtype dtype = real ? uni20_dtype_real(call->dtype) : call->dtype;
    recipe bytes;
    write_recipe(&bytes, step, dtype);
    const uni20__key key = {&bytes, sizeof bytes, drop_plan};
    uni20_status status = UNI20_OK;
    plan *found = uni20__cache_find(call->cache, key);
    const bool is_new = !found;
    if (is_new && !(found = uni20__object_create(sizeof *found, drop_plan)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    uni20__sym_hold(call, found);
    if (is_new && (status = make_plan(found, call->stream, dtype, step)))
        return status;
    /* A real plan may have been made on a buffer that does not tell that it is complex. */
    for (int k = 0; is_new && found->batch && k < found->batch->list_count; ++k)
        found->batch->lists[k].buffer_dtype = uni20__sym_dtype(call, operands[k]);
    const uni20_buffer y = operands[0]->buffer, x = operands[1]->buffer,
                       w = operands[2] ? operands[2]->buffer : (uni20_buffer){0};
    if (found->batch)
        status = step->products ? uni20_batch_gemm(call->stream, found->batch, y, 1, x, w, 0)
                                : uni20_batch_sum(call->stream, found->batch, y, 1, x, w, 0);
    if (is_new && !status)
        uni20__cache_add(call->cache, key, found);
    return status;
}
