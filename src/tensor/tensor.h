/* Tensors that the library makes for itself. */
#ifndef UNI20_TENSOR_TENSOR_H
#define UNI20_TENSOR_TENSOR_H

#include <uni20/scope.h>

/* As uni20_tensor_create_strided(). */
uni20_status uni20__tensor_create(uni20_tensor *tensor, uni20_stream *stream, uni20_dtype dtype,
                                  int rank, const int64_t *extents, const int64_t *strides);

/* As uni20_tensor_create(), for a tensor that the caller will own. */
uni20_status uni20__tensor_create_dense(uni20_tensor *tensor, uni20_stream *stream,
                                        uni20_dtype dtype, int rank, const int64_t *extents,
                                        uni20_order order);

/* Makes room for one more tensor, which the scope then cannot fail to take from its owner. */
uni20_status uni20__scope_reserve(uni20_scope *scope);
void uni20__scope_take(uni20_scope *scope, uni20_tensor *tensor);

/* As uni20_tensor_wrap(). */
uni20_status uni20__tensor_wrap(uni20_tensor *tensor, uni20_device *device, void *data,
                                uni20_dtype dtype, int rank, const int64_t *extents,
                                const int64_t *strides, const uni20_wrap_options *options);

#endif
