## Ragged batches.

test_programs += tests/ragged/test_batch tests/ragged/test_batch_leases tests/ragged/test_batch_refusals

tests_ragged_test_batch_LDADD = $(test_ldadd)
tests_ragged_test_batch_leases_LDADD = $(test_ldadd)
tests_ragged_test_batch_refusals_LDADD = $(test_ldadd)
