/* Cuts the outputs of a list of products into tiles, and launches them. */
#ifndef UNI20_LINALG_PRODUCTS_CUT_H
#define UNI20_LINALG_PRODUCTS_CUT_H

#include "linalg/products/tiles.h"
#include "ragged/table.h"

/* The arrays of a table. */
enum {
    UNI20__PRODUCTS_TILES,
    UNI20__PRODUCTS_OUTPUTS,
    UNI20__PRODUCTS_TERMS,
    UNI20__PRODUCTS_COEFFICIENTS
};

/* The tiles of some outputs. They are consecutive in their table, and the large ones come first. */
typedef struct uni20__products_cut {
    size_t first;
    struct uni20__products_part {
        const uni20__products_kernel *kernel;
        uint32_t count;
    } large, small;
} uni20__products_cut;

/* No cut of an m x n output has more tiles. */
int64_t uni20__products_most_tiles(int64_t m, int64_t n);

/* Appends the tiles of the table's outputs from `first` on, and readies their kernels. The choice
 * of tiles depends only on the sizes and the device. */
uni20_status uni20__products_cut_up(uni20__products_cut *cut, uni20__ragged_table *table,
                                    uni20_device *device, uni20_dtype dtype, size_t first);

/* Where a table lies once it is stored. */
uni20__products_table uni20__products_stored(const uni20__ragged_table *table);

/* Takes a launch for each size of tile. `params` has the whole table, and `launch` has nothing but
 * `list_ranges` and `plan`, if those are needed. */
uni20_status uni20__products_launch(const uni20__op *op, uni20_dtype dtype,
                                    const uni20__products_cut *cut, uni20__products_params params,
                                    uni20__launch launch);

#endif
