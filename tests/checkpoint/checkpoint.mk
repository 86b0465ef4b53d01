## Checkpoints. test_h5py.py passes files through `resave`.

test_programs += tests/checkpoint/test_checkpoint
tests_checkpoint_test_checkpoint_LDADD = $(test_ldadd)

if UNI20_HAVE_HDF5
tests_checkpoint_test_checkpoint_SOURCES = \
	tests/checkpoint/test_dense.c \
	tests/checkpoint/test_files.c \
	tests/checkpoint/test_format1.c \
	tests/checkpoint/test_sharing.c \
	tests/checkpoint/test_sym.c \
	tests/symmetric/model.c
else
tests_checkpoint_test_checkpoint_SOURCES = tests/checkpoint/test_missing.c
endif

tests_libsupport_a_SOURCES += tests/checkpoint/folder.c tests/checkpoint/folder.h

## A file of the first format, as bytes for a C array. Never write it anew.
EXTRA_DIST += tests/checkpoint/format1.h5
generated_sources += generated/checkpoint/format1.inc
generated/checkpoint/format1.inc: tests/checkpoint/format1.h5
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

check_PROGRAMS += tests/checkpoint/resave
tests_checkpoint_resave_SOURCES = tests/checkpoint/resave.c
TESTS += tests/checkpoint/test_h5py.py
EXTRA_DIST += tests/checkpoint/test_h5py.py

## Runs these tests alone.
.PHONY: check-checkpoint
check-checkpoint: all
	$(MAKE) $(AM_MAKEFLAGS) check check_PROGRAMS='$(filter tests/checkpoint/%,$(check_PROGRAMS))' \
	  TESTS='$(filter tests/checkpoint/%,$(TESTS))'
