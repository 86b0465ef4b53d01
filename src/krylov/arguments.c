/* The checks of a Krylov call's arguments. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/sized.h"
#include "krylov/solver.h"
#include "tensor/overlap.h"

enum {
    STEPS_FOR_EACH = 10000
};

static uni20_status range_check(const char *name, int64_t value, int64_t least, int64_t most)
{
    if (value < least)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "%s is %" PRId64 ", but must be at least %" PRId64, name, value, least);
    if (value > most)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "%s is %" PRId64 ", but must be at most %" PRId64, name, value, most);
    return UNI20_OK;
}

static uni20_status options_check(const uni20_krylov_options *options, int count)
{
    if (!(options->tolerance >= 0) || isinf(options->tolerance))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options->tolerance is %g, but must be finite and not negative",
                           options->tolerance);
    if (options->steps && (options->tolerance > 0 || options->max_steps))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options sets both steps and %s, but a fixed number of steps has no use "
                           "for that",
                           options->max_steps ? "max_steps" : "tolerance");
    uni20_status status = range_check("options->orthogonal_count", options->orthogonal_count, 0,
                                      UNI20_MAX_KRYLOV_ORTHOGONAL);
    if (!status && options->steps)
        status = range_check("options->steps", options->steps, count, INT64_MAX);
    if (!status && options->max_steps)
        status = range_check("options->max_steps", options->max_steps, count, INT64_MAX);
    if (!status && options->basis)
        status =
            range_check("options->basis", options->basis, 2 * count + 2, UNI20_MAX_KRYLOV_BASIS);
    return status;
}

/* Checks a list of vectors against the first start. `role` is the number of the first one's. */
static uni20_status vectors_check(uni20__solver *solver, uni20__placed *placed, int count,
                                  const uni20_tensor *vectors, bool written, uni20_dtype dtype,
                                  const char *name, int role)
{
    if (count && !vectors)
        return uni20__fail_null(name);
    for (int i = 0; i < count; ++i) {
        const char *text = name;
        if (count > 1) {
            snprintf(solver->roles[role + i], sizeof *solver->roles, "%s[%d]", name, i);
            text = solver->roles[role + i];
        }
        uni20_status status =
            uni20__operand_check(&placed[i], solver->op.stream, &vectors[i], written, 0, text);
        if (status)
            return status;
        const uni20__placed *first = solver->starts;
        if (vectors[i].dtype != (dtype ? dtype : first->view->dtype))
            return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but must have %s", text,
                               uni20_dtype_name(vectors[i].dtype),
                               uni20_dtype_name(dtype ? dtype : first->view->dtype));
        if (!uni20__same_shape(&vectors[i], first->view))
            return uni20__fail(UNI20_ERROR_SHAPE, "%s has extents %s, but %s has %s", text,
                               UNI20__TUPLE(vectors[i].rank, vectors[i].extents), first->role,
                               UNI20__TUPLE(first->view->rank, first->view->extents));
    }
    return UNI20_OK;
}

static uni20_status numbers_check(const uni20__solver *solver, uni20__placed *placed,
                                  const uni20_tensor *numbers, uni20_dtype dtype, const char *name)
{
    const uni20_status status =
        uni20__operand_check(placed, solver->op.stream, numbers, true, dtype, name);
    if (!status && numbers->rank > 1)
        return uni20__fail(UNI20_ERROR_RANK, "%s has rank %d, but must have 0 or 1", name,
                           numbers->rank);
    if (!status && placed->size != solver->count)
        return uni20__fail(UNI20_ERROR_SHAPE, "%s has %" PRId64 " elements, but must have %d", name,
                           placed->size, solver->count);
    return status;
}

static uni20_status outputs_are_apart(const uni20__solver *solver)
{
    const uni20__placed *outputs[UNI20_MAX_KRYLOV_COUNT + 2] = {&solver->values,
                                                                &solver->residuals};
    for (int i = 0; i < solver->count; ++i)
        outputs[2 + i] = &solver->outputs[i];
    for (int i = 0; i < solver->count + 2; ++i)
        for (int j = 0; j < i && outputs[i]->view; ++j)
            if (outputs[j]->view && uni20__overlap_of(outputs[i], outputs[j]) != UNI20__DISJOINT)
                return uni20__fail(UNI20_ERROR_OVERLAP, "%s overlaps %s", outputs[i]->role,
                                   outputs[j]->role);
    return UNI20_OK;
}

static uni20_status tensors_check(uni20__solver *solver, const uni20__krylov_call *call,
                                  const uni20_tensor *orthogonal)
{
    const int count = solver->count;
    uni20_status status =
        vectors_check(solver, solver->starts, count, call->starts, false, 0, call->starts_name, 0);
    if (status)
        return status;
    const uni20_dtype real = uni20_dtype_real(call->starts->dtype);
    const uni20_dtype complex = real == UNI20_F32 ? UNI20_C64 : UNI20_C128;
    if ((status = vectors_check(solver, solver->outputs, count, call->outputs, true,
                                call->complex_results ? complex : 0, call->outputs_name, count)) ||
        (status = vectors_check(solver, solver->orthogonal, solver->excluded, orthogonal, false, 0,
                                "orthogonal", 2 * count)))
        return status;
    solver->values.view = solver->residuals.view = NULL;
    if (call->values)
        status = numbers_check(solver, &solver->values, call->values,
                               call->complex_results ? complex : real, "values");
    if (!status && (call->residuals->buffer.id || call->residuals->status))
        status =
            numbers_check(solver, &solver->residuals, call->residuals, real, call->residuals_name);
    return status ? status : outputs_are_apart(solver);
}

/* A restart needs every vector of the basis to exist. If the excluded vectors might leave no room
 * for that, the basis may grow until it spans the space. */
static void set_limits(uni20__solver *solver, const uni20_krylov_options *options)
{
    const uni20_tensor *first = solver->starts[0].view;
    const int count = solver->count;
    const bool single = uni20_dtype_real(first->dtype) == UNI20_F32;
    solver->size = solver->starts[0].size;
    solver->tolerance = options->steps           ? 0
                        : options->tolerance > 0 ? options->tolerance
                        : single                 ? 1e-5
                                                 : 1e-12;
    solver->max_steps = options->steps       ? options->steps
                        : options->max_steps ? options->max_steps
                                             : STEPS_FOR_EACH * count;
    int64_t columns = options->basis ? options->basis : 18 + 6 * count;
    if (solver->size <= columns + count + solver->excluded)
        columns = solver->size;
    solver->most_columns = (int)(columns < solver->max_steps ? columns : solver->max_steps);
    const bool by_columns = uni20__is_dense(first, UNI20_COLUMN_MAJOR);
    uni20__dense_strides(solver->strides, first->rank, first->extents,
                         by_columns ? UNI20_COLUMN_MAJOR : UNI20_ROW_MAJOR);
}

uni20_status uni20__solver_begin(uni20__solver *solver, const char *name, uni20_stream *stream,
                                 const uni20__krylov_call *call)
{
    uni20_krylov_options options;
    uni20_status status = uni20__op_begin(&solver->op, name, stream);
    if (status || (status = range_check("count", call->count, 1, UNI20_MAX_KRYLOV_COUNT)) ||
        (status = uni20__sized_read(&options, sizeof options,
                                    UNI20__SIZE_THROUGH(uni20_krylov_options, orthogonal_count),
                                    call->options, "options")) ||
        (status = options_check(&options, call->count)))
        return status;
    if (!call->h.apply)
        return uni20__fail_null("h.apply");
    solver->call = name;
    solver->h = call->h;
    solver->count = call->count;
    solver->excluded = (int)options.orthogonal_count;
    solver->steps = solver->columns = 0;
    solver->memory = NULL;
    memset(solver->vectors, 0, sizeof solver->vectors);
    if ((status = tensors_check(solver, call, options.orthogonal)))
        return status;
    set_limits(solver, &options);
    return options.steps ? UNI20_OK
                         : uni20__stream_check_eager(stream, "a solver with a tolerance");
}
