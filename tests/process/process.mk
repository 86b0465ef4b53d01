## Exit, fork, and what other libraries keep for a whole process.
## These tests start processes, and need one that has not started CUDA yet.

test_programs += tests/process/test_process
tests_process_test_process_LDADD = $(test_ldadd)
tests_process_test_process_SOURCES = \
	tests/process/test_blas.c \
	tests/process/test_exit.c \
	tests/process/test_fork.c
