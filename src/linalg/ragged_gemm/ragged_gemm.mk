## Ragged matrix products.

libuni20cuda_a_SOURCES += \
	src/linalg/ragged_gemm/gemm_plan.c \
	src/linalg/ragged_gemm/gemm_plan.h \
	src/linalg/ragged_gemm/gemm_run.c \
	src/linalg/ragged_gemm/gemm_schedule.c \
	src/linalg/ragged_gemm/gemm_table.c
