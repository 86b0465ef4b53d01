/* UNI20_TRACE. The file has one event a line, and Python judges whether it is JSON. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/heap.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

static char path[64];

static void stop_tracing(void)
{
    unsetenv("UNI20_TRACE");
    unsetenv("UNI20_TRACE_MB");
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
    CHECK(python_agrees("'stream \"\"\\\\\\\\x0a\\\\x01 \\u03c8\\U0001f600 #|##|###|##\"'"
                        ".replace('#', '\\ufffd') in tracks"));
}

TEST(a_message_shows_the_control_characters_of_a_name_as_escapes)
{
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    uni20_access first, second;
    uni20_device *device;
    CHECK_OK(uni20_buffer_set_name(buffer, "a\n\x1b[2J\x7f\xc2\x9b\xc2\xb5"));
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&first, buffer));
    CHECK_FAILS(uni20_acquire_buffer_write_access_sync(&second, buffer), UNI20_ERROR_BUSY,
                "\"a\\x0a\\x1b[2J\\x7f\\xc2\\x9b\xc2\xb5\"");
    CHECK_OK(uni20_release(&first));
    CHECK_FAILS(uni20_device_open(&device, "host\r"), UNI20_ERROR_INVALID_ARGUMENT, "host\\x0d");
}

/* Perfetto draws an arrow from the slice that began first, whichever end the file gives it. */
TEST(an_arrow_points_at_a_waiter_that_began_to_wait_before_the_work_began)
{
    start_tracing();
    if (needs_gates()) {
        tap_skip(needs_gates());
        return;
    }
    uni20_stream *producer = test_stream(), *consumer = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0);
    gate *shut = gate_shut(producer);
    leased_set(producer, x, 1);
    leased_read(consumer, x);
    CHECK(stream_is_held(consumer));
    gate_open(shut);
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK(python_agrees("(start := lambda p: max(e['ts'] for e in phase('B') + phase('X') if "
                        "e['tid'] == p['tid'] and e['ts'] <= p['ts'])) and "
                        "start(phase('s')[-1]) < start(phase('f')[-1])"));
}

/* Opens the device, works on a stream of this name, and gives the status of the close. */
static uni20_status trace_a_run(const char *device_name, const char *name, int leases)
{
    uni20_device *device = NULL;
    uni20_stream *stream = NULL;
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_device_open(&device, device_name));
    CHECK_OK(uni20_stream_create(&stream, device));
    CHECK_OK(uni20_stream_set_name(stream, name));
    CHECK_OK(uni20_buffer_create(&buffer, stream, TEST_WORDS, sizeof(uint32_t)));
    for (int i = 0; i < leases; ++i) {
        uni20_access access;
        CHECK_OK(uni20_acquire_buffer_read_access_async(&access, buffer, stream));
        CHECK_OK(uni20_release(&access));
    }
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_stream_destroy(stream));
    return uni20_device_close(device);
}

static bool has_only_the_stream(const char *name)
{
    char expression[128];
    (void)snprintf(expression, sizeof expression,
                   "[t for t in tracks if 'stream' in t] == ['stream \"%s\"']", name);
    return python_agrees(expression);
}

/* Removes the file, and turns to the one that was put beside it. */
static void turn_to_second_file(void)
{
    char pattern[sizeof path + 8];
    glob_t found = {0};
    (void)snprintf(pattern, sizeof pattern, "%.*s.*.json", (int)strcspn(path, "."), path);
    unlink(path);
    if (CHECK_EQ(glob(pattern, 0, NULL, &found), 0) && CHECK_EQ(found.gl_pathc, 1))
        (void)snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
}

static void trace_a_child(void)
{
    CHECK_OK(trace_a_run("host", "child", 100));
}

static void share_a_path(bool child_is_first)
{
    start_tracing();
    setenv("UNI20_TRACE", path, 1);
    usleep(20000); /* A file's time is a clock tick behind. */
    if (!child_is_first)
        CHECK_OK(trace_a_run("host", "parent", 10));
    test_in_fork(trace_a_child);
    CHECK_OK(trace_a_run("host", "parent", 10));
    CHECK(python_agrees(child_is_first ? "'stream \"child\"' in tracks"
                                       : "len({e['tid'] for e in phase('B')}) == 2"));
    turn_to_second_file();
    CHECK(has_only_the_stream(child_is_first ? "parent" : "child"));
    stop_tracing();
}

static void share_paths(void)
{
    share_a_path(false);
    share_a_path(true);
}

TEST(processes_with_one_path_get_a_whole_file_each)
{
    test_in_new_process(__func__, share_paths);
}

TEST(the_trace_of_an_earlier_run_is_replaced)
{
    start_tracing();
    FILE *old = fopen(path, "w");
    CHECK(old && fprintf(old, "%100000d", 1) > 0 && fclose(old) == 0);
    CHECK_EQ(utimes(path, (struct timeval[]){{1, 0}, {1, 0}}), 0);
    CHECK_OK(trace_a_run(test_device_name(), "new", 1));
    CHECK(has_only_the_stream("new"));
}

TEST(a_fifo_that_nobody_reads_refuses_the_open)
{
    start_tracing();
    uni20_device *device = NULL;
    CHECK_EQ(mkfifo(path, 0600), 0);
    CHECK_FAILS(uni20_device_open(&device, "host"), UNI20_ERROR_IO, "not a regular file");
}

TEST(zero_and_off_name_no_file)
{
    const char *values[] = {"0", "off"};
    start_tracing();
    for (int i = 0; i < COUNT_OF(values); ++i) {
        setenv("UNI20_TRACE", values[i], 1);
        CHECK_OK(trace_a_run("host", "untraced", 1));
        CHECK(unlink(values[i]) != 0);
    }
}

TEST(a_trace_ends_at_its_size_limit_and_says_so)
{
    start_tracing();
    uni20_device *device = NULL;
    setenv("UNI20_TRACE_MB", "1x", 1);
    CHECK_FAILS(uni20_device_open(&device, "host"), UNI20_ERROR_INVALID_ARGUMENT, "UNI20_TRACE_MB");
    setenv("UNI20_TRACE_MB", "1", 1);
    CHECK_OK(trace_a_run(test_device_name(), "long", 10000));
    const int64_t held = heap_bytes();
    CHECK_OK(trace_a_run(test_device_name(), "longer", 50000));
    CHECK(heap_bytes() - held < 100000);
    struct stat facts;
    CHECK(stat(path, &facts) == 0 && facts.st_size > 900000 && facts.st_size <= 1 << 20);
    CHECK(python_agrees("events[-1]['name'].endswith('it reached UNI20_TRACE_MB')"));
}

TEST(a_stalled_stream_holds_back_only_its_own_marks)
{
    start_tracing();
    if (needs_gates()) {
        tap_skip(needs_gates());
        return;
    }
    uni20_stream *stalled = test_stream(), *busy = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0), y = test_buffer(TEST_WORDS, 0);
    gate *shut = gate_shut(stalled);
    leased_set(stalled, x, 1);
    const int64_t held = heap_bytes();
    for (int i = 0; i < 10000; ++i)
        leased_read(busy, y);
    CHECK_OK(uni20_stream_synchronize(busy));
    /* A mark in the queue takes 500 bytes, and one that is written 16, in a table that doubles. */
    CHECK(heap_bytes() - held < 4 << 20);
    leased_read(busy, x);
    gate_open(shut);
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK(python_agrees("len(phase('B')) == len(phase('E')) > 10000 and phase('f')[-1]['ts'] > "
                        "phase('B')[9999]['ts']"));
}

TEST(a_trace_that_cannot_be_written_refuses_the_open)
{
    start_tracing();
    setenv("UNI20_TRACE", "no-such-folder/trace.json", 1);
    uni20_device *device = NULL;
    CHECK_FAILS(uni20_device_open(&device, test_device_name()), UNI20_ERROR_IO, "no-such-folder");
    CHECK_PTR(device, NULL);
}

TEST(a_full_disk_is_reported_and_a_second_open_erases_nothing)
{
    start_tracing();
    struct rlimit before;
    CHECK_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
    CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, before.rlim_max}), 0);
    const uni20_status status = trace_a_run(test_device_name(), "first", 2000);
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &before), 0);
    CHECK_FAILS(status, UNI20_ERROR_IO, "is incomplete: File too large");
    CHECK_STATUS(trace_a_run(test_device_name(), "second", 1), UNI20_ERROR_IO);
    CHECK(has_only_the_stream("first"));
    CHECK(python_agrees("0 < len(phase('B')) < 2000 and 'a write failed' in events[-1]['name']"));
}
