## The low-rank SVD.

libuni20cuda_a_SOURCES += \
	src/linalg/low_rank/iterate.c \
	src/linalg/low_rank/low_rank.c \
	src/linalg/low_rank/subspace.c \
	src/linalg/low_rank/subspace.h
