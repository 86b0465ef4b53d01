#include "team.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static int rank_on_this_machine(void)
{
    MPI_Comm machine;
    int rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_free(&machine);
    return rank;
}

static uni20_device *open_device(const char *name)
{
    const int turn = rank_on_this_machine();
    int gpus = 0;
    if (strcmp(name, "cuda") == 0 || strcmp(name, "auto") == 0)
        check(uni20_device_count(&gpus, UNI20_DEVICE_CUDA));
    char numbered[32];
    if (gpus > 0) {
        snprintf(numbered, sizeof numbered, "cuda:%d", turn % gpus);
        name = numbered;
    }
    uni20_device *device;
    check(uni20_device_open(&device, name));
    return device;
}

/* Counting GPUs cannot tell: a scheduler may show each rank a different one as cuda:0, or the same
 * one under two numbers. All ranks judge the same list, so they agree. */
static bool each_rank_has_its_own_gpu(const team *t)
{
    const gpu_identity mine = gpu_identify(t->device);
    gpu_identity *all = allocate(t->ranks, sizeof mine);
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, MPI_COMM_WORLD);
    bool own = true;
    for (int i = 0; own && i < t->ranks; ++i) {
        own = all[i].can_link;
        for (int j = 0; own && j < i; ++j)
            own = memcmp(all[i].uuid, all[j].uuid, sizeof mine.uuid) != 0;
    }
    free(all);
    return own;
}

team team_create(const char *device_name)
{
    team t = {.device = open_device(device_name)};
    MPI_Comm_rank(MPI_COMM_WORLD, &t.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &t.ranks);
    check(uni20_stream_create(&t.stream, t.device));
    if (each_rank_has_its_own_gpu(&t)) {
        t.link = gpu_link_create(t.device, t.rank, t.ranks);
    } else if (uni20_device_kind_of(t.device) == UNI20_DEVICE_CUDA) {
        uni20_device *host;
        check(uni20_device_open(&host, "host"));
        check(uni20_stream_create(&t.host_stream, host));
    }
    return t;
}

void team_destroy(team *t)
{
    uni20_device *host = uni20_stream_device(t->host_stream);
    check(uni20_stream_destroy(t->host_stream));
    check(uni20_device_close(host));
    check(uni20_stream_synchronize(t->stream));
    if (t->link)
        gpu_link_destroy(t->link);
    check(uni20_stream_destroy(t->stream));
    finish_program(t->device);
}

const char *team_transport(const team *t)
{
    return t->link ? "NCCL" : t->host_stream ? "MPI through the host" : "MPI";
}

/* MPI knows no streams. A sync lease waits for the tensors' work, and MPI's is over at release. */
static void gather_on_host(uni20_tensor dst, uni20_tensor src)
{
    uni20_access out, in;
    const uni20_request leases[] = {uni20_request_write(&out, &dst), uni20_request_read(&in, &src)};
    check(uni20_acquire_all_sync(2, leases));
    const int count = (int)uni20_access_size(&in);
    MPI_Allgather(in.span.data, count, MPI_DOUBLE, out.span.data, count, MPI_DOUBLE,
                  MPI_COMM_WORLD);
    check(uni20_release_all(2, leases));
}

static uni20_tensor create_like(uni20_stream *stream, uni20_tensor x)
{
    uni20_tensor like;
    check(uni20_tensor_create(&like, stream, x.dtype, x.rank, x.extents, UNI20_ROW_MAJOR));
    return like;
}

/* Not every MPI can read a GPU's memory. */
static void gather_through_host(team *t, uni20_tensor dst, uni20_tensor src)
{
    uni20_tensor host_dst = create_like(t->host_stream, dst);
    uni20_tensor host_src = create_like(t->host_stream, src);
    check(uni20_copy(t->stream, host_src, src));
    gather_on_host(host_dst, host_src);
    check(uni20_copy(t->stream, dst, host_dst));
    check(uni20_tensor_destroy(&host_src));
    check(uni20_tensor_destroy(&host_dst));
}

void team_all_gather(team *t, uni20_tensor dst, uni20_tensor src)
{
    if (t->link)
        gpu_link_all_gather(t->link, t->stream, dst, src);
    else if (t->host_stream)
        gather_through_host(t, dst, src);
    else
        gather_on_host(dst, src);
}
