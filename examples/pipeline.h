/* The example's own operation, y *= 2i, written once for the host and the GPU. */
#ifndef PIPELINE_H
#define PIPELINE_H

#include <uni20/uni20.h>

/* Applies it to the n-th element of a span, whatever the span's strides. */
UNI20_INLINE void rotate_element(const uni20_write_span_c128 *y, int64_t n)
{
    uni20_c128 *element = &y->data[uni20_mapping_nth(&y->mapping, n)];
    const uni20_c128 old = *element;
    element->re = -2 * old.im;
    element->im = 2 * old.re;
}

UNI20__BEGIN_DECLS

/* Launches it over the whole span. Gives NULL, or CUDA's message. */
const char *launch_rotate(struct CUstream_st *stream, uni20_write_span_c128 y);

UNI20__END_DECLS

#endif
