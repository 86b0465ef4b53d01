#include "linalg/factorize/arena.h"

#include "base/memory.h"
#include "ops/common/touch.h"
#include "ops/copy/transfer.h"
#include "plan/tile_shape.h"

enum {
    ALIGNMENT = 256 /* what cuBLAS and cuSOLVER get from cudaMalloc */
};

static int64_t padded_bytes(uni20__dense x)
{
    return uni20__divide_up(uni20__dense_bytes(x), ALIGNMENT) * ALIGNMENT;
}

static uni20_status allocate(uni20__arena *arena)
{
    uni20__dense *const parts[] = {
        &arena->a,   &arena->work,   &arena->left,     &arena->right,       &arena->grams,
        &arena->raw, &arena->report, &arena->dilation, &arena->eigenvalues, &arena->coefficients};
    const int count = sizeof parts / sizeof parts[0];
    uni20_tensor whole = {.dtype = arena->report.dtype, .rank = 1, .strides = {1}};
    for (int i = 0; i < count; ++i)
        whole.extents[0] += padded_bytes(*parts[i]) / uni20__dtype_size(whole.dtype);
    const uni20_status status = uni20__temporary_create(
        &arena->memory, arena->stream, &(uni20__placed){.view = &whole}, whole.strides);
    if (status)
        return status;
    char *next = arena->memory.placed.data;
    for (int i = 0; i < count; ++i) {
        parts[i]->data = next;
        next += padded_bytes(*parts[i]);
    }
    arena->values.data =
        arena->report.data + UNI20__REPORT_FIGURES * uni20__dtype_size(whole.dtype);
    return UNI20_OK;
}

uni20_status uni20__arena_create(uni20__arena *arena, uni20_stream *stream,
                                 const uni20__factor_problem *problem, bool transposed,
                                 bool dilated)
{
    const uni20_dtype dtype = problem->dtype, real = uni20_dtype_real(dtype);
    const bool qr = problem->kind == UNI20__QR, eigh = problem->kind == UNI20__EIGH;
    const int m = (int)(transposed ? problem->n : problem->m);
    const int n = (int)(transposed ? problem->m : problem->n), k = (int)problem->k;
    *arena = (uni20__arena){
        .stream = stream,
        .a = {NULL, dtype, m, n},
        .work = {NULL, dtype, m, n},
        .left = {NULL, dtype, m, k},
        .right = {NULL, dtype, k, eigh ? 0 : n},
        .grams = {NULL, dtype, k, qr || eigh ? k : 2 * k},
        .raw = {NULL, qr ? dtype : real, k, 1},
        .values = {NULL, real, k, 1},
        .report = {NULL, real, UNI20__REPORT_FIGURES + (qr ? 0 : k), 1},
        .dilation = {NULL, dtype, m + n, dilated ? m + n : 0},
        .eigenvalues = {NULL, real, m + n, dilated},
        .coefficients = {NULL, dtype, k, dilated},
    };
    arena->fetched = arena->report;
    arena->fetched.data = uni20__malloc((size_t)uni20__dense_bytes(arena->report), 1);
    if (!arena->fetched.data)
        return UNI20_ERROR_OUT_OF_MEMORY;
    const uni20_status status = allocate(arena);
    if (status)
        uni20__free(arena->fetched.data);
    return status;
}

uni20_status uni20__arena_destroy(uni20__arena *arena, uni20_status status)
{
    uni20__free(arena->fetched.data);
    return uni20__temporary_destroy(&arena->memory, status);
}

uni20__dense uni20__dense_columns(uni20__dense x, int first, int count)
{
    x.data += (int64_t)first * x.rows * uni20__dtype_size(x.dtype);
    x.columns = count;
    return x;
}

void uni20__dense_touch(uni20_stream *stream, uni20__dense x, bool write)
{
    if (uni20__touch_hook && x.data && x.columns > 0)
        uni20__touch_hook(stream, x.data, (size_t)uni20__dense_bytes(x), write);
}

void uni20__arena_view(uni20__temporary *view, const uni20__arena *arena, uni20__dense x)
{
    const uni20__placed *whole = &arena->memory.placed;
    view->tensor = (uni20_tensor){.buffer = whole->view->buffer,
                                  .offset = (x.data - whole->data) / uni20__dtype_size(x.dtype),
                                  .dtype = x.dtype,
                                  .rank = 2,
                                  .extents = {x.rows, x.columns},
                                  .strides = {1, x.rows}};
    view->placed = *whole;
    view->placed.view = &view->tensor;
    view->placed.data = x.data;
    view->placed.size = (int64_t)x.rows * x.columns;
    view->placed.begin = (uintptr_t)x.data;
    view->placed.end = view->placed.begin + (uintptr_t)uni20__dense_bytes(x);
}

static void step_on_host(const void *params)
{
    const uni20__step step = *(const uni20__step *)params;
    for (int j = 0; j < step.out.columns; ++j)
        for (int i = 0; i < step.out.rows; ++i)
            uni20__dense_set(&step.out, i, j, uni20__step_element(&step, i, j));
}

uni20_status uni20__step_submit(const uni20__submission *submission, const uni20__step *step)
{
    const int64_t size = (int64_t)step->out.rows * step->out.columns;
    if (size == 0)
        return UNI20_OK;
    uni20__launch launch = {.routine = step_on_host, .params = step, .params_size = sizeof *step};
#if UNI20_WITH_CUDA
    if (uni20__linalg_on_gpu(submission->stream)) {
        launch.routine = NULL;
        launch.kernel = uni20__step_kernel;
        launch.blocks = (unsigned)uni20__divide_up(size, UNI20__STEP_THREADS);
        launch.threads = UNI20__STEP_THREADS;
    }
#endif
    uni20__dense_touch(submission->stream, step->out, true);
    uni20__dense_touch(submission->stream, step->x, false);
    uni20__dense_touch(submission->stream, step->y, false);
    return uni20__submit_launch(submission, &launch);
}

uni20_status uni20__arena_steps(const uni20__arena *arena, const uni20__step *steps, int count)
{
    uni20__claim claim = uni20__claim_of(&arena->memory.placed, true);
    uni20__submission submission;
    uni20_status status = uni20__submission_begin(&submission, arena->stream, &claim, 1);
    if (status)
        return status;
    for (int i = 0; i < count && !status; ++i)
        status = uni20__step_submit(&submission, &steps[i]);
    return uni20__submission_end(&submission, status, NULL);
}

uni20_status uni20__arena_measure(const uni20__arena *arena, int figure,
                                  const uni20__reduction *reduction, uni20__dense x)
{
    const uni20_dtype real = arena->report.dtype;
    const uni20__dense figures = {arena->report.data, real, 1, UNI20__REPORT_FIGURES};
    uni20__temporary out, parts;
    uni20__arena_view(&out, arena, uni20__dense_columns(figures, figure, 1));
    uni20__arena_view(
        &parts, arena,
        (uni20__dense){x.data, real, x.dtype == real ? x.rows : 2 * x.rows, x.columns});
    return uni20__reduce(arena->stream, reduction, &out.placed, &parts.placed);
}

uni20_status uni20__arena_fetch(const uni20__arena *arena, int count)
{
    uni20__temporary view;
    uni20__arena_view(&view, arena,
                      (uni20__dense){arena->report.data, arena->report.dtype, count, 1});
    const uni20__transfer transfer = {.tensor = &view.tensor, .array = arena->fetched.data};
    return uni20__transfer_run(arena->stream, &transfer, view.placed.role);
}
