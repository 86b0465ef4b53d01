/* The objects of one trial. Each is made on first use, and destroyed when the trial ends. */
#ifndef TESTS_FAULTS_WORLD_H
#define TESTS_FAULTS_WORLD_H

#include <uni20/uni20.h>

typedef enum side {
    HOME,    /* the device under test */
    PEER,    /* another of its kind */
    FOREIGN, /* the host, if HOME is a GPU */
    SIDES
} side;

enum {
    SUBJECT_EXTENT = 8,
    SUBJECT_SIZE = SUBJECT_EXTENT * SUBJECT_EXTENT,
    SUBJECT_BYTES = SUBJECT_SIZE * sizeof(double)
};

/* A square f64 tensor whose elements are all equal. The scenario may destroy it. */
typedef struct subject {
    uni20_tensor tensor;
    uni20_buffer plain; /* if its handle owns the storage, and not the tensor */
    side home;
    double value;
    double if_written; /* what a call that succeeds leaves there; at first, `value` */
} subject;

/* For SCENARIO_IF. */
const char *needs_peer(void);
const char *needs_cuda(void);

const char *device_name_of(side where);
uni20_device *device_of(side where);
uni20_stream *new_stream(side where);

/* A stream of HOME for the call, made along with that device. */
uni20_stream *main_stream(void);

/* A subject that one stream is still writing, and another is waiting to read. */
subject *busy_subject(side where);

/* The same, over a buffer that its handle owns. */
subject *busy_buffer(side where);

/* Places for the outputs of calls. They start as zero. */
subject *blank_subject(void);
uni20_device **device_slot(side where);
uni20_stream **stream_slot(void);
uni20_completion **completion_slot(void);
uni20_access *access_slot(void);
void **pinned_slot(void);

/* Room for a subject's elements, which the device and the host can both address. */
double *pinned_array(void);

/* The caller's work on all that a dense lease covers: on its stream, or else on the host. */
void work_under(const uni20_access *access, bool write);

/* Leases the buffer on the stream, works on it and releases it. */
void lease_and_work(uni20_stream *stream, uni20_buffer buffer, bool write);

/* Where its elements are, for host_reuses(). */
const void *address_of(const subject *x);

/* The caller's work on a subject's worth of memory. */
void stream_writes(uni20_stream *stream, const void *memory);

/* States that no work uses a subject's worth of this memory any more. */
void host_reuses(const void *memory);

/* Destroys all but the devices. */
void world_destroy_objects(void);

/* For the sweep. */
void world_start(const char *device_name, bool kernels_run);
bool world_is_open(void);
bool world_has_failed(void);
void world_check_subjects(bool succeeded, bool retry_writes);
void world_check_refusals(void);
void world_destroy(void);

#endif
