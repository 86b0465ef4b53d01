## Ragged batches.

test_programs += tests/batch/test_batch tests/batch/test_batch_leases tests/batch/test_batch_refusals

tests_batch_test_batch_LDADD = $(test_ldadd)
tests_batch_test_batch_leases_LDADD = $(test_ldadd)
tests_batch_test_batch_refusals_LDADD = $(test_ldadd)
