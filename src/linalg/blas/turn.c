#include "linalg/blas/turn.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* NULL with another library than OpenBLAS. A static link has only the second. Some linkers make a
 * weak reference strong, so name only what every build of OpenBLAS has. */
char *openblas_get_config(void) __attribute__((weak));
void blas_memory_alloc(void) __attribute__((weak));

enum {
    /* OpenBLAS has two buffers for each thread that it was built for, and at least 50. Its own
     * threads take up to half of them, and each caller takes one. */
    LEAST_SPARE_BUFFERS = 25
};

static struct turns {
    pthread_mutex_t lock;
    pthread_cond_t vacancy, idle;
    long running, limit;
    int pauses;
} turns = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0, 0};

static _Thread_local bool has_turn;

/* The library is the one that was loaded, which need not be the one that configure found. One built
 * without threads shares its buffers without a lock, or else does not tell that it has one. A
 * static one does not tell how it was built. */
static long most_callers(void)
{
    const char *config = openblas_get_config ? openblas_get_config() : NULL;
    if (config ? strstr(config, "SINGLE_THREADED") != NULL : blas_memory_alloc != NULL)
        return 1;
    const char *threads = config ? strstr(config, "MAX_THREADS=") : NULL;
    const long built_for = threads ? strtol(threads + strlen("MAX_THREADS="), NULL, 10) : 0;
    return built_for > LEAST_SPARE_BUFFERS ? built_for : LEAST_SPARE_BUFFERS;
}

/* More callers than processors gain nothing, and they spin while they wait for OpenBLAS's threads.
 */
static long choose_limit(void)
{
    cpu_set_t usable;
    const long most = most_callers();
    if (sched_getaffinity(0, sizeof usable, &usable))
        return most;
    return CPU_COUNT(&usable) < most ? CPU_COUNT(&usable) : most;
}

void uni20__blas_turn_begin(void)
{
    pthread_mutex_lock(&turns.lock);
    if (!turns.limit)
        turns.limit = choose_limit();
    while (turns.pauses || turns.running == turns.limit)
        pthread_cond_wait(&turns.vacancy, &turns.lock);
    ++turns.running;
    has_turn = true;
    pthread_mutex_unlock(&turns.lock);
}

void uni20__blas_turn_end(void)
{
    pthread_mutex_lock(&turns.lock);
    has_turn = false;
    --turns.running;
    if (turns.pauses)
        pthread_cond_broadcast(&turns.idle);
    else
        pthread_cond_signal(&turns.vacancy);
    pthread_mutex_unlock(&turns.lock);
}

/* Waits for the calls that are running; OpenBLAS may call exit() from inside one of them. As a
 * destructor this runs after atexit handlers and the program's own destructors, which may still
 * multiply, and before OpenBLAS's, whose priority in a static link is 101. */
__attribute__((destructor(102))) static void pause_turns(void)
{
    pthread_mutex_lock(&turns.lock);
    ++turns.pauses;
    while (turns.running && !has_turn)
        pthread_cond_wait(&turns.idle, &turns.lock);
    pthread_mutex_unlock(&turns.lock);
}

static void resume_turns(void)
{
    pthread_mutex_lock(&turns.lock);
    --turns.pauses;
    pthread_cond_broadcast(&turns.vacancy);
    pthread_mutex_unlock(&turns.lock);
}

static void start_afresh(void)
{
    turns = (struct turns){
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0, 0};
}

/* OpenBLAS has registered its handler by now, so ours runs before it. */
__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(pause_turns, resume_turns, start_afresh);
}
