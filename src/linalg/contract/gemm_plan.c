/* A contraction as one strided batched product. Each operand is used as it lies, or is packed into
 * a temporary whose layout we choose; of the eight ways, the cheapest that BLAS can take wins. */
#include <string.h>

#include "linalg/contract/contraction.h"

enum {
    /* Rows or columns that the strides cut in two become a batch of smaller products, if those
     * still fill BLAS's tiles. */
    LEAST_PIECE = 128,
    WAYS = 1 << UNI20__CONTRACTION_OPERANDS
};

/* The modes behind each index of the product. */
typedef struct indices {
    uni20__mode_list rows, columns, depth, batch;
} indices;

/* Sorts a kind's modes by an operand that stays as it lies, and merges them into `axes`. */
static int gather(uni20__loop_axis *axes, uni20__mode_list *list, uni20__contraction *work,
                  unsigned kind)
{
    const unsigned direct = kind & ~work->packed;
    uni20__modes_of_kind(list, work, kind, __builtin_ctz(direct ? direct : kind));
    return uni20__modes_merge(axes, list, direct);
}

/* Moves the modes of one of a list's two axes to the batch: the first if `outer_stays`, else the
 * second. */
static bool split(uni20__mode_list *list, uni20__mode_list *batch, int64_t inner_extent,
                  bool outer_stays)
{
    int cut = 0;
    for (int64_t size = 1; size < inner_extent; ++cut)
        size *= list->modes[cut]->extent;
    batch->count = outer_stays ? cut : list->count - cut;
    memcpy(batch->modes, list->modes + (outer_stays ? 0 : cut),
           (size_t)batch->count * sizeof *batch->modes);
    list->count -= batch->count;
    memmove(list->modes, list->modes + (outer_stays ? cut : 0),
            (size_t)list->count * sizeof *list->modes);
    return uni20__modes_size(list) >= LEAST_PIECE;
}

/* Whether the kind's modes make one axis; or two, of which an empty `batch`, if given, can take
 * one. */
static bool gather_index(uni20__mode_list *list, uni20__mode_list *batch, uni20__contraction *work,
                         unsigned kind, bool outer_stays)
{
    uni20__loop_axis axes[UNI20_MAX_RANK];
    const int count = gather(axes, list, work, kind);
    return count <= 1 || (count == 2 && batch && batch->count == 0 &&
                          split(list, batch, axes[0].extent, outer_stays));
}

static bool assign(indices *of, uni20__contraction *work, bool outer_stays)
{
    return gather_index(&of->depth, NULL, work, UNI20__DEPTH, outer_stays) &&
           gather_index(&of->batch, NULL, work, UNI20__BATCH, outer_stays) &&
           gather_index(&of->rows, &of->batch, work, UNI20__ROWS, outer_stays) &&
           gather_index(&of->columns, &of->batch, work, UNI20__COLUMNS, outer_stays);
}

static int64_t stride_of(const uni20__mode_list *list, int operand)
{
    return list->count > 0 ? list->modes[0]->used[operand] : 0;
}

/* Packing also conjugates. */
static uni20__matrix lay_out(const uni20__contraction *work, int operand,
                             const uni20__mode_list *rows, const uni20__mode_list *columns,
                             const uni20__mode_list *batch, bool row_major)
{
    const bool packed = work->packed >> operand & 1;
    if (packed) {
        const int64_t line = uni20__modes_pack(row_major ? columns : rows, operand, 1);
        const int64_t matrix = uni20__modes_pack(row_major ? rows : columns, operand, line);
        (void)uni20__modes_pack(batch, operand, matrix);
    }
    return (uni20__matrix){.row_stride = stride_of(rows, operand),
                           .column_stride = stride_of(columns, operand),
                           .batch_stride = stride_of(batch, operand),
                           .conjugate = !packed && work->conjugated >> operand & 1};
}

static bool fits(uni20__product *product, const uni20__contraction *work, const indices *of,
                 bool row_major)
{
    *product = (uni20__product){
        .dtype = work->dtype,
        .m = uni20__modes_size(&of->rows),
        .n = uni20__modes_size(&of->columns),
        .k = uni20__modes_size(&of->depth),
        .batch = uni20__modes_size(&of->batch),
        .c = lay_out(work, UNI20__C, &of->rows, &of->columns, &of->batch, row_major),
        .a = lay_out(work, UNI20__A, &of->rows, &of->depth, &of->batch, row_major),
        .b = lay_out(work, UNI20__B, &of->depth, &of->columns, &of->batch, row_major),
    };
    /* Unpacking can finish a product only if it lies as complex numbers do. */
    const uni20__mode *parts = uni20__parts_mode(work);
    return uni20__gemm_fits(product) && !(work->unfinished && parts && parts->used[UNI20__C] != 1);
}

/* Packed operands lie as c does, so that BLAS transposes nothing. The other order can spare an
 * input its conjugation. */
static bool try_packing(uni20__product *product, uni20__contraction *work, unsigned packed)
{
    const bool row_major = uni20__fastest_kind(work) == UNI20__COLUMNS;
    indices of;
    uni20__modes_reset(work, packed);
    for (int outer_stays = 0; outer_stays < 2; ++outer_stays)
        if (assign(&of, work, outer_stays) &&
            (fits(product, work, &of, row_major) || fits(product, work, &of, !row_major)))
            return true;
    return false;
}

/* BLAS takes its scalars from the host, and must not write what it reads. */
static bool is_allowed(const uni20__contraction *work, unsigned packed)
{
    if ((work->lone | work->must_pack) & ~packed)
        return false;
    return packed & UNI20__IN_C || (!(work->overlapping & UNI20__DEPTH & ~packed) &&
                                    (!work->on_device || work->unfinished));
}

/* Between equals an input goes first, since unpacking may have to read c too. */
static double cost_of(const uni20__contraction *work, unsigned packed)
{
    double cost = packed & UNI20__IN_C ? 0.5 : 0;
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k)
        cost += packed >> k & 1 ? (double)uni20__operand_size(work, k) : 0;
    return cost;
}

/* Packing all three always fits. */
void uni20__blas_offer(uni20__contraction_choice *choice, uni20__contraction *work)
{
    uni20__product product = {0}, trial;
    unsigned best = WAYS - 1;
    for (unsigned packed = 0; packed < WAYS - 1 && best != 0; ++packed) {
        if (is_allowed(work, packed) && cost_of(work, packed) < cost_of(work, best) &&
            try_packing(&trial, work, packed)) {
            best = packed;
            product = trial;
        }
    }
    if (best == WAYS - 1)
        (void)try_packing(&product, work, best);
    choice->packed = best;
    choice->cost = uni20__blas_cost(&product, work);
}

void uni20__blas_plan(uni20__contraction *work)
{
    (void)try_packing(&work->product, work, work->choice.packed);
}
