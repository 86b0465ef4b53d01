/* A new operation joins the random programs with a row here, and a step like those in
 * steps_operations.c. Steps that block are rare, since what the host has seen needs no wait. */
#include <uni20/config.h>

#include "world.h"

const step mix[] = {
    {"async lease", 500, step_lease_async},
    {"async group", 300, step_group_async},
    {"automatic group", 100, step_group_automatic},
    {"async owning read", 30, step_owning_async},
    {"sync lease", 8, step_lease_sync},
    {"sync group", 4, step_group_sync},
    {"sync owning read", 4, step_owning_sync},
    {"late release", 200, step_release},
#if UNI20_WITH_DLPACK
    {"DLPack export", 20, step_export},
#endif

    {"allocate", 70, step_allocate},
    {"wrap", 50, step_wrap},
    {"partition", 100, step_partition},

    {"record", 30, step_record},
    {"stream wait", 20, step_stream_wait},
    {"query", 10, step_query},
    {"host wait", 3, step_host_wait},
    {"stream synchronize", 3, step_stream_synchronize},
    {"device synchronize", 1, step_device_synchronize},
    {"trim", 1, step_trim},
    {"new stream", 4, step_create_stream},
    {"deferred stream", 4, step_create_deferred_stream},
    {"pooled stream", 10, step_take_stream},

    {"fill", 60, step_fill},
    {"random fill", 15, step_random_fill},
    {"copy", 100, step_copy},
    {"overlapping copy", 30, step_copy_overlapping},
    {"copy across devices", 20, step_copy_across},
    {"upload", 4, step_upload},
    {"download", 4, step_download},
    {"async upload", 8, step_upload_async},
    {"async download", 8, step_download_async},

    {"reduction", 40, step_reduce},
    {"sum over axes", 30, step_sum_axes},
    {"reduction to the host", 4, step_reduce_to_host},

    {"add", 30, step_add},
    {"axpby with device scalars", 30, step_axpby},
    {"identity", 10, step_identity},
#if UNI20_WITH_LAPACK
    {"contraction", 20, step_contract},
    {"factorization", 4, step_factorize},
#endif

    {"batch", 8, step_batch},
    {"batch dot", 6, step_batch_dot},
    {"batch norm", 6, step_batch_norm},
#if UNI20_WITH_LAPACK
    {"ragged QR", 8, step_ragged_qr},
    {"batch of products", 5, step_batch_gemm},
#endif
    {"symmetric tensors", 5, step_symmetric},
    {"record a graph", 4, step_record_graph},
    {"replay", 50, step_replay},
};

const int mix_count = COUNT_OF(mix);

_Static_assert(COUNT_OF(mix) < MAX_STEP_KINDS, "a faulty step needs a count too");
