## Tensors, views and the typed layer.

test_programs += tests/tensor/test_tensor
tests_tensor_test_tensor_LDADD = $(test_ldadd)
tests_tensor_test_tensor_SOURCES = \
	tests/tensor/test_tensor.c \
	tests/tensor/test_tensor_access.c \
	tests/tensor/test_tensor_overlap.c \
	tests/tensor/test_typed.c \
	tests/tensor/test_view.c \
	tests/tensor/test_view_errors.c

if UNI20_HAVE_CUDA
tests_tensor_test_tensor_SOURCES += tests/tensor/test_typed_cuda.cu
endif
