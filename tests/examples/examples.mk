## Tests of the example programs.

test_programs += tests/examples/test_examples
tests_examples_test_examples_LDADD = $(test_ldadd)
tests_examples_test_examples_SOURCES = \
	tests/examples/run.c \
	tests/examples/run.h \
	tests/examples/test_chains.c \
	tests/examples/test_examples.c
EXTRA_tests_examples_test_examples_DEPENDENCIES = examples/block_dmrg examples/dmrg \
	examples/pipeline examples/tebd examples/trg
