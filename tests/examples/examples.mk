## Tests of the example programs.

test_programs += tests/examples/test_examples
tests_examples_test_examples_LDADD = $(test_ldadd)
EXTRA_tests_examples_test_examples_DEPENDENCIES = examples/dmrg examples/pipeline examples/trg
