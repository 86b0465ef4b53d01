## The stages of the factorizations.

test_programs += tests/stages/test_stages
tests_stages_test_stages_LDADD = $(test_ldadd)
tests_stages_test_stages_SOURCES = \
	tests/stages/bed.c \
	tests/stages/bed.h \
	tests/stages/reduction.c \
	tests/stages/reduction.h \
	tests/stages/test_condense.c \
	tests/stages/test_divide.c \
	tests/stages/test_products.c \
	tests/stages/test_reflect.c
