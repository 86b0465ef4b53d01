/* Orders the tiles. Neighbours in memory share cache lines and DRAM pages, so they should run close
 * together in time; but each operand has different neighbours. */
#ifndef UNI20_TENSOR_TILE_SWEEP_H
#define UNI20_TENSOR_TILE_SWEEP_H

#include "plan/tile_shape.h"

/* Lists the axes that have several tiles, the one that changes fastest first. Gives their number.
 */
int uni20__tile_sweep(uint8_t *sweep, const uni20__loop *loop, const uni20__tile_shape *shape);

#endif
