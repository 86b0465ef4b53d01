/* What the callers of cuBLAS and cuSOLVER share. All of it is for use inside a launch's `call`. */
#ifndef UNI20_LINALG_VENDOR_H
#define UNI20_LINALG_VENDOR_H

#include "linalg/blas/linalg.h"

/* How to make and destroy one library's handles. */
typedef struct uni20__vendor {
    uni20_status (*create)(void **handle);
    void (*destroy)(void *handle);
} uni20__vendor;

/* The stream's handle, made on first use. It may have served another stream before. */
uni20_status uni20__vendor_handle(void **handle, const uni20__op *op, const uni20__vendor *vendor);

/* Sets the message for a failed call. If the device is lost, the end of the submission finds out.
 */
UNI20__SELDOM uni20_status uni20__vendor_fail(const char *call, const char *error,
                                              bool out_of_memory);

#endif
