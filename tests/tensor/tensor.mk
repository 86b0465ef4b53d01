## Tests of tensors, views and copies.

tests_libsupport_a_SOURCES += tests/support/numbers.c tests/support/numbers.h
tests_libsupport_a_SOURCES += tests/support/views.c tests/support/views.h

test_programs += \
	tests/copy/test_copy \
	tests/copy/test_copy_across \
	tests/copy/test_copy_overlap \
	tests/copy/test_copy_threads \
	tests/copy/test_copy_touch \
	tests/copy/test_print \
	tests/tensor/test_tensor \
	tests/tensor/test_tensor_access \
	tests/tensor/test_tensor_overlap \
	tests/copy/test_transfer \
	tests/tensor/test_typed \
	tests/tensor/test_view \
	tests/tensor/test_view_errors

tests_copy_test_copy_SOURCES = tests/copy/test_copy.c
tests_copy_test_copy_LDADD = $(test_ldadd)
tests_copy_test_copy_across_SOURCES = tests/copy/test_copy_across.c
tests_copy_test_copy_across_LDADD = $(test_ldadd)
tests_copy_test_copy_overlap_SOURCES = tests/copy/test_copy_overlap.c
tests_copy_test_copy_overlap_LDADD = $(test_ldadd)
tests_copy_test_copy_threads_SOURCES = tests/copy/test_copy_threads.c
tests_copy_test_copy_threads_LDADD = $(test_ldadd)
tests_copy_test_copy_touch_SOURCES = tests/copy/test_copy_touch.c
tests_copy_test_copy_touch_LDADD = $(test_ldadd)
tests_copy_test_print_SOURCES = tests/copy/test_print.c
tests_copy_test_print_LDADD = $(test_ldadd)
tests_tensor_test_tensor_SOURCES = tests/tensor/test_tensor.c
tests_tensor_test_tensor_LDADD = $(test_ldadd)
tests_tensor_test_tensor_access_SOURCES = tests/tensor/test_tensor_access.c
tests_tensor_test_tensor_access_LDADD = $(test_ldadd)
tests_tensor_test_tensor_overlap_SOURCES = tests/tensor/test_tensor_overlap.c
tests_tensor_test_tensor_overlap_LDADD = $(test_ldadd)
tests_copy_test_transfer_SOURCES = tests/copy/test_transfer.c
tests_copy_test_transfer_LDADD = $(test_ldadd)
tests_tensor_test_typed_SOURCES = tests/tensor/test_typed.c
tests_tensor_test_typed_LDADD = $(test_ldadd)
tests_tensor_test_view_SOURCES = tests/tensor/test_view.c
tests_tensor_test_view_LDADD = $(test_ldadd)
tests_tensor_test_view_errors_SOURCES = tests/tensor/test_view_errors.c
tests_tensor_test_view_errors_LDADD = $(test_ldadd)

if UNI20_HAVE_CUDA
test_programs += \
	tests/copy/test_copy_huge \
	tests/tensor/test_typed_cuda

tests_copy_test_copy_huge_SOURCES = tests/copy/test_copy_huge.cu
tests_copy_test_copy_huge_LDADD = $(test_ldadd)
tests_tensor_test_typed_cuda_SOURCES = tests/tensor/test_typed_cuda.cu
tests_tensor_test_typed_cuda_LDADD = $(test_ldadd)
endif
