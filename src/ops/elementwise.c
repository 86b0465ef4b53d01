#include "ops/elementwise.h"

#include "ops/staging.h"

/* `given` are the caller's operands. `used` are the same, or have temporaries in some places. */
static uni20_status submit(uni20_stream *stream, const uni20__map_operation *operation,
                           const uni20__placed *const *given, const uni20__placed *const *used,
                           const void *scalars)
{
    const int inputs = operation->inputs;
    uni20__claim claims[2 * UNI20__MAX_OPERANDS];
    int count = 0;
    for (int k = 0; k <= inputs; ++k) {
        claims[count++] = uni20__claim_of(given[k], k == 0);
        if (used[k] != given[k])
            claims[count++] = uni20__claim_of(used[k], true);
    }
    uni20__submission submission;
    uni20_status status = uni20__submission_begin(&submission, stream, claims, count);
    if (status != UNI20_OK)
        return status;
    for (int k = 1; k <= inputs && status == UNI20_OK; ++k)
        if (used[k] != given[k])
            status = uni20__map_copy(&submission, used[k], given[k]);
    if (status == UNI20_OK)
        status = uni20__map(&submission, operation, used, scalars);
    return uni20__submission_end(&submission, status, NULL);
}

/* Bit k of `staged` selects operand k. A temporary lies as the output does, so only the pass that
 * fills it permutes. */
static uni20_status submit_staged(uni20_stream *stream, const uni20__map_operation *operation,
                                  const uni20__placed *const *operands, const void *scalars,
                                  unsigned staged)
{
    int64_t strides[UNI20_MAX_RANK];
    uni20__packed_strides(strides, operands[0]->view);
    uni20__temporary temporaries[UNI20__MAX_OPERANDS - 1];
    const uni20__placed *used[UNI20__MAX_OPERANDS] = {operands[0]};
    int made = 0;
    uni20_status status = UNI20_OK;
    for (int k = 1; k <= operation->inputs && status == UNI20_OK; ++k) {
        used[k] = operands[k];
        if (staged & 1U << k) {
            status = uni20__temporary_create(&temporaries[made], stream, operands[k], strides);
            if (status == UNI20_OK)
                used[k] = &temporaries[made++].placed;
        }
    }
    if (status == UNI20_OK)
        status = submit(stream, operation, operands, used, scalars);
    while (made > 0)
        status = uni20__temporary_destroy(&temporaries[--made], status);
    return status;
}

uni20_status uni20__elementwise(uni20_stream *stream, const uni20__map_operation *operation,
                                const uni20__placed *const *operands, const void *scalars)
{
    unsigned staged = 0;
    for (int k = 1; k <= operation->inputs; ++k)
        if (uni20__needs_staging(operands[0], operands[k]))
            staged |= 1U << k;
    return staged ? submit_staged(stream, operation, operands, scalars, staged)
                  : submit(stream, operation, operands, operands, scalars);
}
