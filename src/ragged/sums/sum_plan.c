/* Builds the table of params.h. */
#include <stdlib.h>

#include "base/memory.h"
#include "ragged/sums/sums.h"

enum {
    OUTPUTS,
    AXES,
    TERMS,
    STRIDES,
    STARTS
};

/* An output block, or a slice of one, and the rows that add to it. */
typedef struct sum {
    uni20__draft *draft;
    const uni20__block *y, *const *terms;
    int64_t term_count, size;
    int rank;
    uint32_t strip;
    struct axis {
        int number; /* the rows' axis that gives its strides, or -1 for none */
        int64_t first, extent;
    } * axes;
} sum;

static int64_t stride_of(const uni20__block *block, struct axis axis)
{
    return axis.number < 0 ? 0 : block->strides[axis.number];
}

/* A broadcast axis is the slowest. */
static uint64_t slowness(const uni20__block *block, struct axis axis)
{
    return (uint64_t)llabs(stride_of(block, axis)) - 1;
}

static bool continues(const uni20__block *block, struct axis fast, struct axis slow)
{
    return stride_of(block, fast) * fast.extent == stride_of(block, slow);
}

/* Sorts the axes by the output's strides, and merges those that all the blocks take as one. */
static void find_axes(sum *of)
{
    int count = 0;
    for (int number = 0; number < of->y->rank; ++number) {
        const struct axis next = {number, 0, of->y->extents[number]};
        if (next.extent == 1)
            continue;
        int place = count++;
        for (; place > 0 && slowness(of->y, of->axes[place - 1]) > slowness(of->y, next); --place)
            of->axes[place] = of->axes[place - 1];
        of->axes[place] = next;
    }
    of->rank = count > 0;
    for (int i = 1; i < count; ++i) {
        struct axis *last = &of->axes[of->rank - 1];
        bool merges = continues(of->y, *last, of->axes[i]);
        for (int64_t t = 0; merges && t < of->term_count; ++t)
            merges = continues(of->terms[t] + UNI20__SUMS_X, *last, of->axes[i]);
        if (merges)
            last->extent *= of->axes[i].extent;
        else
            of->axes[of->rank++] = of->axes[i];
    }
    while (of->rank < 2)
        of->axes[of->rank++] = (struct axis){-1, 0, 1};
}

static void choose_strip(sum *of)
{
    int fastest = 0;
    for (int i = 1; of->term_count > 0 && i < of->rank; ++i) {
        const uni20__block *x = of->terms[0] + UNI20__SUMS_X;
        fastest = slowness(x, of->axes[i]) < slowness(x, of->axes[fastest]) ? i : fastest;
    }
    of->strip = fastest > 0 ? UNI20__SUMS_STRIP : 1;
    const struct axis across = of->axes[fastest];
    for (; fastest > 1; of->axes[--fastest] = across)
        of->axes[fastest] = of->axes[fastest - 1];
}

/* Writes the strides of a row's block, and gives its offset. */
static int64_t describe(int64_t *strides, const sum *of, const uni20__block *row, int list)
{
    int64_t offset = uni20__draft_offset(of->draft, row, list);
    for (int i = 0; i < of->rank; ++i) {
        strides[i] = stride_of(row + list, of->axes[i]) * uni20__dtype_size(row[list].dtype);
        offset += of->axes[i].first * strides[i];
    }
    return offset;
}

static void add_output(const sum *of)
{
    uni20__ragged_table *arrays = &of->draft->table;
    uni20__sums_table *table = of->draft->plan->detail;
    const size_t rank = (size_t)of->rank, count = (size_t)of->term_count;
    uni20__sums_output *output = uni20__ragged_extend(arrays, OUTPUTS, sizeof *output);
    uni20__divisor32 *axes = uni20__ragged_extend(arrays, AXES, rank * sizeof *axes);
    uni20__sums_term *terms = uni20__ragged_extend(arrays, TERMS, count * sizeof *terms);
    int64_t *strides = uni20__ragged_extend(arrays, STRIDES, (count + 1) * rank * sizeof *strides);
    uint32_t *start = uni20__ragged_extend(arrays, STARTS, sizeof *start);
    if (!output || !axes || !terms || !strides || !start)
        return;
    *output = (uni20__sums_output){describe(strides, of, of->y, UNI20__SUMS_Y),
                                   strides - (int64_t *)arrays->arrays[STRIDES].bytes,
                                   axes - (uni20__divisor32 *)arrays->arrays[AXES].bytes,
                                   terms - (uni20__sums_term *)arrays->arrays[TERMS].bytes,
                                   (uint32_t)count,
                                   (uint32_t)of->size,
                                   (uint32_t)rank,
                                   of->strip};
    for (size_t i = 0; i < rank; ++i)
        axes[i] = uni20__divisor32_of((uint32_t)of->axes[i].extent);
    for (size_t t = 0; t < count; ++t) {
        const uni20__block *row = of->terms[t];
        terms[t] = (uni20__sums_term){
            uni20__draft_coefficient(of->draft, uni20__row_of(&of->draft->blocks, row)),
            describe(strides + (t + 1) * rank, of, row, UNI20__SUMS_X),
            table->weighted ? uni20__draft_offset(of->draft, row, UNI20__SUMS_WEIGHTS) : 0};
    }
    const int64_t parts = uni20_dtype_is_complex(of->y->dtype) ? 2 : 1;
    *start = table->shares;
    table->shares += (uint32_t)uni20__divide_up(of->size * parts, UNI20__SUMS_REAL_SHARE);
    ++table->output_count;
}

/* Halves the slowest axis until the slices are small enough. */
static void add_slices(sum *of) /* NOLINT(misc-no-recursion): each level halves the size. */
{
    if (of->size <= UNI20__SUMS_MOST_ELEMENTS) {
        add_output(of);
        return;
    }
    struct axis *axis = &of->axes[of->rank - 1];
    while (axis->extent == 1)
        --axis;
    const struct axis whole = *axis;
    const int64_t layer = of->size / whole.extent, half = whole.extent / 2;
    for (int i = 0; i < 2; ++i) {
        *axis = (struct axis){whole.number, whole.first + i * half, i ? whole.extent - half : half};
        of->size = layer * axis->extent;
        add_slices(of);
    }
    *axis = whole;
}

/* Takes the sorted rows that have the first one's output, and gives their number. */
static int64_t add_sum(uni20__draft *draft, const uni20__block **rows, int64_t count)
{
    struct axis axes[UNI20_MAX_RANK];
    sum next = {.draft = draft, .y = rows[0], .terms = rows, .size = rows[0]->size, .axes = axes};
    int64_t taken = 0;
    for (; taken < count && rows[taken]->begin == next.y->begin; ++taken)
        if (rows[taken][UNI20__SUMS_X].size > 0)
            rows[next.term_count++] = rows[taken];
    find_axes(&next);
    choose_strip(&next);
    add_slices(&next);
    return taken;
}

static uni20_status build(uni20__draft *draft)
{
    int64_t count = 0;
    uni20__sums_table *table = draft->plan->detail = uni20__calloc(1, sizeof *table);
    const uni20__block **rows =
        table ? uni20__blocks_sort(&count, &draft->blocks, 1U << UNI20__SUMS_Y) : NULL;
    if (!rows)
        return UNI20_ERROR_OUT_OF_MEMORY;
    table->weighted = draft->blocks.list_count > UNI20__SUMS_WEIGHTS;
    table->conjugate_x = count > 0 && rows[0][UNI20__SUMS_X].conjugate;
    table->conjugate_weights =
        count > 0 && table->weighted && rows[0][UNI20__SUMS_WEIGHTS].conjugate;
    table->real_x = !uni20_dtype_is_complex(draft->plan->lists[UNI20__SUMS_X].dtype);
    table->real_weights = !uni20_dtype_is_complex(draft->plan->lists[UNI20__SUMS_WEIGHTS].dtype);
    for (int64_t i = 0; i < count && !draft->table.status;)
        i += add_sum(draft, rows + i, count - i);
    uni20__free((void *)rows);
    const uni20_status status = uni20__draft_store(draft);
    const struct uni20__ragged_array *arrays = draft->table.arrays;
    table->outputs = arrays[OUTPUTS].stored;
    table->axes = arrays[AXES].stored;
    table->terms = arrays[TERMS].stored;
    table->strides = arrays[STRIDES].stored;
    table->starts = arrays[STARTS].stored;
    return status;
}

const uni20__plan_kind uni20__sums_plans = {
    .purpose = "sums",
    .creator = "uni20_batch_create_sums",
    .names = {"y", "x", "weights"},
    .lists = UNI20__SUMS_LISTS,
    .required = UNI20__SUMS_WEIGHTS,
    .first_list = UNI20__MAY_REPEAT,
    .build = build,
};

uni20_status uni20_batch_create_sums(uni20_batch **batch, uni20_stream *stream, uni20_dtype dtype,
                                     int64_t count, int rank, const int64_t *extents,
                                     const uni20_c128 *coefficients, const uni20_block_table *y,
                                     const uni20_block_table *x, const uni20_block_table *weights)
{
    const uni20__rows rows = {dtype,        count,
                              rank,         extents,
                              coefficients, {{.table = y}, {.table = x}, {weights, .axes = ""}}};
    return uni20__plan_from_rows(__func__, batch, stream, &rows, &uni20__sums_plans);
}
