## Tests of tensors, views and copies.

tests_libsupport_a_SOURCES += tests/support/numbers.c tests/support/numbers.h
tests_libsupport_a_SOURCES += tests/support/views.c tests/support/views.h

test_programs += \
	tests/test_copy \
	tests/test_copy_across \
	tests/test_copy_overlap \
	tests/test_copy_threads \
	tests/test_copy_touch \
	tests/test_print \
	tests/test_tensor \
	tests/test_tensor_access \
	tests/test_tensor_overlap \
	tests/test_transfer \
	tests/test_typed \
	tests/test_view \
	tests/test_view_errors

tests_test_copy_SOURCES = tests/test_copy.c
tests_test_copy_LDADD = $(test_ldadd)
tests_test_copy_across_SOURCES = tests/test_copy_across.c
tests_test_copy_across_LDADD = $(test_ldadd)
tests_test_copy_overlap_SOURCES = tests/test_copy_overlap.c
tests_test_copy_overlap_LDADD = $(test_ldadd)
tests_test_copy_threads_SOURCES = tests/test_copy_threads.c
tests_test_copy_threads_LDADD = $(test_ldadd)
tests_test_copy_touch_SOURCES = tests/test_copy_touch.c
tests_test_copy_touch_LDADD = $(test_ldadd)
tests_test_print_SOURCES = tests/test_print.c
tests_test_print_LDADD = $(test_ldadd)
tests_test_tensor_SOURCES = tests/test_tensor.c
tests_test_tensor_LDADD = $(test_ldadd)
tests_test_tensor_access_SOURCES = tests/test_tensor_access.c
tests_test_tensor_access_LDADD = $(test_ldadd)
tests_test_tensor_overlap_SOURCES = tests/test_tensor_overlap.c
tests_test_tensor_overlap_LDADD = $(test_ldadd)
tests_test_transfer_SOURCES = tests/test_transfer.c
tests_test_transfer_LDADD = $(test_ldadd)
tests_test_typed_SOURCES = tests/test_typed.c
tests_test_typed_LDADD = $(test_ldadd)
tests_test_view_SOURCES = tests/test_view.c
tests_test_view_LDADD = $(test_ldadd)
tests_test_view_errors_SOURCES = tests/test_view_errors.c
tests_test_view_errors_LDADD = $(test_ldadd)

if UNI20_HAVE_CUDA
test_programs += \
	tests/test_copy_huge \
	tests/test_typed_cuda

tests_test_copy_huge_SOURCES = tests/test_copy_huge.cu
tests_test_copy_huge_LDADD = $(test_ldadd)
tests_test_typed_cuda_SOURCES = tests/test_typed_cuda.cu
tests_test_typed_cuda_LDADD = $(test_ldadd)
endif
