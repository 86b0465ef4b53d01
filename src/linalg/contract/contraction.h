/* A contraction as a list of modes, one for each label, and the steps from labels to launches. */
#ifndef UNI20_LINALG_CONTRACT_CONTRACTION_H
#define UNI20_LINALG_CONTRACT_CONTRACTION_H

#include "linalg/blas/gemm.h"
#include "linalg/contract/equation.h"
#include "linalg/contract/fused_params.h"

/* A contraction's tensors. */
enum {
    UNI20__C,
    UNI20__A,
    UNI20__B,
    UNI20__ALPHA,
    UNI20__BETA,
    UNI20__CONTRACTION_TENSORS,
    UNI20__CONTRACTION_OPERANDS = UNI20__ALPHA
};

/* Sets of operands, and so the kinds of mode. One that is in a or b alone is summed, and one that
 * is in c alone repeats the result. */
enum {
    UNI20__IN_C = 1 << UNI20__C,
    UNI20__IN_A = 1 << UNI20__A,
    UNI20__IN_B = 1 << UNI20__B,
    UNI20__ROWS = UNI20__IN_C | UNI20__IN_A,
    UNI20__COLUMNS = UNI20__IN_C | UNI20__IN_B,
    UNI20__DEPTH = UNI20__IN_A | UNI20__IN_B,
    UNI20__BATCH = UNI20__IN_C | UNI20__IN_A | UNI20__IN_B
};

/* Strides are in elements, and zero in an operand that lacks the mode. */
typedef struct uni20__mode {
    int64_t extent;
    int64_t given[UNI20__CONTRACTION_OPERANDS]; /* in the caller's operands */
    int64_t used[UNI20__CONTRACTION_OPERANDS];  /* in what the product reads and writes */
    unsigned in;
} uni20__mode;

/* A call's checked tensors and scalars. A scalar on the host has no view. */
typedef struct uni20__contraction_operands {
    uni20__placed tensors[UNI20__CONTRACTION_TENSORS];
    uni20_scalar alpha, beta;
} uni20__contraction_operands;

typedef enum uni20__contraction_method {
    UNI20__NOTHING, /* c is empty, or stays as it is */
    UNI20__SCALING, /* there are no terms, so the fused kernel only scales c */
    UNI20__FUSED,
    UNI20__DOT, /* c is one long sum, which the reductions add up faster and more accurately */
    UNI20__BLAS
} uni20__contraction_method;

typedef struct uni20__fused_choice {
    int wide;       /* the input that a thread keeps in registers */
    bool pointwise; /* a thread gives one element of c, and not all of a row */
} uni20__fused_choice;

/* A plan. It holds no address, and suits any operands that have the same layouts, overlaps and
 * kinds of scalar. Each `unsigned` has a bit for each tensor. */
typedef struct uni20__contraction {
    uni20_dtype dtype;
    bool on_gpu;
    unsigned conjugated, on_device;
    unsigned overlapping;                        /* those that may overlap c, */
    unsigned identical;                          /* and those of them that are c itself */
    unsigned lone;                               /* the operands that have modes of their own */
    unsigned packed;                             /* those that go through a temporary */
    int64_t offsets[UNI20__CONTRACTION_TENSORS]; /* in bytes, to where all modes are at zero */
    int mode_count;
    uni20__mode modes[2 * UNI20_MAX_RANK]; /* once they are simplified, no extent is below 2 */
    uni20__contraction_method method;
    union { /* all but the addresses and the scalars */
        uni20__product product;
        struct {
            uni20__fused_choice choice;
            uni20__fused params;
            uni20__launch launch;
        } fused;
    };
} uni20__contraction;

static inline bool uni20__scalar_is_one(const uni20_scalar *scalar)
{
    return !scalar->on_device && scalar->re == 1 && scalar->im == 0;
}

/* Stores the two numbers as an array of the dtype. */
static inline void uni20__contraction_scalars(void *array, uni20_dtype dtype,
                                              const uni20_scalar *alpha, const uni20_scalar *beta)
{
    uni20__element_set(array, dtype, alpha->re, alpha->im);
    uni20__element_set((char *)array + uni20__dtype_size(dtype), dtype, beta->re, beta->im);
}

/* labels.c */

/* Sets the modes from a bound equation of two inputs. */
void uni20__modes_bind(uni20__contraction *work, const uni20__placed *tensors,
                       const uni20__equation *equation);

/* modes.c */

/* Some of a contraction's modes, the fastest first. */
typedef struct uni20__mode_list {
    int count;
    uni20__mode *modes[UNI20_MAX_RANK];
} uni20__mode_list;

/* Drops the modes of extent 1, takes an input out of those that it is broadcast along, and turns
 * them to rise in c, or else in a. No operand is empty. */
void uni20__modes_simplify(uni20__contraction *work);

/* Leaves only c = beta c, for a product that has no terms. */
void uni20__modes_drop_inputs(uni20__contraction *work);

/* Lists the modes that are in all of `with` and in none of `without`, in the order of the `given`
 * strides of the operand `lead`. */
void uni20__modes_select(uni20__mode_list *list, uni20__contraction *work, unsigned with,
                         unsigned without, int lead);

/* The same for the modes of one kind. */
static inline void uni20__modes_of_kind(uni20__mode_list *list, uni20__contraction *work,
                                        unsigned kind, int lead)
{
    uni20__modes_select(list, work, kind, UNI20__BATCH & ~kind, lead);
}

/* Merges the listed modes that the operands with a bit in `operands` step through as one, by their
 * `used` strides. Gives the number of axes. */
int uni20__modes_merge(uni20__loop_axis *axes, const uni20__mode_list *list, unsigned operands);

/* The number of indices. */
int64_t uni20__modes_size(const uni20__mode_list *list);
int64_t uni20__kind_size(const uni20__contraction *work, unsigned kind);

/* An operand's elements, without the modes of its own. */
int64_t uni20__operand_size(const uni20__contraction *work, int operand);

/* The kind of c's fastest mode, or 0. */
unsigned uni20__fastest_kind(const uni20__contraction *work);

/* Sets `packed`, and makes the `used` strides the given ones. A packed operand's own modes get
 * none. */
void uni20__modes_reset(uni20__contraction *work, unsigned packed);

/* Lays the list's modes out in an operand without gaps, from `stride` on. Gives the next stride. */
int64_t uni20__modes_pack(const uni20__mode_list *list, int operand, int64_t stride);

/* gemm_plan.c */

/* The operands that BLAS would need packed, moving the fewest bytes. */
unsigned uni20__blas_packing(uni20__contraction *work);

/* Sets `packed` to those, and the `used` strides and the product to suit. */
void uni20__blas_plan(uni20__contraction *work, unsigned packed);

/* fused.c */

/* Whether our own kernels beat a BLAS that needs these operands packed. */
bool uni20__fused_choose(uni20__fused_choice *choice, const uni20__contraction *work,
                         unsigned blas_packed);

/* Sets `packed`, the `used` strides and `fused`. The method is set already. */
void uni20__fused_plan(uni20__contraction *work, uni20__fused_choice choice);

/* `used` has the tensors, or their temporaries. */
uni20_status uni20__fused_launch(const uni20__op *op, const uni20__contraction *work,
                                 const uni20__contraction_operands *used);

/* contract_plan.c */

/* Completes a plan whose modes are bound. */
void uni20__contraction_plan(uni20__contraction *work, const uni20__contraction_operands *operands);

/* contract_run.c */

/* One run of a plan. It points into itself, so it must not be moved. */
typedef struct uni20__contraction_run {
    const uni20__contraction *plan;
    uni20__contraction_operands used; /* each tensor, or its temporary */
    /* A packed tensor as the caller gave it, with an axis for each mode. */
    uni20__own_view given[UNI20__CONTRACTION_TENSORS];
    uint64_t summed_axes[UNI20__CONTRACTION_TENSORS];
} uni20__contraction_run;

/* Claims the operands, and makes the temporaries. */
uni20_status uni20__contraction_claim(uni20__op *op, uni20__contraction_run *run,
                                      const uni20__contraction *plan,
                                      const uni20__contraction_operands *operands);

/* Packs, multiplies and unpacks, under the op's lease. */
uni20_status uni20__contraction_launch(uni20__op *op, const uni20__contraction_run *run);

#endif
