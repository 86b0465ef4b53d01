## The TAP suite. A test program links $(test_ldadd), which has its main().
## Each area has one program, since each process takes over a second to start CUDA.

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
	tests/support/numbers.c \
	tests/support/numbers.h \
	tests/support/process.c \
	tests/support/process.h \
	tests/support/random.c \
	tests/support/random.h \
	tests/support/ranges.c \
	tests/support/ranges.h \
	tests/support/recordings.c \
	tests/support/recordings.h \
	tests/support/seam.c \
	tests/support/seam.h \
	tests/support/support.h \
	tests/support/tap.c \
	tests/support/tap.h \
	tests/support/threads.c \
	tests/support/views.c \
	tests/support/views.h \
	tests/support/work.c \
	tests/support/work.h

if UNI20_HAVE_CUDA
tests_libsupport_a_SOURCES += tests/support/gpu_backend.cu
endif

## For programs that use support/heap.h.
count_heap = -Wl,--wrap=uni20__malloc,--wrap=uni20__calloc,--wrap=uni20__realloc,--wrap=uni20__free

include tests/base/base.mk
include tests/checkpoint/checkpoint.mk
include tests/copy/copy.mk
include tests/core/core.mk
include tests/diagnostics/diagnostics.mk
include tests/dlpack/dlpack.mk
include tests/docs/docs.mk
include tests/elementwise/elementwise.mk
include tests/examples/examples.mk
include tests/faults/faults.mk
include tests/graph/graph.mk
include tests/install/install.mk
include tests/fortran/fortran.mk
include tests/krylov/krylov.mk
include tests/layers/layers.mk
include tests/linalg/linalg.mk
include tests/measure/measure.mk
include tests/order/order.mk
include tests/plan/plan.mk
include tests/process/process.mk
include tests/ragged/ragged.mk
include tests/random/random.mk
include tests/reduce/reduce.mk
include tests/solve/solve.mk
include tests/stages/stages.mk
include tests/symmetric/symmetric.mk
include tests/tensor/tensor.mk
