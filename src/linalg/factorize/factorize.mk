## Factorizations of one matrix, and their tests.

libuni20cuda_a_SOURCES += \
	src/linalg/factorize/arena.c \
	src/linalg/factorize/arena.h \
	src/linalg/factorize/attempt.c \
	src/linalg/factorize/attempt.h \
	src/linalg/factorize/check.c \
	src/linalg/factorize/choice.c \
	src/linalg/factorize/dilation.c \
	src/linalg/factorize/driver.c \
	src/linalg/factorize/driver.h \
	src/linalg/factorize/factorize.c \
	src/linalg/factorize/problem.h \
	src/linalg/factorize/solve.c \
	src/linalg/factorize/step.h \
	src/linalg/factorize/truncation.c \
	src/linalg/factorize/verify.c

if UNI20_HAVE_LAPACK
generated_sources += generated/factorize/factorize_host.c
nodist_libuni20cuda_a_SOURCES += generated/factorize/factorize_host.c
endif

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += kernels/factorize/step_gpu.cu src/linalg/factorize/driver_cusolver.c
endif

matrices_sources = tests/linalg/matrices.c tests/linalg/matrices.h
factorizations_sources = \
	$(matrices_sources) tests/linalg/factorizations.c tests/linalg/factorizations.h

test_programs += \
	tests/linalg/test_factorize \
	tests/linalg/test_factorize_refusals \
	tests/linalg/test_factorize_truncation

tests_linalg_test_factorize_SOURCES = tests/linalg/test_factorize.c $(factorizations_sources)
tests_linalg_test_factorize_LDADD = $(test_ldadd)
tests_linalg_test_factorize_refusals_SOURCES = \
	tests/linalg/test_factorize_refusals.c $(factorizations_sources)
tests_linalg_test_factorize_refusals_LDADD = $(test_ldadd)
tests_linalg_test_factorize_truncation_SOURCES = \
	tests/linalg/test_factorize_truncation.c $(factorizations_sources)
tests_linalg_test_factorize_truncation_LDADD = $(test_ldadd)

if UNI20_HAVE_LAPACK
test_programs += tests/linalg/test_factorize_checks
tests_linalg_test_factorize_checks_SOURCES = \
	tests/linalg/test_factorize_checks.c tests/faults/wrap.h $(factorizations_sources)
tests_linalg_test_factorize_checks_LDFLAGS = \
	$(patsubst %,$(wrap_option)LAPACKE_%_work,dgesdd dgesvd dsyevd dorgqr cgesdd cgesvd) \
	$(wrap_option)uni20__driver_run
tests_linalg_test_factorize_checks_LDADD = $(test_ldadd)
endif
