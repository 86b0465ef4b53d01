## Krylov solvers.

test_programs += tests/krylov/test_krylov
tests_krylov_test_krylov_LDADD = $(test_ldadd)
tests_krylov_test_krylov_SOURCES = \
	tests/krylov/operators.c \
	tests/krylov/operators.h \
	tests/krylov/test_exp.c \
	tests/krylov/test_largest.c \
	tests/krylov/test_lowest.c \
	tests/krylov/test_rules.c
