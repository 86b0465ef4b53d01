## Ragged batches.

libuni20cuda_a_SOURCES += \
	kernels/batch.cuh \
	src/batch/batch.h \
	src/batch/batch_map.c \
	src/batch/batch_overlap.c \
	src/batch/batch_plan.c \
	src/batch/batch_reduce.c \
	src/batch/batch_run.c \
	src/batch/batch_table.c \
	src/batch/batch_update.c \
	src/batch/batch_update.h \
	src/batch/params.h

if UNI20_HAVE_CUDA
batch_sources = generated/batch_map_gpu.cu generated/batch_reduce_gpu.cu
generated_sources += $(batch_sources)
nodist_libuni20cuda_a_SOURCES += $(batch_sources)
endif
