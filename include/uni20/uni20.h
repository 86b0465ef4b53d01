/** @file
 * Includes all the public headers of libuni20cuda. docs/tutorial.md builds a first program, and
 * docs/glossary.md defines the terms that these comments use.
 *
 * Unless its comment says otherwise, every call is thread-safe, returns without waiting for a
 * device's work, and keeps no pointer to your memory. A call that needs a temporary may wait for
 * memory, as uni20_buffer_create() may. Every call leaves the thread's current CUDA device
 * unchanged. The comment of uni20_status lists the statuses that any call may return.
 */
#ifndef UNI20_UNI20_H
#define UNI20_UNI20_H

#include <uni20/access.h>
#include <uni20/batch.h>
#include <uni20/batch_gemm.h>
#include <uni20/batch_table.h>
#include <uni20/buffer.h>
#include <uni20/checkpoint.h>
#include <uni20/config.h>
#include <uni20/contract.h>
#include <uni20/copy.h>
#include <uni20/device.h>
#include <uni20/dlpack.h>
#include <uni20/dtype.h>
#include <uni20/einsum.h>
#include <uni20/element.h>
#include <uni20/elementwise.h>
#include <uni20/factorize.h>
#include <uni20/graph.h>
#include <uni20/krylov.h>
#include <uni20/leg.h>
#include <uni20/low_rank.h>
#include <uni20/measure.h>
#include <uni20/pointer.h>
#include <uni20/ragged_factorize.h>
#include <uni20/random.h>
#include <uni20/reduce.h>
#include <uni20/scalar.h>
#include <uni20/scope.h>
#include <uni20/solve.h>
#include <uni20/span.h>
#include <uni20/status.h>
#include <uni20/stream.h>
#include <uni20/symmetric.h>
#include <uni20/symmetric_factorize.h>
#include <uni20/symmetric_operations.h>
#include <uni20/tensor.h>
#include <uni20/tensor_access.h>
#include <uni20/typed.h>
#include <uni20/version.h>
#include <uni20/view.h>

#endif
