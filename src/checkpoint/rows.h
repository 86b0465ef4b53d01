/* A dataset of integers of rank 0, 1 or 2, which is written or read a row at a time. Below rank 2 a
 * row is one number. Once the session has failed, these do nothing. */
#ifndef UNI20_CHECKPOINT_ROWS_H
#define UNI20_CHECKPOINT_ROWS_H

#include "checkpoint/array.h"

enum {
    UNI20__ANY_COUNT = -1
};

typedef struct uni20__rows {
    uni20__session *session;
    uni20__array array;
    int mark; /* the session's ids before it */
    int64_t width, rows, next;
    int64_t *batch, room; /* in rows */
} uni20__rows;

/* Finish the table even if one of these two fails. The second refuses other extents; with
 * UNI20__ANY_COUNT it takes up to `most_rows`. */
uni20_status uni20__rows_create(uni20__rows *made, uni20__session *session, hid_t group,
                                const char *name, int rank, int64_t rows, int64_t width);
uni20_status uni20__rows_open(uni20__rows *made, uni20__session *session, hid_t group,
                              const char *name, int rank, int64_t rows, int64_t most_rows,
                              int64_t width);

void uni20__rows_put(uni20__rows *to, const int64_t *row);

/* NULL after the last row, or a failure. */
const int64_t *uni20__rows_get(uni20__rows *from);

uni20_status uni20__rows_finish(uni20__rows *of);

#endif
