/* Chooses the box that a loop is cut into, so that every operand moves in long runs. */
#ifndef UNI20_TENSOR_TILE_SHAPE_H
#define UNI20_TENSOR_TILE_SHAPE_H

#include <uni20/kernel/divisor.h>
#include <uni20/kernel/loop.h>

typedef struct uni20__tile_shape {
    int volume;                                          /* the product of the lengths */
    int lengths[UNI20_MAX_RANK];                         /* along each of the loop's axes */
    int64_t counts[UNI20_MAX_RANK];                      /* of tiles along each axis */
    uint8_t orders[UNI20__MAX_OPERANDS][UNI20_MAX_RANK]; /* as uni20__loop_order() gives them */
    bool distinct[UNI20__MAX_OPERANDS];                  /* no earlier operand has this order */
} uni20__tile_shape;

/* Gives a tile of at most `capacity` elements, a power of two, for a loop that is not empty. */
void uni20__tile_shape_choose(uni20__tile_shape *shape, const uni20__loop *loop, int capacity);

#endif
