## The public factorizations: lists of matrices, and the kernels for small ones.

libuni20cuda_a_SOURCES += \
	kernels/common/number.cuh \
	kernels/ragged_factorize/eigh.cuh \
	kernels/ragged_factorize/jacobi.cuh \
	kernels/ragged_factorize/matrix.cuh \
	kernels/ragged_factorize/qr.cuh \
	kernels/ragged_factorize/svd.cuh \
	src/linalg/ragged_factorize/calls.c \
	src/linalg/ragged_factorize/check.c \
	src/linalg/ragged_factorize/cut.c \
	src/linalg/ragged_factorize/list.c \
	src/linalg/ragged_factorize/list.h \
	src/linalg/ragged_factorize/output_passes.h \
	src/linalg/ragged_factorize/passes.c \
	src/linalg/ragged_factorize/passes.h \
	src/linalg/ragged_factorize/plan.c \
	src/linalg/ragged_factorize/share.h \
	src/linalg/ragged_factorize/small.c \
	src/linalg/ragged_factorize/small.h \
	src/linalg/ragged_factorize/stages.c \
	src/linalg/ragged_factorize/staging_passes.h \
	src/linalg/ragged_factorize/task.h \
	src/linalg/ragged_factorize/tasks.c \
	src/linalg/ragged_factorize/vendor.c

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += kernels/ragged_factorize/passes_gpu.cu
generated_sources += generated/ragged_factorize/small_factorize_gpu.cu
nodist_libuni20cuda_a_SOURCES += generated/ragged_factorize/small_factorize_gpu.cu
endif
