## Programs that use the public API alone.

example_sources = examples/program.c examples/program.h
network_sources = examples/network.c examples/network.h $(example_sources)

noinst_PROGRAMS += examples/tutorial

noinst_PROGRAMS += examples/pipeline
examples_pipeline_SOURCES = examples/pipeline.c examples/pipeline.h $(example_sources)
if UNI20_HAVE_CUDA
examples_pipeline_SOURCES += examples/pipeline_kernel.cu
endif

noinst_PROGRAMS += examples/dmrg examples/trg
examples_dmrg_SOURCES = examples/dmrg.c examples/lanczos.c examples/lanczos.h $(network_sources)
examples_trg_SOURCES = examples/trg.c $(network_sources)

chain_sources = examples/chain.c examples/chain.h $(example_sources)

noinst_PROGRAMS += examples/block_dmrg examples/tebd
examples_block_dmrg_SOURCES = examples/block_dmrg.c examples/block_sweep.c examples/block_sweep.h \
	examples/block_files.c examples/block_files.h $(chain_sources)
examples_tebd_SOURCES = examples/tebd.c $(chain_sources)

## Its own GNUmakefile builds it against the installed library, in `make installcheck`.
noinst_PROGRAMS += examples/custom_op/custom_op
examples_custom_op_custom_op_SOURCES = examples/custom_op/main.c
nodist_examples_custom_op_custom_op_SOURCES = examples/custom_op/fused.c
if UNI20_HAVE_CUDA
nodist_examples_custom_op_custom_op_SOURCES += examples/custom_op/fused_kernels.cu
endif
generated_sources += $(addprefix examples/custom_op/fused,.h .c _kernels.cu)
examples/custom_op/main.o examples/custom_op/main.tidy: includes += -Iexamples/custom_op
EXTRA_DIST += examples/custom_op/GNUmakefile examples/custom_op/fused.op
