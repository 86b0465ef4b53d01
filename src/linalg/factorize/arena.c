#include "linalg/factorize/arena.h"

#include "base/memory.h"
#include "ops/copy/transfer.h"

enum {
    ALIGNMENT = 256 /* what cuBLAS and cuSOLVER get from cudaMalloc */
};

static int64_t padded_bytes(uni20__dense x)
{
    return uni20__divide_up(uni20__dense_bytes(x), ALIGNMENT) * ALIGNMENT;
}

/* OpenBLAS's zgemv may read one column past a matrix, so none that LAPACK works on comes last. */
static uni20_status allocate(uni20__arena *arena)
{
    uni20__dense *const parts[] = {
        &arena->a,   &arena->work,   &arena->left,     &arena->right,       &arena->grams,
        &arena->raw, &arena->report, &arena->dilation, &arena->eigenvalues, &arena->coefficients};
    const int count = sizeof parts / sizeof parts[0];
    int64_t bytes = 0;
    for (int i = 0; i < count; ++i)
        bytes += padded_bytes(*parts[i]);
    uni20__own_view *memory = NULL;
    const uni20_status status = uni20__op_memory(arena->op, &memory, bytes);
    if (status)
        return status;
    arena->memory = &memory->placed;
    char *next = memory->placed.data;
    for (int i = 0; i < count; ++i) {
        parts[i]->data = next;
        next += padded_bytes(*parts[i]);
    }
    arena->values.data =
        arena->report.data + UNI20__REPORT_FIGURES * uni20__dtype_size(arena->report.dtype);
    return UNI20_OK;
}

uni20_status uni20__arena_create(uni20__arena *arena, uni20__op *op,
                                 const uni20__factor_problem *problem, bool transposed,
                                 bool dilated)
{
    const uni20_dtype dtype = problem->dtype, real = uni20_dtype_real(dtype);
    const bool qr = problem->kind == UNI20__QR, eigh = problem->kind == UNI20__EIGH;
    const int m = (int)(transposed ? problem->n : problem->m);
    const int n = (int)(transposed ? problem->m : problem->n), k = (int)problem->k;
    *arena = (uni20__arena){
        .op = op,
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
    return arena->fetched.data ? allocate(arena) : UNI20_ERROR_OUT_OF_MEMORY;
}

uni20__dense uni20__dense_columns(uni20__dense x, int first, int count)
{
    x.data += (int64_t)first * x.rows * uni20__dtype_size(x.dtype);
    x.columns = count;
    return x;
}

void uni20__arena_view(uni20__own_view *view, const uni20__arena *arena, uni20__dense x)
{
    const uni20__placed *whole = arena->memory;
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

uni20_status uni20__step_launch(const uni20__op *op, const uni20__step *step)
{
    const int64_t size = (int64_t)step->out.rows * step->out.columns;
    if (size == 0)
        return UNI20_OK;
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .kernel = uni20__step_kernel,
#endif
        .routine = step_on_host,
        .params = step,
        .params_size = sizeof *step,
        .blocks = (unsigned)uni20__divide_up(size, UNI20__STEP_THREADS),
        .threads = UNI20__STEP_THREADS,
    };
    return uni20__op_launch(op, &launch);
}

uni20_status uni20__arena_steps(const uni20__arena *arena, const uni20__step *steps, int count)
{
    uni20_status status = uni20__op_lease(arena->op);
    for (int i = 0; i < count && !status; ++i)
        status = uni20__step_launch(arena->op, &steps[i]);
    return uni20__op_release(arena->op, status, NULL);
}

uni20_status uni20__arena_measure(const uni20__arena *arena, int figure,
                                  const uni20__reduction *reduction, uni20__dense x)
{
    const uni20_dtype real = arena->report.dtype;
    const uni20__dense figures = {arena->report.data, real, 1, UNI20__REPORT_FIGURES};
    uni20__own_view out, parts;
    uni20__arena_view(&out, arena, uni20__dense_columns(figures, figure, 1));
    uni20__arena_view(
        &parts, arena,
        (uni20__dense){x.data, real, x.dtype == real ? x.rows : 2 * x.rows, x.columns});
    return uni20__op_release(arena->op,
                             uni20__reduce(arena->op, reduction, &out.placed, &parts.placed), NULL);
}

uni20_status uni20__arena_fetch(const uni20__arena *arena, int count)
{
    uni20__own_view view;
    uni20__arena_view(&view, arena,
                      (uni20__dense){arena->report.data, arena->report.dtype, count, 1});
    const uni20__transfer transfer = {.tensor = &view.tensor, .array = arena->fetched.data};
    return uni20__transfer_run(arena->op->stream, &transfer, view.placed.role);
}
