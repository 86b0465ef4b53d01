/* The steps that every run of a plan takes. */
#include <inttypes.h>

#include "base/memory.h"
#include "ops/map/map.h"
#include "ragged/plan.h"

static uni20_status check_plan(const uni20__plan_run *run, const uni20__plan_kind *kind, int lists)
{
    const uni20_batch *plan = run->plan;
    if (!plan)
        return uni20__fail_null("batch");
    if (plan->device != uni20__op_device(&run->op))
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "batch is on %s, but the stream is on %s",
                           uni20_device_name(plan->device),
                           uni20_device_name(uni20__op_device(&run->op)));
    if (strcmp(plan->kind->purpose, kind->purpose) != 0)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "batch was planned for %s, and not planned for %s; use %s()",
                           plan->kind->purpose, kind->purpose, kind->creator);
    if (run->writes && plan->kind->first_list == UNI20__MAY_OVERLAP)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "batch was planned for reading only; use %s()", kind->creator);
    if (lists > plan->list_count)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "batch was planned with one list of views, but two are needed");
    return UNI20_OK;
}

static uni20_status check_buffer(const uni20_batch *plan, const uni20__plan_list *list,
                                 const uni20__buffer_facts *facts, const char *role)
{
    const uni20__footprint *footprint = &list->footprint;
    if (facts->device != plan->device)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "%s is on %s, but the stream is on %s", role,
                           uni20_device_name(facts->device), uni20_device_name(plan->device));
    if (footprint->count == 0)
        return UNI20_OK;
    if (facts->tag && (uni20_dtype)facts->tag != list->buffer_dtype)
        return uni20__fail(UNI20_ERROR_DTYPE,
                           "%s is the buffer of a tensor of %s, but batch was planned on one of %s",
                           role, uni20_dtype_name((uni20_dtype)facts->tag),
                           uni20_dtype_name(list->buffer_dtype));
    const int64_t needed = footprint->stretches[footprint->count - 1].end;
    if (facts->bytes < needed)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                           "%s has %" PRId64 " bytes, but the plan's blocks reach %" PRId64, role,
                           facts->bytes, needed);
    char *first = facts->data + footprint->stretches[0].begin;
    const int64_t size = uni20__dtype_size(list->dtype);
    if (((uintptr_t)first & (uintptr_t)(size - 1)) != 0)
        return uni20__fail(UNI20_ERROR_MISALIGNED,
                           "%s has its first block at %p, but %s needs a multiple of %" PRId64,
                           role, (void *)first, uni20_dtype_name(list->dtype), size);
    return UNI20_OK;
}

/* With the plan locked. Finding the parts takes longer than a run, and a partition never changes.
 */
static uni20_status find_cover(const uni20__plan_cover **cover, uni20__plan_list *list,
                               uni20_buffer whole, const char *role)
{
    for (*cover = list->covers; *cover < list->covers + UNI20__PLAN_COVERS; ++*cover)
        if ((*cover)->whole.id == whole.id)
            return UNI20_OK;
    uni20__plan_cover found = {.whole = whole};
    const uni20_status status = uni20__buffer_cover(
        &found.parts, &found.count, whole, list->footprint.stretches, list->footprint.count, role);
    if (status)
        return status;
    uni20__plan_cover *place = &list->covers[list->next_cover++ % UNI20__PLAN_COVERS];
    uni20__free(place->parts);
    *place = found;
    *cover = place;
    return UNI20_OK;
}

static uni20_status claim_cover(uni20__plan_run *run, uni20__plan_list *list, uni20_buffer whole,
                                bool write, const char *role)
{
    const uni20__plan_cover *cover = NULL;
    pthread_mutex_lock(&run->plan->lock);
    const uni20_status status = find_cover(&cover, list, whole, role);
    for (int64_t i = 0; !status && i < (cover->parts ? cover->count : 1); ++i)
        uni20__op_claim(&run->op, cover->parts ? cover->parts[i] : whole, write, role);
    pthread_mutex_unlock(&run->plan->lock);
    return status;
}

/* Has the lease copy `bytes` from `start` on to a temporary. `*shift` leads from the one to the
 * other. */
static uni20_status stage(uni20__plan_run *run, uintptr_t *shift, const char *start, int64_t bytes)
{
    uni20__own_view *copy = NULL;
    const uni20_status status = uni20__op_memory(&run->op, &copy, bytes);
    if (status)
        return status;
    run->copies[run->copy_count++] =
        (uni20__copy){.to = copy->placed.data, .from = start, .bytes = (size_t)bytes};
    *shift = copy->placed.begin - (uintptr_t)start;
    return UNI20_OK;
}

static char *shifted(const char *address, uintptr_t shift)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside any allocation. */
    return (char *)((uintptr_t)address + shift);
}

/* Two whole buffers share no byte unless they are the same. A list that needs staging is not empty.
 */
static uni20_status bind_list(uni20__plan_run *run, int index, uni20_buffer buffer,
                              const char *role)
{
    uni20__plan_list *list = &run->plan->lists[index];
    const bool write = run->writes && index == 0;
    const bool staged = run->writes && list->needs_staging && buffer.id == run->outputs.id;
    uni20__buffer_facts facts;
    bool partitioned = false;
    uni20_status status = uni20__buffer_describe_whole(&facts, &partitioned, buffer, role);
    if (status || (status = check_buffer(run->plan, list, &facts, role)))
        return status;
    uintptr_t shift = 0;
    if (partitioned && !staged)
        status = claim_cover(run, list, buffer, write, role);
    else
        uni20__op_claim(&run->op, buffer, write, role);
    if (staged) {
        const uni20__stretch *first = list->footprint.stretches,
                             *last = first + list->footprint.count - 1;
        status = stage(run, &shift, facts.data + first->begin, last->end - first->begin);
    }
    run->arguments.data[index] = shifted(facts.data, shift);
    return status;
}

uni20_status uni20__run_bind(uni20__plan_run *run, uni20_batch *plan, const uni20__plan_kind *kind,
                             int count, const uni20_buffer *buffers, const char *const *roles)
{
    run->plan = plan;
    run->writes = kind->first_list != UNI20__MAY_OVERLAP;
    run->bound = count;
    run->arguments = (uni20__map_arguments){0};
    run->outputs = buffers[0];
    run->copy_count = 0;
    uni20_status status = check_plan(run, kind, count);
    if (!status)
        uni20__op_claim(&run->op, plan->storage, false, "batch");
    for (int k = 0; k < count && !status; ++k)
        status = bind_list(run, k, buffers[k], roles[k]);
    return status;
}

uni20_status uni20__run_bind_source(uni20__plan_run *run, int index, const uni20__placed *source)
{
    const char *start = source->data - ((uintptr_t)source->data - source->begin);
    const int64_t bytes = (int64_t)(source->end - source->begin);
    uintptr_t shift = 0;
    uni20_status status = UNI20_OK;
    uni20__op_reads(&run->op, source);
    if (uni20__footprint_meets(&run->plan->lists[0].footprint, (uintptr_t)run->arguments.data[0],
                               source->begin, source->end))
        status = stage(run, &shift, start, bytes);
    uni20__map_set_source(&run->arguments, index, source);
    run->arguments.sources[index] = shifted(source->data, shift);
    run->source_starts[index] = shifted(start, shift);
    run->source_bytes[index] = bytes;
    return status;
}

uni20_status uni20__run_bind_scalars(uni20__plan_run *run, const uni20_scalar *alpha,
                                     const uni20_scalar *beta)
{
    const uni20_dtype dtype = run->plan->dtype;
    const uni20_scalar *const scalars[] = {alpha, beta};
    uni20_status status = UNI20_OK;
    for (int i = 0; dtype && i < UNI20__PLAN_SCALARS && !status; ++i) {
        uni20__placed source;
        status = uni20__scalar_check(run->arguments.scalars + i * uni20__dtype_size(dtype), &source,
                                     run->op.stream, scalars[i], dtype, i == 0 ? "alpha" : "beta");
        if (!status && scalars[i]->on_device)
            status = uni20__run_bind_source(run, i, &source);
    }
    return status;
}

uni20_status uni20__run_lease(uni20__plan_run *run)
{
    uni20_device *device = run->plan->device;
    uni20_status status = uni20__op_lease(&run->op);
    for (const uni20__copy *copy = run->copies; copy < run->copies + run->copy_count && !status;
         ++copy)
        status = uni20__submit_copy(&run->op.submission, copy->to, device, copy->from, device,
                                    (int64_t)copy->bytes);
    return status;
}

void uni20__run_list_ranges(const void *run, uni20__range_sink *sink)
{
    const uni20__plan_run *r = run;
    if (r->plan->stored.bytes > 0)
        sink(r->plan->stored.data, (size_t)r->plan->stored.bytes, false);
    for (int k = 0; k < r->bound; ++k) {
        const uni20__footprint *footprint = &r->plan->lists[k].footprint;
        for (const uni20__stretch *each = footprint->stretches;
             each < footprint->stretches + footprint->count; ++each)
            sink(shifted(r->arguments.data[k], (uintptr_t)each->begin),
                 (size_t)(each->end - each->begin), r->writes && k == 0);
    }
    for (int i = 0; i < UNI20__PLAN_SCALARS; ++i)
        if (r->arguments.sources[i])
            sink(r->source_starts[i], (size_t)r->source_bytes[i], false);
}
