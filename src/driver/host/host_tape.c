#include "driver/host/host_tape.h"

#include "base/lock.h"
#include "base/memory.h"

struct uni20__tape {
    uni20__lock lock;
    uni20__task *tasks;
    size_t count, capacity;
};

uni20__tape *uni20__tape_create(void)
{
    return uni20__calloc(1, sizeof(uni20__tape));
}

void uni20__tape_destroy(uni20__tape *tape)
{
    for (size_t i = 0; i < tape->count; ++i)
        uni20__free(tape->tasks[i].owned);
    uni20__free(tape->tasks);
    uni20__free(tape);
}

static bool make_room(uni20__tape *tape)
{
    if (tape->count < tape->capacity)
        return true;
    size_t capacity = 2 * tape->capacity + 16;
    uni20__task *tasks = uni20__realloc(tape->tasks, capacity, sizeof *tasks);
    if (!tasks)
        return false;
    tape->tasks = tasks;
    tape->capacity = capacity;
    return true;
}

uni20_status uni20__tape_append(uni20__tape *tape, const uni20__task *task)
{
    uni20__take_lock(&tape->lock);
    bool room = make_room(tape);
    if (room)
        tape->tasks[tape->count++] = *task;
    uni20__unlock(&tape->lock);
    return room ? UNI20_OK : UNI20_ERROR_OUT_OF_MEMORY;
}

void uni20__tape_play(void *tape)
{
    const uni20__tape *played = tape;
    for (size_t i = 0; i < played->count; ++i)
        played->tasks[i].run(&played->tasks[i]);
}
