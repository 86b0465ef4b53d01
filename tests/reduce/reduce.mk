## Tests of reductions.

check_LIBRARIES += tests/reduce/libreference.a
tests_reduce_libreference_a_SOURCES = tests/reduce/reference.c tests/reduce/reference.h
reduce_ldadd = tests/reduce/libreference.a $(test_ldadd)

test_programs += \
	tests/reduce/test_errors \
	tests/reduce/test_lanczos \
	tests/reduce/test_scratch \
	tests/reduce/test_sum_axes \
	tests/reduce/test_values \
	tests/reduce/test_views

tests_reduce_test_errors_LDADD = $(reduce_ldadd)
tests_reduce_test_lanczos_LDADD = $(reduce_ldadd)
tests_reduce_test_scratch_LDADD = $(reduce_ldadd)
tests_reduce_test_sum_axes_LDADD = $(reduce_ldadd)
tests_reduce_test_values_LDADD = $(reduce_ldadd)
tests_reduce_test_views_LDADD = $(reduce_ldadd)
