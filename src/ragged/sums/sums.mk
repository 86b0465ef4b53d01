## Sums of permuted blocks.

libuni20cuda_a_SOURCES += \
	kernels/common/search.cuh \
	kernels/sums/sums.cuh \
	src/ragged/sums/params.h \
	src/ragged/sums/sum_plan.c \
	src/ragged/sums/sum_run.c \
	src/ragged/sums/sums.h

sums_sources = generated/sums/sums_host.c
if UNI20_HAVE_CUDA
sums_sources += generated/sums/sums_gpu.cu
endif
generated_sources += generated/sums/sums_rules.h $(sums_sources)
nodist_libuni20cuda_a_SOURCES += $(sums_sources)
