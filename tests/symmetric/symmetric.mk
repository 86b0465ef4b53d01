## Symmetric tensors, against their dense forms.

test_programs += tests/symmetric/test_symmetric
tests_symmetric_test_symmetric_LDADD = $(test_ldadd)
tests_symmetric_test_symmetric_LDFLAGS = $(count_heap)
tests_symmetric_test_symmetric_SOURCES = \
	tests/symmetric/model.c \
	tests/symmetric/model.h \
	tests/symmetric/test_einsum.c \
	tests/symmetric/test_factorize.c \
	tests/symmetric/test_operations.c \
	tests/symmetric/test_plans.c \
	tests/symmetric/test_refusals.c \
	tests/symmetric/test_storage.c
