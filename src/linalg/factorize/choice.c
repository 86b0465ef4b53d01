/* Which routines to try for a problem. */
#include "linalg/factorize/attempt.h"

enum {
    LARGEST_FOR_JACOBI = 64,    /* on a GPU, gesvdp is the faster above this k */
    LARGEST_FOR_DILATION = 8192 /* of m + n; its memory is four times the matrix's, or more */
};

/* The dilation's cost grows with the cube of the longer side. */
static void add_dilation(uni20__choice *choice, const uni20__factor_problem *problem)
{
    const int64_t order = problem->m + problem->n;
    choice->dilates = order <= 3 * problem->k && order <= LARGEST_FOR_DILATION;
    if (choice->dilates)
        choice->routines[choice->count++] = UNI20__DILATION;
}

static uni20__choice choose_automatically(const uni20__factor_problem *problem, bool on_gpu)
{
    const uni20__routine fastest = !on_gpu                            ? UNI20__GESDD
                                   : problem->k <= LARGEST_FOR_JACOBI ? UNI20__JACOBI
                                                                      : UNI20__GESVDP;
    /* A matrix that is worth truncating is often singular to working precision, and gesvdp perturbs
     * those. Starting with the dilation costs less than coming to it after a failure. */
    const bool dilation_first = fastest == UNI20__GESVDP && problem->kind == UNI20__SVD_TRUNCATED;
    uni20__choice choice = {0};
    if (dilation_first)
        add_dilation(&choice, problem);
    choice.routines[choice.count++] = fastest;
    /* Without vectors, gesvd is cheap. */
    if (!dilation_first && problem->kind != UNI20__SVD_VALUES)
        add_dilation(&choice, problem);
    choice.routines[choice.count++] = UNI20__GESVD;
    return choice;
}

uni20__choice uni20__routines_choose(const uni20__factor_problem *problem, bool on_gpu)
{
    static const uni20__routine named[] = {[UNI20_SVD_QR] = UNI20__GESVD,
                                           [UNI20_SVD_JACOBI] = UNI20__JACOBI,
                                           [UNI20_SVD_POLAR] = UNI20__GESVDP,
                                           [UNI20_SVD_DIVIDE] = UNI20__GESDD};
    if (problem->kind == UNI20__EIGH)
        return (uni20__choice){.count = 1, .routines = {UNI20__HEEVD}};
    if (problem->kind == UNI20__QR)
        return (uni20__choice){.count = 1, .routines = {UNI20__GEQRF}};
    /* On a GPU, divide and conquer is the library's own, and has given the matrix up. */
    if (problem->driver != UNI20_SVD_AUTO && !(on_gpu && problem->driver == UNI20_SVD_DIVIDE))
        return (uni20__choice){.count = 1, .routines = {named[problem->driver]}};
    return choose_automatically(problem, on_gpu);
}
