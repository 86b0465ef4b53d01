/* Wraps both drivers: makes their calls sites, tells the timeline of them, and counts what is live.
 *
 * The real work is over before each call returns, and only the timeline holds it to be running. So
 * no fault, and no bug that one uncovers, can make a real device touch freed memory. */
#ifndef TESTS_FAULTS_FAULTY_DRIVER_H
#define TESTS_FAULTS_FAULTY_DRIVER_H

#include <uni20/stream.h>

typedef struct driver_objects {
    int devices, streams, events, allocations, pinned, graphs;
} driver_objects;

/* With `beneath`, the calls are not sites, since those that they make are. */
void faulty_driver_install(bool beneath);

driver_objects faulty_driver_objects(void);

/* The stream as the timeline knows it; NULL for NULL. */
const void *faulty_driver_handle(const uni20_stream *stream);

#endif
