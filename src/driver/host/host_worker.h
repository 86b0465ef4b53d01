/* A host stream: a thread that runs tasks in order. */
#ifndef UNI20_DRIVER_HOST_WORKER_H
#define UNI20_DRIVER_HOST_WORKER_H

#include <uni20/status.h>

typedef struct uni20__worker uni20__worker;
typedef struct uni20__tape uni20__tape;

/* The moment when a worker has finished its first `tasks` tasks. */
typedef struct uni20__worker_point {
    uni20__worker *worker;
    uint64_t tasks;
} uni20__worker_point;

typedef struct uni20__task {
    void (*run)(const struct uni20__task *task);
    void *owned; /* heap memory that goes with the task, or NULL */
    union {
        uni20__worker_point point;
        struct {
            void (*function)(void *);
            void *argument;
        } call;
        void (*routine)(const void *); /* takes `owned` */
        struct {
            void *to;
            const void *from;
            size_t bytes;
        } copy;
        struct {
            void *to;
            size_t bytes;
            int byte;
        } set;
    };
} uni20__task;

/* The caller gets one reference. */
uni20_status uni20__worker_start(uni20__worker **worker);

/* Blocks until the tasks are done and the thread has ended, then drops a reference. */
void uni20__worker_stop(uni20__worker *worker);

/* A reference keeps a worker's points good after it has stopped. */
void uni20__worker_retain(uni20__worker *worker);
void uni20__worker_release(uni20__worker *worker);

/* Blocks while the queue is full, as CUDA does, so a caller cannot run ahead without bound. */
void uni20__worker_push(uni20__worker *worker, const uni20__task *task);

/* The tape that its stream records on, or NULL. The worker only keeps it. */
uni20__tape **uni20__worker_tape(uni20__worker *worker);

uni20__worker_point uni20__worker_tail(uni20__worker *worker);

/* Whether the point was passed within the time. */
bool uni20__worker_wait(uni20__worker_point point, int64_t timeout_ns);

#endif
