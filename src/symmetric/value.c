/* A caller's uni20_sym_tensor: reading one, assigning to one, and destroying one. */
#include <inttypes.h>
#include <stdio.h>

#include <uni20/copy.h>

#include "ops/common/operand.h"
#include "symmetric/call.h"

static void drop_record(uni20__object *object)
{
    const uni20__sym_record *record = (uni20__sym_record *)object;
    uni20__object_release(record->structure);
    uni20__object_release(record->cache);
}

static uni20_status find_record(const uni20__sym_record **record, const uni20_sym_tensor *tensor,
                                const char *role)
{
    if (!tensor->id)
        return uni20__fail(UNI20_ERROR_NULL_ARGUMENT, "%s is an empty value", role);
    *record = uni20__object_find(tensor->id, drop_record);
    return *record
               ? UNI20_OK
               : uni20__fail(UNI20_ERROR_STALE, "%s was destroyed, or did not start as {0}", role);
}

static uni20_status check_data(const uni20__structure *structure, const uni20_tensor *data,
                               const char *role)
{
    uni20__reach reach;
    const uni20_status status = uni20__descriptor_check(&reach, data, role);
    if (status)
        return status;
    if (data->rank != 1)
        return uni20__fail(UNI20_ERROR_RANK, "the data of %s has rank %d, but needs rank 1", role,
                           data->rank);
    if (data->extents[0] != structure->size)
        return uni20__fail(UNI20_ERROR_SHAPE,
                           "the data of %s has %" PRId64 " elements, but its blocks have %" PRId64,
                           role, data->extents[0], structure->size);
    return UNI20_OK;
}

uni20_status uni20__sym_record_of(const uni20__sym_record **record, const uni20_sym_tensor *tensor,
                                  const char *role)
{
    uni20_status status = find_record(record, tensor, role);
    if (!status && (status = check_data((*record)->structure, &tensor->data, role))) {
        uni20__object_release(*record);
        *record = NULL;
    }
    return status;
}

/* Whether a plan can run on the buffer of this checked vector, and find the vector at its start. */
static bool starts_buffer(const uni20_tensor *vector)
{
    uni20__buffer_facts facts;
    bool partitioned;
    return vector->offset == 0 && vector->strides[0] == 1 && !vector->conjugate &&
           !uni20__buffer_describe_whole(&facts, &partitioned, vector->buffer, "") &&
           (!facts.tag || facts.tag == (int)vector->dtype);
}

uni20_status uni20__sym_read_vector(uni20__sym_call *call, uni20_buffer *buffer,
                                    const uni20_tensor *vector, const char *role)
{
    uni20__placed placed;
    uni20_status status = uni20__operand_check(&placed, call->stream, vector, false, 0, role);
    *buffer = vector->buffer;
    if (status || starts_buffer(vector))
        return status;
    if ((status = uni20__sym_temporary(call, buffer, vector->dtype, placed.size)))
        return status;
    return uni20_copy(call->stream, uni20__sym_vector(*buffer, vector->dtype, placed.size),
                      *vector);
}

uni20_status uni20__sym_read(uni20__sym_call *call, uni20__sym_operand *operand,
                             const uni20_sym_tensor *tensor, const char *role)
{
    const uni20__sym_record *record = NULL;
    uni20_status status = uni20__sym_record_of(&record, tensor, role);
    if (status)
        return status;
    uni20__sym_hold(call, record);
    const uni20_dtype dtype = tensor->data.dtype;
    if (call->dtype && (status = uni20__precisions_match(dtype, role, call->dtype, "a")))
        return status;
    call->dtype = uni20__dtypes_join(call->dtype, dtype);
    *operand = (uni20__sym_operand){.structure = record->structure,
                                    .real = !uni20_dtype_is_complex(dtype)};
    return uni20__sym_read_vector(call, &operand->buffer, &tensor->data, role);
}

uni20_status uni20__sym_check_result(uni20__sym_call *call, const uni20_sym_tensor *result,
                                     bool may_be_view, const char *role)
{
    if (!result)
        return uni20__fail_null(role);
    if (!result->id)
        return UNI20_OK;
    if (!result->owner && !may_be_view)
        return uni20__fail(UNI20_ERROR_NOT_OWNER,
                           "%s is a view, but must be empty or own its tensor", role);
    const uni20__sym_record *record = NULL;
    uni20_status status =
        (result->owner ? find_record : uni20__sym_record_of)(&record, result, role);
    uni20__sym_hold(call, record);
    if (status || result->owner)
        return status;
    uni20__placed placed;
    status = uni20__operand_check(&placed, call->stream, &result->data, true, call->dtype, role);
    call->view = record->structure;
    if (!status && starts_buffer(&result->data))
        call->view_buffer = result->data.buffer;
    return status;
}

uni20_status uni20__sym_check_view(const uni20__sym_call *call, const uni20__form *form)
{
    const uni20__form *view = &call->view->form;
    if (view->rank != form->rank)
        return uni20__fail(UNI20_ERROR_RANK, "the result has %d legs, but its view has %d",
                           form->rank, view->rank);
    if (!uni20__symmetry_equal(&view->symmetry, &form->symmetry))
        return uni20__fail(UNI20_ERROR_SHAPE, "the result has the symmetry %s, but its view has %s",
                           UNI20__SYMMETRY(&form->symmetry), UNI20__SYMMETRY(&view->symmetry));
    if (!uni20__charge_equal(&view->charge, &form->charge))
        return uni20__fail(UNI20_ERROR_SHAPE,
                           "the result has the total charge %s, but its view has %s",
                           UNI20__CHARGE(&form->symmetry, &form->charge),
                           UNI20__CHARGE(&form->symmetry, &view->charge));
    for (int i = 0; i < form->rank; ++i) {
        if (uni20__form_is_incoming(view, i) != uni20__form_is_incoming(form, i))
            return uni20__fail(UNI20_ERROR_SHAPE,
                               "leg %d of the result has the other direction in its view", i);
        if (view->spaces[i] == form->spaces[i])
            continue;
        char role[sizeof "leg -2147483648 of the result"];
        (void)snprintf(role, sizeof role, "leg %d of the result", i);
        const uni20_status status =
            uni20__spaces_agree(form->spaces[i], view->spaces[i], true, role, "its view");
        if (status)
            return status;
    }
    return UNI20_OK;
}

uni20_status uni20__sym_prepare(uni20__sym_call *call, uni20__sym_record **record,
                                const uni20__sym_operand *operand)
{
    uni20__sym_record *made = uni20__object_create(sizeof *made, drop_record);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    uni20__object_retain(made->structure = operand->structure);
    uni20__object_retain(made->cache = call->cache);
    made->buffer = operand->buffer;
    uni20__sym_hold(call, *record = made);
    return UNI20_OK;
}

/* Gives false if the tensor was destroyed before. */
static bool destroy(uint64_t id)
{
    const uni20__sym_record *record = uni20__object_find(id, drop_record);
    const bool owned = record && uni20__object_disown(record);
    if (owned)
        (void)uni20__buffer_destroy(record->buffer, UNI20__OWNED_BY_TENSOR);
    uni20__object_release(record);
    return owned;
}

void uni20__sym_commit(uni20__sym_call *call, uni20_sym_tensor *result, uni20__sym_record *record)
{
    const uint64_t old = result->id;
    uni20__object_retain(record);
    record->object.owned = true;
    result->data = uni20__sym_hand_over(call, record->buffer, call->dtype, record->structure->size);
    result->data.owner = false;
    result->id = record->object.id;
    result->owner = true;
    if (old)
        (void)destroy(old);
}

uni20_status uni20_sym_destroy(uni20_sym_tensor *tensor)
{
    const uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!tensor)
        return uni20__fail_null("tensor");
    if (!tensor->id)
        return UNI20_OK;
    if (!tensor->owner)
        return uni20__fail(UNI20_ERROR_NOT_OWNER, "tensor is a view; destroy its owner");
    if (!destroy(tensor->id))
        return uni20__fail(UNI20_ERROR_STALE, "tensor was destroyed");
    *tensor = (uni20_sym_tensor){0};
    return UNI20_OK;
}

uni20_sym_tensor uni20_sym_view(uni20_sym_tensor like, uni20_tensor data)
{
    data.owner = false;
    return (uni20_sym_tensor){.data = data, .id = like.id};
}
