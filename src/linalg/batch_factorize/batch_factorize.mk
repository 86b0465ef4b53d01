## Ragged factorizations, and their tests.

libuni20cuda_a_SOURCES += \
	kernels/small/eigh.cuh \
	kernels/small/jacobi.cuh \
	kernels/small/matrix.cuh \
	kernels/small/number.cuh \
	kernels/small/qr.cuh \
	kernels/small/svd.cuh \
	src/linalg/batch_factorize/batch_factorize.c \
	src/linalg/batch_factorize/params.h \
	src/linalg/batch_factorize/sector.h \
	src/linalg/batch_factorize/sector_access.c \
	src/linalg/batch_factorize/sector_truncate.c \
	src/linalg/batch_factorize/small.c

if UNI20_HAVE_CUDA
generated_sources += generated/small_factorize_gpu.cu
nodist_libuni20cuda_a_SOURCES += generated/small_factorize_gpu.cu
endif
