/* A plan of products, and the steps that make one. */
#ifndef UNI20_LINALG_RAGGED_GEMM_GEMM_PLAN_H
#define UNI20_LINALG_RAGGED_GEMM_GEMM_PLAN_H

#include "linalg/blas/gemm.h"
#include "linalg/ragged_gemm/gemm_tiles.h"
#include "ragged/plan.h"

/* The lists. */
enum {
    UNI20__GEMM_C,
    UNI20__GEMM_A,
    UNI20__GEMM_B,
    UNI20__GEMM_LISTS
};

/* A term that BLAS takes. A run supplies the product's addresses and scalars. */
typedef struct uni20__gemm_call {
    uni20__product product;
    int64_t offsets[UNI20__GEMM_LISTS];
    bool first; /* of its output, so that beta applies */
} uni20__gemm_call;

/* A plan's `detail`. Every output has tiles, since BLAS is not given scalars that are on the
 * device. */
typedef struct uni20__gemm_products {
    const uni20__gemm_tile *tiles;
    const uni20__gemm_term *terms;
    uint32_t tile_count;
    uint32_t blas_tiles; /* the first ones, for which the calls can stand in */
    int64_t call_count;
    uni20__gemm_call calls[];
} uni20__gemm_products;

/* An output block that has elements, while its plan is made. */
typedef struct uni20__gemm_output {
    const uni20__block *block;
    const uni20__block *const *terms; /* its rows, but for those of depth 0 */
    int64_t term_count;
    double depth; /* of all its terms */
    bool fits;    /* BLAS can take each term, and there is one */
    bool by_blas;
} uni20__gemm_output;

extern const uni20__plan_kind uni20__product_plans;

/* gemm_schedule.c */

/* Sets each output's `by_blas`, and sorts them: those first, and then the deepest. */
void uni20__gemm_schedule(uni20__gemm_output *outputs, int64_t count, const uni20__op *op);

/* The edge of the tiles, once the outputs are scheduled. */
int uni20__gemm_choose_edge(const uni20__gemm_output *outputs, int64_t count, const uni20__op *op);

int64_t uni20__gemm_count_tiles(const uni20__gemm_output *output, int edge);

/* gemm_table.c */

/* A row's term, without addresses and scalars. */
uni20__product uni20__gemm_product_of(const uni20__block *row);

/* Sets the plan's products, and stores their table. */
uni20_status uni20__gemm_build_table(uni20__draft *draft, const uni20__gemm_output *outputs,
                                     int64_t count);

#endif
