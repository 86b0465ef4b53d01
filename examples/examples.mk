## Programs that use the public API alone.

noinst_PROGRAMS += examples/pipeline
examples_pipeline_SOURCES = examples/pipeline.c examples/pipeline.h
if UNI20_HAVE_CUDA
examples_pipeline_SOURCES += examples/pipeline_kernel.cu
endif
