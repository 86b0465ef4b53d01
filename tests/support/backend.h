/* What the test support does differently on the two kinds of device. Tests do not use it. */
#ifndef TESTS_SUPPORT_BACKEND_H
#define TESTS_SUPPORT_BACKEND_H

#include <uni20/stream.h>

UNI20__BEGIN_DECLS

enum {
    MAX_GATES = 1024 /* in one program */
};

/* How long a gate may hold its stream. */
#define GATE_LIMIT_NS INT64_C(10000000000)

/* Shared between the test and the work that holds the stream. */
typedef struct gate_flags {
    int open;    /* set by the test */
    int expired; /* set by the work, if it gave up first */
} gate_flags;

/* to[i] = from[i] + value, where a NULL `from` reads as zeros. */
typedef struct job {
    uint32_t *to;
    const uint32_t *from;
    uint32_t value;
    int64_t count;
} job;

UNI20_INLINE void job_step(const job *work, int64_t i)
{
    work->to[i] = (work->from ? work->from[i] : 0) + work->value;
}

typedef struct backend {
    /* In each test, before the rest. */
    void (*start)(uni20_device *device);
    /* NULL, or why one stream cannot be held while others run. */
    const char *(*gate_obstacle)(void);
    /* Does whatever a stream's first use would wait for. */
    void (*warm)(uni20_stream *stream);
    /* Holds the stream until the flags say open. No `index` is used twice. */
    gate_flags *(*hold)(uni20_stream *stream, int index);
    void (*run)(uni20_stream *stream, job work);
    /* Copies to the host now, whatever the streams are doing. */
    void (*peek)(void *to, const void *from, size_t bytes);
    void *(*allocate)(size_t bytes);
    void (*free)(void *memory);
} backend;

extern const backend host_backend, gpu_backend;

const backend *backend_of(const uni20_device *device);

UNI20__END_DECLS

#endif
