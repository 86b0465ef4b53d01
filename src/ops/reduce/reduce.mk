## Reductions. Each has objects of its own, so that a program links only the kernels that it calls.

libuni20cuda_a_SOURCES += \
	kernels/reduce/reduce.cuh \
	kernels/reduce/sum_axes.cuh \
	src/ops/reduce/reduce.c \
	src/ops/reduce/reduce.h \
	src/ops/reduce/reduce_call.c \
	src/ops/reduce/reduce_params.h \
	src/ops/reduce/sum_axes.c \
	src/ops/reduce/sum_axes.h \
	src/ops/reduce/sum_axes_host.h \
	src/ops/reduce/sum_axes_plan.c \
	src/ops/reduce/sum_axes_plan.h

reduce_sources = \
	generated/reduce/axes_max_abs_host.c \
	generated/reduce/axes_norm_host.c \
	generated/reduce/axes_squared_norm_host.c \
	generated/reduce/axes_sum_host.c \
	generated/reduce/reduce_dot_host.c \
	generated/reduce/reduce_max_abs_host.c \
	generated/reduce/reduce_norm_host.c \
	generated/reduce/reduce_sum_host.c

if UNI20_HAVE_CUDA
reduce_sources += \
	generated/reduce/axes_max_abs_gpu.cu \
	generated/reduce/axes_norm_gpu.cu \
	generated/reduce/axes_squared_norm_gpu.cu \
	generated/reduce/axes_sum_gpu.cu \
	generated/reduce/reduce_dot_gpu.cu \
	generated/reduce/reduce_max_abs_gpu.cu \
	generated/reduce/reduce_norm_gpu.cu \
	generated/reduce/reduce_sum_gpu.cu
endif

generated_sources += generated/reduce/reduce_rules.h $(reduce_sources)
nodist_libuni20cuda_a_SOURCES += $(reduce_sources)
