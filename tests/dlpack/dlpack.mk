## DLPack. Tests of the versioned form are skipped with a header older than 1.0.

test_programs += tests/dlpack/test_dlpack
tests_dlpack_test_dlpack_LDADD = $(test_ldadd)
tests_dlpack_test_dlpack_SOURCES = tests/dlpack/test_forms.c

if UNI20_HAVE_DLPACK
tests_dlpack_test_dlpack_SOURCES += \
	tests/dlpack/test_deleter.c \
	tests/dlpack/test_export.c \
	tests/dlpack/test_import.c
endif

if UNI20_HAVE_DLPACK
if UNI20_HAVE_CUDA
tests_dlpack_test_dlpack_SOURCES += tests/dlpack/test_cuda.c
endif
endif

if UNI20_HAVE_DLPACK
tests_libsupport_a_SOURCES += tests/dlpack/parcel.c tests/dlpack/parcel.h
endif

## Runs these tests alone.
.PHONY: check-dlpack
check-dlpack: all
	$(MAKE) $(AM_MAKEFLAGS) check check_PROGRAMS= check_LIBRARIES= \
	  TESTS='$(filter tests/dlpack/%,$(TESTS))'

EXTRA_DIST += tests/dlpack/harness.py
