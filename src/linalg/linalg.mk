## What all linear algebra shares.

libuni20cuda_a_SOURCES += \
	src/linalg/blas.h \
	src/linalg/gemm.c \
	src/linalg/gemm.h \
	src/linalg/linalg.c \
	src/linalg/linalg.h

if UNI20_HAVE_LAPACK
libuni20cuda_a_SOURCES += src/linalg/gemm_cblas.c
endif

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += src/linalg/gemm_cublas.c src/linalg/vendor.c src/linalg/vendor.h
endif
