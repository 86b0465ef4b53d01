/* Any view, cut into rows of neighbours in memory. All rows have the same offsets from their first
 * element, so one table serves them, and only finding a row takes divisions.
 *
 * A row is the fastest axes, and a piece of the next: the cut axis. In each offset here, `from` is
 * in bytes and `to` is in the row-major index. */
#ifndef UNI20_OPS_MEASURE_ROWS_H
#define UNI20_OPS_MEASURE_ROWS_H

#include "ops/reduce/sum_axes_plan.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__ROW_LENGTH = 256, /* at most */
    UNI20__ROW_WARPS = 8,    /* of a block; a warp takes a row */
    UNI20__ROW_THREADS = UNI20__ROW_WARPS << UNI20__SUM_WARP_BITS
};

typedef struct uni20__rows {
    const char *data;    /* the first element of the first row */
    int64_t first_index; /* its index */
    int64_t count;
    int element_size;
    int length, last_length; /* the latter, of the row that ends the cut axis */
    int row_rank, rank;
    uni20__sum_axis axes[UNI20_MAX_RANK]; /* a row's, then the cut axis's pieces, then the others */
} uni20__rows;

typedef struct uni20__row {
    const char *data;
    int64_t index;
    int length;
} uni20__row;

UNI20_INLINE uni20__row uni20__row_at(const uni20__rows *rows, int64_t number)
{
    const uni20__sum_axis *cut = &rows->axes[rows->row_rank];
    uint64_t rest = (uint64_t)number;
    const int64_t piece = (int64_t)uni20__take_index64(&rest, &cut->extent);
    const uni20__sum_offsets at =
        uni20__sum_locate(rows->axes, rows->row_rank + 1, rows->rank, (int64_t)rest);
    const uni20__row row = {
        rows->data + at.from + piece * cut->from, rows->first_index + at.to + piece * cut->to,
        piece + 1 == (int64_t)cut->extent.value ? rows->last_length : rows->length};
    return row;
}

/* Fills every `step`-th entry of the table of a row's elements, from `first` on. */
UNI20_INLINE void uni20__row_table_fill(uni20__sum_offsets *table, const uni20__rows *rows,
                                        int first, int step)
{
    for (int i = first; i < rows->length; i += step)
        table[i] = uni20__sum_locate(rows->axes, 0, rows->row_rank, i);
}

UNI20__END_DECLS

#endif
