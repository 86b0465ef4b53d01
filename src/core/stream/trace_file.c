#include "core/stream/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"

enum {
    /* Above the longest event: a title of 320 bytes, each escaped as six. */
    EVENT_ROOM = 4096
};

static const char header[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";
static const char footer[] = "\n]}\n";

/* Not a FILE, whose buffer the child of a fork would write again. */
static struct {
    char path[PATH_MAX];
    int descriptor;
    bool writable, has_events;
    int64_t start_ns;
    off_t written; /* the footer starts here */
    size_t used;
    char pending[16 * EVENT_ROOM];
} file;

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

/* When the disk is full the trace ends where it was last whole. */
static bool write_pending(void)
{
    size_t count = file.used;
    put_text(footer);
    file.used = 0;
    if (write_at_end(file.pending, count + strlen(footer))) {
        file.written += (off_t)count;
        return true;
    }
    int error = errno;
    if (!ftruncate(file.descriptor, file.written) && file.written)
        (void)write_at_end(footer, strlen(footer));
    errno = error;
    return false;
}

static void close_file(void)
{
    close(file.descriptor);
    file.writable = false;
}

void uni20__trace_file_flush(void)
{
    if (file.writable && file.used && !write_pending())
        close_file();
}

uni20_status uni20__trace_file_open(const char *path)
{
    char expanded[sizeof file.path];
    const char *pid = strstr(path, "%p");
    int length = pid ? snprintf(expanded, sizeof expanded, "%.*s%ld%s", (int)(pid - path), path,
                                (long)getpid(), pid + 2)
                     : snprintf(expanded, sizeof expanded, "%s", path);
    if (file.writable && strcmp(expanded, file.path) == 0)
        return UNI20_OK;
    uni20__trace_file_flush();
    if (file.writable)
        close_file();

    errno = ENAMETOOLONG;
    file.descriptor = (size_t)length < sizeof expanded
                          ? open(expanded, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)
                          : -1;
    file.written = 0;
    file.used = 0;
    put_text(header);
    if (file.descriptor < 0 || !write_pending()) {
        uni20__set_message("UNI20_TRACE is \"%.200s\", which cannot be written: %s", path,
                           strerror(errno));
        if (file.descriptor >= 0)
            close_file();
        return UNI20_ERROR_IO;
    }
    memcpy(file.path, expanded, sizeof file.path);
    file.writable = true;
    file.has_events = false;
    file.start_ns = uni20__now();
    return UNI20_OK;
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
    if (!file.writable)
        return;
    /* Microseconds, printed as integers, since the locale may have a decimal comma. */
    int64_t time = place.time_ns > file.start_ns ? place.time_ns - file.start_ns : 0;
    char start[128];
    (void)snprintf(start, sizeof start,
                   "%s\n{\"pid\":%" PRId32 ",\"tid\":%" PRId32 ",\"ts\":%" PRId64 ".%03d,",
                   file.has_events ? "," : "", place.device, place.track, time / 1000,
                   (int)(time % 1000));
    file.has_events = true;
    put_text(start);
    put_text(fields);
    put_string(text);
    put_text(after);
    put_text("}");
}
