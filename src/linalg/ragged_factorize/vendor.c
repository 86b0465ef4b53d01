/* Hands one task to cuSOLVER or LAPACK. */
#include <inttypes.h>
#include <stdio.h>

#include "linalg/ragged_factorize/list.h"

/* Describes a matrix that lies within `whole`. */
static void view_part(uni20__own_view *part, const uni20__placed *whole, uni20_dtype dtype,
                      uni20__strided matrix, int64_t rows, int64_t columns)
{
    part->tensor = (uni20_tensor){.buffer = whole->view->buffer,
                                  .dtype = dtype,
                                  .rank = 2,
                                  .conjugate = whole->view->conjugate,
                                  .extents = {rows, columns},
                                  .strides = {matrix.strides[0], matrix.strides[1]}};
    part->placed = *whole;
    part->placed.view = &part->tensor;
    part->placed.data = matrix.data;
    part->placed.size = rows * columns;
}

static uni20__factor_kind kind_of(const uni20__factor_list *list, const uni20__factor_task *task)
{
    return list->host.method == UNI20__BY_EIGH ? UNI20__EIGH
           : list->host.method == UNI20__BY_QR ? UNI20__QR
           : task->width == 0                  ? UNI20__SVD_VALUES
           : uni20__truncates(list)            ? UNI20__SVD_TRUNCATED
                                               : UNI20__SVD;
}

uni20_status uni20__vendor_solve(const uni20__factor_list *list, int64_t number)
{
    const uni20__factor_params *device = &list->device;
    const uni20__factor_task *task = &list->host.tasks[number];
    const uni20__placed *workspace = &list->workspace->placed;
    const uni20_dtype dtype = device->dtype;
    const int64_t m = task->rows, n = task->columns, k = uni20__task_rank(task);
    uni20__factor_problem problem = {kind_of(list, task),
                                     list->driver,
                                     dtype,
                                     m,
                                     n,
                                     k,
                                     .handed_over = task->route != UNI20__VENDOR};

    uni20__own_view given, views[UNI20__FACTOR_TENSORS];
    uni20__block_view(&given, &list->blocks, uni20__task_block(list, number, UNI20__INPUT));
    char role[sizeof "matrix 9223372036854775807 of a"];
    if (given.tensor.rank > 2) {
        (void)snprintf(role, sizeof role, "matrix %" PRId64 " of a", number);
        given.placed.role = role;
    }
    view_part(&views[UNI20__INPUT], &given.placed, dtype, task->a, m, n);
    view_part(&views[UNI20__LEFT], workspace, dtype,
              (uni20__strided){uni20__task_factor(device, task, 0), {1, m}}, m, task->width);
    view_part(&views[UNI20__RIGHT], workspace, dtype,
              (uni20__strided){uni20__task_factor(device, task, 1), {n, 1}},
              problem.kind == UNI20__EIGH ? 0 : task->width, n);
    view_part(&views[UNI20__VALUES], workspace, uni20_dtype_real(dtype),
              (uni20__strided){uni20__task_values(device, task), {1, k}}, k,
              problem.kind != UNI20__QR);
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t)
        problem.tensors[t] = views[t].placed;
    return uni20__factor_solve(list->op.stream, &problem);
}
