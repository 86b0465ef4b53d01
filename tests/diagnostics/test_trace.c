/* UNI20_TRACE. The file has one event a line, and Python judges whether it is JSON. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/support.h"

static char path[64];

static void stop_tracing(void)
{
    unsetenv("UNI20_TRACE");
    unlink(path);
}

/* Traces the devices that open from now on, to a new file. */
static void start_tracing(void)
{
    static int files;
    char pattern[64];
    (void)snprintf(pattern, sizeof pattern, "trace-%%p-%d.json", ++files);
    (void)snprintf(path, sizeof path, "trace-%ld-%d.json", (long)getpid(), files);
    setenv("UNI20_TRACE", pattern, 1);
    tap_after_test(stop_tracing);
}

/* Whether the file is strict UTF-8 JSON, and the expression holds of its `events`. */
static bool python_agrees(const char *expression)
{
    char program[1024];
    (void)snprintf(program, sizeof program,
                   "import json, sys\n"
                   "events = json.load(open(sys.argv[1], encoding='utf-8'))['traceEvents']\n"
                   "def phase(p): return [e for e in events if e['ph'] == p]\n"
                   "tracks = {e['args']['name']: e['tid'] for e in phase('M')}\n"
                   "sys.exit(not (%s))\n",
                   expression);
    const char *python = getenv("PYTHON");
    python = python ? python : "python3";
    pid_t child = fork();
    if (child == 0) {
        execlp(python, python, "-c", program, path, (char *)NULL);
        _exit(127);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

typedef struct event {
    double time;
    int track;
    char phase;
    char text[512];
} event;

static event events[4096];
static int event_count;

static void read_events(void)
{
    FILE *file = fopen(path, "r");
    event_count = 0;
    if (!CHECK(file != NULL))
        return;
    for (event *e = events;
         e < events + COUNT_OF(events) && fgets(e->text, sizeof e->text, file);) {
        const char *phase = strstr(e->text, "\"ph\":\"");
        if (!phase)
            continue;
        e->phase = phase[strlen("\"ph\":\"")];
        e->track = (int)strtol(strstr(e->text, "\"tid\":") + strlen("\"tid\":"), NULL, 10);
        e->time = strtod(strstr(e->text, "\"ts\":") + strlen("\"ts\":"), NULL);
        event_count = (int)(++e - events);
    }
    CHECK_EQ(fclose(file), 0);
}

static const event *find_event(char phase, const char *part)
{
    static const event none;
    for (const event *e = events; e < events + event_count; ++e)
        if (e->phase == phase && strstr(e->text, part))
            return e;
    FAIL("no %c event has %s", phase, part);
    return &none;
}

/* The start of the slice that is open on the event's track at its time. */
static const event *slice_around(const event *point)
{
    const event *open = NULL;
    for (const event *e = events; e < events + event_count; ++e)
        if (e->track == point->track && e->time <= point->time && strchr("BE", e->phase))
            open = e->phase == 'B' ? e : NULL;
    return open;
}

TEST(an_arrow_runs_from_the_work_to_the_wait_for_it)
{
    start_tracing();
    /* Not TEST_IF, which would open the device before the variable is set. */
    if (needs_gates()) {
        tap_skip(needs_gates());
        return;
    }
    uni20_stream *producer = test_stream(), *consumer = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0), y = test_buffer(TEST_WORDS, 0);
    CHECK_OK(uni20_stream_set_name(producer, "producer"));
    CHECK_OK(uni20_stream_set_name(consumer, "consumer"));
    CHECK_OK(uni20_buffer_set_name(x, "x"));
    CHECK_OK(uni20_buffer_set_name(y, "y"));
    uni20_access slow;
    CHECK_OK(uni20_acquire_buffer_write_access_async(&slow, x, producer));
    gate *shut = gate_shut(producer);
    CHECK_OK(uni20_release(&slow));
    leased_copy(consumer, y, x);
    usleep(30000);
    gate_open(shut);
    CHECK_OK(uni20_device_synchronize(test_device()));

    read_events();
    const event *from = find_event('s', "wait"), *to = find_event('f', "wait");
    CHECK_EQ(from->track, find_event('M', "producer")->track);
    CHECK_EQ(to->track, find_event('M', "consumer")->track);
    CHECK(from->track != to->track && from->time < to->time);
    const event *work = slice_around(from), *wait = slice_around(to);
    if (!work || !wait) {
        FAIL("an end of the arrow lies in no slice");
        return;
    }
    CHECK_CONTAINS(work->text, "writes buffer \\u0022x\\u0022");
    CHECK_CONTAINS(wait->text, "\"name\":\"wait\"");
    /* The times are the stream's: the gate was shut for 30 ms after all was submitted. */
    CHECK(to->time - find_event('M', "process_name")->time >= 30000);
    CHECK(find_event('B', "writes buffer \\u0022y\\u0022")->time >= to->time);
}

static void pass_a_buffer_around(int thread, void *shared)
{
    uni20_stream *const *streams = shared;
    uni20_buffer buffer;
    CHECK_OK(uni20_buffer_create(&buffer, streams[thread], TEST_WORDS, sizeof(uint32_t)));
    for (int i = 0; i < 200; ++i)
        leased_set(streams[(thread + i) % 8], buffer, (uint32_t)i);
    CHECK_OK(uni20_buffer_destroy(&buffer));
}

TEST(every_stream_has_a_track_and_every_wait_an_arrow)
{
    start_tracing();
    uni20_stream *streams[8];
    for (int i = 0; i < 8; ++i)
        streams[i] = test_stream();
    test_threads(8, pass_a_buffer_around, streams);
    CHECK_OK(uni20_device_synchronize(test_device()));
    char arrows[128];
    CHECK(test_counters().waits_issued > 0);
    (void)snprintf(arrows, sizeof arrows, "len(phase('s')) == len(phase('f')) == %lld",
                   (long long)test_counters().waits_issued);
    CHECK(python_agrees(arrows));
    CHECK(python_agrees("len({e['tid'] for e in phase('B')}) == 8"));
    CHECK(python_agrees("all(set((p := ''.join(e['ph'] for e in sorted(events, key=lambda e: "
                        "e['ts']) if e['tid'] == t and e['ph'] in 'BE')).split('BE')) == {''} "
                        "for t in tracks.values())"));
}

TEST(a_release_that_records_nothing_ends_its_slice)
{
    start_tracing();
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    uni20_stream *other = test_stream();
    uni20_completion *earlier = test_completion(other);
    /* Marks are written in order, so one that the other stream has not passed holds ours back. */
    CHECK_OK(uni20_stream_synchronize(other));
    CHECK_OK(uni20_stream_synchronize(stream));
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_read_access_async(&access, buffer, stream));
    CHECK_OK(uni20_release_with_completion(&access, earlier));
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK(python_agrees("sum(e['name'] == 'uni20_stream_synchronize' and e['tid'] == "
                        "phase('B')[-1]['tid'] for e in phase('B')) >= 2 and "
                        "'reads buffer' in phase('B')[-2]['name']"));
}

TEST(any_name_stays_valid_json)
{
    start_tracing();
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    /* A quote, a backslash, controls, good UTF-8, then a stray byte, an overlong form, a surrogate
     * and a cut character. */
    CHECK_OK(uni20_stream_set_name(stream, "\"\\\n\x01 \xcf\x88\xf0\x9f\x98\x80 \xff|\xc0\xaf|"
                                           "\xed\xa0\x80|\xe2\x82"));
    leased_read(stream, buffer);
    for (int first = 1; first < 256; ++first) {
        char name[64] = {0};
        for (int i = 0; i < 63; ++i)
            name[i] = (char)(1 + (first + i * (first % 7)) % 255);
        CHECK_OK(uni20_buffer_set_name(buffer, name));
        leased_read(stream, buffer);
    }
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK(python_agrees("'stream \"\"\\\\\\n\\x01 \\u03c8\\U0001f600 ?|?"
                        "?|?"
                        "?"
                        "?|?"
                        "?\"'"
                        ".replace('?', '\\ufffd') in tracks"));
}

TEST(a_trace_that_cannot_be_written_refuses_the_open)
{
    start_tracing();
    setenv("UNI20_TRACE", "no-such-folder/trace.json", 1);
    uni20_device *device = NULL;
    CHECK_FAILS(uni20_device_open(&device, test_device_name()), UNI20_ERROR_IO, "no-such-folder");
    CHECK_PTR(device, NULL);
}

TEST(a_full_disk_leaves_the_trace_whole_and_the_work_right)
{
    start_tracing();
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    struct rlimit before;
    CHECK_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
    CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, before.rlim_max}), 0);
    for (int i = 0; i < 2000; ++i)
        leased_add(stream, buffer, 1);
    bool right = buffer_holds(buffer, 2000);
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &before), 0);
    CHECK(right);
    CHECK(python_agrees("0 < len(phase('B')) < 2000"));
}
