/* Telling threads apart. */
#ifndef UNI20_BASE_THREAD_H
#define UNI20_BASE_THREAD_H

#include <stdint.h>

/* This thread's number, from 1 up. Unlike a pthread_t, it never comes back. */
uint64_t uni20__thread_serial(void);

#endif
