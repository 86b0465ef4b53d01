/* HDF5 datasets, which are moved a box at a time so that host memory stays bounded. A session is
 * inside HDF5 for all of these, and each gives the session's status. */
#ifndef UNI20_CHECKPOINT_ARRAY_H
#define UNI20_CHECKPOINT_ARRAY_H

#include "checkpoint/session.h"

/* In place of a dtype: int64_t in memory, and integers of any kind in a file. */
#define UNI20__INTEGERS ((uni20_dtype)0)

/* The session holds its ids. */
typedef struct uni20__array {
    hid_t dataset, space, memory_type;
    uni20_dtype dtype;
    int rank;
    int64_t extents[H5S_MAX_RANK];
    int64_t size, element_size;
    int64_t box[H5S_MAX_RANK]; /* the extents of what is best moved at once */
} uni20__array;

/* array.c */

uni20_status uni20__array_create(uni20__array *array, uni20__session *session, hid_t parent,
                                 const char *path, uni20_dtype dtype, int rank,
                                 const int64_t *extents);

/* Checks that the object is a dataset of `integers` or else of a dtype, and that the file itself
 * holds its elements. `mismatch` is the status for an object of another kind. */
uni20_status uni20__array_open(uni20__array *array, uni20__session *session, hid_t object,
                               bool integers, uni20_status mismatch);

/* Writes a row-major box to a new file, or reads one from any other. */
uni20_status uni20__array_move(const uni20__array *array, uni20__session *session,
                               const int64_t *start, const int64_t *extents, void *elements);

/* dense.c */

/* Checks the stream and a tensor to save, and that no lease is in the way. Then it enters HDF5,
 * and checks that the session's name is free. */
uni20_status uni20__save_check(uni20__session *session, uni20_stream *stream,
                               const uni20_tensor *tensor);

/* Checks the stream, enters HDF5 and holds the object of the session's name. */
uni20_status uni20__load_check(hid_t *object, uni20__session *session, uni20_stream *stream);

/* Moves every element between the array and a tensor of its dtype and extents. */
uni20_status uni20__array_transfer(const uni20__array *array, uni20__session *session,
                                   uni20_stream *stream, const uni20_tensor *tensor);

#endif
