/* Checking a caller's lists, and making and destroying plans. */
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "batch/batch.h"

typedef char role_text[sizeof "outputs[9223372036854775807]"];

typedef struct draft {
    uni20_batch *batch;
    uni20_stream *stream;
    const uni20_tensor *given[UNI20__BATCH_LISTS];
    uni20__batch_views views[UNI20__BATCH_LISTS];
    uni20_buffer wholes[UNI20__BATCH_LISTS];
} draft;

static uni20_status check_whole(draft *d, int list, int64_t i, const char *role)
{
    uni20_buffer whole;
    char *base = NULL;
    const uni20_status status = uni20__buffer_whole(&whole, &base, d->given[list][i].buffer, role);
    if (status != UNI20_OK)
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
    role_text roles[UNI20__BATCH_LISTS];
    uni20_status status = UNI20_OK;
    for (int k = 0; k < batch->list_count && status == UNI20_OK; ++k) {
        (void)snprintf(roles[k], sizeof roles[k], "%.7s[%" PRIu64 "]", d->views[k].name,
                       (uint64_t)i);
        status = uni20__operand_check(&d->views[k].placed[i], d->stream, &d->given[k][i],
                                      k == 0 && batch->writes, batch->dtype, roles[k]);
        if (status == UNI20_OK)
            status = check_whole(d, k, i, roles[k]);
        batch->dtype = d->given[0][0].dtype;
    }
    if (status == UNI20_OK && batch->list_count > 1)
        status = uni20__operands_match(&d->views[0].placed[i], &d->views[1].placed[i]);
    for (int k = 0; k < batch->list_count; ++k)
        d->views[k].placed[i].role = d->views[k].name;
    return status;
}

static uni20_status fill_in(draft *d)
{
    uni20_batch *batch = d->batch;
    uni20_status status = UNI20_OK;
    for (int64_t i = 0; i < batch->count && status == UNI20_OK; ++i)
        status = check_block(d, i);
    for (int k = 0; k < batch->list_count && status == UNI20_OK; ++k)
        status = uni20__batch_survey(&batch->lists[k], &d->views[k], batch->count,
                                     k == 0 && batch->writes);
    if (status != UNI20_OK)
        return status;
    if (batch->list_count == 1)
        d->views[1] = d->views[0];
    batch->works_in_place = uni20__batch_works_in_place(batch, d->views);
    return uni20__batch_build_table(batch, d->stream, d->views);
}

static void destroy(uni20_batch *batch)
{
    for (int k = 0; k < UNI20__BATCH_LISTS; ++k) {
        uni20__free(batch->lists[k].stretches);
        for (int i = 0; i < UNI20__BATCH_COVERS; ++i)
            uni20__free(batch->lists[k].covers[i].parts);
    }
    if (batch->storage.buffer.id)
        (void)uni20__buffer_destroy(batch->storage.buffer, UNI20__OWNED_BY_TENSOR);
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
    if (count > 0 && !d->given[0])
        return uni20__fail_null(d->views[0].name);
    return uni20__stream_check_eager(d->stream, "planning");
}

static uni20_status plan(const char *call, uni20_batch **batch, draft *d, int64_t count,
                         bool writes)
{
    uni20_status status = uni20__operation_begin(call, d->stream);
    if (status != UNI20_OK || (status = check_arguments(batch, d, count)) != UNI20_OK)
        return status;
    uni20_batch *made = d->batch = uni20__calloc(1, sizeof *made);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    pthread_mutex_init(&made->lock, NULL);
    made->device = uni20_stream_device(d->stream);
    made->count = count;
    made->list_count = d->given[1] || count == 0 ? 2 : 1;
    made->writes = writes;
    uni20__placed *placed = uni20__malloc((size_t)(count * made->list_count), sizeof *placed);
    if (placed) {
        d->views[0].placed = placed;
        d->views[1].placed = placed + count;
    }
    status = placed ? fill_in(d) : UNI20_ERROR_OUT_OF_MEMORY;
    uni20__free(placed);
    if (status == UNI20_OK)
        *batch = made;
    else
        destroy(made);
    return status;
}

uni20_status uni20_batch_plan(uni20_batch **batch, uni20_stream *stream, int64_t count,
                              const uni20_tensor *outputs, const uni20_tensor *inputs)
{
    draft d = {.stream = stream,
               .given = {outputs, inputs},
               .views = {{.name = "outputs"}, {.name = "inputs"}}};
    return plan(__func__, batch, &d, count, true);
}

uni20_status uni20_batch_plan_reads(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                    const uni20_tensor *x, const uni20_tensor *y)
{
    draft d = {.stream = stream, .given = {x, y}, .views = {{.name = "x"}, {.name = "y"}}};
    return plan(__func__, batch, &d, count, false);
}

uni20_status uni20_batch_destroy(uni20_batch *batch)
{
    const uni20_status status = uni20__enter(__func__);
    if (status == UNI20_OK && batch)
        destroy(batch);
    return status;
}
