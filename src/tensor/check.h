/* The checks that every use of a tensor makes. A caller can change any field, so none is trusted.
 * `role` names the argument in messages. */
#ifndef UNI20_TENSOR_CHECK_H
#define UNI20_TENSOR_CHECK_H

#include "core/core.h"
#include "tensor/layout.h"

/* A view that lies within its buffer, and where that puts it. */
typedef struct uni20__placed {
    const uni20_tensor *view;
    const char *role;
    uni20_device *device;
    char *data;           /* the element whose indices are all zero; if none, the buffer's start */
    int64_t size;         /* elements */
    uintptr_t begin, end; /* the addresses that it reaches; equal if it has no elements */
    bool read_only;       /* the buffer's flag */
} uni20__placed;

static inline int64_t uni20__placed_bytes(const uni20__placed *placed)
{
    return placed->size * uni20__dtype_size(placed->view->dtype);
}

/* Makes `view` an invalid view, which keeps the status and the thread's present message. */
void uni20__view_invalidate(uni20_tensor *view, uni20_status status);

/* Checks all that can be checked without the buffer. */
uni20_status uni20__descriptor_check(uni20__reach *reach, const uni20_tensor *view,
                                     const char *role);

/* Refuses anything but the value that owns its storage. */
uni20_status uni20__owner_check(const uni20_tensor *tensor);

/* Checks a view for reading. `dtype` is the one that it must have, or 0. */
uni20_status uni20__place(uni20__placed *placed, const uni20_tensor *view, uni20_dtype dtype,
                          const char *role);

/* Checks it for writing too: not conjugated, read-only or overlapping itself. */
uni20_status uni20__place_output(uni20__placed *placed, const uni20_tensor *view, uni20_dtype dtype,
                                 const char *role);

#endif
