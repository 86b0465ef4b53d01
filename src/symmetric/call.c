#include "symmetric/call.h"

#include "base/memory.h"
#include "ops/copy/fill.h"

uni20_status uni20__sym_begin(uni20__sym_call *call, const char *name, uni20_stream *stream)
{
    memset(call, 0, offsetof(uni20__sym_call, held));
    call->name = name;
    call->stream = stream;
    uni20_status status = uni20__enter(name);
    if (status || (status = uni20__stream_check(stream)))
        return status;
    if (!(call->cache = uni20__cache_of(uni20_stream_device(stream))))
        return UNI20_ERROR_OUT_OF_MEMORY;
    uni20__sym_hold(call, call->cache);
    return UNI20_OK;
}

uni20_status uni20__sym_end(uni20__sym_call *call, uni20_status status)
{
    uni20__saved_error saved;
    if (status)
        uni20__error_save(&saved);
    while (call->temporary_count > 0)
        (void)uni20__buffer_destroy(call->temporaries[--call->temporary_count],
                                    UNI20__OWNED_BY_TENSOR);
    while (call->held_count > 0)
        uni20__object_release(call->held[--call->held_count]);
    if (status && !uni20__enter(call->name)) {
        /* The message may start with the name of a call that this one made. */
        const char *colon = strstr(saved.message, ": ");
        uni20__set_message("%s", colon ? colon + 2 : saved.message);
    }
    return status;
}

uni20_status uni20__sym_space(uni20__sym_call *call, const uni20__space **space,
                              const uni20_symmetry *symmetry, int64_t count,
                              const uni20_sector *sectors)
{
    const size_t head = (sizeof *symmetry + 7) / 8 * 8, tail = (size_t)count * sizeof *sectors;
    char *bytes = uni20__calloc(1, head + tail);
    if (!bytes)
        return UNI20_ERROR_OUT_OF_MEMORY;
    memcpy(bytes, symmetry, sizeof *symmetry);
    memcpy(bytes + head, sectors, tail);
    const uni20__key key = {bytes, head + tail, uni20__space_drop};
    uni20_status status = UNI20_OK;
    if (!(*space = uni20__cache_find(call->cache, key)) &&
        !(status = uni20__space_create(space, symmetry, count, sectors)))
        uni20__cache_add(call->cache, key, *space);
    uni20__sym_hold(call, *space);
    uni20__free(bytes);
    return status;
}

/* A structure keeps its spaces alive, so their addresses may stand for them in its key. */
uni20_status uni20__sym_structure(uni20__sym_call *call, const uni20__structure **structure,
                                  const uni20__form *form)
{
    _Static_assert(offsetof(uni20__form, spaces) ==
                       offsetof(uni20__form, incoming) + sizeof form->incoming,
                   "a key has no padding");
    const uni20__key key = {
        form, offsetof(uni20__form, spaces) + (size_t)form->rank * sizeof *form->spaces,
        uni20__structure_drop};
    uni20_status status = UNI20_OK;
    if (!(*structure = uni20__cache_find(call->cache, key)) &&
        !(status = uni20__structure_create(structure, form)))
        uni20__cache_add(call->cache, key, *structure);
    uni20__sym_hold(call, *structure);
    return status;
}

uni20_status uni20__sym_read_shape(uni20__sym_call *call, uni20__form *form,
                                   const uni20_sym_shape *shape)
{
    if (!shape)
        return uni20__fail_null("shape");
    if (shape->rank < 0 || shape->rank > UNI20_MAX_LEGS)
        return uni20__fail(UNI20_ERROR_RANK, "shape has %d legs, but must have 0 to %d",
                           shape->rank, UNI20_MAX_LEGS);
    if (shape->rank == 0 && shape->legs[0].id)
        return uni20__fail(UNI20_ERROR_RANK, "shape has a leg, but its rank is 0; set the rank");
    *form = (uni20__form){.rows = shape->has_rows ? shape->rows : uni20__default_rows(shape->rank)};
    if (form->rows < 0 || form->rows > shape->rank)
        return uni20__fail(UNI20_ERROR_RANK, "shape has %d legs, so its rows cannot be %d",
                           shape->rank, form->rows);
    uni20_status status =
        shape->rank ? UNI20_OK : uni20__symmetry_read(&form->symmetry, &shape->symmetry);
    for (int i = 0; i < shape->rank; ++i) {
        const uni20__space *space = NULL;
        if ((status = uni20__space_of(&space, shape->legs[i], i)))
            return status;
        uni20__sym_hold(call, space);
        uni20__form_append(form, space, shape->legs[i].direction == UNI20_IN);
        form->symmetry = form->spaces[0]->symmetry;
        if (!uni20__symmetry_equal(&space->symmetry, &form->symmetry))
            return uni20__fail(UNI20_ERROR_SHAPE, "leg %d has the symmetry %s, but leg 0 has %s", i,
                               UNI20__SYMMETRY(&space->symmetry), UNI20__SYMMETRY(&form->symmetry));
    }
    return status ? status
                  : uni20__charge_read(&form->charge, &form->symmetry, &shape->charge,
                                       "the total charge");
}

uni20_status uni20__sym_temporary(uni20__sym_call *call, uni20_buffer *buffer, uni20_dtype dtype,
                                  int64_t size)
{
    const uni20_status status = uni20__buffer_create_lasting(
        buffer, call->stream, size, uni20__dtype_size(dtype), UNI20__OWNED_BY_TENSOR);
    if (status)
        return status;
    uni20__buffer_tag(*buffer, (int)dtype);
    call->temporaries[call->temporary_count++] = *buffer;
    return UNI20_OK;
}

uni20_tensor uni20__sym_hand_over(uni20__sym_call *call, uni20_buffer buffer, uni20_dtype dtype,
                                  int64_t size)
{
    for (int i = 0; i < call->temporary_count; ++i)
        if (call->temporaries[i].id == buffer.id)
            call->temporaries[i] = call->temporaries[--call->temporary_count];
    uni20_tensor tensor = uni20__sym_vector(buffer, dtype, size);
    tensor.owner = true;
    return tensor;
}

uni20_status uni20__sym_make(uni20__sym_call *call, uni20__sym_operand *operand,
                             const uni20__form *form)
{
    const uni20_status status = uni20__sym_structure(call, &operand->structure, form);
    return status ? status
                  : uni20__sym_temporary(call, &operand->buffer, uni20__sym_dtype(call, operand),
                                         operand->structure->size);
}

uni20_status uni20__sym_fill(const uni20__sym_call *call, uni20_tensor tensor, double value)
{
    uni20_c128 element;
    uni20__element_set(&element, tensor.dtype, value, 0);
    return uni20__fill(call->name, call->stream, &tensor, &element, 0);
}
