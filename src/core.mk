## The base, the drivers and the core.

libuni20cuda_a_SOURCES += \
	src/base/clock.c \
	src/base/clock.h \
	src/base/error.h \
	src/base/lock.c \
	src/base/lock.h \
	src/base/memory.c \
	src/base/memory.h \
	src/base/range.c \
	src/base/range.h \
	src/base/sized.c \
	src/base/sized.h \
	src/base/status.c \
	src/base/table.c \
	src/base/table.h \
	src/base/thread.h \
	src/base/version.c \
	src/core/access.c \
	src/core/addresses.c \
	src/core/attachment.c \
	src/core/automatic.c \
	src/core/automatic.h \
	src/core/buffer.h \
	src/core/completion.c \
	src/core/completion.h \
	src/core/core.h \
	src/core/cover.c \
	src/core/device.c \
	src/core/device.h \
	src/core/device_open.c \
	src/core/graph.c \
	src/core/graph.h \
	src/core/graveyard.c \
	src/core/lease.h \
	src/core/ledger.h \
	src/core/loan.c \
	src/core/loan.h \
	src/core/name.c \
	src/core/name.h \
	src/core/partition.c \
	src/core/pinned.c \
	src/core/pointer.c \
	src/core/route.h \
	src/core/shadow.c \
	src/core/storage.c \
	src/core/storage.h \
	src/core/scratch.c \
	src/core/stream.h \
	src/core/stream_set.c \
	src/core/stream_source.c \
	src/core/tail.h \
	src/core/trace.c \
	src/core/trace.h \
	src/core/trace_file.c \
	src/core/trace_file.h \
	src/core/waits.h \
	src/driver/driver.h \
	src/driver/drivers.c \
	src/driver/host.c \
	src/driver/host_tape.c \
	src/driver/host_tape.h \
	src/driver/host_worker.c \
	src/driver/host_worker.h

## src/lease_path.c includes these, so they are not compiled alone.
libuni20cuda_a_SOURCES += src/lease_path.c
EXTRA_libuni20cuda_a_SOURCES = \
	src/base/error.c \
	src/base/thread.c \
	src/core/acquire.c \
	src/core/buffer.c \
	src/core/buffer_handle.c \
	src/core/conflict.c \
	src/core/event_pool.c \
	src/core/group.c \
	src/core/holds.c \
	src/core/ledger.c \
	src/core/publish.c \
	src/core/release.c \
	src/core/stream.c \
	src/core/submission.c \
	src/core/tail.c \
	src/core/waits.c \
	src/tensor/check.c \
	src/tensor/layout.c \
	src/tensor/lease.c \
	src/tensor/overlap.c

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += \
	src/driver/cuda.c \
	src/driver/cuda_api.c \
	src/driver/cuda_api.h \
	src/driver/cuda_gpu.h \
	src/driver/cuda_graph.c \
	src/driver/cuda_memory.c \
	src/driver/cuda_pointer.c \
	src/driver/cuda_stamp.c
else
libuni20cuda_a_SOURCES += src/driver/without_cuda.c
endif
