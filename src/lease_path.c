/* The files that every lease passes through, compiled as one so that their calls to each other are
 * inlined. That takes a third off a lease's time. Link-time optimisation would do
 * the same, but an archive built with it ties its users to one compiler. */
#include "core/core.h"
#include "tensor/check.h"
#include "tensor/lease.h"

/* Each of these becomes one straight run of code. What is marked as seldom run stays outside. */
#define FLATTEN(function) __attribute__((flatten)) __typeof__(function) function
FLATTEN(uni20_acquire_all_async);
FLATTEN(uni20_release_all);
FLATTEN(uni20_release);
FLATTEN(uni20__lease_one);
FLATTEN(uni20__place);
FLATTEN(uni20__place_output);
FLATTEN(uni20__submission_begin);
FLATTEN(uni20__submission_end);

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "base/error.c"
#include "base/thread.c"
#include "core/acquire.c"
#include "core/buffer.c"
#include "core/buffer_handle.c"
#include "core/conflict.c"
#include "core/event_pool.c"
#include "core/group.c"
#include "core/holds.c"
#include "core/ledger.c"
#include "core/publish.c"
#include "core/release.c"
#include "core/stream.c"
#include "core/submission.c"
#include "core/tail.c"
#include "core/waits.c"
#include "tensor/check.c"
#include "tensor/layout.c"
#include "tensor/lease.c"
#include "tensor/overlap.c"
/* NOLINTEND(bugprone-suspicious-include) */
