## The TAP suite. A test program links $(test_ldadd), which has its main().

check_LIBRARIES += tests/libsupport.a
test_ldadd = tests/libsupport.a $(LDADD)

tests_libsupport_a_SOURCES = \
	tests/support/backend.h \
	tests/support/checks.c \
	tests/support/cuda_checks.h \
	tests/support/fixture.c \
	tests/support/fixture.h \
	tests/support/gate.c \
	tests/support/gate.h \
	tests/support/host_backend.c \
	tests/support/random.c \
	tests/support/random.h \
	tests/support/support.h \
	tests/support/tap.c \
	tests/support/tap.h \
	tests/support/work.c \
	tests/support/work.h

if UNI20_HAVE_CUDA
tests_libsupport_a_SOURCES += tests/support/gpu_backend.cu
endif

include tests/tensor_tests.mk
