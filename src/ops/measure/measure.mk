## Measuring a state: samples, the position of the largest element, and cumulative sums.

libuni20cuda_a_SOURCES += \
	kernels/measure/argmax.cuh \
	kernels/measure/cumsum.cuh \
	kernels/measure/rows.cuh \
	kernels/measure/sample.cuh \
	src/ops/measure/argmax.c \
	src/ops/measure/argmax.h \
	src/ops/measure/cumsum.c \
	src/ops/measure/cumsum.h \
	src/ops/measure/rows.h \
	src/ops/measure/sample.c \
	src/ops/measure/sample.h \
	src/ops/measure/search.c \
	src/ops/measure/search.h

measure_sources = generated/measure/measure_host.c

if UNI20_HAVE_CUDA
measure_sources += \
	generated/measure/argmax_gpu.cu \
	generated/measure/cumsum_gpu.cu \
	generated/measure/sample_gpu.cu
endif

generated_sources += $(measure_sources)
nodist_libuni20cuda_a_SOURCES += $(measure_sources)
