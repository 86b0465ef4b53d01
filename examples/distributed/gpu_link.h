/* A direct link among the ranks' GPUs: nccl.c, or without_nccl.c. */
#ifndef UNI20_EXAMPLES_GPU_LINK_H
#define UNI20_EXAMPLES_GPU_LINK_H

#include "../program.h"

typedef struct gpu_link gpu_link;

typedef struct gpu_identity {
    bool can_link; /* false on the host device, and in a build without NCCL */
    char uuid[16];
} gpu_identity;

gpu_identity gpu_identify(const uni20_device *device);

/* Every rank makes these calls, and each must have a GPU of its own. */
gpu_link *gpu_link_create(const uni20_device *device, int rank, int ranks);
void gpu_link_destroy(gpu_link *link);

/* team_all_gather() on the stream. Does not block. */
void gpu_link_all_gather(gpu_link *link, uni20_stream *stream, uni20_tensor dst, uni20_tensor src);

#endif
