/* The SVD of A from the eigenvectors (v; u) of the Hermitian matrix (0 A^H; A 0), whose eigenvalues
 * are the singular values and their negatives. Nothing is squared, and singularity does no harm.
 *
 * Rounding mixes the vectors of s and -s by about eps / s, so the halves of the last ones are far
 * from orthonormal. A QR of each half mends that, and it changes A by only s times eps / s, since
 * every column is corrected against those of larger values. */
#include "linalg/factorize/attempt.h"

/* Orthonormalizes, into `half`, the rows from `first` on of the leading eigenvectors. */
static uni20_status take_half(const uni20__arena *arena, uni20__dense half, int first)
{
    uni20__operands qr = {.work = half, .left = half, .raw = arena->coefficients};
    qr.work.data = arena->work.data;
    const uni20__step pick = {
        .kind = UNI20__STEP_BACKWARDS, .out = qr.work, .x = arena->dilation, .first_row = first};
    const uni20_status status = uni20__arena_steps(arena, &pick, 1);
    return status ? status : uni20__orthonormalize(arena, &qr);
}

uni20_status uni20__dilation_run(const uni20__arena *arena)
{
    const int n = arena->a.columns, order = arena->dilation.rows;
    const uni20_dtype real = arena->raw.dtype;
    const uni20__operands eigh = {.left = arena->dilation, .raw = arena->eigenvalues};
    const uni20__step dilate = {.kind = UNI20__STEP_DILATE, .out = arena->dilation, .x = arena->a};
    const uni20__step pick = {.kind = UNI20__STEP_BACKWARDS,
                              .out = {arena->raw.data, real, 1, n},
                              .x = {arena->eigenvalues.data, real, 1, order}};
    uni20_status status = uni20__arena_steps(arena, &dilate, 1);
    if (!status)
        status = uni20__routine_run(NULL, arena, UNI20__HEEVD, &eigh);
    if (!status)
        status = uni20__arena_steps(arena, &pick, 1);
    if (!status)
        status = take_half(arena, arena->right, 0);
    return status ? status : take_half(arena, arena->left, n);
}
