## Random fills.

libuni20cuda_a_SOURCES += \
	src/ops/random/philox.h \
	src/ops/random/random.c \
	src/ops/random/random_params.h \
	src/ops/random/random_values.h

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += kernels/random/random_gpu.cu
endif
