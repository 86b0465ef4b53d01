/* A plan of products, and the steps that make one. */
#ifndef UNI20_LINALG_RAGGED_GEMM_GEMM_PLAN_H
#define UNI20_LINALG_RAGGED_GEMM_GEMM_PLAN_H

#include "linalg/blas/gemm.h"
#include "linalg/products/cut.h"
#include "ragged/plan.h"

/* The lists. */
enum {
    UNI20__GEMM_C,
    UNI20__GEMM_A,
    UNI20__GEMM_B,
    UNI20__GEMM_LISTS
};

/* A term that BLAS takes. A run supplies the product's addresses, and multiplies its alpha. */
typedef struct uni20__gemm_call {
    uni20__product product;
    int64_t offsets[UNI20__GEMM_LISTS];
    bool first; /* of its output, so that beta applies */
} uni20__gemm_call;

/* A plan's `detail`. Every output has tiles, since BLAS is not given scalars that are on the
 * device. */
typedef struct uni20__gemm_products {
    uni20__products_table table;
    uni20__products_cut own, in_place_of_calls;
    int64_t call_count;
    uni20__gemm_call calls[];
} uni20__gemm_products;

/* An output block that has elements, while its plan is made. */
typedef struct uni20__gemm_output {
    const uni20__block *block;
    const uni20__block *const *terms; /* its rows, but for those whose a has no elements */
    double depth;                     /* of all its terms */
    uint32_t term_count;
    bool by_blas;
} uni20__gemm_output;

extern const uni20__plan_kind uni20__product_plans;

/* gemm_schedule.c */

/* Sets each output's `by_blas`. */
uni20_status uni20__gemm_schedule(uni20__gemm_output *outputs, int64_t count, const uni20__op *op);

/* gemm_table.c */

/* A row's term, without addresses and scalars. */
uni20__product uni20__gemm_product_of(const uni20__block *row);

/* Sets the plan's products, and stores their table. */
uni20_status uni20__gemm_build_table(uni20__draft *draft, const uni20__gemm_output *outputs,
                                     int64_t count);

#endif
