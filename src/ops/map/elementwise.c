#include "ops/map/elementwise.h"

#include "ops/common/staging.h"

/* In place: copying a whole claim here, just after its fields were stored, stalls the processor. */
static void set_claim(uni20__claim *claim, const uni20__placed *tensor, bool write)
{
    claim->handle = tensor->view->buffer;
    claim->write = write;
    claim->role = tensor->role;
}

/* `used` is the caller's job, or has temporaries in some of its places. */
static uni20_status submit(uni20_stream *stream, const uni20__map_job *given,
                           const uni20__map_job *used)
{
    uni20__claim claims[2 * UNI20__JOB_TENSORS];
    int count = 0;
    for (int k = 0; k < UNI20__JOB_TENSORS; ++k) {
        const uni20__placed *tensor = given->tensors[k];
        if (tensor && (k == 0 || tensor != given->tensors[0]))
            set_claim(&claims[count++], tensor, k == 0);
        if (used->tensors[k] != tensor)
            set_claim(&claims[count++], used->tensors[k], true);
    }
    uni20__submission submission;
    uni20_status status = uni20__submission_begin(&submission, stream, claims, count);
    if (status)
        return status;
    for (int k = 1; used != given && k < UNI20__JOB_TENSORS && !status; ++k)
        if (used->tensors[k] != given->tensors[k])
            status = uni20__map_copy(&submission, used->tensors[k], given->tensors[k]);
    if (!status)
        status = uni20__map(&submission, used);
    return uni20__submission_end(&submission, status, NULL);
}

/* A temporary of the output's shape lies as the output does, so only the pass that fills it
 * permutes. One that will be broadcast keeps its own, smaller shape. */
static uni20_status create_temporary(uni20__temporary *temporary, uni20_stream *stream,
                                     const uni20__placed *out, const uni20__placed *input)
{
    int64_t strides[UNI20_MAX_RANK];
    uni20__packed_strides(strides,
                          uni20__same_shape(out->view, input->view) ? out->view : input->view);
    return uni20__temporary_create(temporary, stream, input, strides);
}

/* Bit k of `staged` selects tensor k. */
static uni20_status submit_staged(uni20_stream *stream, const uni20__map_job *job, unsigned staged)
{
    uni20__temporary temporaries[UNI20__JOB_TENSORS - 1];
    uni20__map_job used = *job;
    int made = 0;
    uni20_status status = UNI20_OK;
    for (int k = 1; k < UNI20__JOB_TENSORS && !status; ++k) {
        if (!(staged & 1U << k))
            continue;
        status = create_temporary(&temporaries[made], stream, job->tensors[0], job->tensors[k]);
        if (!status)
            used.tensors[k] = &temporaries[made++].placed;
    }
    if (!status)
        status = submit(stream, job, &used);
    while (made > 0)
        status = uni20__temporary_destroy(&temporaries[--made], status);
    return status;
}

uni20_status uni20__elementwise(uni20_stream *stream, const uni20__map_job *job)
{
    const uni20__placed *out = job->tensors[0];
    unsigned staged = 0;
    for (int k = 1; k < UNI20__JOB_TENSORS; ++k)
        if (job->tensors[k] && job->tensors[k] != out && uni20__needs_staging(out, job->tensors[k]))
            staged |= 1U << k;
    return staged ? submit_staged(stream, job, staged) : submit(stream, job, job);
}
