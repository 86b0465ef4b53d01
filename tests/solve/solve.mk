## Linear systems, matrix functions, general eigenpairs, and factorizations by labels.

test_programs += tests/solve/test_solve
tests_solve_test_solve_LDADD = $(test_ldadd)
tests_solve_test_solve_SOURCES = \
	tests/solve/stack.c \
	tests/solve/stack.h \
	tests/solve/test_eig.c \
	tests/solve/test_functions.c \
	tests/solve/test_labelled.c \
	tests/solve/test_refusals.c \
	tests/solve/test_systems.c
