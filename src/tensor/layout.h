/* Arithmetic on extents and strides, with no buffer in sight.
 *
 * The stride of an axis of extent 1 is never used, nor are the strides and offset of a tensor
 * without elements, so they may hold anything. `role` names the argument in messages. */
#ifndef UNI20_TENSOR_LAYOUT_H
#define UNI20_TENSOR_LAYOUT_H

#include <uni20/tensor.h>

#include "base/error.h"

/* uni20_dtype_size(), inline. */
static inline int64_t uni20__dtype_size(uni20_dtype dtype)
{
    switch (dtype) {
    case UNI20_F32:
        return sizeof(float);
    case UNI20_F64:
        return sizeof(double);
    case UNI20_C64:
        return sizeof(uni20_c64);
    case UNI20_C128:
        return sizeof(uni20_c128);
    }
    return 0;
}

/* The axis that is i-th fastest in an order. */
static inline int uni20__axis_by_speed(int i, int rank, uni20_order order)
{
    return order == UNI20_COLUMN_MAJOR ? i : rank - 1 - i;
}

/* The elements that a view reaches. */
typedef struct uni20__reach {
    int64_t size;       /* how many indices it has */
    int64_t begin, end; /* offsets in its buffer: the lowest, and one past the highest; or zeros */
} uni20__reach;

uni20_status uni20__order_check(uni20_order order);

/* Counts the elements. As in NumPy, the bytes must fit in 64 bits even with zero extents left out,
 * so that no partial product overflows. */
uni20_status uni20__shape_check(int64_t *size, int rank, const int64_t *extents,
                                int64_t element_size, const char *role);

/* Checks the dtype, shape, strides and offset. After it, the reach fits in 64 bits as bytes. */
uni20_status uni20__layout_check(uni20__reach *reach, const uni20_tensor *view, const char *role);

/* Checks a caller's layout and puts it in `view`, whose offset is set already. */
uni20_status uni20__layout_set(uni20__reach *reach, uni20_tensor *view, uni20_dtype dtype, int rank,
                               const int64_t *extents, const int64_t *strides);

/* The rest take checked shapes and views. */

void uni20__dense_strides(int64_t *strides, int rank, const int64_t *extents, uni20_order order);

/* The strides of a dense tensor whose axes lie in the same order in memory as the view's. */
void uni20__packed_strides(int64_t *strides, const uni20_tensor *view);

/* Whether these strides would put each of the view's elements where it is. */
bool uni20__has_strides(const uni20_tensor *view, const int64_t *strides);

bool uni20__is_dense(const uni20_tensor *view, uni20_order order);

/* Numbers as text for messages, such as "(2, 3)"; a long list ends in "...)". */
typedef struct uni20__tuple {
    char text[160];
} uni20__tuple;

const char *uni20__tuple_format(uni20__tuple *tuple, int count, const int64_t *values);

/* The text lasts until the end of the enclosing block. */
#define UNI20__TUPLE(count, values) uni20__tuple_format(&(uni20__tuple){{0}}, count, values)

#endif
