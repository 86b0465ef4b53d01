## Statuses, struct layouts and containers.

test_programs += tests/base/test_base
tests_base_test_base_LDADD = $(test_ldadd)
tests_base_test_base_SOURCES = \
	tests/base/test_layout.c \
	tests/base/test_range.c \
	tests/base/test_status.c
