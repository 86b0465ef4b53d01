## The elementwise operations, and the generator as its users meet it.

test_programs += tests/elementwise/test_elementwise
tests_elementwise_test_elementwise_LDADD = $(test_ldadd)
tests_elementwise_test_elementwise_SOURCES = \
	tests/elementwise/formula.c \
	tests/elementwise/formula.h \
	tests/elementwise/test_cases.c \
	tests/elementwise/test_custom.c \
	tests/elementwise/test_errors.c \
	tests/elementwise/test_extremes.c \
	tests/elementwise/test_functions.c \
	tests/elementwise/test_mixed.c \
	tests/elementwise/test_operations.c \
	tests/elementwise/test_scalars.c \
	tests/elementwise/trials.c

if UNI20_HAVE_CUDA
tests_elementwise_test_elementwise_SOURCES += tests/elementwise/test_scalars_cuda.cu
endif

## What uni20cuda-gen writes from the specs here.
custom_sources = \
	tests/elementwise/op_choices.c \
	tests/elementwise/op_constant.c \
	tests/elementwise/op_elementary.c \
	tests/elementwise/op_functions.c \
	tests/elementwise/op_mixed.c \
	tests/elementwise/op_scaled.c \
	tests/elementwise/op_waves.c \
	tests/elementwise/op_widest.c
custom_kernels = \
	tests/elementwise/op_choices_kernels.cu \
	tests/elementwise/op_constant_kernels.cu \
	tests/elementwise/op_elementary_kernels.cu \
	tests/elementwise/op_functions_kernels.cu \
	tests/elementwise/op_mixed_kernels.cu \
	tests/elementwise/op_scaled_kernels.cu \
	tests/elementwise/op_waves_kernels.cu \
	tests/elementwise/op_widest_kernels.cu
generated_sources += $(custom_sources) $(custom_sources:.c=.h) $(custom_kernels)
EXTRA_DIST += $(custom_sources:.c=.op)
nodist_tests_elementwise_test_elementwise_SOURCES = $(custom_sources)

if UNI20_HAVE_CUDA
nodist_tests_elementwise_test_elementwise_SOURCES += $(custom_kernels)
endif

TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(PYTHON) -B
PY_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT += export CC='$(CC)';
TESTS += tests/elementwise/test_generator.py
EXTRA_DIST += tests/elementwise/test_generator.py
