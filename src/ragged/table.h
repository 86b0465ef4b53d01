/* Tables that the host builds for a kernel, and their way to the device.
 *
 * A table travels in the parameters of launches, which are copied at once. So the host never waits
 * for the stream, needs no pinned memory, and may free its own copy on return. */
#ifndef UNI20_RAGGED_TABLE_H
#define UNI20_RAGGED_TABLE_H

#include "ops/common/op.h"
#include "ragged/piece.h"

/* Writes `bytes`, a multiple of 4, to device memory that the op's lease holds for writing and that
 * is aligned to 4 bytes. It takes a launch for each 32 KB. */
uni20_status uni20__ragged_send(const uni20__op *op, void *to, const void *from, size_t bytes);

enum {
    UNI20__TABLE_ARRAYS = 6
};

/* Arrays that grow apart, by multiples of 4 bytes, and go to the device as one. All zero is empty.
 */
typedef struct uni20__ragged_table {
    struct uni20__ragged_array {
        char *bytes;
        size_t used, capacity;
        const void *stored; /* its address on the device, once it is there */
    } arrays[UNI20__TABLE_ARRAYS];
    uni20_status status; /* the first failure, after which nothing more is added */
} uni20__ragged_table;

/* Lengthens an array, and gives its new bytes to fill in; or NULL, with the table's status set. */
void *uni20__ragged_extend(uni20__ragged_table *table, int array, size_t bytes);

/* Gives the index of the new item in its array. */
size_t uni20__ragged_append(uni20__ragged_table *table, int array, const void *item, size_t size);

/* The device memory that the table needs. Each array is aligned to 16 bytes there. */
size_t uni20__ragged_bytes(const uni20__ragged_table *table);

/* Sends the arrays to `to`, and sets where each is `stored`. */
uni20_status uni20__ragged_store(const uni20__op *op, char *to, uni20__ragged_table *table);

void uni20__ragged_free(uni20__ragged_table *table);

#endif
