## Lists of blocks, their tables and plans; and the plans of pairs that copies and sums run over.

libuni20cuda_a_SOURCES += \
	kernels/pairs/pairs.cuh \
	src/ragged/blocks.c \
	src/ragged/blocks.h \
	src/ragged/pairs/pair_launch.c \
	src/ragged/pairs/pair_map.c \
	src/ragged/pairs/pair_plan.c \
	src/ragged/pairs/pair_reduce.c \
	src/ragged/pairs/pairs.h \
	src/ragged/pairs/params.h \
	src/ragged/piece.h \
	src/ragged/plan.c \
	src/ragged/plan.h \
	src/ragged/rows.c \
	src/ragged/run.c \
	src/ragged/skyline.c \
	src/ragged/sort.c \
	src/ragged/sort.h \
	src/ragged/survey.c \
	src/ragged/table.c \
	src/ragged/table.h

if UNI20_HAVE_CUDA
libuni20cuda_a_SOURCES += kernels/ragged/piece_gpu.cu
pair_sources = generated/pairs/pair_map_gpu.cu generated/pairs/pair_reduce_gpu.cu
generated_sources += $(pair_sources)
nodist_libuni20cuda_a_SOURCES += $(pair_sources)
endif
