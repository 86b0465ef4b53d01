/* The steps that every run of a plan takes. */
#include <inttypes.h>

#include "base/memory.h"
#include "ops/common/touch.h"
#include "ops/map/map_host.h"
#include "ragged/batch.h"

static uni20_status check_plan(const uni20_batch *batch, const uni20_stream *stream, int lists,
                               bool writes)
{
    if (!batch)
        return uni20__fail_null("batch");
    if (batch->device != uni20_stream_device(stream))
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "batch is on %s, but the stream is on %s",
                           uni20_device_name(batch->device),
                           uni20_device_name(uni20_stream_device(stream)));
    if (batch->products && lists < UNI20__BATCH_PRODUCT_LISTS)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "batch was planned for products, which only uni20_batch_gemm() runs");
    if (!batch->products && lists == UNI20__BATCH_PRODUCT_LISTS)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "batch was not planned for products; use uni20_batch_create_gemm()");
    if (writes && !batch->writes)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "batch was planned for reading only; use uni20_batch_create()");
    if (lists > batch->list_count)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "batch was planned with one list of views, but two are needed");
    return UNI20_OK;
}

uni20_status uni20__batch_start(uni20__batch_run *run, uni20_status entered, uni20_stream *stream,
                                uni20_batch *batch, int lists, bool writes)
{
    run->stream = stream;
    run->batch = batch;
    run->claims = run->local_claims;
    run->claim_count = 0;
    const uni20_status status = !entered ? check_plan(batch, stream, lists, writes) : entered;
    if (status)
        return status;
    run->params = (uni20__batch_params){.table = batch->table};
    run->params.element_size = (int)uni20__dtype_size(batch->dtype);
    run->claims[run->claim_count++] =
        (uni20__claim){.handle = batch->storage.buffer, .role = "batch"};
    return UNI20_OK;
}

uni20_status uni20__batch_finish(uni20__batch_run *run, uni20_status status)
{
    if (run->claims != run->local_claims)
        uni20__free(run->claims);
    return status;
}

static uni20_status check_buffer(const uni20__batch_run *run, const uni20__batch_list *list,
                                 const uni20__buffer_facts *facts, const char *role)
{
    const uni20_batch *batch = run->batch;
    if (facts->device != batch->device)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "%s is on %s, but the stream is on %s", role,
                           uni20_device_name(facts->device), uni20_device_name(batch->device));
    if (list->stretch_count == 0)
        return UNI20_OK;
    const int64_t needed = list->stretches[list->stretch_count - 1].end;
    if (facts->bytes < needed)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                           "%s has %" PRId64 " bytes, but the plan's blocks reach %" PRId64, role,
                           facts->bytes, needed);
    char *first = facts->data + list->stretches[0].begin;
    if ((uintptr_t)first % (uintptr_t)run->params.element_size != 0)
        return uni20__fail(UNI20_ERROR_MISALIGNED,
                           "%s has its first block at %p, but %s needs a multiple of %d", role,
                           (void *)first, uni20_dtype_name(batch->dtype), run->params.element_size);
    return UNI20_OK;
}

/* With the plan locked. Finding the parts takes longer than a run, and a partition never changes.
 */
static uni20_status find_cover(const uni20__batch_cover **cover, uni20__batch_list *list,
                               uni20_buffer whole, const char *role)
{
    for (*cover = list->covers; *cover < list->covers + UNI20__BATCH_COVERS; ++*cover)
        if ((*cover)->whole.id == whole.id)
            return UNI20_OK;
    uni20__batch_cover found = {.whole = whole};
    const uni20_status status = uni20__buffer_cover(&found.parts, &found.count, whole,
                                                    list->stretches, list->stretch_count, role);
    if (status)
        return status;
    uni20__batch_cover *place = &list->covers[list->next_cover++ % UNI20__BATCH_COVERS];
    uni20__free(place->parts);
    *place = found;
    *cover = place;
    return UNI20_OK;
}

/* Leaves room for the claims that any run may add. */
static uni20_status claim_parts(uni20__batch_run *run, const uni20__batch_cover *cover,
                                uni20__claim claim)
{
    uni20__claim *claims = uni20__malloc(
        (size_t)(run->claim_count + cover->count + UNI20__BATCH_CLAIMS), sizeof claim);
    if (!claims)
        return UNI20_ERROR_OUT_OF_MEMORY;
    memcpy(claims, run->claims, (size_t)run->claim_count * sizeof claim);
    (void)uni20__batch_finish(run, UNI20_OK);
    run->claims = claims;
    for (int64_t i = 0; i < cover->count; ++i) {
        claim.handle = cover->parts[i];
        claims[run->claim_count++] = claim;
    }
    return UNI20_OK;
}

static uni20_status claim_cover(uni20__batch_run *run, uni20__batch_list *list, uni20__claim claim)
{
    const uni20__batch_cover *cover = NULL;
    pthread_mutex_lock(&run->batch->lock);
    uni20_status status = find_cover(&cover, list, claim.handle, claim.role);
    if (!status && cover->parts)
        status = claim_parts(run, cover, claim);
    else if (!status)
        run->claims[run->claim_count++] = claim;
    pthread_mutex_unlock(&run->batch->lock);
    return status;
}

uni20_status uni20__batch_bind(uni20__batch_run *run, int list, uni20_buffer buffer, bool write,
                               bool whole, const char *role)
{
    uni20__buffer_facts facts;
    bool partitioned = false;
    uni20_status status = uni20__buffer_describe_whole(&facts, &partitioned, buffer, role);
    if (!status)
        status = check_buffer(run, &run->batch->lists[list], &facts, role);
    if (status)
        return status;
    run->params.arguments.data[list] = facts.data;
    const uni20__claim claim = {.handle = buffer, .write = write, .role = role};
    if (partitioned && !whole)
        return claim_cover(run, &run->batch->lists[list], claim);
    run->claims[run->claim_count++] = claim;
    return UNI20_OK;
}

void uni20__batch_touch(const uni20__batch_run *run, uni20_stream *stream, int list, bool write)
{
    const uni20_batch *batch = run->batch;
    if (list == 0)
        uni20__touch_hook(stream, batch->storage_data,
                          (size_t)batch->storage.extents[0] * sizeof(uni20_c128), false);
    const uni20__batch_list *blocks = &batch->lists[list];
    for (int64_t i = 0; i < blocks->stretch_count; ++i)
        uni20__touch_hook(stream, run->params.arguments.data[list] + blocks->stretches[i].begin,
                          (size_t)(blocks->stretches[i].end - blocks->stretches[i].begin), write);
}

uni20__launch uni20__batch_launch(const uni20__batch_run *run, const void *kernel, unsigned reads)
{
    const uni20_batch *batch = run->batch;
    return (uni20__launch){
        .kernel = kernel,
        .params = &run->params,
        .params_size = sizeof run->params,
        .blocks = batch->table.chunks + batch->table.tiles,
        .threads = UNI20__TILE_THREADS,
        .shared_bytes = reads ? batch->shared_bytes[!(reads & 1)] : 0,
    };
}

/* The line's operands are the first list, the second, and the first again. */
static void describe_block(uni20__map_work *work, const uni20__batch_params *params,
                           const uni20__batch_block *block)
{
    uni20__loop *loop = &work->loop;
    work->arguments = uni20__batch_arguments(params, block->number);
    loop->rank = block->rank;
    loop->operands = params->operands;
    loop->size = 1;
    const uni20__batch_axis *axes = params->table.axes + block->first_axis;
    for (int a = 0; a < block->rank; ++a) {
        loop->axes[a] = (uni20__loop_axis){
            axes[a].extent, {axes[a].strides[0], axes[a].strides[1], axes[a].strides[0]}};
        loop->size *= axes[a].extent;
    }
    for (int k = 0; k < loop->operands; ++k) {
        work->arguments.data[k] = loop->data[k] =
            params->arguments.data[k % 2] + block->offsets[k % 2];
        work->arguments.flips[k] = block->flips[k % 2];
        loop->element_sizes[k] = params->element_size;
    }
}

static void run_on_host(const void *argument)
{
    const uni20__batch_params *params = argument;
    uni20__reduce_progress progress = {0};
    uni20__map_work work = {.routine = params->line};
    for (uint32_t i = 0; i < params->table.block_count; ++i) {
        const uni20__batch_block *block = &params->table.blocks[i];
        describe_block(&work, params, block);
        if (params->finish) {
            work.arguments.data[UNI20__REDUCE_INPUTS] = (char *)&progress;
            for (int k = 0; k < UNI20__BATCH_LISTS; ++k)
                progress.conjugate[k] = block->flips[k];
        }
        uni20__map_host_launch(&work).routine(&work);
    }
    if (params->finish)
        params->finish(params->reduce.out, progress.total);
}

uni20__launch uni20__batch_host_launch(const uni20__batch_run *run)
{
    return (uni20__launch){
        .routine = run_on_host, .params = &run->params, .params_size = sizeof run->params};
}
