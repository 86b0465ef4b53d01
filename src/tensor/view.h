/* The frame of every view call, which edits its own copy of x:
 *
 *     if (uni20__view_begin(__func__, &x))
 *         uni20__view_end(&x, edit(&x, ...));
 *     return x;
 */
#ifndef UNI20_TENSOR_VIEW_H
#define UNI20_TENSOR_VIEW_H

#include <uni20/view.h>

#include "tensor/check.h"

/* Enters the call and checks x. If this is false, x is an invalid view with its first message. */
bool uni20__view_begin(const char *call, uni20_tensor *x);

static inline void uni20__view_end(uni20_tensor *x, uni20_status status)
{
    if (status)
        uni20__view_invalidate(x, status);
}

#endif
