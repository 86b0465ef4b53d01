## Householder reductions of lists of matrices.

libuni20cuda_a_SOURCES += \
	kernels/condense/arithmetic.cuh \
	kernels/condense/condense.cuh \
	kernels/condense/instructions.cuh \
	kernels/condense/mail.cuh \
	kernels/condense/member.cuh \
	kernels/condense/panels.cuh \
	kernels/condense/tile.cuh \
	src/linalg/condense/condense.c \
	src/linalg/condense/condense.h \
	src/linalg/condense/condense_host.c \
	src/linalg/condense/panels.c \
	src/linalg/condense/panels.h \
	src/linalg/condense/plan.c \
	src/linalg/condense/plan.h \
	src/linalg/condense/task.h \
	src/linalg/condense/team.c \
	src/linalg/condense/team.h

if UNI20_HAVE_CUDA
generated_sources += generated/condense/condense_gpu.cu generated/condense/panels_gpu.cu
nodist_libuni20cuda_a_SOURCES += generated/condense/condense_gpu.cu generated/condense/panels_gpu.cu
endif
