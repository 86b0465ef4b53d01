#include "gpu_link.h"

#include <cuda_runtime_api.h>
#include <mpi.h>
#include <nccl.h>
#include <stdlib.h>
#include <string.h>

struct gpu_link {
    ncclComm_t communicator;
};

static void check_cuda(cudaError_t error)
{
    if (error != cudaSuccess)
        die(cudaGetErrorString(error));
}

static void check_nccl(ncclResult_t result)
{
    if (result != ncclSuccess)
        die(ncclGetErrorString(result));
}

static int ordinal_of(const uni20_device *device)
{
    uni20_device_properties properties = {.struct_size = sizeof properties};
    check(uni20_device_get_properties(&properties, device));
    return properties.ordinal;
}

gpu_identity gpu_identify(const uni20_device *device)
{
    gpu_identity identity = {.can_link = uni20_device_kind_of(device) == UNI20_DEVICE_CUDA};
    if (identity.can_link) {
        struct cudaDeviceProp properties;
        check_cuda(cudaGetDeviceProperties(&properties, ordinal_of(device)));
        memcpy(identity.uuid, properties.uuid.bytes, sizeof identity.uuid);
    }
    return identity;
}

gpu_link *gpu_link_create(const uni20_device *device, int rank, int ranks)
{
    ncclUniqueId id = {0};
    if (rank == 0)
        check_nccl(ncclGetUniqueId(&id));
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);

    /* NCCL takes the thread's current GPU, which the library never changes. */
    check_cuda(cudaSetDevice(ordinal_of(device)));
    gpu_link *link = allocate(1, sizeof *link);
    check_nccl(ncclCommInitRank(&link->communicator, ranks, id, rank));
    return link;
}

void gpu_link_destroy(gpu_link *link)
{
    check_nccl(ncclCommDestroy(link->communicator));
    free(link);
}

/* To a lease, a collective is one more kernel. The stream waits for the tensors' earlier work, and
 * their later work waits for the point that the release records. */
void gpu_link_all_gather(gpu_link *link, uni20_stream *stream, uni20_tensor dst, uni20_tensor src)
{
    uni20_access out, in;
    const uni20_request leases[] = {uni20_request_write(&out, &dst), uni20_request_read(&in, &src)};
    check(uni20_acquire_all_async(2, leases, stream));
    check_nccl(ncclAllGather(in.span.data, out.span.data, (size_t)uni20_access_size(&in),
                             ncclDouble, link->communicator,
                             uni20_stream_native(uni20_access_stream(&out))));
    check(uni20_release_all(2, leases));
}
