/* No kernel touches another device's memory, so this needs no peer access: the elements cross as
 * one parcel, packed before and unpacked after where an operand does not lie as the parcel does.
 *
 * A submission has one stream, so this takes several. Just one of them reads src and just one
 * writes dst, and the two cannot overlap, so no other thread can see either half done. */
#include "ops/copy/copy_across.h"

#include "base/memory.h"
#include "ops/copy/transfer.h"
#include "ops/map/elementwise.h"

typedef struct crossing {
    uni20_stream *stream;            /* the caller's */
    uni20_stream *helper;            /* on the other device; made when first needed */
    int64_t strides[UNI20_MAX_RANK]; /* of the parcel */
} crossing;

static uni20_status stream_for(uni20_stream **stream, crossing *c, const uni20__placed *operand)
{
    const bool own = operand->device == uni20_stream_device(c->stream);
    const uni20_status status =
        own || c->helper ? UNI20_OK : uni20__stream_create(&c->helper, operand->device);
    *stream = own ? c->stream : c->helper;
    return status;
}

/* Makes a parcel on the operand's device. `holder`, which starts on the caller's stream, moves to
 * the one that works there. */
static uni20_status parcel_beside(uni20__own_view **parcel, uni20__op *holder, crossing *c,
                                  const uni20__placed *operand)
{
    uni20__op_init(holder, c->stream);
    const uni20_status status = stream_for(&holder->stream, c, operand);
    return status ? status : uni20__op_temporary(holder, parcel, operand->view, c->strides);
}

/* The two lie alike, with no gaps. */
static uni20_status copy_parcel(uni20_stream *stream, const uni20__placed *to,
                                const uni20__placed *from)
{
    uni20__op op;
    uni20__op_init(&op, stream);
    uni20__op_writes(&op, to);
    uni20__op_reads(&op, from);
    uni20_status status = uni20__op_lease(&op);
    if (!status)
        status = uni20__submit_copy(&op.submission, to->data, to->device, from->data, from->device,
                                    uni20__placed_bytes(to));
    return uni20__op_end(&op, status);
}

/* Sends a parcel over. One that is still to be conjugated needs the second pass too. */
static uni20_status deliver(crossing *c, const uni20__placed *dst, const uni20__placed *parcel)
{
    if (!parcel->view->conjugate && uni20__has_strides(dst->view, c->strides))
        return copy_parcel(c->stream, dst, parcel);
    uni20__op unpacker;
    uni20__own_view *arrived = NULL;
    uni20_status status = parcel_beside(&arrived, &unpacker, c, dst);
    if (!status) {
        arrived->tensor.conjugate = parcel->view->conjugate;
        status = copy_parcel(c->stream, &arrived->placed, parcel);
    }
    if (!status)
        status = uni20__copy_elements(unpacker.stream, dst, &arrived->placed);
    /* Whoever waits for the caller's stream expects the whole copy to be over. */
    if (!status && unpacker.stream != c->stream)
        status = uni20__take_turn(c->stream, &arrived->placed, NULL, NULL);
    return uni20__op_end(&unpacker, status);
}

static uni20_status pack_and_deliver(crossing *c, const uni20__placed *dst,
                                     const uni20__placed *src)
{
    uni20__op packer;
    uni20__own_view *packed = NULL;
    uni20_status status = parcel_beside(&packed, &packer, c, src);
    if (!status)
        status = uni20__copy_elements(packer.stream, &packed->placed, src);
    return uni20__op_end(&packer, status ? status : deliver(c, dst, &packed->placed));
}

/* The parcel is src itself if that has no gaps, and else lies as dst does. */
static uni20_status copy_within_kind(crossing *c, const uni20__placed *dst,
                                     const uni20__placed *src)
{
    const uni20_status status = uni20__take_turn(c->stream, dst, src, NULL);
    if (status || dst->size == 0)
        return status;
    uni20__packed_strides(c->strides, src->view);
    if (uni20__has_strides(src->view, c->strides))
        return deliver(c, dst, src);
    uni20__packed_strides(c->strides, dst->view);
    return pack_and_deliver(c, dst, src);
}

/* A stream cannot wait for the other kind of device, so the host does, holding the elements. */
static uni20_status copy_between_kinds(crossing *c, const uni20__placed *dst,
                                       const uni20__placed *src)
{
    uni20_stream *reader = NULL, *writer = NULL;
    uni20_status status = stream_for(&reader, c, src);
    if (!status)
        status = stream_for(&writer, c, dst);
    if (!status)
        status = uni20__take_turn(reader, NULL, src, NULL);
    if (!status)
        status = uni20__take_turn(writer, dst, NULL, NULL);
    if (status || dst->size == 0)
        return status;
    void *array = uni20__malloc((size_t)uni20__placed_bytes(dst), 1);
    if (!array)
        return UNI20_ERROR_OUT_OF_MEMORY;
    const uni20__transfer download = {.tensor = src->view, .array = array};
    const uni20__transfer upload = {.tensor = dst->view, .array = array, .upload = true};
    status = uni20__transfer_run(reader, &download, src->role);
    if (!status)
        status = uni20__transfer_run(writer, &upload, dst->role);
    uni20__free(array);
    return status;
}

uni20_status uni20__copy_across(uni20_stream *stream, const uni20__placed *dst,
                                const uni20__placed *src)
{
    crossing c = {.stream = stream};
    const bool one_kind = uni20_device_kind_of(dst->device) == uni20_device_kind_of(src->device);
    uni20_status status = uni20__stream_check_eager(stream, "a copy between devices");
    if (!status)
        status = one_kind ? copy_within_kind(&c, dst, src) : copy_between_kinds(&c, dst, src);
    if (c.helper)
        uni20__stream_destroy(c.helper);
    return status;
}
