#include "plan/tile_layout.h"

enum {
    BANK_ROW_BYTES = 128 /* what shared memory serves at once, if no bank is asked twice */
};

/* The operand whose order the layout takes: the first that disagrees with operand 0, since those
 * that agree with it gain from the same padding as it does. */
static int pick_model(const uni20__loop *loop, const uni20__tile_shape *shape)
{
    for (int k = 1; k < loop->operands; ++k)
        if (shape->distinct[k])
            return k;
    return loop->operands > 1 ? 1 : 0;
}

/* How many indices of each axis the first `banks` threads take, in operand 0's order. */
static void count_readers(int *readers, const uni20__loop *loop, const uni20__tile_shape *shape,
                          int banks)
{
    for (int i = 0; i < loop->rank; ++i) {
        const int axis = shape->orders[0][i];
        readers[axis] = shape->lengths[axis] < banks ? shape->lengths[axis] : banks;
        banks = (banks + readers[axis] - 1) / readers[axis];
    }
}

/* The set of banks that `count` copies of the set `used` take, each `stride` further on. */
static uint32_t spread(uint32_t used, int stride, int count, int banks)
{
    uint64_t all = 0;
    for (int i = 0; i < count; ++i)
        all |= (uint64_t)used << (i * stride & (banks - 1));
    return (uint32_t)((all | all >> banks) & ((UINT64_C(1) << banks) - 1));
}

/* The stride from `least` to `most` that spreads the readers over the most banks. */
static int pick_stride(uint32_t used, int count, int banks, int least, int most)
{
    const int ideal = __builtin_popcount(used) * count;
    int best = least, reach = 0;
    for (int stride = least; stride <= most && stride < least + banks; ++stride) {
        const int reached = __builtin_popcount(spread(used, stride, count, banks));
        if (reached > reach) {
            best = stride;
            reach = reached;
        }
        if (reach == ideal || reach == banks)
            break;
    }
    return best;
}

void uni20__tile_layout_init(uni20__tile_layout *layout, const uni20__loop *loop,
                             const uni20__tile_shape *shape)
{
    const int model = pick_model(loop, shape);
    const uint8_t *order = shape->orders[model];
    const int banks = BANK_ROW_BYTES / loop->element_sizes[model];
    int readers[UNI20_MAX_RANK];
    count_readers(readers, loop, shape, banks);
    uint32_t used = 1;
    int size = 1, unpadded = 1;
    for (int i = 0; i < loop->rank; ++i) {
        const int axis = order[i];
        if (readers[axis] > 1) {
            size = pick_stride(used, readers[axis], banks, size, unpadded + unpadded / 4);
            used = spread(used, size, readers[axis], banks);
        }
        layout->places[axis] = size;
        size *= shape->lengths[axis];
        unpadded *= shape->lengths[axis];
    }
    layout->size = size;
}
