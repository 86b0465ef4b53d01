## Householder reflectors, applied to lists of matrices.

libuni20cuda_a_SOURCES += \
	kernels/reflect/apply.cuh \
	kernels/reflect/factor.cuh \
	kernels/reflect/panel.cuh \
	src/linalg/reflect/params.h \
	src/linalg/reflect/reflect.c \
	src/linalg/reflect/reflect.h

reflect_sources = generated/reflect/reflect_host.c
if UNI20_HAVE_CUDA
reflect_sources += generated/reflect/reflect_gpu.cu
endif
generated_sources += $(reflect_sources)
nodist_libuni20cuda_a_SOURCES += $(reflect_sources)
