## Ragged batches.

libuni20cuda_a_SOURCES += \
	kernels/ragged/batch.cuh \
	src/ragged/batch.h \
	src/ragged/batch_map.c \
	src/ragged/batch_overlap.c \
	src/ragged/batch_plan.c \
	src/ragged/batch_reduce.c \
	src/ragged/batch_run.c \
	src/ragged/batch_table.c \
	src/ragged/batch_update.c \
	src/ragged/batch_update.h \
	src/ragged/params.h

if UNI20_HAVE_CUDA
batch_sources = generated/ragged/batch_map_gpu.cu generated/ragged/batch_reduce_gpu.cu
generated_sources += $(batch_sources)
nodist_libuni20cuda_a_SOURCES += $(batch_sources)
endif
