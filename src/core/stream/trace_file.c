#include "core/stream/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "core/device/name.h"

enum {
    /* Above the longest event: a title of 320 bytes, each escaped as six. */
    EVENT_ROOM = 4096,
    /* The footer is padded to this size, so that a full disk has room for a last event. */
    FOOTER_ROOM = 256,
    DEFAULT_MEGABYTES = 64
};

static const char header[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";

/* Not a FILE, whose buffer the child of a fork would write again. */
static struct {
    char path[PATH_MAX]; /* as it was asked for */
    pid_t owner;         /* 0 while there is no file */
    int descriptor, error;
    bool ended, has_events;
    int64_t start_ns, last_ns;
    off_t written; /* the footer starts here */
    off_t limit;
    size_t used;
    char pending[16 * EVENT_ROOM];
} file;

static struct timespec program_start;

__attribute__((constructor)) static void note_program_start(void)
{
    clock_gettime(CLOCK_REALTIME, &program_start);
}

static void put(const char *bytes, size_t count)
{
    memcpy(file.pending + file.used, bytes, count);
    file.used += count;
}

static void put_text(const char *text)
{
    put(text, strlen(text));
}

static bool write_at_end(const char *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t step =
            pwrite(file.descriptor, bytes + done, count - done, file.written + (off_t)done);
        if (step <= 0 && errno != EINTR)
            return false;
        done += step > 0 ? (size_t)step : 0;
    }
    return true;
}

static bool write_pending(void)
{
    size_t count = file.used;
    (void)snprintf(file.pending + count, FOOTER_ROOM + 1, "%-*s\n", FOOTER_ROOM - 1, "\n]}");
    file.used = 0;
    if (!write_at_end(file.pending, count + FOOTER_ROOM))
        return false;
    file.written += (off_t)count;
    return true;
}

/* Drops what is pending, and writes a last event over the footer. */
static void end_early(const char *reason)
{
    file.used = 0;
    file.ended = true;
    int length =
        snprintf(file.pending, FOOTER_ROOM,
                 "%s\n{\"pid\":0,\"tid\":0,\"ts\":%" PRId64 ",\"ph\":\"i\",\"s\":\"g\","
                 "\"name\":\"The trace is incomplete: %s\"}\n]}\n",
                 file.written > (off_t)strlen(header) ? "," : "", file.last_ns / 1000 + 1, reason);
    if ((!write_at_end(file.pending, (size_t)length) ||
         ftruncate(file.descriptor, file.written + length)) &&
        !file.error && errno != EINVAL) /* which a device such as /dev/null gives */
        file.error = errno;
}

void uni20__trace_file_flush(void)
{
    if (!file.used)
        return;
    if (file.written + (off_t)file.used + FOOTER_ROOM > file.limit) {
        end_early("it reached UNI20_TRACE_MB");
    } else if (!write_pending()) {
        file.error = errno;
        end_early("a write failed");
    }
}

bool uni20__trace_file_has_ended(void)
{
    return file.ended;
}

static uni20_status fail_for(const char *path, const char *problem, int error)
{
    bool is_pipe = error == ENXIO || error == ESPIPE;
    return uni20__fail(UNI20_ERROR_IO, "UNI20_TRACE is \"%s\", which %s: %s",
                       uni20__printable(path).text, problem,
                       is_pipe ? "it is not a regular file" : strerror(error));
}

uni20_status uni20__trace_file_check(void)
{
    return file.error ? fail_for(file.path, "is incomplete", file.error) : UNI20_OK;
}

/* Its writer holds the lock, or has finished since this program started, as a quick rank may. */
static bool is_taken(int descriptor)
{
    struct stat facts;
    if (flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return true;
    return !fstat(descriptor, &facts) && facts.st_size &&
           (facts.st_mtim.tv_sec != program_start.tv_sec
                ? facts.st_mtim.tv_sec > program_start.tv_sec
                : facts.st_mtim.tv_nsec > program_start.tv_nsec);
}

/* For "trace.json", creates "trace.1234.json", with the first free number from the process's id. */
static int create_beside(const char *path)
{
    const char *dot = strrchr(path, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    for (long number = getpid();; ++number) {
        char name[PATH_MAX + 32];
        (void)snprintf(name, sizeof name, "%.*s.%ld%s", stem, path, number, path + stem);
        int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

/* An empty file that no other process writes, or -1. Without O_NONBLOCK, a FIFO would block. */
static int open_own(const char *path)
{
    struct stat facts;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
    if (descriptor < 0 || fstat(descriptor, &facts) || !S_ISREG(facts.st_mode) ||
        (!is_taken(descriptor) && !ftruncate(descriptor, 0)))
        return descriptor;
    close(descriptor);
    return create_beside(path);
}

static uni20_status read_limit(off_t *limit)
{
    const char *text = getenv("UNI20_TRACE_MB");
    char *end = "";
    long megabytes = text && *text ? strtol(text, &end, 10) : DEFAULT_MEGABYTES;
    if (*end || megabytes < 1 || megabytes > INT_MAX)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "UNI20_TRACE_MB is \"%s\", not a positive number of megabytes",
                           uni20__printable(text ? text : "").text);
    *limit = (off_t)megabytes << 20;
    return UNI20_OK;
}

static uni20_status start_file(const char *path, off_t limit)
{
    if (file.owner)
        close(file.descriptor);
    memset(&file, 0, sizeof file);
    put_text(header);
    if ((file.descriptor = open_own(path)) < 0 || !write_pending()) {
        uni20_status status = fail_for(path, "cannot be written", errno);
        if (file.descriptor >= 0)
            close(file.descriptor);
        return status;
    }
    memcpy(file.path, path, strlen(path) + 1);
    file.owner = getpid();
    file.limit = limit;
    file.start_ns = uni20__now();
    return UNI20_OK;
}

uni20_status uni20__trace_file_open(const char *path)
{
    char expanded[sizeof file.path];
    const char *pid = strstr(path, "%p");
    int length = pid ? snprintf(expanded, sizeof expanded, "%.*s%ld%s", (int)(pid - path), path,
                                (long)getpid(), pid + 2)
                     : snprintf(expanded, sizeof expanded, "%s", path);
    if ((size_t)length >= sizeof expanded)
        return fail_for(path, "cannot be written", ENAMETOOLONG);
    if (file.owner == getpid() && strcmp(expanded, file.path) == 0)
        return UNI20_OK;
    off_t limit = 0;
    uni20_status status = read_limit(&limit);
    return status ? status : start_file(expanded, limit);
}

/* The length of the well-formed UTF-8 character at `text`, or 0. */
static size_t character_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    size_t length = 2 + (size_t)(text[0] >= 0xe0) + (size_t)(text[0] >= 0xf0);
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; ++i) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

static void put_string(const char *text)
{
    put_text("\"");
    while (*text) {
        unsigned char first = (unsigned char)*text;
        size_t length = character_length((const unsigned char *)text);
        if (!length || first < 0x20 || first == '"' || first == '\\') {
            char escape[sizeof "\\ufffd"];
            (void)snprintf(escape, sizeof escape, "\\u%04x", length ? first : 0xfffdU);
            put_text(escape);
        } else {
            put(text, length);
        }
        text += length ? length : 1;
    }
    put_text("\"");
}

void uni20__trace_file_add(uni20__trace_place place, const char *fields, const char *text,
                           const char *after)
{
    if (sizeof file.pending - file.used < EVENT_ROOM)
        uni20__trace_file_flush();
    if (file.ended)
        return;
    /* Microseconds, printed as integers, since the locale may have a decimal comma. */
    int64_t time = place.time_ns > file.start_ns ? place.time_ns - file.start_ns : 0;
    char start[128];
    (void)snprintf(start, sizeof start,
                   "%s\n{\"pid\":%" PRId32 ",\"tid\":%" PRId32 ",\"ts\":%" PRId64 ".%03d,",
                   file.has_events ? "," : "", place.device, place.track, time / 1000,
                   (int)(time % 1000));
    file.has_events = true;
    file.last_ns = time > file.last_ns ? time : file.last_ns;
    put_text(start);
    put_text(fields);
    put_string(text);
    put_text(after);
    put_text("}");
}
