## The elementwise engine: its planner, its kernels, and what is generated for each operation.

libuni20cuda_a_SOURCES += \
	kernels/map.cuh \
	kernels/tile.cuh \
	src/ops/map.c \
	src/ops/map.h \
	src/ops/map_host.c \
	src/ops/map_host.h \
	src/ops/map_params.h \
	src/tensor/loop.c \
	src/tensor/loop.h \
	src/tensor/tile.c \
	src/tensor/tile.h \
	src/tensor/tile_layout.c \
	src/tensor/tile_layout.h \
	src/tensor/tile_shape.c \
	src/tensor/tile_shape.h \
	src/tensor/tile_sweep.c \
	src/tensor/tile_sweep.h

## Two files for each entry of generator/operations.py. Automake must see every name.
map_sources = generated/copy_host.c generated/fill_host.c
if UNI20_HAVE_CUDA
map_sources += generated/copy_kernels.cu generated/fill_kernels.cu
endif

generated_sources += generated/map_operations.h $(map_sources)
nodist_libuni20cuda_a_SOURCES += $(map_sources)

generated/%_host.c: templates/map_host.c.j2 $(generator_inputs)
	$(generate) --operation $*

generated/%_kernels.cu: templates/map_kernels.cu.j2 $(generator_inputs)
	$(generate) --operation $*

test_programs += tests/test_tile_plan
tests_test_tile_plan_SOURCES = tests/test_tile_plan.c
tests_test_tile_plan_LDADD = $(test_ldadd)
