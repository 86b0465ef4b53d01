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
	src/core/lease/access.c \
	src/core/memory/addresses.c \
	src/core/stream/attachment.c \
	src/core/stream/automatic.c \
	src/core/stream/automatic.h \
	src/core/memory/buffer.h \
	src/core/stream/completion.c \
	src/core/stream/completion.h \
	src/core/core.h \
	src/core/memory/cover.c \
	src/core/device/device.c \
	src/core/device/device.h \
	src/core/manage/device_open.c \
	src/core/graph/graph.c \
	src/core/graph/graph.h \
	src/core/memory/graveyard.c \
	src/core/lease/lease.h \
	src/core/memory/ledger.h \
	src/core/lease/loan.c \
	src/core/lease/loan.h \
	src/core/device/name.c \
	src/core/device/name.h \
	src/core/memory/partition.c \
	src/core/memory/pinned.c \
	src/core/memory/pointer.c \
	src/core/lease/route.h \
	src/core/lease/shadow.c \
	src/core/memory/storage.c \
	src/core/memory/storage.h \
	src/core/lease/scratch.c \
	src/core/stream/stream.h \
	src/core/stream/stream_set.c \
	src/core/stream/stream_source.c \
	src/core/stream/tail.h \
	src/core/stream/trace.c \
	src/core/stream/trace.h \
	src/core/stream/trace_file.c \
	src/core/stream/trace_file.h \
	src/core/stream/waits.h \
	src/driver/driver.h \
	src/driver/drivers.c \
	src/driver/host/host.c \
	src/driver/host/host_tape.c \
	src/driver/host/host_tape.h \
	src/driver/host/host_worker.c \
	src/driver/host/host_worker.h

## src/lease_path.c includes these, so they are not compiled alone.
libuni20cuda_a_SOURCES += src/lease_path.c
EXTRA_libuni20cuda_a_SOURCES = \
	src/base/error.c \
	src/base/thread.c \
	src/core/lease/acquire.c \
	src/core/memory/buffer.c \
	src/core/memory/buffer_handle.c \
	src/core/lease/conflict.c \
	src/core/stream/event_pool.c \
	src/core/lease/group.c \
	src/core/memory/holds.c \
	src/core/memory/ledger.c \
	src/core/lease/publish.c \
	src/core/lease/release.c \
	src/core/stream/stream.c \
	src/core/lease/submission.c \
	src/core/stream/tail.c \
	src/core/stream/waits.c \
	src/tensor/check.c \
	src/tensor/layout.c \
	src/tensor/lease.c \
	src/tensor/overlap.c

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += \
	src/driver/cuda/cuda.c \
	src/driver/cuda/cuda_api.c \
	src/driver/cuda/cuda_api.h \
	src/driver/cuda/cuda_gpu.h \
	src/driver/cuda/cuda_graph.c \
	src/driver/cuda/cuda_memory.c \
	src/driver/cuda/cuda_pointer.c \
	src/driver/cuda/cuda_stamp.c
else
libuni20cuda_a_SOURCES += src/driver/cuda/without_cuda.c
endif
