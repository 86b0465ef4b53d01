/* A CUDA with two GPUs, behind the linker's --wrap. Each call is a site. Work is over at once, and
 * kernels do not run. Misuse fails the test: a dead handle, the wrong context, or a call that would
 * ruin another thread's capture. One thread only. */
#ifndef TESTS_FAULTS_FAKE_CUDA_H
#define TESTS_FAULTS_FAKE_CUDA_H

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "fault.h"

enum {
    FAKE_GPUS = 2,
    FAKE_SHARED_BYTES = 100000
};

typedef enum fake_kind {
    FAKE_STREAM,
    FAKE_EVENT,
    FAKE_GRAPH,
    FAKE_EXECUTABLE,
    FAKE_POOL,
    FAKE_POOL_MEMORY,
    FAKE_PINNED_MEMORY,
    FAKE_ARRAY_MEMORY,
    FAKE_MANAGED_MEMORY
} fake_kind;

typedef struct fake_object {
    fake_kind kind;
    int gpu;
    char *handle; /* of memory, its address */
    size_t bytes;
    bool capturing;     /* a stream */
    unsigned reachable; /* a pool or its memory: a bit for each peer that may address it */
    struct fake_object *next;
} fake_object;

typedef struct fake_state {
    /* The test sets these. */
    int start_error;           /* what counting the GPUs gives */
    const char *missing_entry; /* a call that the driver lacks */
    const char *failing_call;  /* gives `error` */
    int error;
    bool no_peer_path;
    /* The thread's. */
    CUcontext context;
    enum cudaStreamCaptureMode capture_mode;
    int last_error;
    /* What the library did. */
    int retains[FAKE_GPUS];
    int peer_copies;
} fake_state;

extern fake_state fake;

/* A GPU's primary context; FAKE_GPUS gives one that is the caller's own. */
CUcontext fake_context(int gpu);

void *fake_make(fake_kind kind, int gpu, size_t bytes);
void fake_destroy(fake_kind kind, const void *handle);
int fake_objects_live(void);

/* The object with this handle, or the memory that holds this address, or NULL. */
fake_object *fake_find(const void *handle);

/* The same, for one that must exist. */
fake_object *fake_get(fake_kind kind, const void *handle);

/* For the fake's own files. */

/* What a call needs of its thread. */
typedef enum fake_needs {
    NEEDS_NOTHING,
    NEEDS_RELAXED_MODE
} fake_needs;

/* Each starts a call, and gives the error that it must return. */
CUresult fake_driver_call(const char *name, fault_site site, fake_needs needs);
cudaError_t fake_runtime_call(const char *name, fault_site site, fake_needs needs);

int fake_current_gpu(void);
int fake_gpu_of_stream(const void *stream);

/* NULL if there is none such. */
void *fake_entry_point(const char *name);

#endif
