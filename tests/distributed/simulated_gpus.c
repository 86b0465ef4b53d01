/* The example with host devices in place of GPUs, to test how its ranks choose a transport.
 * $SIMULATED_GPU is the identity of this rank's GPU; without it the rank has none. */
#include <mpi.h>
#include <stdlib.h>

#include "examples/distributed/gpu_link.h"

struct gpu_link {
    MPI_Comm communicator;
};

gpu_identity gpu_identify(const uni20_device *device)
{
    (void)device;
    const char *uuid = getenv("SIMULATED_GPU");
    gpu_identity identity = {.can_link = uuid != NULL};
    if (uuid)
        snprintf(identity.uuid, sizeof identity.uuid, "%s", uuid);
    return identity;
}

/* As with NCCL, this returns only if every rank calls it. */
gpu_link *gpu_link_create(const uni20_device *device, int rank, int ranks)
{
    (void)device, (void)rank, (void)ranks;
    gpu_link *link = allocate(1, sizeof *link);
    MPI_Comm_dup(MPI_COMM_WORLD, &link->communicator);
    return link;
}

void gpu_link_destroy(gpu_link *link)
{
    MPI_Comm_free(&link->communicator);
    free(link);
}

void gpu_link_all_gather(gpu_link *link, uni20_stream *stream, uni20_tensor dst, uni20_tensor src)
{
    const int count = (int)uni20_tensor_size(src);
    double *part = allocate(count, sizeof *part);
    double *whole = allocate(uni20_tensor_size(dst), sizeof *whole);
    check(uni20_download(stream, part, src));
    MPI_Allgather(part, count, MPI_DOUBLE, whole, count, MPI_DOUBLE, link->communicator);
    check(uni20_upload(stream, dst, whole));
    free(whole);
    free(part);
}
