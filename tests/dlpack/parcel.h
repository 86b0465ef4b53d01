/* A managed tensor in either of DLPack's forms, so that one test serves both. */
#ifndef TESTS_DLPACK_PARCEL_H
#define TESTS_DLPACK_PARCEL_H

#include <stdatomic.h>

#include <dlpack/dlpack.h>

#include <uni20/uni20.h>

#include "tests/support/tap.h"

typedef enum dlpack_form {
    UNVERSIONED,
    VERSIONED
} dlpack_form;

typedef struct parcel {
    struct DLManagedTensor *unversioned; /* one of the two is set */
    struct DLManagedTensorVersioned *versioned;
    DLTensor *tensor;
} parcel;

/* What another library would hand over. Its deleter frees it, and counts in `*deletions`; if that
 * is NULL there is no deleter, and parcel_delete() only frees. */
parcel parcel_make(dlpack_form form, DLTensor tensor, atomic_int *deletions);

/* How another library would describe f64 elements on the device. */
DLTensor parcel_describe(const uni20_device *device, void *data, int rank, const int64_t *extents,
                         const int64_t *strides);

uni20_status parcel_import(uni20_tensor *tensor, uni20_device *device, parcel from,
                           uni20_stream *producer);

/* `*made` is all zero after a failure, unless the library set its output. */
uni20_status parcel_export(parcel *made, dlpack_form form, uni20_tensor view,
                           uni20_stream *consumer, bool write);

/* Calls the deleter; a parcel of all zero is ignored. */
void parcel_delete(parcel done);

/* For TEST_IF. */
const char *needs_versioned(void);

/* As TEST_IF, once for each form. The body has the argument `form`. */
#define TEST_FORMS(obstacle, name)                                                                 \
    static void name(dlpack_form form);                                                            \
    TEST_IF(obstacle, name##_unversioned)                                                          \
    {                                                                                              \
        name(UNVERSIONED);                                                                         \
    }                                                                                              \
    TEST_IF(UNI20_WITH_DLPACK_VERSIONED ? obstacle : needs_versioned, name##_versioned)            \
    {                                                                                              \
        name(VERSIONED);                                                                           \
    }                                                                                              \
    static void name(dlpack_form form)

#endif
