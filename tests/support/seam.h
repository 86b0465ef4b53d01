/* Wraps the test device's driver, to count its calls and to make them fail. */
#ifndef TESTS_SUPPORT_SEAM_H
#define TESTS_SUPPORT_SEAM_H

#include <uni20/status.h>

typedef enum seam_call {
    SEAM_STREAM_CHECK_CAPTURE,
    SEAM_STREAM_SYNCHRONIZE,
    SEAM_STREAM_WAIT,
    SEAM_STREAM_CALL,
    SEAM_EVENT_RECORD,
    SEAM_MEMORY_ALLOCATE,
    SEAM_MEMORY_FREE, /* cannot fail */
    SEAM_EVENT_SYNCHRONIZE,
    SEAM_CALL_COUNT
} seam_call;

/* For TEST_IF: wraps the driver before the device opens, then answers as needs_gates(). */
const char *needs_seam(void);

/* The call gives `status` and does nothing, until it is set to UNI20_OK or the test ends. */
void seam_fail(seam_call call, uni20_status status);

/* How often the call was made since the test last asked. */
int seam_calls(seam_call call);

/* Until the test ends, `hook` runs before each such call, on the calling thread. */
void seam_before(seam_call call, void (*hook)(void));

/* Until the test ends, the device has room for this many bytes more than it holds now. */
void seam_limit_memory(int64_t bytes);

#endif
