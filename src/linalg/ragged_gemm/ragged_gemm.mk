## Ragged matrix products.

libuni20cuda_a_SOURCES += \
	kernels/ragged_gemm/ragged_gemm.cuh \
	src/linalg/ragged_gemm/gemm_plan.c \
	src/linalg/ragged_gemm/gemm_plan.h \
	src/linalg/ragged_gemm/gemm_run.c \
	src/linalg/ragged_gemm/gemm_schedule.c \
	src/linalg/ragged_gemm/gemm_table.c \
	src/linalg/ragged_gemm/gemm_tiles.h

ragged_gemm_sources = generated/ragged_gemm/ragged_gemm_host.c
if UNI20_HAVE_CUDA
ragged_gemm_sources += generated/ragged_gemm/ragged_gemm_gpu.cu
endif
generated_sources += generated/ragged_gemm/ragged_gemm_rules.h $(ragged_gemm_sources)
nodist_libuni20cuda_a_SOURCES += $(ragged_gemm_sources)
