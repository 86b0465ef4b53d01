#include "core/stream/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/environment.h"
#include "base/memory.h"
#include "core/stream/stream.h"
#include "core/stream/trace_file.h"

enum {
    /* Marks on a track are kept this far apart, so that an arrow can end inside a slice. */
    GAP_NS = 4,
    /* Perfetto takes a track whose number is a device's for that device's main one. */
    FIRST_TRACK = 1000,
    /* The time in a mark's place while it is in the queue. One that was left out has 0. */
    QUEUED = -1,
    LEAST_SWEEP = 256
};

/* A mark that has not been written yet. */
typedef struct mark {
    struct mark *next;
    uni20_device *device;
    void *stamp;
    uint64_t number, previous, arrow_from;
    bool ends, begins;
    uni20__label track_name; /* empty if it has not changed */
    uni20__trace_text title;
} mark;

/* Marks queue in the order of their making, so those that one refers to come before it. This lock
 * is taken last of all, and nothing under it waits for a stream. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mark *oldest, **end_of_queue = &oldest;
static uint64_t queued, queued_after_sweep;
static uni20__trace_place *places; /* by mark, and so bounded by the file's limit */
static uint64_t marks_made, places_capacity;
static int32_t tracks_made;
static atomic_int devices_attached;

static int32_t number_of(const uni20_device *device)
{
    return 100 * (int32_t)device->properties.kind + device->properties.ordinal;
}

static uni20__trace_place just_before(uni20__trace_place place, int64_t ns)
{
    place.time_ns -= ns;
    return place;
}

/* Perfetto points an arrow at whichever of its two slices began later, and a wait often begins
 * before the work that it waits for. So the arrow goes to a slice of its own, at the wait's end. */
static void write_arrow(const mark *to)
{
    char fields[96];
    (void)snprintf(fields, sizeof fields,
                   "\"ph\":\"s\",\"cat\":\"wait\",\"id\":%" PRIu64 ",\"name\":", to->number);
    uni20__trace_file_add(just_before(places[to->arrow_from], 1), fields, "wait", "");
    uni20__trace_file_add(just_before(places[to->number], 2),
                          "\"ph\":\"X\",\"dur\":0.002,\"name\":", "resume", "");
    (void)snprintf(
        fields, sizeof fields,
        "\"ph\":\"f\",\"bp\":\"e\",\"cat\":\"wait\",\"id\":%" PRIu64 ",\"name\":", to->number);
    uni20__trace_file_add(just_before(places[to->number], 1), fields, "wait", "");
}

static int64_t after(int64_t time_ns, uint64_t earlier)
{
    int64_t least = earlier ? places[earlier].time_ns + GAP_NS : 0;
    return time_ns > least ? time_ns : least;
}

static void write_mark(const mark *passed, int64_t time_ns)
{
    uni20__trace_place *place = &places[passed->number];
    place->time_ns = after(after(time_ns, passed->previous), passed->arrow_from);
    if (passed->track_name.text[0])
        uni20__trace_file_add(*place, "\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":",
                              passed->track_name.text, "}");
    if (!passed->ends && !passed->begins)
        uni20__trace_file_add(just_before(*place, 2), "\"ph\":\"B\",\"name\":", passed->title.text,
                              "");
    if (passed->arrow_from && places[passed->arrow_from].time_ns)
        write_arrow(passed);
    if (passed->ends || !passed->begins)
        uni20__trace_file_add(*place, "\"ph\":", "E", "");
    if (passed->begins)
        uni20__trace_file_add(*place, "\"ph\":\"B\",\"name\":", passed->title.text, "");
}

static bool is_queued(uint64_t number)
{
    return number && places[number].time_ns == QUEUED;
}

/* False if the stream has not got there yet. */
static bool write_if_passed(mark **link)
{
    mark *each = *link;
    if (is_queued(each->previous) || is_queued(each->arrow_from))
        return false;
    int64_t time_ns = 0;
    uni20_status status =
        each->device->driver->stamp_read(each->device->context, &time_ns, each->stamp);
    if (status == UNI20_PENDING)
        return false;
    places[each->number].time_ns = 0;
    if (!status)
        write_mark(each, time_ns);
    --queued;
    *link = each->next;
    if (!each->next)
        end_of_queue = link;
    uni20__free(each);
    return true;
}

/* Goes through the whole queue, so that a stalled stream holds back only its own marks. */
static void sweep(bool with_gpus)
{
    for (mark **link = &oldest; *link;)
        if ((!with_gpus && (*link)->device->properties.kind != UNI20_DEVICE_HOST) ||
            !write_if_passed(link))
            link = &(*link)->next;
    queued_after_sweep = queued;
}

static bool has_queued_marks(const uni20_device *device)
{
    const mark *each = oldest;
    while (each && each->device != device)
        each = each->next;
    return each;
}

void uni20__trace_collect(bool flush)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    pthread_mutex_lock(&lock);
    while (oldest && write_if_passed(&oldest))
        ;
    if (flush || queued > 2 * queued_after_sweep + LEAST_SWEEP)
        sweep(true);
    if (flush)
        uni20__trace_file_flush();
    pthread_mutex_unlock(&lock);
    uni20__error_restore(&saved);
}

/* CUDA must not be called this late, so a GPU's marks are those that a host wait has collected. */
static void write_at_exit(void)
{
    if (uni20__is_forked() || !devices_attached)
        return;
    pthread_mutex_lock(&lock);
    sweep(false);
    uni20__trace_file_flush();
    pthread_mutex_unlock(&lock);
}

uni20_status uni20__trace_attach(uni20_device *device)
{
    static bool registered;
    const char *path = uni20__switched_on("UNI20_TRACE");
    if (!path)
        return UNI20_OK;
    pthread_mutex_lock(&lock);
    uni20_status status = devices_attached ? UNI20_OK : uni20__trace_file_open(path);
    if (!status && !(status = device->driver->stamp_prepare(device->context))) {
        registered = registered || !atexit(write_at_exit);
        ++devices_attached;
        device->traced = true;
        uni20__trace_file_add(
            (uni20__trace_place){.device = number_of(device)},
            "\"ph\":\"M\",\"name\":\"process_name\",\"args\":{\"name\":", device->name, "}");
    }
    pthread_mutex_unlock(&lock);
    return status;
}

uni20_status uni20__trace_detach(uni20_device *device)
{
    uni20__timer timer = uni20__timer_start(UNI20_FOREVER);
    pthread_mutex_lock(&lock);
    for (sweep(true); has_queued_marks(device); sweep(true)) {
        pthread_mutex_unlock(&lock);
        uni20__timer_pause(&timer);
        pthread_mutex_lock(&lock);
    }
    uni20__trace_file_flush();
    --devices_attached;
    uni20_status status = uni20__trace_file_check();
    pthread_mutex_unlock(&lock);
    return status;
}

/* Gives a mark its number and its place; 0 if the trace has ended or memory ran out. */
static uint64_t reserve(const uni20_stream *stream)
{
    if (uni20__trace_file_has_ended())
        return 0;
    if (marks_made + 1 >= places_capacity) {
        uni20__trace_place *grown = uni20__realloc(places, 2 * marks_made + 1024, sizeof *grown);
        if (!grown)
            return 0;
        places = grown;
        places_capacity = 2 * marks_made + 1024;
    }
    uint64_t previous = stream->track.last_mark;
    int32_t track = previous ? places[previous].track : FIRST_TRACK + tracks_made++;
    places[++marks_made] = (uni20__trace_place){0, number_of(stream->device), track};
    return marks_made;
}

static uint64_t add_mark(uni20_stream *stream, const char *title, bool begins, uint64_t arrow_from)
{
    uni20__track *track = &stream->track;
    uni20_device *device = stream->device;
    pthread_mutex_lock(&lock);
    uint64_t number = reserve(stream);
    pthread_mutex_unlock(&lock);
    mark *made = number ? uni20__calloc(1, sizeof *made) : NULL;
    if (!made || device->driver->stamp_record(device->context, &made->stamp, stream->native)) {
        uni20__free(made);
        return 0;
    }
    made->device = device;
    made->number = number;
    made->previous = track->last_mark;
    made->arrow_from = arrow_from;
    made->ends = track->slice_open;
    made->begins = begins;
    (void)snprintf(made->title.text, sizeof made->title.text, "%s", title);
    if (atomic_exchange(&stream->renamed, false) || !track->last_mark)
        made->track_name = uni20__stream_label(stream);
    *track = (uni20__track){number, begins};

    pthread_mutex_lock(&lock);
    places[number].time_ns = QUEUED;
    ++queued;
    *end_of_queue = made;
    end_of_queue = &made->next;
    pthread_mutex_unlock(&lock);
    return number;
}

static uint64_t mark_now(uni20_stream *stream, const char *title, bool begins, uint64_t arrow_from)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    uint64_t number = add_mark(stream, title, begins, arrow_from);
    uni20__error_restore(&saved);
    uni20__trace_collect(false);
    return number;
}

void uni20__trace_begin(uni20_stream *stream, const char *title)
{
    (void)mark_now(stream, title, true, 0);
}

uint64_t uni20__trace_end(uni20_stream *stream, uint64_t arrow_from)
{
    return mark_now(stream, uni20__current_call(), false, arrow_from);
}
