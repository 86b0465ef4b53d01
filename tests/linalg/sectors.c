#include "sectors.h"

sectors *sectors_start(uni20_stream *stream, method how)
{
    static sectors list;
    list.stream = stream;
    list.method = how;
    list.options = (uni20_svd_options){.struct_size = sizeof list.options};
    list.count = 0;
    list.limits = NULL;
    list.split = NULL;
    list.async = false;
    list.discarded_weight = -1;
    for (int i = 0; i < MOST_SECTORS; ++i) {
        list.statuses[i] = UNI20_PENDING;
        list.ranks[i] = -1;
    }
    return &list;
}

factorization *sectors_add(sectors *list, uni20_tensor a)
{
    list->each[list->count] = factorization_of(list->stream, list->method, a);
    return &list->each[list->count++];
}

factorization *sectors_add_new(sectors *list, rng *random, uni20_dtype dtype, matrix_kind kind,
                               int64_t rows, int64_t columns)
{
    const matrix x = matrix_make(random, dtype, kind, rows, list->method == EIGH ? rows : columns);
    return sectors_add(list, tensor_from(list->stream, dtype, x));
}

static uni20_status enqueue(sectors *list, const uni20_tensor *left, const uni20_tensor *values,
                            const uni20_tensor *right, const uni20_tensor *a)
{
    uni20_stream *stream = list->stream;
    const uni20_tensor statuses = counting_tensor(stream, UNI20_F64, EXTENTS(list->count));
    const uni20_status status =
        list->method == EIGH
            ? uni20_ragged_eigh_async(stream, list->count, values, left, &statuses, a)
        : list->method == QR
            ? uni20_ragged_qr_async(stream, list->count, left, right, &statuses, a)
            : uni20_ragged_svd_async(stream, list->count, left, values, right, &statuses, a);
    double numbers[MOST_SECTORS];
    if (!status && CHECK_OK(uni20_download(stream, numbers, statuses)))
        for (int i = 0; i < list->count; ++i)
            list->statuses[i] = (uni20_status)numbers[i];
    return status;
}

uni20_status sectors_run(sectors *list)
{
    static uni20_tensor a[MOST_SECTORS], left[MOST_SECTORS], values[MOST_SECTORS],
        right[MOST_SECTORS];
    for (int i = 0; i < list->count; ++i) {
        a[i] = list->each[i].a;
        left[i] = list->each[i].left;
        values[i] = list->each[i].values;
        right[i] = list->each[i].right;
    }
    if (list->async)
        return enqueue(list, left, values, right, a);
    if (list->split)
        return uni20_ragged_split(list->stream, list->count, left, values, right, list->ranks,
                                  &list->discarded_weight, list->statuses, a, list->limits,
                                  list->split);
    if (list->method == EIGH && list->limits)
        return uni20_ragged_eigh_truncated(list->stream, list->count, values, left, list->ranks,
                                           &list->discarded_weight, list->statuses, a,
                                           list->limits);
    if (list->method == EIGH)
        return uni20_ragged_eigh(list->stream, list->count, values, left, list->statuses, a);
    if (list->method == QR)
        return uni20_ragged_qr(list->stream, list->count, left, right, list->statuses, a);
    if (list->limits)
        return uni20_ragged_svd_truncated(list->stream, list->count, left, values, right,
                                          list->ranks, &list->discarded_weight, list->statuses, a,
                                          list->limits, &list->options);
    return uni20_ragged_svd(list->stream, list->count, left, values, right, list->statuses, a,
                            &list->options);
}

bool sectors_check(const sectors *list)
{
    for (int i = 0; i < list->count; ++i) {
        if (!CHECK_OK(list->statuses[i]) || !factorization_check(&list->each[i])) {
            tap_note("in sector %d of method %d", i, (int)list->method);
            return false;
        }
    }
    return true;
}
