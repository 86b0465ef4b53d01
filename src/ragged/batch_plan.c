/* Checking a caller's lists, and making and destroying plans. */
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "ops/copy/transfer.h"
#include "ragged/batch.h"
#include "tensor/tensor.h"

typedef char role_text[sizeof "outputs[9223372036854775807]"];

typedef struct draft {
    uni20_batch *batch;
    uni20_stream *stream;
    const uni20__batch_kind *kind;
    const uni20_tensor *const *given;
    uni20__batch_views views[UNI20__BATCH_PRODUCT_LISTS];
    uni20_buffer wholes[UNI20__BATCH_PRODUCT_LISTS];
} draft;

static uni20_status check_whole(draft *d, int list, int64_t i, const char *role)
{
    uni20_buffer whole;
    char *base = NULL;
    const uni20_status status = uni20__buffer_whole(&whole, &base, d->given[list][i].buffer, role);
    if (status)
        return status;
    if (i > 0 && whole.id != d->wholes[list].id)
        return uni20__fail(
            UNI20_ERROR_INVALID_ARGUMENT,
            "%s is not in the same buffer as %s[0]; a list lies in one, or in its parts", role,
            d->views[list].name);
    d->wholes[list] = whole;
    d->views[list].base = (uintptr_t)base;
    return UNI20_OK;
}

static uni20_status check_block(draft *d, int64_t i)
{
    uni20_batch *batch = d->batch;
    role_text roles[UNI20__BATCH_PRODUCT_LISTS];
    uni20_status status = UNI20_OK;
    for (int k = 0; k < batch->list_count && !status; ++k) {
        (void)snprintf(roles[k], sizeof roles[k], "%.7s[%" PRIu64 "]", d->views[k].name,
                       (uint64_t)i);
        status = uni20__operand_check(&d->views[k].placed[i], d->stream, &d->given[k][i],
                                      k == 0 && batch->writes, batch->dtype, roles[k]);
        if (!status)
            status = check_whole(d, k, i, roles[k]);
        batch->dtype = d->given[0][0].dtype;
    }
    if (!status && batch->list_count > 1)
        status = d->kind->match(d->views, i);
    for (int k = 0; k < batch->list_count; ++k)
        d->views[k].placed[i].role = d->views[k].name;
    return status;
}

static uni20_status fill_in(draft *d)
{
    uni20_batch *batch = d->batch;
    uni20_status status = UNI20_OK;
    for (int64_t i = 0; i < batch->count && !status; ++i)
        status = check_block(d, i);
    if (!status)
        status = uni20__batch_survey(batch, d->views, d->kind);
    if (status)
        return status;
    if (batch->list_count == 1)
        d->views[1] = d->views[0];
    return d->kind->build(batch, d->stream, d->views);
}

static void destroy(uni20_batch *batch)
{
    for (int k = 0; k < UNI20__BATCH_PRODUCT_LISTS; ++k) {
        uni20__free(batch->lists[k].stretches);
        for (int i = 0; i < UNI20__BATCH_COVERS; ++i)
            uni20__free(batch->lists[k].covers[i].parts);
    }
    if (batch->storage.buffer.id)
        (void)uni20__buffer_destroy(batch->storage.buffer, UNI20__OWNED_BY_TENSOR);
    uni20__free(batch->products);
    pthread_mutex_destroy(&batch->lock);
    uni20__free(batch);
}

static uni20_status check_arguments(uni20_batch **batch, const draft *d, int64_t count)
{
    if (!batch)
        return uni20__fail_null("batch");
    if (count < 0)
        return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT, "count is %" PRId64, count);
    if (count > INT32_MAX)
        return uni20__fail(UNI20_ERROR_OVERFLOW, "count is %" PRId64 ", above the limit of %d",
                           count, INT32_MAX);
    const int required = d->kind->products ? UNI20__BATCH_PRODUCT_LISTS : 1;
    for (int k = 0; k < required && count > 0; ++k)
        if (!d->given[k])
            return uni20__fail_null(d->kind->names[k]);
    return uni20__stream_check_eager(d->stream, "planning");
}

static int count_lists(const draft *d, int64_t count)
{
    if (d->kind->products)
        return UNI20__BATCH_PRODUCT_LISTS;
    return d->given[1] || count == 0 ? 2 : 1;
}

uni20_status uni20__batch_plan(uni20_batch **batch, uni20_stream *stream, int64_t count,
                               const uni20_tensor *const *given, const uni20__batch_kind *kind)
{
    draft d = {.stream = stream, .kind = kind, .given = given};
    uni20_status status = check_arguments(batch, &d, count);
    if (status)
        return status;
    uni20_batch *made = d.batch = uni20__calloc(1, sizeof *made);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    pthread_mutex_init(&made->lock, NULL);
    made->device = uni20_stream_device(stream);
    made->count = count;
    made->list_count = count_lists(&d, count);
    made->writes = kind->writes;
    uni20__placed *placed = uni20__malloc((size_t)(count * made->list_count), sizeof *placed);
    for (int k = 0; placed && k < made->list_count; ++k)
        d.views[k] = (uni20__batch_views){.name = kind->names[k], .placed = placed + k * count};
    status = placed ? fill_in(&d) : UNI20_ERROR_OUT_OF_MEMORY;
    uni20__free(placed);
    if (!status)
        *batch = made;
    else
        destroy(made);
    return status;
}

/* Each array starts at an element of the storage, and is aligned as those are. */
static size_t elements_of(const uni20__batch_array *array)
{
    return (array->used + sizeof(uni20_c128) - 1) / sizeof(uni20_c128);
}

static uni20_status create_storage(uni20_batch *batch, uni20_stream *stream, int64_t size)
{
    uni20__buffer_facts facts;
    uni20_status status =
        uni20__tensor_create(&batch->storage, stream, UNI20_C128, 1, &size, (const int64_t[]){1});
    if (!status)
        status = uni20__buffer_describe(&facts, batch->storage.buffer, "the plan");
    if (!status)
        batch->storage_data = facts.data;
    return status;
}

uni20_status uni20__batch_store(uni20_batch *batch, uni20_stream *stream,
                                uni20__batch_array *arrays, int count)
{
    size_t size = 0;
    for (int i = 0; i < count; ++i)
        size += elements_of(&arrays[i]);
    char *joined = uni20__calloc(size, sizeof(uni20_c128));
    uni20_status status =
        joined ? create_storage(batch, stream, (int64_t)size) : UNI20_ERROR_OUT_OF_MEMORY;
    size_t offset = 0;
    for (int i = 0; i < count && !status; ++i) {
        if (arrays[i].used == 0)
            continue;
        memcpy(joined + offset, arrays[i].bytes, arrays[i].used);
        arrays[i].stored = batch->storage_data + offset;
        offset += elements_of(&arrays[i]) * sizeof(uni20_c128);
    }
    if (!status)
        status = uni20__transfer_run(
            stream, &(uni20__transfer){.tensor = &batch->storage, .array = joined, .upload = true},
            "the plan");
    uni20__free(joined);
    return status;
}

uni20_status uni20_batch_destroy(uni20_batch *batch)
{
    const uni20_status status = uni20__enter(__func__);
    if (!status && batch)
        destroy(batch);
    return status;
}
