/* No device can link, so the team uses MPI and makes only the first of these calls. */
#include "gpu_link.h"

static const char missing[] = "this program was built without NCCL";

gpu_identity gpu_identify(const uni20_device *device)
{
    (void)device;
    return (gpu_identity){.can_link = false};
}

gpu_link *gpu_link_create(const uni20_device *device, int rank, int ranks)
{
    (void)device, (void)rank, (void)ranks;
    die(missing);
}

void gpu_link_destroy(gpu_link *link)
{
    (void)link;
    die(missing);
}

void gpu_link_all_gather(gpu_link *link, uni20_stream *stream, uni20_tensor dst, uni20_tensor src)
{
    (void)link, (void)stream, (void)dst, (void)src;
    die(missing);
}
