#include "gate.h"

#include <pthread.h>
#include <time.h>

#include "backend.h"
#include "fixture.h"

/* Long enough for work that is wrongly free to finish. A right result never depends on it. */
enum {
    A_WHILE_NS = 20000000
};

struct gate {
    gate_flags *flags;
    pthread_t opener;
    bool has_opener;
};

static gate gates[MAX_GATES];
static int first_of_test, used;

const char *needs_gates(void)
{
    return backend_of(test_device())->gate_obstacle();
}

const char *needs_linalg_gates(void)
{
    return needs_linalg() ? needs_linalg() : needs_gates();
}

const char *needs_gpu_gates(void)
{
    return test_on_gpu() ? needs_gates() : needs_gpu();
}

void gate_prepare(uni20_stream *stream)
{
    backend_of(uni20_stream_device(stream))->warm(stream);
}

gate *gate_shut(uni20_stream *stream)
{
    if (used == MAX_GATES)
        tap_bail_out("more than %d gates", MAX_GATES);
    gates[used].flags = backend_of(uni20_stream_device(stream))->hold(stream, used);
    return &gates[used++];
}

void gate_open(gate *shut)
{
    __atomic_store_n(&shut->flags->open, 1, __ATOMIC_SEQ_CST);
}

static void *sleep_and_open(void *shut)
{
    nanosleep(&(struct timespec){.tv_nsec = A_WHILE_NS}, NULL);
    gate_open(shut);
    return NULL;
}

void gate_open_soon(gate *shut)
{
    shut->has_opener = CHECK_EQ(pthread_create(&shut->opener, NULL, sleep_and_open, shut), 0);
}

bool gate_is_open(const gate *shut)
{
    return __atomic_load_n(&shut->flags->open, __ATOMIC_SEQ_CST);
}

void gate_open_all(void)
{
    for (int i = first_of_test; i < used; ++i) {
        if (gates[i].has_opener)
            pthread_join(gates[i].opener, NULL);
        gate_open(&gates[i]);
        if (__atomic_load_n(&gates[i].flags->expired, __ATOMIC_ACQUIRE))
            FAIL("gate %d of this test gave up: a call blocked on it", i - first_of_test + 1);
    }
    first_of_test = used;
}

static uni20_status wait_for_tail(uni20_stream *stream, int64_t timeout_ns)
{
    uni20_completion *tail = NULL;
    CHECK_OK(uni20_completion_record(&tail, stream));
    uni20_status status = uni20_completion_wait(tail, timeout_ns);
    uni20_completion_release(tail);
    return status;
}

bool stream_is_held(uni20_stream *stream)
{
    return wait_for_tail(stream, A_WHILE_NS) == UNI20_ERROR_TIMEOUT;
}

bool stream_finishes(uni20_stream *stream)
{
    return wait_for_tail(stream, GATE_LIMIT_NS / 2) == UNI20_OK;
}
