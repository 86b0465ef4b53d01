/* The host's graph: tasks in the order of their recording, which respects every wait among them. */
#ifndef UNI20_DRIVER_HOST_TAPE_H
#define UNI20_DRIVER_HOST_TAPE_H

#include "driver/host/host_worker.h"

/* NULL, with a message, if memory ran out. */
uni20__tape *uni20__tape_create(void);
void uni20__tape_destroy(uni20__tape *tape);

/* On success the tape owns the task's `owned` memory. Several threads may append at once. */
uni20_status uni20__tape_append(uni20__tape *tape, const uni20__task *task);

/* Runs every task, on this thread. */
void uni20__tape_play(void *tape);

#endif
