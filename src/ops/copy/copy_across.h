/* Copies between two devices. */
#ifndef UNI20_OPS_COPY_ACROSS_H
#define UNI20_OPS_COPY_ACROSS_H

#include "tensor/check.h"

/* The operands match, and the stream is on the device of one of them. */
uni20_status uni20__copy_across(uni20_stream *stream, const uni20__placed *dst,
                                const uni20__placed *src);

#endif
