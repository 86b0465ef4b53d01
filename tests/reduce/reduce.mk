## Reductions.

test_programs += tests/reduce/test_reduce
tests_reduce_test_reduce_LDADD = $(test_ldadd)
tests_reduce_test_reduce_SOURCES = \
	tests/reduce/reference.c \
	tests/reduce/reference.h \
	tests/reduce/test_errors.c \
	tests/reduce/test_lanczos.c \
	tests/reduce/test_scratch.c \
	tests/reduce/test_sum_axes.c \
	tests/reduce/test_values.c \
	tests/reduce/test_views.c
