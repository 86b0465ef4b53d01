## Tests of random fills.

random_test_sources = tests/random/values.c tests/random/values.h

test_programs += tests/random/test_random tests/random/test_statistics

tests_random_test_random_SOURCES = tests/random/test_random.c $(random_test_sources)
tests_random_test_random_LDADD = $(test_ldadd)
tests_random_test_statistics_SOURCES = tests/random/test_statistics.c $(random_test_sources)
tests_random_test_statistics_LDADD = $(test_ldadd)
