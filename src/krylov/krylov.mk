## Krylov solvers.

libuni20cuda_a_SOURCES += \
	src/krylov/advance.h \
	src/krylov/arguments.c \
	src/krylov/eigen.c \
	src/krylov/exponential.c \
	src/krylov/krylov_host.c \
	src/krylov/passes.h \
	src/krylov/ritz.h \
	src/krylov/schur.h \
	src/krylov/solver.c \
	src/krylov/solver.h \
	src/krylov/task.h \
	src/krylov/team.h

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += kernels/krylov/krylov_gpu.cu
endif
