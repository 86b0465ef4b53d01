/* What all linear algebra shares. */
#ifndef UNI20_LINALG_LINALG_H
#define UNI20_LINALG_LINALG_H

#include <uni20/config.h>

#include "ops/common/operand.h"

/* Enters the call and checks its stream. Refuses the host device of a build without LAPACK. */
uni20_status uni20__linalg_begin(const char *call, const uni20_stream *stream);

/* Whether the stream takes kernels, cuBLAS and cuSOLVER, or else host routines. */
bool uni20__linalg_on_gpu(const uni20_stream *stream);

/* A submission that may call cuBLAS or cuSOLVER. On a GPU it holds the stream's workspace, and so
 * its handles too. End it as any other. */
typedef struct uni20__linalg_submission {
    uni20__submission submission;
    char *workspace; /* cuBLAS's; NULL on the host */
    int64_t workspace_bytes;
} uni20__linalg_submission;

/* As uni20__submission_begin(). `claims` has room for one more than `count`. */
uni20_status uni20__linalg_submission_begin(uni20__linalg_submission *work, uni20_stream *stream,
                                            uni20__claim *claims, int64_t count);

#endif
