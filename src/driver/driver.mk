## The drivers.

libuni20cuda_a_SOURCES += \
	src/driver/cuda/cuda_memory.h \
	src/driver/driver.h \
	src/driver/drivers.c \
	src/driver/host/host.c \
	src/driver/host/host_tape.c \
	src/driver/host/host_tape.h \
	src/driver/host/host_worker.c \
	src/driver/host/host_worker.h

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += \
	src/driver/cuda/cuda.c \
	src/driver/cuda/cuda_api.c \
	src/driver/cuda/cuda_api.h \
	src/driver/cuda/cuda_architectures.c \
	src/driver/cuda/cuda_fitness.c \
	src/driver/cuda/cuda_gpu.h \
	src/driver/cuda/cuda_graph.c \
	src/driver/cuda/cuda_launch.c \
	src/driver/cuda/cuda_memory.c \
	src/driver/cuda/cuda_pointer.c \
	src/driver/cuda/cuda_stamp.c

src/driver/cuda/cuda_architectures.o src/driver/cuda/cuda_architectures.tidy: \
	DEFS += -DUNI20__CUDA_ARCHS=$(CUDA_ARCHS)
else
libuni20cuda_a_SOURCES += src/driver/cuda/without_cuda.c
endif
