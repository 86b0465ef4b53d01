## What all linear algebra shares.

libuni20cuda_a_SOURCES += \
	src/linalg/blas/blas.h \
	src/linalg/blas/gemm.c \
	src/linalg/blas/gemm.h \
	src/linalg/blas/linalg.c \
	src/linalg/blas/linalg.h \
	src/linalg/blas/pieces.c

if UNI20_HAVE_LAPACK
libuni20cuda_a_SOURCES += src/linalg/blas/gemm_cblas.c src/linalg/blas/turn.c src/linalg/blas/turn.h
endif

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += \
	src/linalg/blas/cublas_handle.c \
	src/linalg/blas/cublas_handle.h \
	src/linalg/blas/gemm_cublas.c \
	src/linalg/blas/vendor.c \
	src/linalg/blas/vendor.h
endif
