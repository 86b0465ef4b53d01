/* What all linear algebra shares. */
#ifndef UNI20_LINALG_LINALG_H
#define UNI20_LINALG_LINALG_H

#include <uni20/config.h>

#include "ops/common/op.h"

/* Refuses the host device of a build without LAPACK. */
uni20_status uni20__linalg_check(const uni20__op *op);

/* uni20__op_begin(), and then that check. */
uni20_status uni20__linalg_begin(uni20__op *op, const char *call, uni20_stream *stream);

/* Lets the op's next lease call cuBLAS or cuSOLVER: on a GPU it will hold the stream's workspace,
 * and so its handles too. */
void uni20__linalg_claim(uni20__op *op);

#endif
