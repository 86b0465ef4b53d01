## The elementwise operations, and the generator as its users meet it.

check_LIBRARIES += tests/elementwise/libformula.a
formula_ldadd = tests/elementwise/libformula.a $(test_ldadd) -lm

tests_elementwise_libformula_a_SOURCES = \
	tests/elementwise/formula.c \
	tests/elementwise/formula.h \
	tests/elementwise/trials.c

test_programs += \
	tests/elementwise/test_cases \
	tests/elementwise/test_custom \
	tests/elementwise/test_errors \
	tests/elementwise/test_extremes \
	tests/elementwise/test_operations \
	tests/elementwise/test_scalars

tests_elementwise_test_cases_LDADD = $(formula_ldadd)
tests_elementwise_test_custom_LDADD = $(formula_ldadd)
tests_elementwise_test_errors_LDADD = $(formula_ldadd)
tests_elementwise_test_extremes_LDADD = $(formula_ldadd)
tests_elementwise_test_operations_LDADD = $(formula_ldadd)
tests_elementwise_test_scalars_LDADD = $(formula_ldadd)

## What uni20cuda-gen writes from the specs here.
custom_sources = \
	tests/elementwise/op_constant.c \
	tests/elementwise/op_functions.c \
	tests/elementwise/op_mixed.c \
	tests/elementwise/op_widest.c
custom_kernels = \
	tests/elementwise/op_constant_kernels.cu \
	tests/elementwise/op_functions_kernels.cu \
	tests/elementwise/op_mixed_kernels.cu \
	tests/elementwise/op_widest_kernels.cu
generated_sources += $(custom_sources) $(custom_sources:.c=.h) $(custom_kernels)
EXTRA_DIST += $(custom_sources:.c=.op)
nodist_tests_elementwise_test_custom_SOURCES = $(custom_sources)
tests_elementwise_test_custom_SOURCES = tests/elementwise/test_custom.c

if UNI20_HAVE_CUDA
nodist_tests_elementwise_test_custom_SOURCES += $(custom_kernels)

test_programs += tests/elementwise/test_scalars_cuda
tests_elementwise_test_scalars_cuda_SOURCES = tests/elementwise/test_scalars_cuda.cu
nodist_tests_elementwise_test_scalars_cuda_SOURCES = \
	tests/elementwise/op_widest.c tests/elementwise/op_widest_kernels.cu
tests_elementwise_test_scalars_cuda_LDADD = $(test_ldadd)
endif

TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(PYTHON) -B
PY_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT += export CC='$(CC)';
TESTS += tests/elementwise/test_generator.py
EXTRA_DIST += tests/elementwise/test_generator.py
