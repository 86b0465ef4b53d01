#include "plan/tile_sweep.h"

/* Distances in tiles, within which a neighbour still finds what the two share in the cache. */
enum {
    READ_REACH = 256,
    WRITE_REACH = 16
};

/* An operand's fastest axis that is still to be swept, and the length of its run up to there. */
typedef struct front {
    int axis; /* -1 if there is none */
    int64_t run;
} front;

static front find_front(const uni20__loop *loop, const uni20__tile_shape *shape, int operand,
                        uint64_t swept)
{
    int64_t run = 1;
    for (int i = 0; i < loop->rank; ++i) {
        const int axis = shape->orders[operand][i];
        if (shape->counts[axis] > 1 && !(swept >> axis & 1))
            return (front){axis, run * shape->lengths[axis]};
        run *= loop->axes[axis].extent;
    }
    return (front){-1, run};
}

static front find_shortest_front(const uni20__loop *loop, const uni20__tile_shape *shape,
                                 uint64_t swept)
{
    front shortest = find_front(loop, shape, 0, swept);
    for (int k = 1; k < loop->operands; ++k) {
        const front other = find_front(loop, shape, k, swept);
        shortest = other.run < shortest.run ? other : shortest;
    }
    return shortest;
}

/* An input's next axis along which the output's order would leave neighbours out of reach, or -1.
 */
static int find_distant_axis(const uni20__loop *loop, const uni20__tile_shape *shape)
{
    for (int k = 1; k < loop->operands; ++k) {
        const int axis = find_front(loop, shape, k, 0).axis;
        int64_t distance = 1;
        for (int i = 0; axis >= 0 && shape->orders[0][i] != axis; ++i)
            distance *= shape->counts[shape->orders[0][i]];
        if (distance > READ_REACH)
            return axis;
    }
    return -1;
}

/* The output's order is the best while the inputs' neighbours stay in reach. Failing that, the
 * output still leads unless it can afford to wait, and then the shortest run is lengthened next. */
int uni20__tile_sweep(uint8_t *sweep, const uni20__loop *loop, const uni20__tile_shape *shape)
{
    const int distant = find_distant_axis(loop, shape);
    int axis = find_front(loop, shape, 0, 0).axis;
    if (distant >= 0 && shape->counts[axis] > READ_REACH && shape->counts[distant] <= WRITE_REACH)
        axis = distant;
    int rank = 0;
    uint64_t swept = 0;
    while (axis >= 0) {
        sweep[rank++] = (uint8_t)axis;
        swept |= UINT64_C(1) << axis;
        axis = distant >= 0 ? find_shortest_front(loop, shape, swept).axis
                            : find_front(loop, shape, 0, swept).axis;
    }
    return rank;
}
