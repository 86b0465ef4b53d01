/* What the kernels and the host loop that apply reflectors are given.
 *
 * The reflectors are taken in panels. With the panel's vectors as the columns of V, their product
 * is I - V T V^H, where T is upper triangular. One kernel finds every T, and a second applies all
 * the panels of a job to each slab of its columns.
 *
 * Tall matrices have too few panels and slabs to fill a GPU, so several CUDA blocks share the rows
 * of each. Such a block stops whenever a sum over the rows is needed, and leaves its part of that
 * sum for the next launch. */
#ifndef UNI20_LINALG_REFLECT_PARAMS_H
#define UNI20_LINALG_REFLECT_PARAMS_H

#include "linalg/reflect/reflect.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__REFLECT_SLAB = 16,         /* columns */
    UNI20__REFLECT_PANEL_BYTES = 256, /* of one row of a panel, in double precision */
    UNI20__REFLECT_MOST_WARPS = 8,
    /* Each warp needs this much dynamic shared memory. */
    UNI20__REFLECT_WARP_BYTES = UNI20__REFLECT_SLAB * UNI20__REFLECT_PANEL_BYTES,
    /* A CUDA block that shares its rows needs this much for its parts of sums. */
    UNI20__REFLECT_PART_BYTES = 2 * UNI20__REFLECT_WARP_BYTES
};

typedef struct uni20__reflect_entry {
    uni20__reflect_job job;
    void *factors; /* the upper triangle of each panel's T, column after column */
} uni20__reflect_entry;

/* The panel or slab of one CUDA block. Those that share one are consecutive, and come before all
 * that do not. */
typedef struct uni20__reflect_task {
    UNI20__ALIGNAS(16) uint32_t entry;
    uint32_t index;
    uint32_t sharer, sharers;
} uni20__reflect_task;

typedef struct uni20__reflect_params {
    const uni20__reflect_entry *entries;
    const uni20__reflect_task *tasks;
    char *parts;
    int64_t count; /* of entries */
    int64_t step;  /* how many launches of this kernel came before */
} uni20__reflect_params;

UNI20_INLINE int64_t uni20__reflect_triangle(int64_t side)
{
    return side * (side + 1) / 2;
}

/* By dtype. The kernels exist only in a build with CUDA. */
extern const void *const uni20__reflect_factor_kernels[], *const uni20__reflect_apply_kernels[];
extern void (*const uni20__reflect_routines[])(const void *params);

UNI20__END_DECLS

#endif
