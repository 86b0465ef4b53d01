## Ragged factorizations.

libuni20cuda_a_SOURCES += \
	kernels/ragged_factorize/eigh.cuh \
	kernels/ragged_factorize/jacobi.cuh \
	kernels/ragged_factorize/matrix.cuh \
	kernels/common/number.cuh \
	kernels/ragged_factorize/qr.cuh \
	kernels/ragged_factorize/svd.cuh \
	src/linalg/ragged_factorize/ragged_factorize.c \
	src/linalg/ragged_factorize/params.h \
	src/linalg/ragged_factorize/sector.h \
	src/linalg/ragged_factorize/sector_access.c \
	src/linalg/ragged_factorize/sector_truncate.c \
	src/linalg/ragged_factorize/small.c

if UNI20_HAVE_CUDA
generated_sources += generated/ragged_factorize/small_factorize_gpu.cu
nodist_libuni20cuda_a_SOURCES += generated/ragged_factorize/small_factorize_gpu.cu
endif
