#include "core/stream/waits.h"

#include "base/memory.h"

static const uint32_t no_peer = UINT32_MAX;

uni20__waits uni20__waits_begin(uni20_stream *stream)
{
    uni20__take_lock(&stream->slot.lock);
    return (uni20__waits){.stream = stream, .first_wanted = no_peer};
}

static UNI20__SELDOM uni20_status make_room_for_peer(uni20_stream *stream, uint32_t index)
{
    uint32_t count = 2 * index + 16;
    uni20__peer *peers = uni20__realloc(stream->peers, count, sizeof *peers);
    if (!peers)
        return UNI20_ERROR_OUT_OF_MEMORY;
    memset(peers + stream->peer_count, 0, (count - stream->peer_count) * sizeof *peers);
    stream->peers = peers;
    stream->peer_count = count;
    return UNI20_OK;
}

void uni20__waits_add(uni20__waits *waits, uni20_completion *completion)
{
    uni20_stream *stream = waits->stream;
    ++waits->dependencies;
    if (waits->status || uni20__stream_follows(stream, completion))
        return;
    uint32_t index = completion->stream->slot.index;
    if (index >= stream->peer_count && (waits->status = make_room_for_peer(stream, index)))
        return;
    uni20__peer *peer = &stream->peers[index];
    if (!peer->wanted) {
        peer->next_wanted = waits->first_wanted;
        waits->first_wanted = index;
    }
    if (!peer->wanted || peer->wanted->sequence < completion->sequence)
        peer->wanted = completion;
}

void uni20__waits_keep(const uni20__waits *waits)
{
    const uni20__peer *peers = waits->stream->peers;
    for (uint32_t index = waits->first_wanted; index != no_peer; index = peers[index].next_wanted)
        uni20__completion_retain(peers[index].wanted);
}

static uni20_status issue_pinned(uni20__waits *waits, uni20__peer *peer)
{
    uni20_stream *stream = waits->stream;
    uni20_completion *completion = peer->wanted;
    uni20_status status = uni20__deferral_settle(completion);
    if (status || !uni20__is_recorded(completion))
        return status;
    if (stream->traced)
        uni20__trace_begin(stream, "wait");
    status = UNI20__DRIVE(stream->device, stream_wait, stream->native, completion->event);
    if (stream->traced)
        (void)uni20__trace_end(stream, status ? 0 : completion->mark);
    if (status)
        return status;
    peer->waited = completion->sequence;
    uni20__count(&stream->traffic.waits_issued, 1);
    --waits->dependencies;
    return UNI20_OK;
}

static uni20_status issue_one(uni20__waits *waits, uni20__peer *peer)
{
    uni20_status status = uni20__device_health(peer->wanted->stream->device);
    if (status || !uni20__completion_pin(peer->wanted))
        return status;
    status = issue_pinned(waits, peer);
    uni20__completion_unpin(peer->wanted);
    return status;
}

uni20_status uni20__waits_issue(uni20__waits *waits)
{
    uni20_stream *stream = waits->stream;
    for (uint32_t index = waits->first_wanted; index != no_peer;) {
        uni20__peer *peer = &stream->peers[index];
        if (!waits->status)
            waits->status = issue_one(waits, peer);
        uni20__completion_release(peer->wanted);
        peer->wanted = NULL;
        index = peer->next_wanted;
    }
    if (!waits->status)
        uni20__count(&stream->traffic.waits_skipped, waits->dependencies);
    if (!waits->status && waits->title)
        uni20__trace_begin(stream, waits->title);
    uni20__unlock(&stream->slot.lock);
    return waits->status;
}

uni20_status uni20__check_same_kind(const uni20_device *device, const uni20_completion *completion,
                                    const char *role)
{
    if (!uni20__can_wait_for(device, completion))
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE,
                           "%s is from %s, which %s cannot wait for; wait for it on the host", role,
                           completion->stream->device->name, device->name);
    return UNI20_OK;
}
