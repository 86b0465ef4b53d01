## Ragged copies, sums and reductions.

test_programs += tests/ragged/test_ragged
tests_ragged_test_ragged_LDADD = $(test_ldadd)
tests_ragged_test_ragged_SOURCES = \
	tests/ragged/test_batch.c \
	tests/ragged/test_batch_leases.c \
	tests/ragged/test_batch_refusals.c \
	tests/ragged/test_sums.c \
	tests/ragged/test_tables.c
