## Devices, streams, buffers and leases.

test_programs += tests/core/test_core
tests_core_test_core_LDADD = $(test_ldadd)
tests_core_test_core_LDFLAGS = $(count_heap) -Wl,--wrap=uni20__timer_pause
tests_core_test_core_SOURCES = \
	tests/core/test_borrow.c \
	tests/core/test_buffer.c \
	tests/core/test_completion.c \
	tests/core/test_contention.c \
	tests/core/test_deferred.c \
	tests/core/test_device.c \
	tests/core/test_flat.c \
	tests/core/test_group.c \
	tests/core/test_lease.c \
	tests/core/test_lease_handles.c \
	tests/core/test_lease_lifetime.c \
	tests/core/test_lease_order.c \
	tests/core/test_lease_owning.c \
	tests/core/test_lease_steady.c \
	tests/core/test_memory.c \
	tests/core/test_partition.c \
	tests/core/test_pinned.c \
	tests/core/test_pointer.c \
	tests/core/test_pool.c \
	tests/core/test_races_wrap.c \
	tests/core/test_release.c \
	tests/core/test_release_failure.c \
	tests/core/test_stream.c \
	tests/core/test_threads.c \
	tests/core/test_wrap.c

if UNI20_HAVE_CUDA
tests_core_test_core_LDFLAGS += -Wl,--wrap=uni20__cuda_inspect_pointer,--wrap=cudaDeviceGetAttribute
tests_core_test_core_SOURCES += \
	tests/core/test_memory_cuda.c \
	tests/core/test_pointer_cuda.c \
	tests/core/test_races_cuda.c \
	tests/core/test_stream_cuda.c
endif
