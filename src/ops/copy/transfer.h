/* The body of every upload and download. */
#ifndef UNI20_OPS_TRANSFER_H
#define UNI20_OPS_TRANSFER_H

#include <uni20/tensor.h>

typedef struct uni20__transfer {
    const uni20_tensor *tensor;
    void *array;             /* only read by an upload */
    uni20_dtype dtype;       /* the array's, or 0 if it is taken on trust */
    bool upload;             /* else a download */
    bool async;              /* else it blocks */
    uni20_completion **done; /* for an async one; may be NULL */
} uni20__transfer;

/* Checks all but the stream, and runs the transfer. `role` names the tensor in messages. */
uni20_status uni20__transfer_run(uni20_stream *stream, const uni20__transfer *transfer,
                                 const char *role);

/* Enters `call` and checks the stream first. */
uni20_status uni20__transfer_call(const char *call, uni20_stream *stream,
                                  const uni20__transfer *transfer);

#endif
