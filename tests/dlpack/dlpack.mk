## DLPack's tests. Those of the versioned form are skipped with a header older than 1.0.

test_programs += tests/dlpack/test_forms
tests_dlpack_test_forms_LDADD = $(test_ldadd)

if UNI20_HAVE_DLPACK
tests_libsupport_a_SOURCES += tests/dlpack/parcel.c tests/dlpack/parcel.h

test_programs += \
	tests/dlpack/test_deleter \
	tests/dlpack/test_export \
	tests/dlpack/test_import

tests_dlpack_test_deleter_LDADD = $(test_ldadd)
tests_dlpack_test_export_LDADD = $(test_ldadd)
tests_dlpack_test_import_LDADD = $(test_ldadd)

if UNI20_HAVE_CUDA
test_programs += tests/dlpack/test_cuda
tests_dlpack_test_cuda_LDADD = $(test_ldadd)
endif
endif

## Runs these tests and the Python example's alone.
.PHONY: check-dlpack
check-dlpack: all
	$(MAKE) $(AM_MAKEFLAGS) check check_PROGRAMS= check_LIBRARIES= \
	  TESTS='$(filter tests/dlpack/%,$(TESTS))'
