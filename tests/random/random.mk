## Random fills.

test_programs += tests/random/test_random
tests_random_test_random_LDADD = $(test_ldadd)
tests_random_test_random_SOURCES = \
	tests/random/test_random.c \
	tests/random/test_statistics.c \
	tests/random/values.c \
	tests/random/values.h
