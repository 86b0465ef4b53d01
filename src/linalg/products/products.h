/* A list of matrix products of any sizes, in one launch for each size of tile. */
#ifndef UNI20_LINALG_PRODUCTS_PRODUCTS_H
#define UNI20_LINALG_PRODUCTS_PRODUCTS_H

#include <uni20/device.h>
#include <uni20/dtype.h>

UNI20__BEGIN_DECLS

struct uni20__op;

/* Element (i, j) is at data + i strides[0] + j strides[1], counted in elements. So a column-major
 * matrix has the strides {1, ld}, and its transpose {ld, 1}. */
typedef struct uni20__products_matrix {
    union {
        const void *data;
        int64_t offset; /* in a plan, which gets its buffers later: bytes from the buffer's start */
    };
    int64_t strides[2];
} uni20__products_matrix;

/* c = alpha a b + beta c, where c is m x n and a is m x k. Any extent may be zero. If beta is zero,
 * c is not read. No c may overlap another matrix of the list. */
typedef struct uni20__products_job {
    UNI20__ALIGNAS(16) uni20__products_matrix c;
    uni20__products_matrix a, b;
    int64_t m, n, k;
    double alpha, beta;
    bool conjugate_a, conjugate_b;
} uni20__products_job;

/* The bytes of workspace. Reads only m and n. */
int64_t uni20__products_room(const uni20_device *device, uni20_dtype dtype,
                             const uni20__products_job *jobs, int64_t count);

/* `jobs` is on the host. */
uni20_status uni20__products(struct uni20__op *op, uni20_dtype dtype,
                             const uni20__products_job *jobs, int64_t count, char *workspace);

UNI20__END_DECLS

#endif
