/* Checks a call's arguments. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/sized.h"
#include "linalg/ragged_factorize/list.h"

static const struct {
    uni20__method method;
    const char *names[UNI20__FACTOR_TENSORS];
} calls[] = {
    [UNI20__CALL_SVD] = {UNI20__BY_SVD, {"u", "s", "vh", "a"}},
    [UNI20__CALL_SVD_VALUES] = {UNI20__BY_SVD, {NULL, "s", NULL, "a"}},
    [UNI20__CALL_EIGH] = {UNI20__BY_EIGH, {"v", "w", NULL, "a"}},
    [UNI20__CALL_QR] = {UNI20__BY_QR, {"q", NULL, "r", "a"}},
    [UNI20__CALL_LQ] = {UNI20__BY_QR, {"l", NULL, "q", "a"}},
    [UNI20__CALL_SVD_TRUNCATED] = {UNI20__BY_SVD, {"u", "s", "vh", "a"}},
    [UNI20__CALL_SPLIT] = {UNI20__BY_SVD, {"left", "s", "right", "a"}},
    [UNI20__CALL_EIGH_TRUNCATED] = {UNI20__BY_EIGH, {"v", "w", NULL, "a"}},
};

static uni20_status check_row(void *context, const uni20__placed *row, int64_t number)
{
    uni20__factor_list *list = context;
    const uni20__placed *a = &row[UNI20__INPUT];
    const bool truncates = uni20__truncates(list);
    uni20_status status =
        uni20__factor_shapes(row, (uni20__factor_form){list->host.method == UNI20__BY_EIGH,
                                                       truncates, list->asked->lone && !truncates});
    for (int t = 0; t < UNI20__INPUT && !status; ++t)
        status = uni20__check_apart(&row[t], &list->statuses);
    if (number == 0)
        list->host.dtype = a->view->dtype;
    if (!status && a->view->dtype != list->host.dtype)
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but a[0] has %s", a->role,
                           uni20_dtype_name(a->view->dtype), uni20_dtype_name(list->host.dtype));
    return status;
}

/* Counts the matrices, and checks that the statuses have an element for each. */
static uni20_status count_tasks(uni20__factor_list *list)
{
    const uni20__factor_request *asked = list->asked;
    const int rank = asked->lone ? asked->lists[UNI20__INPUT]->rank - 2 : 1;
    const int64_t *extents = asked->lone ? asked->lists[UNI20__INPUT]->extents : &asked->count;
    double count = 1;
    for (int axis = 0; axis < rank; ++axis)
        count = extents[axis] ? count * (double)extents[axis] : 0;
    if (count > INT32_MAX)
        return uni20__fail(UNI20_ERROR_OVERFLOW, "a has %.0f matrices, above the limit of %d",
                           count, INT32_MAX);
    list->host.count = (int64_t)count;
    const uni20_tensor *statuses = list->statuses.view;
    if (!statuses)
        return UNI20_OK;
    list->host.status_dtype = statuses->dtype;
    if (uni20_dtype_is_complex(statuses->dtype))
        return uni20__fail(UNI20_ERROR_DTYPE, "statuses has dtype %s, but must have f32 or f64",
                           uni20_dtype_name(statuses->dtype));
    if (statuses->rank == rank &&
        memcmp(statuses->extents, extents, (size_t)rank * sizeof *extents) == 0)
        return UNI20_OK;
    return uni20__fail(statuses->rank == rank ? UNI20_ERROR_SHAPE : UNI20_ERROR_RANK,
                       "statuses has extents %s, but must have %s, for one element a matrix",
                       UNI20__TUPLE(statuses->rank, statuses->extents),
                       UNI20__TUPLE(rank, extents));
}

static uni20_status read_driver(uni20__factor_list *list)
{
    uni20_svd_options read;
    const uni20_status status =
        uni20__sized_read(&read, sizeof read, UNI20__SIZE_THROUGH(uni20_svd_options, driver),
                          list->asked->options, "options");
    if (status)
        return status;
    if ((unsigned)read.driver > UNI20_SVD_DIVIDE)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options->driver is %d, which is no uni20_svd_driver", (int)read.driver);
    if (read.driver == UNI20_SVD_POLAR && !uni20__op_on_gpu(&list->op))
        return uni20__fail(UNI20_ERROR_UNSUPPORTED,
                           "options->driver is UNI20_SVD_POLAR, which %s lacks",
                           uni20_device_name(uni20__op_device(&list->op)));
    list->driver = read.driver;
    return UNI20_OK;
}

static uni20_status read_split(uni20__factor_list *list)
{
    uni20_split_options *read = &list->split;
    const uni20_status status =
        uni20__sized_read(read, sizeof *read, UNI20__SIZE_THROUGH(uni20_split_options, method),
                          list->asked->split, "options");
    if (status)
        return status;
    if ((unsigned)read->isometry > UNI20_RIGHT)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options->isometry is %d, which is no uni20_side", (int)read->isometry);
    if ((unsigned)read->method > UNI20_SPLIT_DENSITY_MATRIX)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options->method is %d, which is no uni20_split_method",
                           (int)read->method);
    if (read->method == UNI20_SPLIT_DENSITY_MATRIX)
        list->host.method = UNI20__BY_DENSITY;
    return UNI20_OK;
}

/* A split is an SVD whose other factor absorbs the values. */
static uni20_status read_truncation(uni20__factor_list *list)
{
    const uni20__factor_request *asked = list->asked;
    if (asked->count > 0 && !asked->ranks)
        return uni20__fail_null(asked->lone ? "rank" : "ranks");
    const uni20_status status = uni20__truncation_read(&list->limits, asked->limits);
    if (status)
        return status;
    uni20_absorb absorb = list->limits.absorb;
    if (absorb && asked->call != UNI20__CALL_SVD_TRUNCATED)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "limits->absorb is set, but only a truncated SVD has that choice");
    if (asked->call == UNI20__CALL_SPLIT)
        absorb = list->split.isometry == UNI20_LEFT ? UNI20_ABSORB_RIGHT : UNI20_ABSORB_LEFT;
    const bool shared = absorb == UNI20_ABSORB_BOTH;
    list->host.half_powers[UNI20_LEFT] = absorb == UNI20_ABSORB_LEFT ? 2 : shared;
    list->host.half_powers[UNI20_RIGHT] = absorb == UNI20_ABSORB_RIGHT ? 2 : shared;
    return UNI20_OK;
}

/* Each row's own outputs are known to be apart. */
static uni20_status check_rows_apart(const uni20__blocks *blocks)
{
    uni20__footprint written = {0};
    const uni20_status status =
        blocks->count > 1
            ? uni20__blocks_survey(&written, blocks, (1U << UNI20__INPUT) - 1, 0, UNI20__ALL_APART)
            : UNI20_OK;
    uni20__free(written.stretches);
    return status;
}

uni20_status uni20__factor_check(uni20__factor_list *list)
{
    const uni20__factor_request *asked = list->asked;
    list->host.method = calls[asked->call].method;
    list->blocks = (uni20__blocks){
        .count = asked->count, .list_count = UNI20__FACTOR_TENSORS, .lone = asked->lone};
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t)
        list->blocks.lists[t] =
            (uni20__list){calls[asked->call].names[t], asked->lists[t], t != UNI20__INPUT};
    uni20_status status =
        asked->async ? UNI20_OK : uni20__stream_check_eager(asked->stream, "a factorization");
    if (!status && asked->device_statuses) {
        list->blocks.also_written = &list->statuses;
        status = uni20__operand_check(&list->statuses, asked->stream, asked->device_statuses, true,
                                      0, "statuses");
    }
    if (status || (status = uni20__blocks_read(&list->blocks, asked->stream, check_row, list)) ||
        (status = count_tasks(list)) || (status = read_driver(list)) ||
        (status = read_split(list)) || (uni20__truncates(list) && (status = read_truncation(list))))
        return status;
    return check_rows_apart(&list->blocks);
}
