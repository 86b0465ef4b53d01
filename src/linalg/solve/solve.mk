## Linear systems, inverses, the matrix exponential, general eigenpairs, and factorizations by labels.

libuni20cuda_a_SOURCES += \
	src/linalg/solve/direct.c \
	src/linalg/solve/direct.h \
	src/linalg/solve/eig.c \
	src/linalg/solve/eigenpairs.c \
	src/linalg/solve/eigenpairs.h \
	src/linalg/solve/expm.c \
	src/linalg/solve/geev.h \
	src/linalg/solve/labelled.c \
	src/linalg/solve/pass.h \
	src/linalg/solve/pinv.c \
	src/linalg/solve/stacks.c \
	src/linalg/solve/stacks.h \
	src/linalg/solve/systems.c

if UNI20_HAVE_LAPACK
libuni20cuda_a_SOURCES += src/linalg/solve/direct_lapack.c src/linalg/solve/geev_lapack.c
endif

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += \
	kernels/solve/pass_gpu.cu \
	src/linalg/solve/direct_cuda.c \
	src/linalg/solve/geev_cusolver.c
endif
