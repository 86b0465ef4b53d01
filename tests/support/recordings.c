#include "recordings.h"

#include <pthread.h>
#include <stdlib.h>

#include "tap.h"

enum {
    MAX_STREAMS = 8,
    MAX_TOUCHES = 128
};

typedef struct recording {
    struct recording *next;
    const void *streams[MAX_STREAMS]; /* the origin first; all NULL once it has ended */
    const void *graph;
    int stream_count, touch_count;
    struct {
        const void *start;
        size_t bytes;
        bool write;
    } touches[MAX_TOUCHES];
} recording;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static recording *recordings;

/* With the lock held: the link to the recording of a stream or a graph, or to the list's end. */
static recording **find(const void *handle)
{
    recording **link = &recordings;
    for (; *link && (!handle || (*link)->graph != handle); link = &(*link)->next)
        for (int i = 0; handle && i < (*link)->stream_count; ++i)
            if ((*link)->streams[i] == handle)
                return link;
    return link;
}

static void drop(recording **link)
{
    recording *dropped = *link;
    *link = dropped->next;
    free(dropped);
}

void recording_begin(const void *stream, const void *origin)
{
    pthread_mutex_lock(&lock);
    recording **link = find(origin);
    if (!*link)
        *link = calloc(1, sizeof **link);
    if (!*link || (*link)->stream_count == MAX_STREAMS)
        tap_bail_out("no room for a recording stream");
    (*link)->streams[(*link)->stream_count++] = stream;
    pthread_mutex_unlock(&lock);
}

void recording_end(const void *origin, const void *graph, void (*each)(const void *stream))
{
    pthread_mutex_lock(&lock);
    recording **link = find(origin);
    if (!*link)
        tap_bail_out("a capture ended that had not begun");
    const recording ended = **link;
    (*link)->stream_count = 0;
    (*link)->graph = graph;
    if (!graph)
        drop(link);
    pthread_mutex_unlock(&lock);
    for (int i = 0; each && i < ended.stream_count; ++i)
        if (ended.streams[i])
            each(ended.streams[i]);
}

bool stream_is_recording(const void *stream)
{
    pthread_mutex_lock(&lock);
    const bool found = *find(stream);
    pthread_mutex_unlock(&lock);
    return found;
}

bool recording_takes(const void *stream, const void *start, size_t bytes, bool write)
{
    pthread_mutex_lock(&lock);
    recording *found = *find(stream);
    if (found && found->touch_count == MAX_TOUCHES)
        tap_bail_out("a graph has more than %d touches", MAX_TOUCHES);
    if (found) {
        found->touches[found->touch_count].start = start;
        found->touches[found->touch_count].bytes = bytes;
        found->touches[found->touch_count++].write = write;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void recording_play(const void *graph, const void *stream,
                    void (*touch)(const void *stream, const void *start, size_t bytes, bool write))
{
    pthread_mutex_lock(&lock);
    const recording *found = *find(graph);
    pthread_mutex_unlock(&lock);
    if (!found)
        tap_bail_out("an unknown graph was launched");
    for (int i = 0; i < found->touch_count; ++i)
        touch(stream, found->touches[i].start, found->touches[i].bytes, found->touches[i].write);
}

void recording_forget(const void *handle)
{
    pthread_mutex_lock(&lock);
    recording **link = find(handle);
    for (int i = 0; *link && i < (*link)->stream_count; ++i)
        if ((*link)->streams[i] == handle)
            (*link)->streams[i] = NULL;
    if (*link && (*link)->graph == handle)
        drop(link);
    pthread_mutex_unlock(&lock);
}
