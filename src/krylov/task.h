/* What the launches of a Krylov solver are given.
 *
 * A solver that starts from `count` vectors keeps H V[:m] = V[:m + count] P, where V is the
 * orthonormal basis and P, the projection, has m columns. Everything that depends on values stays
 * on the device, so the host can enqueue any number of steps without looking. */
#ifndef UNI20_KRYLOV_TASK_H
#define UNI20_KRYLOV_TASK_H

#include <uni20/dtype.h>
#include <uni20/krylov.h>

UNI20__BEGIN_DECLS

enum {
    /* A space that is hardly larger than the basis is spanned in full, without restarts. */
    UNI20__KRYLOV_MOST_COLUMNS =
        UNI20_MAX_KRYLOV_BASIS + UNI20_MAX_KRYLOV_COUNT + UNI20_MAX_KRYLOV_ORTHOGONAL,
    UNI20__KRYLOV_MOST_VECTORS =
        UNI20_MAX_KRYLOV_ORTHOGONAL + UNI20__KRYLOV_MOST_COLUMNS + UNI20_MAX_KRYLOV_COUNT,
    UNI20__EXTEND_THREADS = 1024,
    UNI20__COMBINE_THREADS = 256,
    UNI20__COMBINE_TILE = 2048,         /* elements of all the inputs that a block holds at once */
    UNI20__PROJECTED_MOST_THREADS = 256 /* of the one block that solves a projected problem */
};

/* The solver's state on the device. The host downloads it when it must decide whether to go on. */
typedef struct uni20__krylov_progress {
    int alive;       /* basis vectors that are not zero; all later ones are, for lack of room */
    bool finite;     /* the latest results are */
    bool finished;   /* they meet the tolerance */
    bool invariant;  /* some of the starts span an invariant subspace, but not the whole space */
    bool asymmetric; /* the projection of an operator that should be Hermitian is not */
    double norm;     /* a lower bound on that of H */
    double elapsed;  /* the fraction of t that an exponential has covered */
    double weight;   /* times 2^exponent, this is the norm of an exponential's vector */
    double exponent;
    uni20_c128 values[UNI20_MAX_KRYLOV_COUNT];
    double residuals[UNI20_MAX_KRYLOV_COUNT];
} uni20__krylov_progress;

/* The small arrays on the device. Each matrix is column-major, with `room` rows. */
typedef struct uni20__krylov_arrays {
    uni20__krylov_progress *progress;
    uni20_c128 *projection;
    uni20_c128 *results; /* the outputs, in terms of the basis */
    uni20_c128 *kept;    /* the same for the vectors that a restart keeps */
    uni20_c128 *work;    /* three matrices, and two columns for each of `count` */
    uni20_c128 *sums;    /* two lists of each block's inner products */
    int room;
} uni20__krylov_arrays;

/* Makes vectors[known] a unit vector that is orthogonal to those before it. */
typedef struct uni20__krylov_extend {
    uni20__krylov_arrays arrays;
    int64_t size;
    uni20_dtype dtype;
    int known;
    int excluded; /* the vectors before the basis, which the caller wants to stay orthogonal to */
    int column;   /* of the projection, for the coefficients; or -1 */
    bool random;  /* its contents are to be ignored */
    bool unused;  /* only its coefficients are wanted */
    char *vectors[UNI20__KRYLOV_MOST_VECTORS];
} uni20__krylov_extend;

/* A caller's vector of numbers, such as the eigenvalues. */
typedef struct uni20__krylov_numbers {
    char *data; /* or NULL */
    int64_t stride;
    uni20_dtype dtype;
} uni20__krylov_numbers;

/* vectors[first_output + j] = sum over i of vectors[i] coefficients[i, j]. An output may be an
 * input. It also delivers the progress's numbers. */
typedef struct uni20__krylov_combine {
    const uni20__krylov_progress *progress;
    const uni20_c128 *coefficients;
    int64_t size;
    uni20_dtype dtype, output_dtype;
    int room, inputs, outputs, first_output;
    int shift; /* a tile has 2^shift elements of each input */
    uni20__krylov_numbers values, residuals;
    char *vectors[UNI20__KRYLOV_MOST_VECTORS];
} uni20__krylov_combine;

/* What the projected problems share. */
typedef struct uni20__krylov_projected {
    uni20__krylov_arrays arrays;
    uni20_dtype dtype;
    int columns, count;
    bool in_shared; /* the launch has shared memory for its square matrices */
    double tolerance;
} uni20__krylov_projected;

/* Finds the Ritz pairs. Unless `keep` is 0, it also cuts the projection down for a restart. */
typedef struct uni20__krylov_ritz {
    uni20__krylov_projected problem;
    bool hermitian;
    int keep; /* above `count`, and an even number below `columns` */
} uni20__krylov_ritz;

/* Advances an exponential, by `share` of the time that is left or by as much as is accurate. */
typedef struct uni20__krylov_advance {
    uni20__krylov_projected problem;
    uni20_c128 t;
    uni20__krylov_numbers factor; /* of t */
    bool conjugate;               /* the factor is */
    double share;                 /* 0 to let the tolerance decide */
    bool all_or_nothing;          /* the basis can still grow, so cover no mere part of the time */
} uni20__krylov_advance;

/* Each takes the struct of its name. So do the host's routines. */
typedef struct uni20__krylov_kernels {
    const void *extend[4], *combine, *ritz, *advance; /* `extend` by dtype, from UNI20_F32 on */
} uni20__krylov_kernels;

extern const uni20__krylov_kernels uni20__krylov_gpu;

void uni20__krylov_extend_host(const void *task);
void uni20__krylov_combine_host(const void *task);
void uni20__krylov_ritz_host(const void *task);
void uni20__krylov_advance_host(const void *task);

/* An odd distance between columns keeps a row's elements in different banks. */
UNI20_INLINE int uni20__krylov_pitch(int columns)
{
    return columns | 1;
}

UNI20__END_DECLS

#endif
