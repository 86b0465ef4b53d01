#include "driver/host/host_worker.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

enum {
    QUEUE_SIZE = 8192
};

struct uni20__worker {
    atomic_long references;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t work;     /* a task arrived, or it is time to stop */
    pthread_cond_t progress; /* `finished` reached `wanted` */
    /* Both change under the lock, and may be read without it. */
    _Atomic uint64_t pushed, finished;
    uint64_t wanted; /* the least count that a sleeper waits for */
    bool stopping;
    uni20__task *queue;
    uni20__tape *tape;
};

static void *run_tasks(void *argument)
{
    uni20__worker *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (worker->finished < worker->pushed || !worker->stopping) {
        if (worker->finished == worker->pushed) {
            pthread_cond_wait(&worker->work, &worker->lock);
            continue;
        }
        const uni20__task *task = &worker->queue[worker->finished % QUEUE_SIZE];
        pthread_mutex_unlock(&worker->lock);
        task->run(task);
        uni20__free(task->owned);
        pthread_mutex_lock(&worker->lock);
        if (++worker->finished >= worker->wanted) {
            worker->wanted = UINT64_MAX;
            pthread_cond_broadcast(&worker->progress);
        }
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

/* The thread blocks signals, which are the application's to handle; faults still reach it. */
static int start_thread(uni20__worker *worker)
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; ++i)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(&worker->thread, NULL, run_tasks, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static uni20__worker *make_worker(void)
{
    uni20__worker *worker = uni20__calloc(1, sizeof *worker);
    if (!worker)
        return NULL;
    worker->references = 1;
    worker->wanted = UINT64_MAX;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->work, NULL);
    pthread_cond_init(&worker->progress, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return worker;
}

uni20_status uni20__worker_start(uni20__worker **worker)
{
    uni20__worker *made = make_worker();
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    made->queue = uni20__malloc(QUEUE_SIZE, sizeof *made->queue);
    int error = made->queue ? start_thread(made) : 0;
    if (error)
        uni20__set_message("cannot start a thread for a host stream (error %d)", error);
    if (error || !made->queue) {
        uni20__free(made->queue);
        uni20__worker_release(made);
        return UNI20_ERROR_OUT_OF_MEMORY;
    }
    *worker = made;
    return UNI20_OK;
}

void uni20__worker_stop(uni20__worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    pthread_cond_signal(&worker->work);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
    uni20__free(worker->queue);
    uni20__worker_release(worker);
}

void uni20__worker_retain(uni20__worker *worker)
{
    atomic_fetch_add(&worker->references, 1);
}

void uni20__worker_release(uni20__worker *worker)
{
    if (atomic_fetch_sub(&worker->references, 1) > 1)
        return;
    pthread_cond_destroy(&worker->progress);
    pthread_cond_destroy(&worker->work);
    pthread_mutex_destroy(&worker->lock);
    uni20__free(worker);
}

/* With the lock held. */
static bool sleep_until(uni20__worker *worker, uint64_t tasks, int64_t deadline)
{
    struct timespec when = {(time_t)(deadline / 1000000000), (long)(deadline % 1000000000)};
    while (worker->finished < tasks) {
        if (tasks < worker->wanted)
            worker->wanted = tasks;
        if (deadline == INT64_MAX)
            pthread_cond_wait(&worker->progress, &worker->lock);
        else if (pthread_cond_timedwait(&worker->progress, &worker->lock, &when))
            break;
    }
    return worker->finished >= tasks;
}

void uni20__worker_push(uni20__worker *worker, const uni20__task *task)
{
    pthread_mutex_lock(&worker->lock);
    while (worker->pushed - worker->finished == QUEUE_SIZE)
        sleep_until(worker, worker->finished + 1, INT64_MAX);
    worker->queue[worker->pushed % QUEUE_SIZE] = *task;
    ++worker->pushed;
    pthread_cond_signal(&worker->work);
    pthread_mutex_unlock(&worker->lock);
}

uni20__tape **uni20__worker_tape(uni20__worker *worker)
{
    return &worker->tape;
}

uni20__worker_point uni20__worker_tail(uni20__worker *worker)
{
    return (uni20__worker_point){worker, worker->pushed};
}

bool uni20__worker_wait(uni20__worker_point point, int64_t timeout_ns)
{
    uni20__worker *worker = point.worker;
    bool passed = worker->finished >= point.tasks;
    if (passed || timeout_ns == 0)
        return passed;
    pthread_mutex_lock(&worker->lock);
    passed = sleep_until(worker, point.tasks, uni20__timer_start(timeout_ns).deadline);
    pthread_mutex_unlock(&worker->lock);
    return passed;
}
