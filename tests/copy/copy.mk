## Copies, transfers and printing.

test_programs += tests/copy/test_copy
tests_copy_test_copy_LDADD = $(test_ldadd)
tests_copy_test_copy_SOURCES = \
	tests/copy/test_copy.c \
	tests/copy/test_copy_across.c \
	tests/copy/test_copy_overlap.c \
	tests/copy/test_copy_threads.c \
	tests/copy/test_copy_ranges.c \
	tests/copy/test_print.c \
	tests/copy/test_transfer.c

if UNI20_HAVE_CUDA
tests_copy_test_copy_SOURCES += tests/copy/test_copy_huge.cu
endif
