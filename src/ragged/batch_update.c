#include "ragged/batch_update.h"

#include "ops/common/touch.h"
#include "ops/map/map.h"

/* Leaves the large fields alone. */
uni20_status uni20__update_start(uni20__batch_update *update, uni20_status entered,
                                 uni20_stream *stream, uni20_batch *batch, int lists)
{
    memset(update->copies, 0, sizeof update->copies);
    for (int i = 0; i < UNI20__BATCH_SCALARS; ++i)
        update->coefficients[i].used = NULL;
    return uni20__batch_start(&update->run, entered, stream, batch, lists, true);
}

/* A list that needs staging is not empty. */
static uni20__stretch span_of(const uni20__batch_list *list)
{
    return (uni20__stretch){list->stretches[0].begin, list->stretches[list->stretch_count - 1].end};
}

/* The plan counts from a buffer's start, so it is given where the copy's would be. */
static uni20_status make_copy(uni20__batch_update *update, int list)
{
    uni20__batch_run *run = &update->run;
    const uni20__stretch span = span_of(&run->batch->lists[list]);
    uni20__buffer_facts facts;
    uni20_status status = uni20__buffer_create(&update->copies[list], run->stream,
                                               span.end - span.begin, 1, UNI20__OWNED_BY_HANDLE);
    if (!status)
        status = uni20__buffer_describe(&facts, update->copies[list], "a temporary");
    if (status)
        return status;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it lies outside the allocation. */
    run->params.arguments.data[list] = (char *)((uintptr_t)facts.data - (uintptr_t)span.begin);
    run->claims[run->claim_count++] =
        (uni20__claim){update->copies[list], true, .role = "a temporary"};
    return UNI20_OK;
}

/* Two whole buffers share no byte unless they are the same. */
uni20_status uni20__update_bind(uni20__batch_update *update, int list, uni20_buffer buffer,
                                const char *role)
{
    if (list == 0)
        update->outputs = buffer;
    const bool staged =
        buffer.id == update->outputs.id && update->run.batch->lists[list].needs_staging;
    const uni20_status status =
        uni20__batch_bind(&update->run, list, buffer, list == 0, staged, role);
    return !status && staged ? make_copy(update, list) : status;
}

uni20_status uni20__update_bind_coefficient(uni20__batch_update *update, int index)
{
    uni20__batch_run *run = &update->run;
    uni20__batch_coefficient *c = &update->coefficients[index];
    const uni20__batch_list *outputs = &run->batch->lists[0];
    const uintptr_t base = (uintptr_t)run->params.arguments.data[0];
    const uni20__stretch read = {(int64_t)(c->given.begin - base), (int64_t)(c->given.end - base)};
    c->used = &c->given;
    run->claims[run->claim_count++] = uni20__claim_of(&c->given, false);
    if (uni20__stretches_share(outputs->stretches, outputs->stretch_count, read) > 0) {
        const uni20_status status =
            uni20__temporary_create(&c->staged, run->stream, &c->given, (const int64_t[]){1});
        if (status)
            return status;
        c->used = &c->staged.placed;
        run->claims[run->claim_count++] = uni20__claim_of(c->used, true);
    }
    uni20__map_set_source(&run->params.arguments, index, c->used);
    return UNI20_OK;
}

uni20_status uni20__update_stage(const uni20__batch_update *update,
                                 const uni20__submission *submission)
{
    const uni20_batch *batch = update->run.batch;
    char *const *data = update->run.params.arguments.data;
    uni20_status status = UNI20_OK;
    for (int i = 0; i < UNI20__BATCH_SCALARS && !status; ++i) {
        const uni20__batch_coefficient *c = &update->coefficients[i];
        if (c->used == &c->staged.placed)
            status = uni20__map_copy(submission, c->used, &c->given);
    }
    for (int k = 1; k < batch->list_count && !status; ++k) {
        if (!update->copies[k].id)
            continue;
        const uni20__stretch span = span_of(&batch->lists[k]);
        status = uni20__submit_copy(submission, data[k] + span.begin, batch->device,
                                    data[0] + span.begin, batch->device, span.end - span.begin);
    }
    return status;
}

void uni20__update_touch(const uni20__batch_update *update, uni20_stream *stream, int lists)
{
    for (int k = 0; k < lists; ++k)
        uni20__batch_touch(&update->run, stream, k, k == 0);
    for (int i = 0; i < UNI20__BATCH_SCALARS; ++i) {
        const uni20__placed *used = update->coefficients[i].used;
        if (used) /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only reported. */
            uni20__touch_hook(stream, (const void *)used->begin, used->end - used->begin, false);
    }
}

uni20_status uni20__update_finish(uni20__batch_update *update, uni20_status status)
{
    for (int i = 0; i < UNI20__BATCH_SCALARS; ++i) {
        uni20__batch_coefficient *c = &update->coefficients[i];
        if (c->used == &c->staged.placed)
            status = uni20__temporary_destroy(&c->staged, status);
    }
    for (int k = 1; k < UNI20__BATCH_PRODUCT_LISTS; ++k)
        if (update->copies[k].id)
            (void)uni20__buffer_destroy(update->copies[k], UNI20__OWNED_BY_HANDLE);
    return uni20__batch_finish(&update->run, status);
}
