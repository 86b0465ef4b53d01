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
#include "core/lease/acquire.c"
#include "core/lease/conflict.c"
#include "core/lease/group.c"
#include "core/lease/publish.c"
#include "core/lease/release.c"
#include "core/lease/submission.c"
#include "core/memory/buffer.c"
#include "core/memory/buffer_handle.c"
#include "core/memory/holds.c"
#include "core/memory/ledger.c"
#include "core/stream/event_pool.c"
#include "core/stream/stream.c"
#include "core/stream/tail.c"
#include "core/stream/waits.c"
#include "tensor/check.c"
#include "tensor/layout.c"
#include "tensor/lease.c"
#include "tensor/overlap.c"
/* NOLINTEND(bugprone-suspicious-include) */
