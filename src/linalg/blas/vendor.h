/* What the callers of cuBLAS and cuSOLVER share. All of it is for use inside a launch's `call`. */
#ifndef UNI20_LINALG_VENDOR_H
#define UNI20_LINALG_VENDOR_H

#include "linalg/blas/linalg.h"

/* One library. `run` gets a handle that may have served another stream before. */
typedef struct uni20__vendor {
    uni20_status (*create)(void **handle);
    void (*destroy)(void *handle);
    uni20_status (*run)(void *handle, const void *params);
} uni20__vendor;

/* Runs with the stream's handle, which is made on first use. */
uni20_status uni20__vendor_run(const uni20__vendor *vendor, const uni20__op *op,
                               const void *params);

/* What a library's status says about memory. Most shortages come as some vague failure. */
typedef enum uni20__vendor_cause {
    UNI20__VENDOR_SHORT,
    UNI20__VENDOR_MAY_BE_SHORT,
    UNI20__VENDOR_NOT_SHORT
} uni20__vendor_cause;

/* Sets the message for a failed call. If the device is lost, the end of the submission finds out.
 */
UNI20__SELDOM uni20_status uni20__vendor_fail(const char *call, const char *error,
                                              uni20__vendor_cause cause);

#endif
