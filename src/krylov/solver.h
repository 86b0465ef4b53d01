/* What the Krylov calls share: their checked arguments, the basis, and the steps that change it. */
#ifndef UNI20_KRYLOV_SOLVER_H
#define UNI20_KRYLOV_SOLVER_H

#include <uni20/config.h>

#include "krylov/task.h"
#include "ops/common/op.h"

/* A call's arguments as they were given. Each name is for messages. */
typedef struct uni20__krylov_call {
    int count;
    const uni20_tensor *starts, *outputs;
    const uni20_tensor *values, *residuals; /* `values` may be NULL */
    const char *starts_name, *outputs_name, *residuals_name;
    bool complex_results; /* even if the starts are real */
    uni20_operator h;
    const uni20_krylov_options *options;
} uni20__krylov_call;

/* It points into itself, and must not be moved. */
typedef struct uni20__solver {
    uni20__op op;
    const char *call;
    uni20_operator h;
    int count, excluded;
    uni20__placed starts[UNI20_MAX_KRYLOV_COUNT], outputs[UNI20_MAX_KRYLOV_COUNT];
    uni20__placed orthogonal[UNI20_MAX_KRYLOV_ORTHOGONAL];
    uni20__placed values, residuals; /* each has a NULL view if it is not wanted */
    char roles[2 * UNI20_MAX_KRYLOV_COUNT + UNI20_MAX_KRYLOV_ORTHOGONAL][24];

    int64_t size;      /* of a vector */
    int64_t max_steps; /* all of which are taken if there is no tolerance */
    double tolerance;  /* 0 with a fixed number of steps */
    int most_columns;  /* of the projection, before a restart */

    int64_t steps;
    int columns;
    int64_t strides[UNI20_MAX_RANK]; /* of every vector that we make */
    /* The excluded vectors and then the basis. Each is made when it is first needed. */
    uni20__own_view *vectors[UNI20__KRYLOV_MOST_VECTORS];
    uni20__own_view *memory; /* of the arrays, with the progress first */
    uni20__krylov_arrays arrays;
    int teams; /* that extend the basis */
} uni20__solver;

/* Enters the call, and checks everything. End the solver's op even if this fails. */
uni20_status uni20__solver_begin(uni20__solver *solver, const char *name, uni20_stream *stream,
                                 const uni20__krylov_call *call);

/* Begins the basis with the caller's starts, or begins it again with random vectors. */
uni20_status uni20__solver_start(uni20__solver *solver, bool random);

/* Applies the operator once, and adds a column to the projection. */
uni20_status uni20__solver_step(uni20__solver *solver);

static inline bool uni20__solver_is_full(const uni20__solver *solver)
{
    return solver->columns == solver->most_columns;
}

/* Whether no step can follow, since they are used up or the basis spans the whole space. */
static inline bool uni20__solver_is_spent(const uni20__solver *solver)
{
    return solver->steps >= solver->max_steps || solver->columns >= solver->size;
}

/* Steps until it is time to solve the projected problem. With a tolerance that is after a third
 * more columns, since solving it costs as much as several cheap steps. */
uni20_status uni20__solver_grow(uni20__solver *solver);

/* Launches one block on a task that begins with `problem`, which this fills in. The task has room
 * for `matrices` square matrices and two columns. `input` is NULL, or a tensor that it reads. */
uni20_status uni20__solver_project(uni20__solver *solver, uni20__launch *launch,
                                   uni20__krylov_projected *problem, int matrices,
                                   const uni20__placed *input);

/* Waits for the progress so far. */
uni20_status uni20__solver_fetch(uni20__solver *solver, uni20__krylov_progress *progress);

/* Replaces the basis by its first `keep` kept combinations, followed by the `count` vectors that
 * the operator has not yet been applied to. */
uni20_status uni20__solver_compress(uni20__solver *solver, int keep);

/* Writes the caller's outputs. */
uni20_status uni20__solver_deliver(uni20__solver *solver);

/* The caller's numbers, for a launch. */
uni20__krylov_numbers uni20__krylov_numbers_of(const uni20__placed *placed);

#if UNI20_WITH_CUDA
#define UNI20__KRYLOV_KERNEL(name) uni20__krylov_gpu.name
#else
#define UNI20__KRYLOV_KERNEL(name) NULL
#endif

#endif
