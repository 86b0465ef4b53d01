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

/* How many modes, from `first` on, the operands step through as one. */
static int run_length(const uni20__mode_list *list, int first, unsigned operands)
{
    int end = first + 1;
    for (; end < list->count; ++end) {
        const uni20__mode *inner = list->modes[end - 1], *outer = list->modes[end];
        for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k)
            if (operands >> k & 1 && outer->given[k] != inner->given[k] * inner->extent)
                return end - first;
    }
    return list->count - first;
}

/* Sorts a kind's modes by an operand that stays as it lies. Gives the length of their first run. */
static int gather(uni20__mode_list *list, uni20__contraction *work, unsigned kind, unsigned packed)
{
    const unsigned direct = kind & ~packed;
    uni20__modes_of_kind(list, work, kind, __builtin_ctz(direct ? direct : kind));
    return run_length(list, 0, direct);
}

/* Moves one of a list's two runs to the batch: the first if `outer_stays`, else the second. */
static bool split(uni20__mode_list *list, uni20__mode_list *batch, int cut, unsigned direct,
                  bool outer_stays)
{
    const int rest = list->count - cut;
    if (batch->count > 0 || run_length(list, cut, direct) < rest)
        return false;
    batch->count = outer_stays ? cut : rest;
    memcpy(batch->modes, list->modes + (outer_stays ? 0 : cut),
           (size_t)batch->count * sizeof *batch->modes);
    list->count -= batch->count;
    memmove(list->modes, list->modes + (outer_stays ? cut : 0),
            (size_t)list->count * sizeof *list->modes);
    return uni20__modes_size(list) >= LEAST_PIECE;
}

static bool gather_whole(uni20__mode_list *list, uni20__contraction *work, unsigned kind,
                         unsigned packed)
{
    const int run = gather(list, work, kind, packed);
    return run == list->count;
}

static bool gather_free(uni20__mode_list *list, uni20__mode_list *batch, uni20__contraction *work,
                        unsigned kind, unsigned packed, bool outer_stays)
{
    const int run = gather(list, work, kind, packed);
    return run == list->count || split(list, batch, run, kind & ~packed, outer_stays);
}

static bool assign(indices *of, uni20__contraction *work, unsigned packed, bool outer_stays)
{
    return gather_whole(&of->depth, work, UNI20__DEPTH, packed) &&
           gather_whole(&of->batch, work, UNI20__BATCH, packed) &&
           gather_free(&of->rows, &of->batch, work, UNI20__ROWS, packed, outer_stays) &&
           gather_free(&of->columns, &of->batch, work, UNI20__COLUMNS, packed, outer_stays);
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
                           .conjugate = !packed && work->tensors[operand].view->conjugate};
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
    return uni20__gemm_fits(product);
}

/* Packed operands lie as c does, so that BLAS transposes nothing. The other order can spare an
 * input its conjugation. */
static bool try_packing(uni20__product *product, uni20__contraction *work, unsigned packed)
{
    const bool row_major = uni20__fastest_kind(work) == UNI20__COLUMNS;
    indices of;
    uni20__modes_reset(work, packed);
    for (int outer_stays = 0; outer_stays < 2; ++outer_stays)
        if (assign(&of, work, packed, outer_stays) &&
            (fits(product, work, &of, row_major) || fits(product, work, &of, !row_major)))
            return true;
    return false;
}

/* BLAS takes its scalars from the host, and must not write what it reads. */
static bool is_allowed(const uni20__contraction *work, unsigned packed)
{
    if (work->lone & ~packed)
        return false;
    return packed & UNI20__IN_C || (!(work->overlapping & UNI20__DEPTH & ~packed) &&
                                    !work->alpha.on_device && !work->beta.on_device);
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
void uni20__gemm_plan(uni20__product *product, uni20__contraction *work)
{
    if (is_allowed(work, 0) && try_packing(product, work, 0))
        return;
    unsigned best = WAYS - 1;
    for (unsigned packed = 1; packed < WAYS - 1; ++packed)
        if (is_allowed(work, packed) && cost_of(work, packed) < cost_of(work, best) &&
            try_packing(product, work, packed))
            best = packed;
    (void)try_packing(product, work, best);
}
