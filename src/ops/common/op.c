#include "ops/common/op.h"

#include <string.h>

#include "base/memory.h"
#include "tensor/tensor.h"

typedef struct uni20__temporary {
    uni20__own_view view;
    struct uni20__temporary *next;
} uni20__temporary;

static void forget_claims(uni20__op *op)
{
    op->claim_count = op->workspace_bytes = 0;
    op->wants_scratch = op->leased = op->starved = false;
    op->scratch = op->workspace = NULL;
}

void uni20__op_init(uni20__op *op, uni20_stream *stream)
{
    op->stream = stream;
    op->temporaries = NULL;
    op->claims = op->local_claims;
    op->claim_room = UNI20__LOCAL_CLAIMS;
    forget_claims(op);
}

uni20_status uni20__op_begin(uni20__op *op, const char *call, uni20_stream *stream)
{
    uni20__op_init(op, stream);
    const uni20_status status = uni20__enter(call);
    return status ? status : uni20__stream_check(stream);
}

static UNI20__SELDOM bool grow_claims(uni20__op *op)
{
    uni20__claim *claims =
        op->starved ? NULL : uni20__malloc(2 * (size_t)op->claim_room, sizeof *claims);
    op->starved = !claims;
    if (!claims)
        return false;
    memcpy(claims, op->claims, (size_t)op->claim_count * sizeof *claims);
    if (op->claims != op->local_claims)
        uni20__free(op->claims);
    op->claims = claims;
    op->claim_room *= 2;
    return true;
}

static bool has_room_for_a_claim(uni20__op *op)
{
    return op->claim_count < op->claim_room || grow_claims(op);
}

/* A field at a time: copying a whole claim, just after its fields were stored, stalls the
 * processor. */
void uni20__op_claim(uni20__op *op, uni20_buffer buffer, bool write, const char *role)
{
    if (!has_room_for_a_claim(op))
        return;
    uni20__claim *claim = &op->claims[op->claim_count++];
    claim->handle = buffer;
    claim->write = write;
    claim->role = role;
}

uni20_status uni20__op_temporary(uni20__op *op, uni20__own_view **made, const uni20_tensor *like,
                                 const int64_t *strides)
{
    uni20__temporary *temporary = uni20__malloc(1, sizeof *temporary);
    if (!temporary)
        return UNI20_ERROR_OUT_OF_MEMORY;
    uni20_tensor *tensor = &temporary->view.tensor;
    const uni20_status status =
        uni20__tensor_create(tensor, op->stream, like->dtype, like->rank, like->extents, strides);
    if (status) {
        uni20__free(temporary);
        return status;
    }
    temporary->next = op->temporaries;
    op->temporaries = temporary;
    *made = &temporary->view;
    return uni20__place(&temporary->view.placed, tensor, 0, "a temporary");
}

uni20_status uni20__op_memory(uni20__op *op, uni20__own_view **made, int64_t bytes)
{
    const int64_t size = sizeof(double);
    const uni20_tensor like = {
        .dtype = UNI20_F64, .rank = 1, .extents = {(bytes + size - 1) / size}, .strides = {1}};
    return uni20__op_temporary(op, made, &like, like.strides);
}

/* These come last, since an automatic stream chooses its lane by the other claims. */
static uni20_status claim_the_streams_own(uni20__op *op, uni20_stream **stream)
{
    uni20_status status = UNI20_OK;
    if (op->wants_scratch && has_room_for_a_claim(op))
        status = uni20__scratch_claim(op->claims, op->claim_count++, &op->scratch, stream);
    if (!status && op->workspace_bytes && has_room_for_a_claim(op))
        status = uni20__workspace_claim(op->claims, op->claim_count++, &op->workspace,
                                        op->workspace_bytes, stream);
    return !status && op->starved ? UNI20_ERROR_OUT_OF_MEMORY : status;
}

uni20_status uni20__op_lease(uni20__op *op)
{
    for (const uni20__temporary *each = op->temporaries; each; each = each->next)
        uni20__op_writes(op, &each->view.placed);
    uni20_stream *stream = op->stream;
    uni20_status status = claim_the_streams_own(op, &stream);
    if (!status)
        status = uni20__submission_begin(&op->submission, stream, op->claims, op->claim_count);
    op->leased = !status;
    return status;
}

static void list_temporaries(const void *op, uni20__range_sink *sink)
{
    for (const uni20__temporary *each = ((const uni20__op *)op)->temporaries; each;
         each = each->next)
        uni20__list_addresses(sink, each->view.placed.begin, each->view.placed.end, true);
}

uni20_status uni20__op_launch(const uni20__op *op, const uni20__launch *launch)
{
    if (launch->list_ranges)
        return uni20__submit_launch(&op->submission, launch);
    uni20__launch confined = *launch;
    confined.list_ranges = list_temporaries;
    confined.plan = op;
    return uni20__submit_launch(&op->submission, &confined);
}

uni20_status uni20__op_release(uni20__op *op, uni20_status status, uni20_completion **done)
{
    if (op->leased)
        status = uni20__submission_end(&op->submission, status, done);
    forget_claims(op);
    return status;
}

uni20_status uni20__op_end(uni20__op *op, uni20_status status)
{
    status = uni20__op_release(op, status, NULL);
    for (uni20__temporary *each; (each = op->temporaries);) {
        const uni20_status destroyed =
            uni20__buffer_destroy(each->view.tensor.buffer, UNI20__OWNED_BY_TENSOR);
        status = status ? status : destroyed;
        op->temporaries = each->next;
        uni20__free(each);
    }
    if (op->claims != op->local_claims)
        uni20__free(op->claims);
    return status;
}

uni20_status uni20__take_turn(uni20_stream *stream, const uni20__placed *written,
                              const uni20__placed *read, uni20_completion **done)
{
    uni20__op op;
    uni20__op_init(&op, stream);
    if (written)
        uni20__op_writes(&op, written);
    if (read)
        uni20__op_reads(&op, read);
    return uni20__op_end(&op, uni20__op_release(&op, uni20__op_lease(&op), done));
}

void uni20__list_loop(uni20__range_sink *sink, const uni20__loop *loop, int written)
{
    for (int k = 0; k < loop->operands; ++k) {
        int64_t begin = 0, end = loop->element_sizes[k];
        for (int a = 0; a < loop->rank; ++a) {
            const int64_t reach = (loop->axes[a].extent - 1) * loop->axes[a].strides[k];
            *(reach < 0 ? &begin : &end) += reach;
        }
        sink(loop->data[k] + begin, (size_t)(end - begin), k < written);
    }
}
