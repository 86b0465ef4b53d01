/* The trace's file. It is complete JSON after every write, so a crash loses only the end. Calls
 * here are not thread-safe. */
#ifndef UNI20_CORE_TRACE_FILE_H
#define UNI20_CORE_TRACE_FILE_H

#include <uni20/status.h>

/* Where an event is drawn. */
typedef struct uni20__trace_place {
    int64_t time_ns;
    int32_t device, track;
} uni20__trace_place;

/* Starts a file, unless the path is the one in use. `%p` in it stands for the process's id. If the
 * file holds another running program's trace, ours goes beside it, with a number in its name. */
uni20_status uni20__trace_file_open(const char *path);

/* Adds one event. `fields` is JSON members; `text`, any bytes, goes where `fields` ends, as a
 * string, and `after` follows it. */
void uni20__trace_file_add(uni20__trace_place place, const char *fields, const char *text,
                           const char *after);

void uni20__trace_file_flush(void);

/* Whether the file has reached its size limit or a write has failed. Its last event says which. */
bool uni20__trace_file_has_ended(void);

/* UNI20_ERROR_IO if a write has failed. */
uni20_status uni20__trace_file_check(void);

#endif
