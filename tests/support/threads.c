#include <pthread.h>

#include "fixture.h"

enum {
    MAX_THREADS = 64
};

typedef struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    void (*body)(int index, void *shared);
    void *shared;
    int index;
} worker;

static void *run_worker(void *argument)
{
    worker *self = argument;
    pthread_barrier_wait(self->start);
    self->body(self->index, self->shared);
    return NULL;
}

void test_threads(int count, void (*body)(int index, void *shared), void *shared)
{
    worker workers[MAX_THREADS];
    pthread_barrier_t start;
    if (count > MAX_THREADS || pthread_barrier_init(&start, NULL, (unsigned)count) != 0)
        tap_bail_out("cannot run %d threads", count);
    for (int i = 0; i < count; ++i) {
        workers[i] = (worker){.start = &start, .body = body, .shared = shared, .index = i};
        if (pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]) != 0)
            tap_bail_out("cannot start thread %d", i);
    }
    for (int i = 0; i < count; ++i)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&start);
}
