/* One thread blocked in each call that can wait, for the tests of a sticky error. */
#ifndef TESTS_FAULTS_WAITERS_H
#define TESTS_FAULTS_WAITERS_H

#include <uni20/stream.h>

UNI20__BEGIN_DECLS

/* `hold` must keep the stream's later work from running. Once all the threads wait for that work,
 * `lose` makes the device fail. Checks that each thread wakes with UNI20_ERROR_DEVICE_FAILED, that
 * live leases end, and that all that was made here can be destroyed. */
void check_waiters_wake(uni20_device *device, void (*hold)(uni20_stream *), void (*lose)(void));

UNI20__END_DECLS

#endif
