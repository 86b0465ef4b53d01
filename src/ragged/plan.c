/* Making and destroying plans. */
#include "ragged/plan.h"

#include "base/memory.h"

uni20_status uni20__draft_find_whole(uni20__draft *draft, int list, const uni20__placed *block,
                                     bool first)
{
    uni20_buffer whole;
    uni20__buffer_facts facts;
    char *base = NULL;
    uni20_status status = uni20__buffer_whole(&whole, &base, block->view->buffer, block->role);
    if (!status && !first && whole.id != draft->wholes[list].id)
        return uni20__fail(
            UNI20_ERROR_INVALID_ARGUMENT,
            "%s is not in the same buffer as %s[0]; a list lies in one, or in its parts",
            block->role, draft->blocks.lists[list].name);
    if (status || !first || (status = uni20__buffer_describe(&facts, whole, block->role)))
        return status;
    draft->wholes[list] = whole;
    draft->bases[list] = (uintptr_t)base;
    draft->plan->lists[list].dtype = block->view->dtype;
    draft->plan->lists[list].buffer_dtype = facts.tag ? (uni20_dtype)facts.tag : block->view->dtype;
    return UNI20_OK;
}

static uni20_status check_row(void *context, const uni20__placed *row, int64_t number)
{
    uni20__draft *draft = context;
    uni20_batch *plan = draft->plan;
    uni20_status status = UNI20_OK;
    plan->dtype = draft->blocks.rows->dtype;
    for (int k = 0; k < plan->list_count && !status; ++k) {
        if (row[k].view->dtype != plan->dtype)
            return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but %s is needed", row[k].role,
                               uni20_dtype_name(row[k].view->dtype), uni20_dtype_name(plan->dtype));
        if (number == 0 || row[k].view->buffer.id != draft->wholes[k].id)
            status = uni20__draft_find_whole(draft, k, &row[k], number == 0);
    }
    return status || plan->list_count == 1 ? status : plan->kind->match(row);
}

/* It may be true where the blocks only interleave. */
static bool needs_staging(const uni20__draft *draft, int list)
{
    const uni20_batch *plan = draft->plan;
    for (int64_t i = 0; i < plan->count; ++i) {
        const uni20__block *out = uni20__row(&draft->blocks, i), *in = out + list;
        const bool in_place = plan->kind->in_place &&
                              out->begin - draft->bases[0] == in->begin - draft->bases[list] &&
                              uni20__blocks_lie_alike(out, in);
        if (!in_place && uni20__footprint_meets(&plan->lists[0].footprint, draft->bases[list],
                                                in->begin, in->end))
            return true;
    }
    return false;
}

static uni20_status fill_in(uni20__draft *draft)
{
    uni20_batch *plan = draft->plan;
    uni20_status status = UNI20_OK;
    for (int k = 0; k < plan->list_count && !status; ++k) {
        status = uni20__blocks_survey(&plan->lists[k].footprint, &draft->blocks, 1U << k,
                                      draft->bases[k],
                                      k == 0 ? plan->kind->first_list : UNI20__MAY_OVERLAP);
        plan->lists[k].needs_staging = k > 0 && needs_staging(draft, k);
    }
    return status ? status : plan->kind->build(draft);
}

uni20_status uni20__draft_store(uni20__draft *draft)
{
    uni20_batch *plan = draft->plan;
    const int64_t bytes = (int64_t)uni20__ragged_bytes(&draft->table);
    uni20_status status = draft->table.status;
    if (status ||
        (status = uni20__buffer_create(&plan->storage, draft->op.stream, bytes, 1,
                                       UNI20__OWNED_BY_HANDLE)) ||
        (status = uni20__buffer_describe(&plan->stored, plan->storage, "the plan")))
        return status;
    uni20__op_claim(&draft->op, plan->storage, true, "the plan");
    if (!(status = uni20__op_lease(&draft->op)))
        status = uni20__ragged_store(&draft->op, plan->stored.data, &draft->table);
    return uni20__op_release(&draft->op, status, NULL);
}

static void destroy(uni20_batch *plan)
{
    if (!plan)
        return;
    for (int k = 0; k < plan->list_count; ++k) {
        uni20__free(plan->lists[k].footprint.stretches);
        for (int i = 0; i < UNI20__PLAN_COVERS; ++i)
            uni20__free(plan->lists[k].covers[i].parts);
    }
    if (plan->storage.id)
        (void)uni20__buffer_destroy(plan->storage, UNI20__OWNED_BY_HANDLE);
    uni20__free(plan->detail);
    pthread_mutex_destroy(&plan->lock);
    uni20__free(plan);
}

uni20_status uni20__draft_begin(uni20__draft *draft, const char *call, uni20_batch *const *result,
                                uni20_stream *stream, const uni20__plan_kind *kind, int64_t count,
                                int lists)
{
    *draft = (uni20__draft){.blocks = {.count = count, .list_count = lists}};
    uni20_status status = uni20__op_begin(&draft->op, call, stream);
    if (!status)
        status = result ? uni20__stream_check_eager(stream, "planning") : uni20__fail_null("batch");
    if (status)
        return status;
    uni20_batch *plan = draft->plan = uni20__calloc(1, sizeof *plan);
    if (!plan)
        return UNI20_ERROR_OUT_OF_MEMORY;
    pthread_mutex_init(&plan->lock, NULL);
    plan->kind = kind;
    plan->device = draft->blocks.device = uni20__op_device(&draft->op);
    plan->count = count;
    plan->list_count = lists;
    for (int k = 0; k < lists; ++k)
        draft->blocks.lists[k] = (uni20__list){
            .name = kind->names[k], .written = k == 0 && kind->first_list != UNI20__MAY_OVERLAP};
    return UNI20_OK;
}

uni20_status uni20__draft_end(uni20__draft *draft, uni20_status status, uni20_batch **result)
{
    if (!status)
        status = fill_in(draft);
    uni20__ragged_free(&draft->table);
    uni20__free(draft->blocks.rows);
    if ((status = uni20__op_end(&draft->op, status)))
        destroy(draft->plan);
    else
        *result = draft->plan;
    return status;
}

/* A plan of no blocks suits every run of its kind, so it has all the lists. */
uni20_status uni20__plan_create(const char *call, uni20_batch **plan, uni20_stream *stream,
                                int64_t count, const uni20_tensor *const *given,
                                const uni20__plan_kind *kind)
{
    int lists = kind->required;
    while (lists < kind->lists && (given[lists] || count == 0))
        ++lists;
    uni20__draft draft;
    uni20_status status = uni20__draft_begin(&draft, call, plan, stream, kind, count, lists);
    for (int k = 0; k < lists; ++k)
        draft.blocks.lists[k].views = given[k];
    if (!status)
        status = uni20__blocks_read(&draft.blocks, stream, check_row, &draft);
    return uni20__draft_end(&draft, status, plan);
}

uni20_status uni20_batch_destroy(uni20_batch *batch)
{
    const uni20_status status = uni20__enter(__func__);
    if (!status)
        destroy(batch);
    return status;
}
