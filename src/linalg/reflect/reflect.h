/* Applies Householder reflectors to a list of matrices, in launches that do not grow with the list.
 */
#ifndef UNI20_LINALG_REFLECT_REFLECT_H
#define UNI20_LINALG_REFLECT_REFLECT_H

#include <uni20/device.h>
#include <uni20/dtype.h>

UNI20__BEGIN_DECLS

struct uni20__op;

/* c = H_0 ... H_(count-1) c, where H_j = I - tau[j] u u^H and c is rows x columns. As LAPACK's
 * geqr2 leaves it, u is zero above row j, one in row j, and column j of v below that; the rest of v
 * is not read. v, tau and c have the list's dtype. Any size may be zero, and count is at most rows.
 */
typedef struct uni20__reflect_job {
    const void *v, *tau;
    void *c;
    int64_t ldv, ldc;
    int64_t count, rows, columns;
    bool identity; /* c is not read: it starts as the first columns of the identity */
} uni20__reflect_job;

/* The bytes of workspace. Reads only the sizes, and smaller ones need no more. */
int64_t uni20__reflect_room(const uni20_device *device, uni20_dtype dtype,
                            const uni20__reflect_job *jobs, int64_t count);

/* What a job that has the GPU to itself takes for its rows below the square. Reads only the sizes.
 */
double uni20__reflect_tall_microseconds(const uni20_device *device, uni20_dtype dtype,
                                        const uni20__reflect_job *job);

/* `jobs` is on the host. No c may overlap a v, a tau or another c. */
uni20_status uni20__reflect(struct uni20__op *op, uni20_dtype dtype, const uni20__reflect_job *jobs,
                            int64_t count, char *workspace);

UNI20__END_DECLS

#endif
