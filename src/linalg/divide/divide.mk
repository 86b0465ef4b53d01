## The tridiagonal eigenproblem and the bidiagonal SVD, by divide and conquer.

libuni20cuda_a_SOURCES += \
	src/linalg/divide/check.h \
	src/linalg/divide/deflate.h \
	src/linalg/divide/divide.c \
	src/linalg/divide/divide.h \
	src/linalg/divide/mixing.h \
	src/linalg/divide/secular.h \
	src/linalg/divide/steps.h \
	src/linalg/divide/team.h \
	src/linalg/divide/tree.h

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += kernels/divide/divide_gpu.cu
endif
