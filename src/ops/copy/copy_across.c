/* No kernel touches another device's memory, so this needs no peer access: the elements cross as
 * one block, packed before and unpacked after where an operand does not lie as the block does.
 *
 * A submission has one stream, so this takes several. Just one of them reads src and just one
 * writes dst, and the two cannot overlap, so no other thread can see either half done. */
#include "ops/copy/copy_across.h"

#include "base/memory.h"
#include "ops/common/staging.h"
#include "ops/copy/transfer.h"
#include "ops/map/elementwise.h"

typedef struct crossing {
    uni20_stream *stream;            /* the caller's */
    uni20_stream *helper;            /* on the other device; made when first needed */
    int64_t strides[UNI20_MAX_RANK]; /* of the block */
} crossing;

static uni20_status stream_for(uni20_stream **stream, crossing *c, const uni20__placed *operand)
{
    const bool own = operand->device == uni20_stream_device(c->stream);
    const uni20_status status =
        own || c->helper ? UNI20_OK : uni20__stream_create(&c->helper, operand->device);
    *stream = own ? c->stream : c->helper;
    return status;
}

/* Makes a block on the operand's device, and tells which stream works there. */
static uni20_status block_beside(uni20__temporary *block, uni20_stream **stream, crossing *c,
                                 const uni20__placed *operand)
{
    const uni20_status status = stream_for(stream, c, operand);
    return status ? status : uni20__temporary_create(block, *stream, operand, c->strides);
}

/* The two lie alike, with no gaps. */
static uni20_status copy_block(uni20_stream *stream, const uni20__placed *to,
                               const uni20__placed *from)
{
    uni20__claim claims[2];
    uni20__submission submission;
    uni20_status status = uni20__submission_begin_pair(&submission, claims, stream, to, from);
    if (status)
        return status;
    status = uni20__submit_copy(&submission, to->data, to->device, from->data, from->device,
                                uni20__placed_bytes(to));
    return uni20__submission_end(&submission, status, NULL);
}

/* Sends a block over. One that is still to be conjugated needs the second pass too. */
static uni20_status deliver(crossing *c, const uni20__placed *dst, const uni20__placed *block)
{
    if (!block->view->conjugate && uni20__has_strides(dst->view, c->strides))
        return copy_block(c->stream, dst, block);
    uni20__temporary arrived;
    uni20_stream *unpacker = NULL;
    uni20_status status = block_beside(&arrived, &unpacker, c, dst);
    if (status)
        return status;
    arrived.tensor.conjugate = block->view->conjugate;
    status = copy_block(c->stream, &arrived.placed, block);
    if (!status)
        status = uni20__copy_elements(unpacker, dst, &arrived.placed);
    /* Whoever waits for the caller's stream expects the whole copy to be over. */
    if (!status && unpacker != c->stream)
        status = uni20__take_turn(c->stream, &arrived.placed, NULL, NULL);
    return uni20__temporary_destroy(&arrived, status);
}

static uni20_status pack_and_deliver(crossing *c, const uni20__placed *dst,
                                     const uni20__placed *src)
{
    uni20__temporary packed;
    uni20_stream *packer = NULL;
    uni20_status status = block_beside(&packed, &packer, c, src);
    if (status)
        return status;
    status = uni20__copy_elements(packer, &packed.placed, src);
    if (!status)
        status = deliver(c, dst, &packed.placed);
    return uni20__temporary_destroy(&packed, status);
}

/* The block is src itself if that has no gaps, and else lies as dst does. */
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
