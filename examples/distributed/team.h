/* The ranks' devices, and a collective among them. Every rank makes each call. */
#ifndef UNI20_EXAMPLES_TEAM_H
#define UNI20_EXAMPLES_TEAM_H

#include "gpu_link.h"

typedef struct team {
    int rank, ranks;
    uni20_device *device;
    uni20_stream *stream;      /* for collectives; leases order it with the caller's streams */
    gpu_link *link;            /* if each rank has its own GPU */
    uni20_stream *host_stream; /* if this rank has a GPU, but no link */
} team;

/* Opens this rank's device, and agrees with the other ranks on a transport. */
team team_create(const char *device_name);
void team_destroy(team *t);

/* The transport, in words. */
const char *team_transport(const team *t);

/* Joins the ranks' `src` into `dst`. Both are dense f64 tensors, each of one size on all ranks. */
void team_all_gather(team *t, uni20_tensor dst, uni20_tensor src);

#endif
