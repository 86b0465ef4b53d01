## The stages of the factorizations.

test_programs += tests/stages/test_stages
tests_stages_test_stages_LDADD = $(test_ldadd)
tests_stages_test_stages_SOURCES = \
	tests/stages/test_condense.c
