## Tracing and poisoning.

test_programs += tests/diagnostics/test_diagnostics
tests_diagnostics_test_diagnostics_LDADD = $(test_ldadd)
tests_diagnostics_test_diagnostics_LDFLAGS = -Wl,--wrap=free $(count_heap)
tests_diagnostics_test_diagnostics_SOURCES = \
	tests/diagnostics/test_poison.c \
	tests/diagnostics/test_trace.c
