## Factorizations of one matrix by LAPACK or cuSOLVER.

libuni20cuda_a_SOURCES += \
	src/linalg/factorize/arena.c \
	src/linalg/factorize/arena.h \
	src/linalg/factorize/attempt.c \
	src/linalg/factorize/attempt.h \
	src/linalg/factorize/choice.c \
	src/linalg/factorize/dilation.c \
	src/linalg/factorize/problem.h \
	src/linalg/factorize/routine.c \
	src/linalg/factorize/routine.h \
	src/linalg/factorize/shapes.c \
	src/linalg/factorize/solve.c \
	src/linalg/factorize/step.h \
	src/linalg/factorize/verify.c

if UNI20_HAVE_LAPACK
generated_sources += generated/factorize/factorize_host.c
nodist_libuni20cuda_a_SOURCES += generated/factorize/factorize_host.c
endif

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += \
	kernels/factorize/step_gpu.cu \
	src/linalg/factorize/cusolver_handle.c \
	src/linalg/factorize/cusolver_handle.h \
	src/linalg/factorize/routine_cusolver.c
endif
