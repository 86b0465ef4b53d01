/* One matrix of a list of factorizations, as both the host and the kernels see it.
 *
 * Every method leaves its results in the list's workspace, and one last pass writes the caller's
 * outputs. So a failure changes nothing, and outputs may overlap any input. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_TASK_H
#define UNI20_LINALG_RAGGED_FACTORIZE_TASK_H

#include <uni20/dtype.h>
#include <uni20/status.h>

UNI20__BEGIN_DECLS

/* What is computed of a task's matrix `a`. Its two factors are called `first` and `second`. */
typedef enum uni20__method {
    UNI20__BY_SVD,     /* a = first diag(values) second^T; `a` is not wide */
    UNI20__BY_DENSITY, /* the same, of any shape, from the eigenvectors of a a^H */
    UNI20__BY_EIGH,    /* a first = first diag(values) */
    UNI20__BY_QR       /* a = first second^T */
} uni20__method;

/* Who computes it. */
typedef enum uni20__route {
    UNI20__NO_ROUTE, /* the matrix is empty */
    UNI20__SMALL,    /* one CUDA block, in its shared memory */
    UNI20__STAGES,   /* reflectors, and then divide and conquer, with the whole list together */
    UNI20__VENDOR    /* cuSOLVER or LAPACK, alone */
} uni20__route;

/* A matrix whose strides count elements. A vector is one column. */
typedef struct uni20__strided {
    char *data;
    int64_t strides[2];
} uni20__strided;

typedef struct uni20__factor_task {
    uni20__strided a;          /* rows x columns: the caller's input, or its transpose */
    uni20__strided outputs[2]; /* for the two factors: rows x wanted, and columns x wanted */
    char *values_output;       /* NULL, or room for `wanted` values */
    int64_t values_stride;
    char *status_output;      /* or NULL */
    int64_t staging, factors; /* bytes from the start of the workspace */
    int64_t first_value;      /* its place in the arrays that have an entry for each value */
    int64_t first_team;       /* its place among the teams of a pass */
    /* The bits of the largest magnitude in `a`, and the inverted bits of the least that is not 0.
     */
    unsigned long long peak, least;
    int32_t rows, columns, wanted;
    int32_t width;  /* the columns of each factor in the workspace */
    int32_t failed; /* set by divide and conquer */
    uint8_t route;
    bool transposed; /* so the second factor is the caller's left one */
    bool conjugate;  /* of `a` */
} uni20__factor_task;

/* How a task stands. The host reads it after a wait, and may send it back changed. */
typedef struct uni20__verdict {
    int32_t status; /* UNI20_PENDING until it has been solved */
    int32_t kept;   /* the factors' columns that are computed; the outputs get zeros after them */
    int32_t staged; /* the factors are in the form that the stages leave */
} uni20__verdict;

/* The factor that makes a left vector's `pivot` real and positive. */
typedef struct uni20__gauge {
    uni20_c128 phase;
    int64_t pivot;
} uni20__gauge;

/* What a list's kernels take. All the arrays are in the workspace. */
typedef struct uni20__factor_params {
    char *workspace;
    uni20__factor_task *tasks;
    int32_t *small_tasks; /* the numbers of those that go that way, the longest first */
    uni20__verdict *verdicts;
    char *values;   /* all of every task's, in the real dtype */
    int32_t *order; /* NULL, or which of a task's values comes in each place of the output */
    uni20__gauge *gauges;
    int64_t count, teams;
    double scale; /* of the values on their way out */
    uni20_dtype dtype, status_dtype;
    uni20__method method;
    int pass;
    uint8_t half_powers[2]; /* of the values, for the caller's left and right factors */
    /* The host will look at the verdicts. So a method may give up on a matrix that another would
     * solve better, and the outputs of one that fails are left alone. */
    bool watched;
} uni20__factor_params;

UNI20_INLINE int uni20__task_rank(const uni20__factor_task *task)
{
    return task->rows < task->columns ? task->rows : task->columns;
}

UNI20_INLINE int64_t uni20__task_padded(int64_t bytes)
{
    return (bytes + 15) & -16;
}

UNI20_INLINE int uni20__task_element_size(uni20_dtype dtype)
{
    return dtype == UNI20_F32 ? 4 : dtype == UNI20_C128 ? 16 : 8;
}

UNI20_INLINE uni20_dtype uni20__task_real(uni20_dtype dtype)
{
    return dtype == UNI20_F32 || dtype == UNI20_C64 ? UNI20_F32 : UNI20_F64;
}

UNI20_INLINE char *uni20__task_values(const uni20__factor_params *p, const uni20__factor_task *task)
{
    return p->values + task->first_value * uni20__task_element_size(uni20__task_real(p->dtype));
}

/* Where a task's first (0) or second (1) factor begins. Both are dense and column-major. */
UNI20_INLINE char *uni20__task_factor(const uni20__factor_params *p, const uni20__factor_task *task,
                                      int which)
{
    const int64_t first = (int64_t)task->rows * task->width * uni20__task_element_size(p->dtype);
    return p->workspace + task->factors + which * uni20__task_padded(first);
}

enum {
    UNI20__STRETCH = 2048 /* the most entries of a vector that one team searches for its pivot */
};

/* Into how many stretches a left vector is cut. */
UNI20_INLINE int uni20__task_stretches(const uni20__factor_task *task)
{
    return ((task->transposed ? task->columns : task->rows) + UNI20__STRETCH - 1) / UNI20__STRETCH;
}

/* Before a task's factors lies the largest square in each stretch of each left vector, unless the
 * vectors have one stretch. */
UNI20_INLINE int64_t uni20__task_peak_bytes(const uni20__factor_task *task)
{
    const int64_t stretches = uni20__task_stretches(task);
    return stretches > 1 ? uni20__task_padded(stretches * task->width * (int64_t)sizeof(double))
                         : 0;
}

/* What the stages keep of a task. The matrices are dense and column-major. */
typedef struct uni20__staging {
    int side;     /* of the tridiagonal or bidiagonal matrix */
    char *work;   /* rows x columns: `a`, scaled, and then reflectors */
    char *square; /* side x side: an SVD's right reflectors, or the density matrix */
    char *taus[2];
    double *d, *e, *values;
    double *vectors[2]; /* side x side */
    char *end;
} uni20__staging;

UNI20_INLINE uni20__staging uni20__task_staging(const uni20__factor_params *p,
                                                const uni20__factor_task *task)
{
    const int64_t size = uni20__task_element_size(p->dtype);
    const bool two_sided = p->method == UNI20__BY_SVD, solves = p->method != UNI20__BY_QR;
    uni20__staging s;
    s.side = p->method == UNI20__BY_DENSITY ? task->rows : uni20__task_rank(task);
    const int64_t line = s.side, area = line * line;
    const int64_t squared = two_sided || p->method == UNI20__BY_DENSITY ? area : 0;
    s.work = p->workspace + task->staging;
    s.square = s.work + uni20__task_padded(size * task->rows * task->columns);
    s.taus[0] = s.square + uni20__task_padded(size * squared);
    s.taus[1] = s.taus[0] + uni20__task_padded(size * line);
    s.vectors[0] = (double *)(s.taus[1] + uni20__task_padded(size * line * two_sided));
    s.vectors[1] = s.vectors[0] + ((area * solves + 1) & -2);
    s.d = s.vectors[1] + area * two_sided;
    s.e = s.d + line * solves;
    s.values = s.e + line * solves;
    s.end = (char *)(s.values + line * solves);
    return s;
}

UNI20__END_DECLS

#endif
