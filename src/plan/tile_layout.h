/* Lays a tile out in shared memory, so that neither its loads nor its reads queue for a bank. */
#ifndef UNI20_TENSOR_TILE_LAYOUT_H
#define UNI20_TENSOR_TILE_LAYOUT_H

#include "plan/tile_shape.h"

/* One layout serves every staged operand, so that one place names an element in all of them. */
typedef struct uni20__tile_layout {
    int size;                   /* in elements: at most 5/4 of the tile's volume */
    int places[UNI20_MAX_RANK]; /* the stride along each axis, in elements */
} uni20__tile_layout;

void uni20__tile_layout_init(uni20__tile_layout *layout, const uni20__loop *loop,
                             const uni20__tile_shape *shape);

#endif
