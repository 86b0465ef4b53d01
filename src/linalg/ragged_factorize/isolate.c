/* Keeps the jobs of one call out of each other's way. */
#include "base/memory.h"
#include "linalg/ragged_factorize/list.h"
#include "ops/map/elementwise.h"

/* No other output can reach into one that has no gaps. */
static bool shelters(const uni20__block *output, const uni20__block *input)
{
    return output->begin <= input->begin && input->end <= output->end &&
           output->end - output->begin ==
               (uintptr_t)(output->size * uni20__dtype_size(output->dtype));
}

static bool is_exposed(const uni20__factor_job *job, const uni20__footprint *written)
{
    const uni20__block *input = &job->tensors[UNI20__INPUT];
    for (int t = 0; t < UNI20__INPUT; ++t)
        if (shelters(&job->tensors[t], input))
            return false;
    return uni20__footprint_meets(written, 0, input->begin, input->end);
}

/* Copies the input to the front of `room`, which then holds the rest. */
static uni20_status stage(uni20__factor_list *list, uni20__factor_job *job, uni20__placed *room)
{
    uni20__block *input = &job->tensors[UNI20__INPUT];
    const int64_t bytes = input->size * uni20__dtype_size(input->dtype);
    uni20__own_view given, copy;
    uni20__block_view(&given, &list->blocks, input);
    job->staged_strides[0] = 1;
    job->staged_strides[1] = job->m;
    *input = (uni20__block){
        room->view->buffer, room->data,     room->begin,         room->begin + (uintptr_t)bytes,
        input->size,        input->extents, job->staged_strides, input->dtype,
        input->rank,        false};
    room->data += bytes;
    room->begin = input->end;
    uni20__block_view(&copy, &list->blocks, input);
    return uni20__map_copy(&list->op, &copy.placed, &given.placed);
}

static uni20_status lease_and_stage(uni20__factor_list *list, const uni20__footprint *written)
{
    int64_t elements = 0;
    for (int64_t i = 0; i < list->blocks.count; ++i)
        elements += is_exposed(&list->jobs[i], written) ? list->jobs[i].m * list->jobs[i].n : 0;
    uni20__own_view *copies = NULL;
    uni20_status status = elements > 0 ? uni20__op_memory(&list->op, &copies,
                                                          elements * uni20__dtype_size(list->dtype))
                                       : UNI20_OK;
    if (status || (status = uni20__blocks_lease(&list->op, &list->blocks)) || !copies)
        return status;
    uni20__placed room = copies->placed;
    for (int64_t i = 0; i < list->blocks.count && !status; ++i)
        if (is_exposed(&list->jobs[i], written))
            status = stage(list, &list->jobs[i], &room);
    return status;
}

/* A job reads all its input before it writes, and its own outputs are known to be apart. */
uni20_status uni20__factor_isolate(uni20__factor_list *list)
{
    uni20__footprint written = {0};
    uni20_status status = UNI20_OK;
    if (list->blocks.count > 1)
        status = uni20__blocks_survey(&written, &list->blocks, (1U << UNI20__INPUT) - 1, 0,
                                      UNI20__ALL_APART);
    if (!status)
        status = lease_and_stage(list, &written);
    uni20__free(written.stretches);
    return status;
}
