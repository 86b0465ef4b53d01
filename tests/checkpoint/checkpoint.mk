## Checkpoints. test_h5py.py passes files through `resave`.

test_programs += tests/checkpoint/test_checkpoint
tests_checkpoint_test_checkpoint_LDADD = $(test_ldadd)

if UNI20_HAVE_HDF5
tests_checkpoint_test_checkpoint_SOURCES = \
	tests/checkpoint/test_dense.c \
	tests/checkpoint/test_files.c \
	tests/checkpoint/test_sharing.c
else
tests_checkpoint_test_checkpoint_SOURCES = tests/checkpoint/test_missing.c
endif

tests_libsupport_a_SOURCES += tests/checkpoint/folder.c tests/checkpoint/folder.h

check_PROGRAMS += tests/checkpoint/resave
tests_checkpoint_resave_SOURCES = tests/checkpoint/resave.c
TESTS += tests/checkpoint/test_h5py.py
EXTRA_DIST += tests/checkpoint/test_h5py.py

## Runs these tests alone.
.PHONY: check-checkpoint
check-checkpoint: all
	$(MAKE) $(AM_MAKEFLAGS) check check_PROGRAMS='$(filter tests/checkpoint/%,$(check_PROGRAMS))' \
	  TESTS='$(filter tests/checkpoint/%,$(TESTS))'
