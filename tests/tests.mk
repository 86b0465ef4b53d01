## The TAP suite. A test program links $(test_ldadd), which has its main().

check_LIBRARIES += tests/libsupport.a
test_ldadd = tests/libsupport.a $(LDADD) -ldl

tests_libsupport_a_SOURCES = \
	tests/support/backend.h \
	tests/support/checks.c \
	tests/support/cuda_checks.h \
	tests/support/fixture.c \
	tests/support/fixture.h \
	tests/support/gate.c \
	tests/support/gate.h \
	tests/support/heap.c \
	tests/support/heap.h \
	tests/support/host_backend.c \
	tests/support/process.c \
	tests/support/process.h \
	tests/support/random.c \
	tests/support/random.h \
	tests/support/recordings.c \
	tests/support/recordings.h \
	tests/support/seam.c \
	tests/support/seam.h \
	tests/support/support.h \
	tests/support/tap.c \
	tests/support/tap.h \
	tests/support/threads.c \
	tests/support/work.c \
	tests/support/work.h

## Each program's one source is its own name with .c.

test_programs += \
	tests/base/test_status \
	tests/base/test_layout \
	tests/core/test_device \
	tests/core/test_pinned \
	tests/core/test_stream \
	tests/core/test_pool \
	tests/core/test_completion \
	tests/core/test_buffer \
	tests/core/test_wrap \
	tests/core/test_partition \
	tests/core/test_lease \
	tests/core/test_lease_order \
	tests/core/test_lease_handles \
	tests/core/test_lease_lifetime \
	tests/core/test_lease_owning \
	tests/core/test_lease_steady \
	tests/core/test_release \
	tests/core/test_release_failure \
	tests/core/test_group \
	tests/core/test_threads \
	tests/core/test_races_wrap \
	tests/core/test_contention \
	tests/core/test_fork \
	tests/core/test_exit \
	tests/core/test_flat \
	tests/base/test_range \
	tests/core/test_pointer

tests_base_test_status_LDADD = $(test_ldadd)
tests_base_test_layout_LDADD = $(test_ldadd)
tests_core_test_device_LDADD = $(test_ldadd)
tests_core_test_pinned_LDADD = $(test_ldadd)
tests_core_test_stream_LDADD = $(test_ldadd)
tests_core_test_pool_LDADD = $(test_ldadd)
tests_core_test_completion_LDADD = $(test_ldadd)
tests_core_test_buffer_LDADD = $(test_ldadd)
tests_core_test_wrap_LDADD = $(test_ldadd)
tests_core_test_partition_LDADD = $(test_ldadd)
tests_core_test_lease_LDADD = $(test_ldadd)
tests_core_test_lease_order_LDADD = $(test_ldadd)
tests_core_test_lease_handles_LDADD = $(test_ldadd)
tests_core_test_lease_lifetime_LDADD = $(test_ldadd)
tests_core_test_lease_owning_LDADD = $(test_ldadd)
tests_core_test_lease_steady_LDADD = $(test_ldadd)
tests_core_test_release_LDADD = $(test_ldadd)
tests_core_test_release_failure_LDADD = $(test_ldadd)
tests_core_test_group_LDADD = $(test_ldadd)
tests_core_test_threads_LDADD = $(test_ldadd)
tests_core_test_races_wrap_LDADD = $(test_ldadd)
tests_core_test_contention_LDADD = $(test_ldadd)
tests_core_test_fork_LDADD = $(test_ldadd)
tests_core_test_exit_LDADD = $(test_ldadd)
tests_core_test_flat_LDADD = $(test_ldadd)
tests_base_test_range_LDADD = $(test_ldadd)
tests_core_test_pointer_LDADD = $(test_ldadd)

## For programs that use support/heap.h.
count_heap = -Wl,--wrap=uni20__malloc,--wrap=uni20__calloc,--wrap=uni20__realloc,--wrap=uni20__free

tests_core_test_lease_steady_LDFLAGS = $(count_heap)
tests_core_test_flat_LDFLAGS = $(count_heap)
tests_core_test_contention_LDFLAGS = -Wl,--wrap=uni20__timer_pause

if UNI20_HAVE_CUDA
tests_libsupport_a_SOURCES += tests/support/gpu_backend.cu

test_programs += \
	tests/core/test_pointer_cuda \
	tests/core/test_races_cuda \
	tests/core/test_stream_cuda

tests_core_test_pointer_cuda_LDADD = $(test_ldadd)
tests_core_test_races_cuda_LDADD = $(test_ldadd)
tests_core_test_stream_cuda_LDADD = $(test_ldadd)
endif

include tests/diagnostics/diagnostics.mk
include tests/dlpack/dlpack.mk
include tests/docs/docs.mk
include tests/elementwise/elementwise.mk
include tests/examples/examples.mk
include tests/faults/faults.mk
include tests/graph/graph.mk
include tests/install/install.mk
include tests/fortran/fortran.mk
include tests/layers/layers.mk
include tests/linalg/linalg.mk
include tests/order/order.mk
include tests/plan/plan.mk
include tests/ragged/ragged.mk
include tests/random/random.mk
include tests/reduce/reduce.mk
include tests/tensor/tensor.mk
