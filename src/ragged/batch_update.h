/* A run that writes its first list, as if it had read all else first. What it could overwrite too
 * soon, it reads from a copy. */
#ifndef UNI20_BATCH_BATCH_UPDATE_H
#define UNI20_BATCH_BATCH_UPDATE_H

#include "ops/common/staging.h"
#include "ragged/batch.h"

/* A scalar on the device. */
typedef struct uni20__batch_coefficient {
    uni20__placed given;
    uni20__temporary staged;
    const uni20__placed *used; /* one of those, or NULL */
} uni20__batch_coefficient;

/* It points into itself, so it must not be moved. */
typedef struct uni20__batch_update {
    uni20__batch_run run;
    uni20_buffer outputs;
    uni20_buffer copies[UNI20__BATCH_PRODUCT_LISTS]; /* of all that a list spans, or null */
    uni20__batch_coefficient coefficients[UNI20__BATCH_SCALARS];
} uni20__batch_update;

/* As uni20__batch_start(). Finish the update whatever this gives. */
uni20_status uni20__update_start(uni20__batch_update *update, uni20_status entered,
                                 uni20_stream *stream, uni20_batch *batch, int lists);

/* As uni20__batch_bind(). The outputs come first. */
uni20_status uni20__update_bind(uni20__batch_update *update, int list, uni20_buffer buffer,
                                const char *role);

/* Makes scalar `index` a multiple of its coefficient's `given`, which the caller has checked. */
uni20_status uni20__update_bind_coefficient(uni20__batch_update *update, int index);

/* Fills the copies. This comes first in the submission. */
uni20_status uni20__update_stage(const uni20__batch_update *update,
                                 const uni20__submission *submission);

/* Tells the test hook of a launch over the first `lists` lists. */
void uni20__update_touch(const uni20__batch_update *update, uni20_stream *stream, int lists);

/* Frees the copies. Gives `status` back, unless only that failed. */
uni20_status uni20__update_finish(uni20__batch_update *update, uni20_status status);

#endif
