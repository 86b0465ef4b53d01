## Tracing and poisoning.

test_programs += tests/diagnostics/test_poison tests/diagnostics/test_trace

tests_diagnostics_test_poison_LDADD = $(test_ldadd)
tests_diagnostics_test_poison_LDFLAGS = -Wl,--wrap=free
tests_diagnostics_test_trace_LDADD = $(test_ldadd)
