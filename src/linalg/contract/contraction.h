/* A contraction as a list of modes, one for each label, and the steps from labels to launches. */
#ifndef UNI20_LINALG_CONTRACT_CONTRACTION_H
#define UNI20_LINALG_CONTRACT_CONTRACTION_H

#include "linalg/blas/gemm.h"
#include "linalg/contract/equation.h"
#include "linalg/contract/fused_params.h"
#include "linalg/contract/gather.h"
#include "ops/map/map.h"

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
    UNI20__ELEMENTWISE,
    UNI20__DOT, /* c is one long sum, which the reductions add up faster and more accurately */
    UNI20__FUSED,
    UNI20__BLAS,
    UNI20__GATHER
} uni20__contraction_method;

/* One way to do a contraction. Each `unsigned` here and below has a bit for each tensor. */
typedef struct uni20__contraction_choice {
    uni20__contraction_method method;
    unsigned packed; /* the operands that go through a temporary */
    double cost;     /* the estimated time in nanoseconds, packing included */
    int wide;        /* the input with the rows, for the library's own kernels */
    bool pointwise;  /* a thread of the fused kernel gives one element of c, and not all of a row */
    uni20__gather_shape shape;
} uni20__contraction_choice;

/* A plan. It holds no address, so it can be kept and copied, and suits any operands on its device
 * that have the same layouts, overlaps and kinds of scalar.
 *
 * With a real input, the product is taken in real numbers. The complex input and c then share one
 * more mode, the last, which leads from a real part to its imaginary part. */
typedef struct uni20__contraction {
    uni20_dtype dtype; /* of the arithmetic, and of the elements that strides count */
    unsigned in_parts; /* the operands that are complex although `dtype` is real */
    /* Real arithmetic cannot apply the scalars or the conjugation, or has no imaginary parts for c.
     * So the product is a plain one, and unpacking finishes it, in place unless c is packed. */
    bool unfinished;
    unsigned must_pack; /* c, if the unfinished product cannot take its place */
    uni20__machine machine;
    uni20__rates rates;
    bool on_gpu;
    bool reads_c, scales; /* beta is not known to be 0, and alpha not to be 1 */
    unsigned conjugated, on_device;
    unsigned overlapping;                        /* those that may overlap c, */
    unsigned identical;                          /* and those of them that are c itself */
    unsigned lone;                               /* the operands that have modes of their own */
    unsigned packed;                             /* those that `used` takes to be temporaries */
    int64_t offsets[UNI20__CONTRACTION_TENSORS]; /* in bytes, to where all modes are at zero */
    int mode_count;
    uni20__mode modes[2 * UNI20_MAX_RANK + 1]; /* once they are simplified, no extent is below 2 */
    uni20__contraction_choice choice;
    uni20__launch launch; /* of the library's own kernel */
    union {               /* all but the addresses and the scalars */
        uni20__product product;
        uni20__fused fused;
        struct {
            uni20__gather params;
            uni20__gather_join join;
        } gather;
    };
} uni20__contraction;

static inline int uni20__other_input(int input)
{
    return UNI20__A + UNI20__B - input;
}

/* The kind of the modes that only this input shares with c. */
static inline unsigned uni20__free_kind(int input)
{
    return UNI20__IN_C | 1U << input;
}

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

/* contract.c */

/* Refuses an input of another precision than c's, and a complex one for a real c. */
uni20_status uni20__contraction_check_dtype(const uni20__placed *c, const uni20__placed *input);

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

/* Counts the strides of the operands `in_parts` in real numbers, and adds the mode of their parts.
 */
void uni20__modes_take_apart(uni20__contraction *work);

/* That mode, or NULL. */
static inline const uni20__mode *uni20__parts_mode(const uni20__contraction *work)
{
    return work->in_parts & UNI20__DEPTH ? &work->modes[work->mode_count - 1] : NULL;
}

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

/* Whether one input is c itself, and the other is one small matrix for all of it. */
bool uni20__is_gate_in_place(const uni20__contraction *work);

/* The kind of c's fastest mode, or 0. */
unsigned uni20__fastest_kind(const uni20__contraction *work);

/* Sets `packed`, and makes the `used` strides the given ones. A packed operand's own modes get
 * none. */
void uni20__modes_reset(uni20__contraction *work, unsigned packed);

/* Lays the list's modes out in an operand without gaps, from `stride` on. Gives the next stride. */
int64_t uni20__modes_pack(const uni20__mode_list *list, int operand, int64_t stride);

/* uni20__modes_reset(), and then lays each packed operand out in the order that it has. */
void uni20__modes_pack_in_order(uni20__contraction *work, unsigned packed);

/* Each method has an offer, which sets a choice but for its method and the cost of packing, and may
 * change `packed` and the `used` strides; the cost is infinite if the method does not apply. Its
 * plan then follows `work->choice`. A launch is given the tensors, or their temporaries. */

/* gemm_plan.c */

void uni20__blas_offer(uni20__contraction_choice *choice, uni20__contraction *work);
void uni20__blas_plan(uni20__contraction *work);

/* fused.c */

void uni20__fused_offer(uni20__contraction_choice *choice, uni20__contraction *work);
void uni20__fused_plan(uni20__contraction *work);
uni20_status uni20__fused_launch(const uni20__op *op, const uni20__contraction *work,
                                 const uni20__contraction_operands *used);

/* gather.c */

/* Describes the contraction to the search, for a choice whose `packed` and `wide` are set. False if
 * it has too many axes. */
bool uni20__gather_pose(uni20__gather_problem *problem, uni20__contraction *work,
                        const uni20__contraction_choice *choice);

void uni20__gather_offer(uni20__contraction_choice *choice, uni20__contraction *work);
void uni20__gather_plan(uni20__contraction *work);

/* The bytes of the room that follows. */
int64_t uni20__gather_room_bytes(const uni20__contraction *work);

/* Makes room for the slices' sums or the host's boxes: a temporary, or else the stream's scratch.
 */
uni20_status uni20__gather_claim(uni20__op *op, const uni20__contraction *work,
                                 uni20__own_view **room);

uni20_status uni20__gather_launch(const uni20__op *op, const uni20__contraction *work,
                                  const uni20__contraction_operands *used,
                                  const uni20__own_view *room);

/* costs.c: estimates in nanoseconds */

/* An operand's bytes, without the modes of its own. */
double uni20__operand_bytes(const uni20__contraction *work, int operand);

/* To move each operand once, at the memory's full rate. */
double uni20__moving_cost(const uni20__contraction *work);

double uni20__packing_cost(const uni20__contraction *work, unsigned packed);
double uni20__blas_cost(const uni20__product *product, const uni20__contraction *work);

/* `threads` has the modes that neighbouring threads step through. */
double uni20__fused_cost(const uni20__contraction *work, const uni20__contraction_choice *choice,
                         const uni20__mode_list *threads);

/* choice.c */

/* A method's offer, complete. The modes are simplified, and there are terms. */
void uni20__contraction_offer(uni20__contraction_choice *choice, uni20__contraction *work,
                              uni20__contraction_method method);

/* The best offer. It depends on the modes, the flags and the machine, and not on any tensor. */
void uni20__contraction_choose(uni20__contraction_choice *choice, uni20__contraction *work);

/* contract_plan.c */

/* Completes a plan whose modes are bound. */
void uni20__contraction_plan(uni20__contraction *work, const uni20__contraction_operands *operands);

/* arguments.c */

/* The addresses, conjugations and scalars for the library's own kernels: c, the wide input and the
 * other. */
uni20__map_arguments uni20__contraction_arguments(const uni20__contraction *work,
                                                  const uni20__contraction_operands *used);

void uni20__list_scalars(uni20__range_sink *sink, const uni20__contraction_operands *used);

/* combination.c */

/* An elementwise job, and the scalars that it points to. */
typedef struct uni20__combination {
    uni20__map_job job;
    uni20_c128 scalars[2];
} uni20__combination;

/* Describes c = alpha x + beta c, with the scalars of `with`. A complex c may have a real x. */
void uni20__combination_describe(uni20__combination *made, const uni20__placed *c,
                                 const uni20__placed *x, const uni20__contraction_operands *with);

/* contract_run.c */

/* Claims the operands, makes the temporaries and leases. It then packs, multiplies and unpacks. */
uni20_status uni20__contraction_perform(uni20__op *op, const uni20__contraction *plan,
                                        const uni20__contraction_operands *operands);

/* The bytes of the temporaries that a run makes for operands and sums. */
int64_t uni20__contraction_temporary_bytes(const uni20__contraction *plan);

#endif
