## Measuring a state.

test_programs += tests/measure/test_measure
tests_measure_test_measure_LDADD = $(test_ldadd)
tests_measure_test_measure_SOURCES = \
	tests/measure/test_argmax.c \
	tests/measure/test_cumsum.c \
	tests/measure/test_sample.c \
	tests/reduce/reference.c \
	tests/reduce/reference.h
